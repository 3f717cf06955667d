"""Draw the paths over the scene and over the floor, and a heat map."""

import math
from collections.abc import Mapping

import cv2
import numpy as np

from vseg.arrays import Pixels
from vseg.measuring.ground import Ground, on_floor
from vseg.measuring.marks import WHITE, draw_marks, whole_pixels
from vseg.measuring.samples import Sample, Vector
from vseg.measuring.scene import SceneMap
from vseg.measuring.shapes import Line, Zone
from vseg.motion.camera import Homography, Points, grid_points, mapped, resizing
from vseg.runs.overlay import draw_tag, object_colour, zoom_for

LONGEST_SIDE = 3840  # Pixels.
PLAN_SIDE, PLAN_MARGIN = 1200, 40  # Pixels.
PLAN_REACH = 2.0  # Times the farthest ground point's distance. Beyond it the floor is a smear.
BACKDROP_GAIN = 0.6  # Dims the scene, so that lines stand out.
HEAT_BLUR = 6.0  # Pixels at the reference size.


class _PathCanvas:
    """Each path in its object's colour, with a dot at its end."""

    def __init__(self, backdrop: Pixels, to_canvas: Homography) -> None:
        self._backdrop = np.asarray(cv2.convertScaleAbs(backdrop, alpha=BACKDROP_GAIN), np.uint8)
        self._canvas, self._to_canvas = self._backdrop.copy(), to_canvas

    def _draw_step(self, sample: Sample, start: Vector, end: Vector, *, is_last: bool) -> list[int]:
        """Returns the pixel at which it ends."""
        colour, thickness = object_colour(sample.object.id), round(1.5 * zoom_for(self._canvas))
        first, last = whole_pixels(mapped(self._to_canvas, [start, end]))
        cv2.line(self._canvas, first, last, colour, thickness, cv2.LINE_AA)
        if is_last:
            cv2.circle(self._canvas, last, 2 * thickness, colour, cv2.FILLED, cv2.LINE_AA)
        return last


class ScenePictures(_PathCanvas):
    """The paths and the heat map, built up sample by sample. They cover all that the camera saw."""

    def __init__(self, scene: SceneMap) -> None:
        views = scene.pictures if scene.camera_moves else scene.pictures[:1]
        seen = np.vstack([mapped(pose, grid_points(scene.shape)) for _, pose in views])
        low, extent = seen.min(axis=0), np.ptp(seen, axis=0) + 1
        scale = min(1.0, LONGEST_SIDE / extent.max())
        to_canvas = np.array([[scale, 0, -scale * low[0]], [0, scale, -scale * low[1]], [0, 0, 1]])
        width, height = np.ceil(scale * extent).astype(int).tolist()
        canvas = np.zeros((height, width, 3), np.uint8)
        for picture, pose in reversed(views):
            placing = (to_canvas @ pose @ resizing(picture.shape, scene.shape))[:2]
            cv2.warpAffine(
                picture, placing, (width, height), canvas, borderMode=cv2.BORDER_TRANSPARENT
            )
        super().__init__(canvas, to_canvas)
        self._seconds = np.zeros((height, width), np.float32)

    def add(self, sample: Sample) -> None:
        start = (sample.before or sample).scene_point
        x, y = self._draw_step(sample, start, sample.scene_point, is_last=sample.after is None)
        if 0 <= y < self._seconds.shape[0] and 0 <= x < self._seconds.shape[1]:
            self._seconds[y, x] += sample.duration

    def paths(self, totals: Mapping[Line | Zone, str]) -> Pixels:
        draw_marks(self._canvas, totals, self._to_canvas)
        return self._canvas

    def heat_map(self) -> Pixels:
        """The root of the time spent at each place, lest one long stop hide all else."""
        scale = 1 / zoom_for(self._canvas)
        coarse = cv2.resize(self._seconds, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        heat = np.sqrt(cv2.GaussianBlur(coarse, (0, 0), HEAT_BLUR))
        heat = np.asarray(cv2.resize(heat, self._seconds.shape[::-1]), np.float32)
        heat /= heat.max() or 1
        colours = cv2.applyColorMap((255 * heat).astype(np.uint8), cv2.COLORMAP_TURBO)
        colours, opacity = cv2.cvtColor(colours, cv2.COLOR_BGR2RGB), np.minimum(4 * heat, 0.8)
        return np.asarray(cv2.blendLinear(colours, self._backdrop, opacity, 1 - opacity), np.uint8)


class PlanPicture(_PathCanvas):
    """The paths from above, on the first frame's floor."""

    def __init__(self, ground: Ground, first_frame: Pixels) -> None:
        floor = _near_floor(ground, first_frame.shape)
        self._ground, self._extent = ground, np.ptp(floor, axis=0)
        scale = (PLAN_SIDE - 2 * PLAN_MARGIN) / self._extent.max()
        to_canvas = np.diag([scale, -scale if ground.is_mirrored else scale, 1])
        to_canvas[:2, 2] = PLAN_MARGIN - mapped(to_canvas, floor).min(axis=0)
        width, height = np.ceil(scale * self._extent + 2 * PLAN_MARGIN).astype(int).tolist()
        self._from_frame = to_canvas @ ground.homography
        pixels = np.dstack(np.meshgrid(np.arange(width), np.arange(height))).reshape(-1, 2)
        # A plain warp would paint the sky on the floor behind the camera.
        sources = np.nan_to_num(on_floor(np.linalg.inv(self._from_frame), pixels), nan=-1)
        x, y = sources.clip(-1, max(first_frame.shape)).astype(np.float32).T.reshape(2, height, -1)
        plan = cv2.remap(first_frame, x, y, cv2.INTER_LINEAR)
        super().__init__(np.asarray(plan, np.uint8), to_canvas)

    def add(self, sample: Sample) -> None:
        if sample.place is not None:
            start = (sample.before or sample).place
            start = sample.place if start is None else start
            is_last = sample.after is None or sample.after.place is None
            self._draw_step(sample, start, sample.place, is_last=is_last)

    def paths(self, totals: Mapping[Line | Zone, str]) -> Pixels:
        """With a cross at each ground point, and a scale bar."""
        canvas = self._canvas
        for place in whole_pixels(mapped(self._to_canvas, self._ground.places)):
            cv2.drawMarker(canvas, place, WHITE, cv2.MARKER_CROSS, 14, 2)
        length = 10.0 ** math.floor(math.log10(self._extent[0]))
        right, y = PLAN_MARGIN + round(length * self._to_canvas[0, 0]), canvas.shape[0] - 8
        cv2.line(canvas, (PLAN_MARGIN, y), (right, y), WHITE, 3)
        draw_tag(canvas, f"{length:g}", ((PLAN_MARGIN + right) / 2, y - 4), WHITE)
        draw_marks(canvas, totals, self._from_frame)
        return canvas


def _near_floor(ground: Ground, shape: tuple[int, ...]) -> Points:
    """The ground points, and the places along the frame's edges that are not far beyond them."""
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * (shape[1] - 1, shape[0] - 1)
    edges = np.linspace(corners, np.roll(corners, 1, axis=0), 100).reshape(-1, 2)
    nearness = ground.homography[2, :2]  # The last row falls as one over the distance.
    least = (ground.pixels @ nearness + ground.homography[2, 2]).min() / PLAN_REACH
    near = edges[edges @ nearness + ground.homography[2, 2] >= least]
    return np.vstack([ground.places, mapped(ground.homography, near)])
