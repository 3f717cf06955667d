"""Draw a frame's objects over it."""

from functools import lru_cache

import cv2
import numpy as np

from vseg.arrays import Pixels
from vseg.results import Frame, VideoObject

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
FONT, FONT_SCALE = cv2.FONT_HERSHEY_SIMPLEX, 0.5


def draw_overlay(frame: Frame) -> Pixels:
    """A copy of the frame with each object tinted, outlined, and tagged with its id and name."""
    canvas = frame.image.copy()
    zoom = max(1.0, min(canvas.shape[:2]) / REFERENCE_SIDE)
    for obj in frame.objects:
        left, top, width, height = obj.box
        window = np.s_[top : top + height, left : left + width]
        inside = (frame.labels[window] == obj.id).view(np.uint8)
        blend = np.column_stack([np.eye(3) * (1 - TINT), np.multiply(_colour(obj), TINT)])
        cv2.copyTo(cv2.transform(canvas[window], blend), inside, canvas[window])
        outlines, _ = cv2.findContours(
            inside, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE, offset=(left, top)
        )
        cv2.drawContours(canvas, outlines, -1, _colour(obj), round(2 * zoom))
    for obj in frame.objects:
        _paste_tag(canvas, obj, zoom)
    return canvas


def _colour(obj: VideoObject) -> tuple[int, int, int]:
    return COLOURS[(obj.id - 1) % len(COLOURS)]


def _paste_tag(canvas: Pixels, obj: VideoObject, zoom: float) -> None:
    """Above the middle of the object, and inside the frame."""
    text = str(obj.id) if obj.name is None else f"{obj.id} {' '.join(obj.name.split())}"
    if obj.score is not None:
        text += f" {obj.score:.0%}"
    tag = _tag(text, _colour(obj), zoom)[: canvas.shape[0], : canvas.shape[1]]
    height, width = tag.shape[:2]
    left = min(max(round(obj.centroid[0] - width / 2), 0), canvas.shape[1] - width)
    top = max(obj.box[1] - height, 0)
    canvas[top : top + height, left : left + width] = tag


@lru_cache(maxsize=256)
def _tag(text: str, colour: tuple[int, int, int], zoom: float) -> Pixels:
    scale, thickness, margin = FONT_SCALE * zoom, round(zoom), round(3 * zoom)
    (width, height), descent = cv2.getTextSize(text, FONT, scale, thickness)
    tag = np.full((height + descent + margin, width + 2 * margin, 3), colour, np.uint8)
    origin = (margin, height + margin // 2)
    cv2.putText(tag, text, origin, FONT, scale, (0, 0, 0), thickness, cv2.LINE_AA)
    return tag
