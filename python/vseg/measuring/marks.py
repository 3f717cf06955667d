"""Draw lines and zones, with their names and totals."""

from collections.abc import Mapping

import cv2
import numpy as np

from vseg.arrays import Pixels
from vseg.measuring.ground import on_floor
from vseg.measuring.shapes import Line, Zone
from vseg.motion.camera import Homography, Points
from vseg.runs.overlay import draw_tag, zoom_for

WHITE, BLACK = (255, 255, 255), (0, 0, 0)
LONGEST_NAME = 24  # Characters. A longer one would push its total out of the picture.
ROW_HEIGHT = 19  # Pixels at the reference size.
EDGE_POINTS = 100
FARTHEST = 2**20  # Pixels. OpenCV draws wrongly toward points that overflow its arithmetic.


def draw_marks(canvas: Pixels, totals: Mapping[Line | Zone, str], to_canvas: Homography) -> None:
    """Each shape has its name on it, and its totals in a list at the top left."""
    zoom = zoom_for(canvas)
    for shape in totals:
        if len(corners := _outline(shape, to_canvas)):
            for colour, thickness in ((BLACK, 3), (WHITE, 1)):  # To show on any floor.
                outline = [np.array(whole_pixels(corners))]
                cv2.polylines(canvas, outline, True, colour, round(thickness * zoom), cv2.LINE_AA)
            x, y = np.median(corners, axis=0)
            y = y if isinstance(shape, Line) else corners[:, 1].min()
            draw_tag(canvas, shortened(shape.name), (x, y), WHITE)
    for row, (shape, total) in enumerate(totals.items(), 1):
        draw_tag(canvas, f"{shortened(shape.name)}: {total}", (0, row * ROW_HEIGHT * zoom), WHITE)


def _outline(shape: Line | Zone, to_canvas: Homography) -> Points:
    """A shape that reaches over the horizon is cut off just below it."""
    corners = on_floor(to_canvas, shape.corners)
    if np.isnan(corners).any():
        edges = np.linspace(shape.corners, np.roll(shape.corners, -1, axis=0), EDGE_POINTS, axis=1)
        corners = on_floor(to_canvas, edges.reshape(-1, 2))
    return corners[~np.isnan(corners[:, 0])]


def whole_pixels(points: Points) -> list[list[int]]:
    return list(points.clip(-FARTHEST, FARTHEST).round().astype(np.int32).tolist())


def shortened(name: str) -> str:
    line = " ".join(name.split())
    return line if len(line) <= LONGEST_NAME else f"{line[: LONGEST_NAME - 1]}…"
