"""What is covered in each frame: every box, carried between looks, and every object of the run."""

import math
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np

from vseg.anonymizing.carrying import Corners, Seen, carried
from vseg.io.detections import Detections
from vseg.rendering.covers import Cover, Reach, covers
from vseg.rendering.ends import loose_ends
from vseg.rendering.hiding import NO_ID
from vseg.rendering.reel import Reel
from vseg.runs import Run
from vseg.workers import Workers

LEAST_SCORE = 0.2
"""A box with this is covered as far as the looks before and after it."""
NAMED_SECONDS, UNNAMED_SECONDS = 1.0, 0.3
"""For which a track is covered before its first sighting and after its last."""
BOX_REACH = Reach(margin=None, feather=1, share=0.035)
MASK_REACH = Reach(margin=None, feather=1, share=0.05)


class FrameCovers(NamedTuple):
    make: Callable[[], list[Cover]]
    """On any thread."""
    in_doubt: bool
    """A detected object is lost within the picture, and no box stands where it should be."""


def frame_covers(
    run: Run, reel: Reel, looks: Mapping[int, Detections], workers: Workers
) -> Iterator[FrameCovers]:
    """For each frame of the run. The `looks` are by position, in order."""
    shape, ends = run[0].labels.shape, dict(_track_ends(run))
    boxes = [*_detected(looks), *ends]
    sweeps = [workers.submit(carried, boxes, reel, way) for way in (1, -1)]
    onward, back = map(workers.result, sweeps)

    def make(corners: list[Corners], of_objects: Callable[[], list[Cover]]) -> list[Cover]:
        of_boxes = (_box_cover(each, shape) for each in _outermost(corners))
        return [*filter(None, of_boxes), *of_objects()]

    for position, of_objects in enumerate(covers(run, None, MASK_REACH, ())):
        here = [*onward.pop(position, ()), *back.pop(position, ())]
        detected = [corners for box, corners in here if box not in ends]
        detected += _counted(looks[position]) if position in looks else []
        lost = [corners for box, corners in here if ends.get(box)]
        guessed = [corners for box, corners in here if box in ends]
        in_doubt = any(_is_alone(each, detected, shape) for each in lost)
        yield FrameCovers(partial(make, detected + guessed, of_objects), in_doubt)


def _counted(found: Detections) -> list[Corners]:
    return list(found.boxes[found.scores >= LEAST_SCORE].astype(float))


def _detected(looks: Mapping[int, Detections]) -> Iterator[Seen]:
    positions = list(looks)
    for number, position in enumerate(positions):
        for until in {*positions[max(number - 1, 0) : number + 2]} - {position}:
            yield from (Seen(position, corners, until) for corners in _counted(looks[position]))


def _track_ends(run: Run) -> Iterator[tuple[Seen, bool]]:
    """Each with whether its object has a class. Masks dwindle, so the size is an earlier one's."""
    for end in loose_ends(run, None):
        position, _, obj = end.last
        seconds = UNNAMED_SECONDS if obj.name is None else NAMED_SECONDS
        until = position + end.way * math.ceil(seconds * run.fps)
        centre = np.add(obj.box[:2], np.divide(obj.box[2:], 2))
        half = np.maximum(obj.box[2:], end.fullest.object.box[2:]) / 2
        corners = np.concatenate([centre - half, centre + half])
        yield Seen(position, corners, until), obj.name is not None


def _outermost(boxes: list[Corners]) -> list[Corners]:
    """Without those that lie wholly in another, which in a crowd are most."""
    outward = np.unique(np.reshape(boxes, (-1, 4)) * (-1, -1, 1, 1), axis=0)
    holders = (outward[:, None] <= outward).all(axis=2).sum(axis=1)
    return list(outward[holders == 1] * (-1, -1, 1, 1))


def _box_cover(corners: Corners, shape: tuple[int, ...]) -> Cover | None:
    left, top, right, bottom = corners.round().clip(0, shape[::-1] * 2).astype(int).tolist()
    if left >= right or top >= bottom:
        return None
    whole = np.ones((bottom - top, right - left), bool)
    return BOX_REACH.cover(NO_ID, [(whole, (left, top))], shape)


def _is_alone(corners: Corners, others: list[Corners], shape: tuple[int, ...]) -> bool:
    """Whether a box is clear of the frame's sides, and its centre is in none of the others."""
    centre = (corners[:2] + corners[2:]) / 2
    is_held = any((each[:2] <= centre).all() and (centre <= each[2:]).all() for each in others)
    return not is_held and corners[0] > 0 and corners[2] < shape[1] and 0 < centre[1] < shape[0]
