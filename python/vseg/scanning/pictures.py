"""A thumbnail for each event, and a contact sheet of them all."""

import math
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps

from vseg.arrays import Pixels
from vseg.io.clock import clock_time
from vseg.runs.overlay import draw_tag, object_colour
from vseg.scanning.snapshots import Snapshot
from vseg.scanning.timeline import Event

THUMBNAIL_SIDE = 640  # Pixels, at most.
TILE_SIDE, SHEET_SIDE = 320, 6400  # Pixels, at most. The tiles of very many events shrink.
SPACING = 4  # Pixels.
WHITE = (255, 255, 255)
JPEG_QUALITY = 90


def write_thumbnail(path: Path, image: Pixels, snapshot: Snapshot) -> None:
    """The frame, with a box around each object that moves."""
    canvas = _within(Image.fromarray(image), THUMBNAIL_SIDE)
    scale = np.divide(canvas.shape[1::-1], snapshot.shape[1::-1])
    for obj in snapshot.objects:
        box = np.rint(np.tile(scale, 2) * obj.box).astype(int).tolist()
        cv2.rectangle(canvas, box, object_colour(obj.id), 2)
    Image.fromarray(canvas).save(path, quality=JPEG_QUALITY)


def write_contact_sheet(path: Path, events: Sequence[Event], thumbnails: Sequence[Path]) -> None:
    columns = max(math.ceil(math.sqrt(len(events))), 1)
    rows, sheet, size = math.ceil(len(events) / columns), None, None
    for place, (event, thumbnail) in enumerate(zip(events, thumbnails, strict=True)):
        with Image.open(thumbnail) as picture:
            tile = _within(picture, min(TILE_SIDE, SHEET_SIDE // columns))
        size = size or tile.shape[1::-1]  # The first sets it, and other recordings' may differ.
        tile = np.array(ImageOps.pad(Image.fromarray(tile), size))
        caption = f"#{event.event} {clock_time(event.start)}, {event.end - event.start:.1f} s"
        draw_tag(tile, caption, (0, 0), WHITE)
        if label := _label(event, with_file=events[0].file != events[-1].file):
            draw_tag(tile, label, (0, tile.shape[0]), WHITE)
        height, width = (side + SPACING for side in tile.shape[:2])
        sheet = sheet or Image.new("RGB", (columns * width - SPACING, rows * height - SPACING))
        sheet.paste(Image.fromarray(tile), (place % columns * width, place // columns * height))
    if sheet:
        sheet.save(path, quality=JPEG_QUALITY)


def _label(event: Event, *, with_file: bool) -> str:
    file = Path(event.file).name if with_file and event.file else None
    when = event.time_of_day and event.time_of_day[:19].replace("T", " ")
    return " ".join(filter(None, [file, when, event.names]))


def _within(picture: Image.Image, side: int) -> Pixels:
    picture.thumbnail((side, side))
    return np.array(picture)
