"""What is too fast, slow or dark for optical flow still shows as a change that travels."""

from collections.abc import Sequence

import cv2
import numpy as np

from vseg.arrays import Mask
from vseg.engine import ObjectState, finish_frame
from vseg.io import SourceFrame
from vseg.results import VideoObject
from vseg.scanning.moments import Moment

WIDEST = 0.5  # Of the frame's area. A change whose box is larger is the camera's or the weather's.
LEAST_GLIMPSES = 3
LEAST_TRAVEL = 6.0  # Working pixels.
STEADINESS = 0.8  # The share of the places' variance that a steady course explains. Sway has none.


def glimpsed(frame: SourceFrame, changed: Mask) -> Sequence[VideoObject]:
    """The gate's changed cells as one object."""
    size = frame.image.shape[1::-1]
    labels = cv2.resize(changed.view(np.uint8), size, interpolation=cv2.INTER_NEAREST)
    states = {1: ObjectState(moving=True)}
    return finish_frame(frame, frame.image, labels.astype(np.int32), states).objects


def travels(glimpses: Sequence[Moment]) -> bool:
    """Whether the changes stay compact, and follow a steady course."""
    seen = [(moment, obj) for moment in glimpses for obj in moment.objects]
    shares = [obj.box[2] * obj.box[3] / (each.shape[0] * each.shape[1]) for each, obj in seen]
    if len(seen) < LEAST_GLIMPSES or np.median(shares) > WIDEST:
        return False
    samples = np.array([(moment.time, *obj.centroid) for moment, obj in seen])
    samples -= samples.mean(axis=0)
    times, places = samples[:, 0], samples[:, 1:]
    course = np.outer(times, times @ places / (times @ times))
    is_steady = np.square(course).sum() > STEADINESS * np.square(places).sum()
    return bool(is_steady and np.hypot(*(course[-1] - course[0])) > LEAST_TRAVEL)
