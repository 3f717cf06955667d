"""The pictures that stand for a frame and a run in a notebook."""

from __future__ import annotations

import math
from io import BytesIO
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from vseg.errors import VsegError
from vseg.results import Frame
from vseg.runs.overlay import draw_overlay, draw_tag

if TYPE_CHECKING:
    from vseg.runs.reading import Run

SIDE = 960  # Pixels. A notebook keeps every picture in its file.
COLUMNS, MOST_FRAMES = 3, 6
PLAIN_GROUND = 96  # The grey level behind the objects when the input is not at hand.


def frame_png(frame: Frame) -> bytes:
    return _png(_reduced(frame, SIDE))


def run_png(run: Run) -> bytes:
    """Frames from the first to the last, each with its index."""
    positions = np.linspace(0, len(run) - 1, min(len(run), MOST_FRAMES)).round().astype(int)
    frames = (shown_frame(run, position) for position in positions.tolist())
    tiles = {frame.index: _reduced(frame, SIDE // COLUMNS) for frame in frames}
    width, height = np.max([tile.size for tile in tiles.values()], axis=0).tolist()
    columns = min(len(tiles), COLUMNS)
    sheet = Image.new("RGB", (columns * width, math.ceil(len(tiles) / columns) * height))
    for number, (index, tile) in enumerate(tiles.items()):
        pixels = np.array(tile)
        draw_tag(pixels, f"frame {index}", (0, height), (255, 255, 255))
        sheet.paste(Image.fromarray(pixels), (number % columns * width, number // columns * height))
    return _png(sheet)


def shown_frame(run: Run, position: int) -> Frame:
    """With its image, or on a plain ground if the input is gone."""
    try:
        return next(run.frames(start=position))
    except VsegError:
        saved = run[position]
        labels = saved.labels
        image = np.full((*labels.shape, 3), PLAIN_GROUND, np.uint8)
        return Frame(saved.index, saved.time, saved.stem, image, labels, saved.objects)


def _reduced(frame: Frame, side: int) -> Image.Image:
    image = Image.fromarray(draw_overlay(frame))
    image.thumbnail((side, side))
    return image


def _png(image: Image.Image) -> bytes:
    file = BytesIO()
    image.save(file, "PNG", compress_level=3)
    return file.getvalue()
