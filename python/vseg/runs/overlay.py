"""Draw a frame's objects over it."""

from functools import lru_cache

import cv2
import numpy as np

from vseg.arrays import Pixels
from vseg.results import Frame, VideoObject
from vseg.runs.lettering import draw_text

COLOURS = (
    (255, 64, 64),
    (64, 160, 255),
    (255, 208, 0),
    (224, 80, 255),
    (0, 232, 200),
    (255, 136, 0),
    (128, 240, 48),
    (255, 128, 184),
    (144, 128, 255),
    (240, 240, 240),
)
"""Brighter than the masks' palette, whose first colours vanish in real footage."""
TINT = 0.4  # The share of an object's colour in its pixels.
REFERENCE_SIDE = 480  # Pixels. Lines and text grow with frames whose shorter side is longer.
FONT_SIZE, TAG_MARGIN = 14, 3  # Pixels.
MAX_TAG_LENGTH = 200  # Characters. More would not fit a frame.


def draw_overlay(frame: Frame) -> Pixels:
    """A copy of the frame with each object tinted, outlined, and tagged with its id and name."""
    canvas = frame.image.copy()
    zoom = zoom_for(canvas)
    for obj in frame.objects:
        left, top, width, height = obj.box
        window = np.s_[top : top + height, left : left + width]
        inside = (frame.labels[window] == obj.id).view(np.uint8)
        blend = np.column_stack([np.eye(3) * (1 - TINT), np.multiply(object_colour(obj.id), TINT)])
        cv2.copyTo(cv2.transform(canvas[window], blend), inside, canvas[window])
        outlines, _ = cv2.findContours(
            inside, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE, offset=(left, top)
        )
        cv2.drawContours(canvas, outlines, -1, object_colour(obj.id), round(2 * zoom))
    for obj in frame.objects:
        draw_tag(canvas, _caption(obj), (obj.centroid[0], obj.box[1]), object_colour(obj.id))
    return canvas


def object_colour(id: int) -> tuple[int, int, int]:
    return COLOURS[(id - 1) % len(COLOURS)]


def draw_tag(
    canvas: Pixels, text: str, point: tuple[float, float], colour: tuple[int, int, int]
) -> None:
    """Draw a label centred above the point (x, y), and inside the canvas."""
    line = " ".join(text.split())[:MAX_TAG_LENGTH]
    tag = _tag(line, colour, zoom_for(canvas))[: canvas.shape[0], : canvas.shape[1]]
    height, width = tag.shape[:2]
    left = min(max(round(point[0] - width / 2), 0), canvas.shape[1] - width)
    top = min(max(round(point[1]) - height, 0), canvas.shape[0] - height)
    canvas[top : top + height, left : left + width] = tag


def _caption(obj: VideoObject) -> str:
    return f"{obj.id} {obj.name or ''}" + ("" if obj.score is None else f" {obj.score:.0%}")


def zoom_for(canvas: Pixels) -> float:
    """How many times thicker than usual lines and text are drawn on it."""
    return max(1.0, min(canvas.shape[0], canvas.shape[1]) / REFERENCE_SIDE)


@lru_cache(maxsize=256)
def _tag(text: str, colour: tuple[int, int, int], zoom: float) -> Pixels:
    return draw_text(text, round(FONT_SIZE * zoom), round(TAG_MARGIN * zoom), colour)
