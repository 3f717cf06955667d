"""Draw behind each object the path that it has just taken over the ground."""

from collections.abc import Iterator
from itertools import pairwise

import cv2
import numpy as np

from vseg.arrays import Pixels
from vseg.motion.camera import Points, camera_motion, mapped
from vseg.rendering.options import RenderJob
from vseg.runs import SavedFrame
from vseg.runs.overlay import REFERENCE_SIDE, object_colour

TRAIL_SECONDS = 3.0
THICKNESS = 4  # Pixels at the reference size, at the object. It tapers to nothing.


def trails(job: RenderJob) -> Iterator[tuple[SavedFrame, Pixels]]:
    paths: dict[int, Points] = {}  # Rows of x, y and time.
    for frame, image, step in camera_motion(job.selection.frames_with_images()):
        if step is None:
            paths.clear()
        else:
            for path in paths.values():
                path[:, :2] = mapped(step, path[:, :2])
        for obj in job.selection.objects(frame):
            paths[obj.id] = np.vstack([*paths.get(obj.id, ()), (*obj.centroid, frame.time)])
        oldest = frame.time - TRAIL_SECONDS
        paths = {
            id: path[path[:, 2] > oldest] for id, path in paths.items() if path[-1, 2] > oldest
        }
        full = THICKNESS * max(1.0, min(image.shape[:2]) / REFERENCE_SIDE)
        for id, path in paths.items():
            for start, end in pairwise(path):
                thickness = int(np.ceil(full * (end[2] - oldest) / TRAIL_SECONDS))
                ends = np.rint([start[:2], end[:2]]).astype(np.int32)
                cv2.polylines(image, [ends], False, object_colour(id), thickness, cv2.LINE_AA)
        yield frame, image
