"""What OpenCV alone achieves. Each baseline yields one mask for each RGB frame."""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from vseg.arrays import Labels, Pixels

FOREGROUND = 255  # The subtractors mark shadows with 127.
MEDIAN_SIDE = 5  # Pixels.
SAMPLE_STEP = 8  # Pixels between the flow vectors that the homography is fitted to.
INLIER_DISTANCE = 3.0  # Pixels; OpenCV's default.


def mog2(frames: Iterable[Pixels]) -> Iterator[Labels]:
    return _subtracted(cv2.createBackgroundSubtractorMOG2(), frames)


def knn(frames: Iterable[Pixels]) -> Iterator[Labels]:
    return _subtracted(cv2.createBackgroundSubtractorKNN(), frames)


def flow_minus_homography(frames: Iterable[Pixels]) -> Iterator[Labels]:
    """DIS medium flow, less a RANSAC homography, above Otsu's threshold."""
    solver = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    previous = None
    for frame in frames:
        grey = cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)
        if previous is None:
            yield np.zeros(grey.shape, np.int32)
        else:
            yield _outliers(solver.calc(grey, previous, None))
        previous = grey


def _subtracted(subtractor: cv2.BackgroundSubtractor, frames: Iterable[Pixels]) -> Iterator[Labels]:
    for frame in frames:
        moving = (subtractor.apply(frame) == FOREGROUND).astype(np.uint8)
        yield cv2.medianBlur(moving, MEDIAN_SIDE).astype(np.int32)


def _outliers(flow: np.ndarray) -> Labels:
    points = np.dstack(np.indices(flow.shape[:2], np.float32)[::-1])
    moved, sparse = points + flow, np.s_[::SAMPLE_STEP, ::SAMPLE_STEP]
    homography, _ = cv2.findHomography(
        points[sparse].reshape(-1, 2), moved[sparse].reshape(-1, 2), cv2.RANSAC, INLIER_DISTANCE
    )
    residuals = np.linalg.norm(moved - cv2.perspectiveTransform(points, homography), axis=2)
    levels = cv2.normalize(residuals, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
    return cv2.threshold(levels, 0, 1, cv2.THRESH_OTSU)[1].astype(np.int32)
