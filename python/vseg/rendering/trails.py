"""Draw behind each object the path that it has just taken over the ground."""

from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np

from vseg.arrays import Pixels
from vseg.io.video_writer import Drawing
from vseg.motion.camera import Points, camera_motion, mapped
from vseg.rendering.options import RenderJob
from vseg.runs.overlay import REFERENCE_SIDE, object_colour

TRAIL_SECONDS = 3.0
THICKNESS = 4  # Pixels at the reference size, at the object. It tapers to nothing.


def trails(job: RenderJob) -> Iterator[Drawing]:
    paths: dict[int, Points] = {}  # Rows of x, y and time.
    frames = ((pair, pair[1].image) for pair in job.selection.originals())
    for (frame, original), image, step in camera_motion(frames):
        if step is None:
            paths = {}
        else:
            paths = {
                id: np.hstack([mapped(step, path[:, :2]), path[:, 2:]])
                for id, path in paths.items()
            }
        for obj in job.selection.objects(frame):
            paths[obj.id] = np.vstack([*paths.get(obj.id, ()), (*obj.centroid, frame.time)])
        oldest = frame.time - TRAIL_SECONDS
        paths = {
            id: path[path[:, 2] > oldest] for id, path in paths.items() if path[-1, 2] > oldest
        }
        yield Drawing(frame.time, partial(_drawn, image, paths, oldest), original.planes)


def _drawn(image: Pixels, paths: dict[int, Points], oldest: float) -> Pixels:
    full = THICKNESS * max(1.0, min(image.shape[:2]) / REFERENCE_SIDE)
    for id, path in paths.items():
        points = np.rint(path[:, :2]).astype(np.int32)
        widths = np.ceil(full * (path[1:, 2] - oldest) / TRAIL_SECONDS).astype(int)
        for width, start, count in zip(*np.unique(widths, True, return_counts=True), strict=True):
            stretch = points[start : start + count + 1]
            cv2.polylines(image, [stretch], False, object_colour(id), int(width), cv2.LINE_AA)
    return image
