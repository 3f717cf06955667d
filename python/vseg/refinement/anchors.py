"""From the network's tracks to every frame: they are the anchors between which the engine works."""

from bisect import bisect_left, bisect_right
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from vseg._core.motion import ShotOptions
from vseg.arrays import Labels
from vseg.engine.moment import Moment
from vseg.frames.store import FrameStore
from vseg.io import SourceFrame
from vseg.motion import ShotDetector, flow_steps
from vseg.pipeline.interval import solve_interval
from vseg.pipeline.passes import PassOptions
from vseg.progress import tracked
from vseg.refinement.limbs import lost_share
from vseg.refinement.tracks import Masklet
from vseg.results import Frame
from vseg.threads import thread_count
from vseg.workers import Workers

COMPARED_LOOKS = 8  # The nearest, which tell how large an object has been.
LIMB_WEIGHT = 2.5  # A mask that has lost a fifth has the confidence 0.5, and is reported.


def find_shots(store: FrameStore, options: PassOptions) -> list[range]:
    """The stretches between cuts, up to the end of the clip or to damage in it."""

    def frames() -> Generator[SourceFrame, None, None]:
        index = store.first
        while store.reach(index) == index:
            yield store[index]
            index += 1

    detector, starts, stop = ShotDetector(ShotOptions()), [], store.first
    with (
        Workers(thread_count(options.threads)) as workers,
        closing(flow_steps(frames(), options.preset, workers)) as steps,
    ):
        for step in tracked(steps, "finding cuts", None):
            if detector.starts_shot(step):
                starts.append(step.frame.index)
            stop = step.frame.index + 1
    return [range(*ends) for ends in pairwise([*starts, stop])]


def solve_between(
    store: FrameStore, tracks: Sequence[Masklet], frames: Sequence[int], options: PassOptions
) -> Generator[Frame, None, None]:
    """Every frame up to the last of `frames`, which are those that the network has seen.

    No object is more confident than the network was of it in the anchors on either side.
    """
    anchors = {index: partial(_anchor, tracks, index) for index in frames}
    last = max(frames[-1], store.first + 1)  # The engine needs two frames.
    solved = solve_interval(store, anchors, options, first=store.first, last=last)
    with closing(solved):
        for frame in solved:
            sides = frames[
                bisect_right(frames, frame.index) - 1 : bisect_left(frames, frame.index) + 1
            ]
            limits = {obj.id: obj.confidence for obj in frame.objects}
            for track in tracks:
                if track.id in limits:
                    qualities = (seen.quality for i in sides if (seen := track.looks.get(i)))
                    limits[track.id] = min([limits[track.id], *qualities])
            objects = (replace(obj, confidence=limits[obj.id]) for obj in frame.objects)
            yield replace(frame, objects=tuple(objects))


def _anchor(tracks: Sequence[Masklet], index: int, moment: Moment) -> Labels:
    """The labels of a frame. A mask that seems to have lost a limb loses in quality."""
    labels = _labels(tracks, index, moment)
    for track in tracks:
        if (seen := track.looks.get(index)) and index != track.key:
            fullest = max(other.area for _, other in track.nearest(index, COMPARED_LOOKS))
            lost = lost_share(moment, labels == track.id, labels > 0, fullest - seen.area)
            seen.quality = min(seen.quality, max(1 - LIMB_WEIGHT * lost, 0))
    return labels


def _labels(tracks: Sequence[Masklet], index: int, moment: Moment) -> Labels:
    """A pixel that several objects claim goes to the likeliest."""
    labels = np.zeros(moment.image.shape[:2], np.int32)
    best = np.zeros(labels.shape, np.float32)
    for track in tracks:
        if seen := track.looks.get(index):
            log_odds = seen.log_odds()
            labels[seen.crop][log_odds > best[seen.crop]] = track.id
            np.maximum(best[seen.crop], log_odds, out=best[seen.crop])
    return labels
