"""Carry an anchor's mask to the frames on one side of it."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np

from vseg.arrays import Labels, Mask
from vseg.editing.changes import find_object, with_mask
from vseg.editing.doubt import PATIENCE
from vseg.editing.journal import Pass
from vseg.editing.saving import Change, EditedRun
from vseg.editing.solving import Solver
from vseg.results import VideoObject

# Of a mark. A neighbour that gave less was only grazed, and keeps its pixels in other frames.
TAKEN_SHARE = 0.2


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
    return [Pass(id, frame, step, takes_from) for step in (1, -1)]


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
    last_seen = start.frame
    with closing(solver.follow(frames, run.labels(start.frame) == start.id)) as results:
        for index, (mask, found) in zip(frames, results, strict=True):
            last_seen = index if found else last_seen
            if index == anchor or abs(index - last_seen) > PATIENCE:
                return
            held = find_object(run.frames[index], start.id)
            way = 0 if anchor is None else (index - start.frame) / (anchor - start.frame)
            change = None
            if (anchor is None and (found or held)) or _is_better(found, held, way):
                change = _change(run, index, start, key, found, mask)
            yield Progress(start.id, start.frame, index, end), change


def _is_better(found: VideoObject | None, held: VideoObject | None, way: float) -> bool:
    """Between two anchors, what the run holds stands for the pass from the other one."""
    if found is None or held is None:
        return found is not None
    return (1 - way) * found.confidence**2 > way * held.confidence**2


def _change(
    run: EditedRun, index: int, start: Pass, key: VideoObject, found: VideoObject | None, mask: Mask
) -> Change:
    labels = run.labels(index)
    yielding = [id for id in start.takes_from if index not in run.journal.anchors.of(id)]
    mask = mask & np.isin(labels, [0, start.id, *yielding])
    obj = key
    if found:
        obj = replace(key, motion=found.motion, moving=found.moving, confidence=found.confidence)
    return with_mask(run.frames[index], labels, obj, mask)
