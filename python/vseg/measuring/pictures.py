"""Draw the paths and a heat map over the scene."""

from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import ArrayLike

from vseg.arrays import Pixels
from vseg.measuring.paths import Sample
from vseg.measuring.scene import SceneMap
from vseg.measuring.shapes import Line, Zone
from vseg.motion.camera import grid_points, mapped, resizing
from vseg.runs.overlay import REFERENCE_SIDE, draw_tag, object_colour

LONGEST_SIDE = 3840  # Pixels.
BACKDROP_GAIN = 0.6  # Dims the scene, so that lines stand out.
HEAT_BLUR = 6.0  # Pixels at the reference size.
WHITE = (255, 255, 255)


class ScenePictures:
    """Both pictures, built up sample by sample. They cover all that the camera saw."""

    def __init__(self, scene: SceneMap) -> None:
        views = scene.pictures if scene.camera_moves else scene.pictures[:1]
        seen = np.vstack([mapped(pose, grid_points(scene.shape)) for _, pose in views])
        low, extent = seen.min(axis=0), np.ptp(seen, axis=0) + 1
        scale = min(1.0, LONGEST_SIDE / extent.max())
        self._to_canvas = np.array([[scale, 0, -scale * low[0]], [0, scale, -scale * low[1]]])
        self._to_canvas = np.vstack([self._to_canvas, (0, 0, 1)])
        width, height = np.ceil(scale * extent).astype(int).tolist()
        self._zoom = max(1.0, min(width, height) / REFERENCE_SIDE)
        canvas = np.zeros((height, width, 3), np.uint8)
        for picture, pose in reversed(views):
            placing = (self._to_canvas @ pose @ resizing(picture.shape, scene.shape))[:2]
            cv2.warpAffine(
                picture, placing, (width, height), canvas, borderMode=cv2.BORDER_TRANSPARENT
            )
        self._backdrop = (BACKDROP_GAIN * canvas).astype(np.uint8)
        self._paths = self._backdrop.copy()
        self._seconds = np.zeros((height, width), np.float32)

    def add(self, sample: Sample) -> None:
        colour, thickness = object_colour(sample.object.id), round(1.5 * self._zoom)
        start, (x, y) = self._pixels([(sample.before or sample).place, sample.place])
        cv2.line(self._paths, start, (x, y), colour, thickness, cv2.LINE_AA)
        if sample.after is None:
            cv2.circle(self._paths, (x, y), 2 * thickness, colour, cv2.FILLED, cv2.LINE_AA)
        if 0 <= y < self._seconds.shape[0] and 0 <= x < self._seconds.shape[1]:
            self._seconds[y, x] += sample.duration

    def paths(self, marks: Iterable[tuple[Line | Zone, str]]) -> Pixels:
        """Each path in its object's colour, with a dot at its end, and the captioned marks."""
        canvas = self._paths.copy()
        for shape, caption in marks:
            corners = self._pixels(shape.corners)
            cv2.polylines(
                canvas, [np.array(corners)], True, WHITE, round(2 * self._zoom), cv2.LINE_AA
            )
            draw_tag(canvas, caption, np.mean(corners, axis=0), WHITE)
        return canvas

    def heat_map(self) -> Pixels:
        """The root of the time spent at each place, lest one long stop hide all else."""
        heat = np.sqrt(cv2.GaussianBlur(self._seconds, (0, 0), HEAT_BLUR * self._zoom))
        heat /= heat.max() or 1
        colours = cv2.applyColorMap((255 * heat).astype(np.uint8), cv2.COLORMAP_TURBO)[..., ::-1]
        opacity = np.minimum(4 * heat, 0.8)[..., None]
        return np.asarray(opacity * colours + (1 - opacity) * self._backdrop, np.uint8)

    def _pixels(self, places: ArrayLike) -> list[list[int]]:
        return list(mapped(self._to_canvas, places).round().astype(int).tolist())
