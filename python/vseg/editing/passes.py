"""Carry an anchor's mask to the frames on one side of it."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np

from vseg.arrays import Labels, Mask
from vseg.editing.changes import find_object, with_mask
from vseg.editing.journal import Pass
from vseg.editing.saving import Change, EditedRun
from vseg.editing.solving import Solver
from vseg.pipeline.interval import merge
from vseg.pipeline.keyed import PATIENCE
from vseg.results import Frame, VideoObject
from vseg.windows import window

# Of a mark. A neighbour that gave less was only grazed, and keeps its pixels in other frames.
TAKEN_SHARE = 0.2
NEIGHBOURHOOD = 0.25  # Of the longer side of an object's box.
SAME_THING = 0.5  # Intersection over union.


@dataclass(frozen=True, slots=True)
class Progress:
    """How far an object has been followed from an anchor, on one side."""

    id: int
    anchor: int
    frame: int
    end: int


def passes_from(id: int, frame: int, mask: Mask, labels: Labels) -> list[Pass]:
    """One each way from a mask that is about to be laid over `labels`."""
    ids, areas = np.unique(labels[mask], return_counts=True)
    covered = ids[areas >= TAKEN_SHARE * areas.sum()].tolist()
    takes_from = tuple(other for other in covered if other not in (0, id))
    held = labels == id
    touches_up = bool((mask & held).sum() > SAME_THING * (mask | held).sum())
    return [Pass(id, frame, step, takes_from, touches_up) for step in (1, -1)]


def run_pass(
    start: Pass, run: EditedRun, solver: Solver, indices: range
) -> Generator[tuple[Progress, Change | None], None, None]:
    """One item for each frame up to the next anchor, or until the object is lost for good.

    Each change rests on the run as it is when the item is asked for.
    """
    anchor = run.journal.anchors.beyond(start)
    end = anchor if anchor is not None else indices[-1 if start.step > 0 else 0]
    frames = range(start.frame, end + start.step, start.step)
    key = find_object(run.frames[start.frame], start.id)
    if key is None or len(frames) < 2:
        return
    last_seen, labels = start.frame, run.labels(start.frame)
    # Neighbours are followed too, and then left out: without rivals the object spreads over them.
    nearby = labels[window(key.box, round(NEIGHBOURHOOD * max(key.box[2:])))]
    with closing(solver.follow(frames, labels * np.isin(labels, np.unique(nearby)))) as results:
        for result in results:
            found = _alone(start.id, result, result.labels, result.objects)
            last_seen = found.index if found.objects else last_seen
            if found.index == anchor or abs(found.index - last_seen) > PATIENCE:
                return
            yield (
                Progress(start.id, start.frame, found.index, end),
                _change(found, start, anchor, key, run),
            )


def _change(
    found: Frame, start: Pass, anchor: int | None, key: VideoObject, run: EditedRun
) -> Change | None:
    if start.touches_up and not found.objects:  # The earlier masks had not strayed, so they stay.
        return None
    saved, labels = run.frames[found.index], run.labels(found.index)
    held = labels == start.id
    if anchor is not None:  # What the run holds stands for the pass from there.
        found = merge(found, _alone(start.id, found, labels, saved.objects), start.frame, anchor)
    yielding = [id for id in start.takes_from if found.index not in run.journal.anchors.of(id)]
    mask = (found.labels > 0) & np.isin(labels, [0, start.id, *yielding])
    if found.index != start.frame and np.array_equal(mask, held):
        return None
    obj = replace(found.objects[0], name=key.name, score=key.score) if found.objects else key
    return with_mask(saved, labels, obj, mask)


def _alone(id: int, frame: Frame, labels: Labels, objects: tuple[VideoObject, ...]) -> Frame:
    own = tuple(obj for obj in objects if obj.id == id)
    return replace(frame, labels=labels * (labels == id), objects=own)
