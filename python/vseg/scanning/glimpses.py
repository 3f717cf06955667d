"""What is too fast, slow or dark for optical flow still shows as a change that travels."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np

from vseg.arrays import Mask
from vseg.engine import ObjectState, finish_frame
from vseg.io import SourceFrame
from vseg.results import Frame, VideoObject
from vseg.scanning.moments import GLIMPSE_ID, Lookout, Moment

WIDEST = 0.5  # Of the frame's area. A change whose box is larger is the camera's or the weather's.
LEAST_GLIMPSES, MOST_GLIMPSES = 3, 500  # Frames. What changes for longer is scenery.
LONGEST_FRINGE = 1.5  # Seconds by which the engine may find an object late, or lose it early.
LEAST_TRAVEL = 6.0  # Working pixels.
STEADINESS = 0.8  # The share of the places' variance that a steady course explains. Sway has none.


def with_glimpses(
    frames: Iterable[tuple[tuple[int, Mask | None], Frame]], lookout: Lookout, stretch: int
) -> Iterator[Moment]:
    """The engine's moments in a stretch, and the gate's where they are to be believed.

    That is just before the engine's first object and after its last, or throughout if it finds
    none and the change travels.
    """
    glimpses: list[Moment] = []
    any_found = False
    for (index, changed), frame in frames:
        moment = lookout.moment(index, frame.time, frame.objects, stretch)
        if moment.objects:
            yield from glimpses if not any_found and _is_brief(glimpses) else map(_blank, glimpses)
            yield moment
            glimpses, any_found = [], True
        elif len(glimpses) < MOST_GLIMPSES:
            glimpses.append(lookout.moment(index, frame.time, _glimpsed(frame, changed), stretch))
    believed = _is_brief(glimpses) if any_found else _travels(glimpses)
    yield from glimpses if believed else map(_blank, glimpses)


def _glimpsed(frame: Frame, changed: Mask | None) -> Sequence[VideoObject]:
    """The gate's changed cells as one object."""
    if changed is None:
        return ()
    size = frame.labels.shape[::-1]
    inside = cv2.resize(changed.view(np.uint8), size, interpolation=cv2.INTER_NEAREST)
    source = SourceFrame(frame.index, frame.time, frame.stem, frame.image)
    states = {GLIMPSE_ID: ObjectState(moving=True)}
    return finish_frame(source, frame.image, GLIMPSE_ID * inside.astype(np.int32), states).objects


def _blank(moment: Moment) -> Moment:
    return replace(moment, objects=())


def _is_brief(glimpses: Sequence[Moment]) -> bool:
    times = [moment.time for moment in glimpses if moment.objects]
    return bool(times) and times[-1] - times[0] <= LONGEST_FRINGE


def _travels(glimpses: Sequence[Moment]) -> bool:
    """Whether the changes stay compact, and follow a steady course."""
    seen = [(moment, obj) for moment in glimpses for obj in moment.objects]
    shares = [obj.box[2] * obj.box[3] / (each.shape[0] * each.shape[1]) for each, obj in seen]
    if len(seen) < LEAST_GLIMPSES or len(glimpses) == MOST_GLIMPSES or np.median(shares) > WIDEST:
        return False
    samples = np.array([(moment.time, *obj.centroid) for moment, obj in seen])
    samples -= samples.mean(axis=0)
    times, places = samples[:, 0], samples[:, 1:]
    course = np.outer(times, times @ places / (times @ times))
    is_steady = np.square(course).sum() > STEADINESS * np.square(places).sum()
    return bool(is_steady and np.hypot(*(course[-1] - course[0])) > LEAST_TRAVEL)
