"""The camera's motion from frame to frame, as homographies in pixels of the input."""

from collections.abc import Generator, Iterable
from typing import Any, TypeAlias, TypeVar

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from vseg._core.motion import BackgroundMotion
from vseg.arrays import Pixels
from vseg.frames import PRESETS, to_working_size
from vseg.io import SourceFrame
from vseg.motion.config import MotionConfig
from vseg.motion.steps import StepQueue
from vseg.motion.transitions import TransitionMeter
from vseg.workers import Workers

T = TypeVar("T")
Homography: TypeAlias = NDArray[np.floating[Any]]
"""3x3, between pixel centres."""
Points: TypeAlias = NDArray[np.float64]
"""(N, 2) x and y."""

STILL: Homography = np.eye(3)
LEAST_SHIFT = 0.05  # Working pixels. Less is noise.
STILL_SHARE = 0.25  # Of the edges. So many in place prove a fixed camera, even beside a river.
EDGE_SPACING = 7  # Working pixels. Edges are spread out, so that no one object has most of them.
LEAST_EDGE = 4.0  # Grey levels a pixel.
GRID_SIDE = 5  # Points at which a homography is matched to another model of the motion.


def camera_motion(
    frames: Iterable[tuple[T, Pixels]],
) -> Generator[tuple[T, Pixels, Homography | None], None, None]:
    """To each frame and its image, add the map from the frame before; None where a shot starts.

    While the view stays where it was last measured, the map is `STILL` itself. A fixed camera
    therefore needs no flow, and does not drift.
    """
    preset = PRESETS["default"]
    with Workers(1) as workers:
        steps, meter = StepQueue(preset, workers), None
        view: _View | None = None
        for frame, image in frames:
            small = to_working_size(image, preset)
            unmoved = view.share_explained(small.grey, STILL) if view else 0.0
            if unmoved >= STILL_SHARE:
                yield frame, image, STILL
                continue
            meter = meter or TransitionMeter(np.zeros(small.shape, bool), MotionConfig())
            steps.push(SourceFrame(0, 0.0, "", image), small)
            transition, last_view, view = meter.measure(steps.pop()), view, _View(small.grey)
            if transition is None or last_view is None:
                yield frame, image, None
                continue
            motion = _homography(transition.background, small.shape)
            if last_view.share_explained(small.grey, motion) < unmoved:
                yield frame, image, STILL  # The flow followed water, or something large.
            else:
                enlarge = resizing(small.shape, image.shape)
                yield frame, image, enlarge @ motion @ np.linalg.inv(enlarge)


def mapped(homography: Homography, points: ArrayLike) -> Points:
    """Where the (N, 2) points go."""
    moved = np.asarray(points, np.float64) @ homography[:, :2].T + homography[:, 2]
    return np.asarray(moved[:, :2] / moved[:, 2:])


def grid_points(shape: tuple[int, ...]) -> Points:
    """Points spread evenly over an image, corners included."""
    columns, rows = (np.linspace(0, side - 1, GRID_SIDE) for side in (shape[1], shape[0]))
    return np.dstack(np.meshgrid(columns, rows)).reshape(-1, 2)


def largest_shift(homography: Homography, shape: tuple[int, ...]) -> float:
    """The most pixels that it moves any part of an image."""
    points = grid_points(shape)
    return float(np.abs(mapped(homography, points) - points).max())


def resizing(shape: tuple[int, ...], new_shape: tuple[int, ...]) -> Homography:
    """From an image's pixels to those of a resized copy."""
    x, y = new_shape[1] / shape[1], new_shape[0] / shape[0]
    return np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])


def _homography(background: BackgroundMotion, shape: tuple[int, ...]) -> Homography:
    points = grid_points(shape)
    moved = np.array([background.moved((x, y)) for x, y in points])
    return np.asarray(cv2.findHomography(points, moved)[0], np.float64)


class _View:
    """The strongest edges of a frame, against which a motion of the camera is tested."""

    def __init__(self, grey: Pixels) -> None:
        smooth = _smoothed(grey)
        slope = np.hypot(*np.gradient(smooth))
        strongest = cv2.dilate(slope, np.ones((EDGE_SPACING, EDGE_SPACING), np.uint8))
        rows, columns = np.nonzero((slope == strongest) & (slope > LEAST_EDGE))
        self._points = np.column_stack([columns, rows])
        self._levels, self._slopes = smooth[rows, columns], slope[rows, columns]

    def share_explained(self, grey: Pixels, motion: Homography) -> float:
        """The share of the edges that lie, in `grey`, where `motion` takes them."""
        if not len(self._points):
            return 0.0
        x, y = mapped(motion, self._points).astype(np.float32).T[:, None]
        change = cv2.remap(_smoothed(grey), x, y, cv2.INTER_LINEAR)[0] - self._levels
        return float(np.mean(np.abs(change - np.median(change)) < LEAST_SHIFT * self._slopes))


def _smoothed(grey: Pixels) -> NDArray[np.float32]:
    return np.asarray(cv2.boxFilter(grey, cv2.CV_32F, (3, 3)), np.float32)
