"""Dense tracks, carried along by optical flow (Zhao 2019, 5.3)."""

from collections.abc import Iterable
from itertools import zip_longest

import numpy as np
from numpy.typing import ArrayLike

from vseg import _core
from vseg.arrays import Flow
from vseg.errors import VsegError
from vseg.frames import Preset
from vseg.io import SourceFrame
from vseg.io.source import is_file
from vseg.motion import Step, flow_steps
from vseg.trajectories import checks
from vseg.trajectories.table import TrackTable
from vseg.trajectories.tracking.recorder import Recorder
from vseg.workers import Workers

# At a quarter of this area, a mover drags along background tracks of a third of its own number.
FLOW = Preset(working_area=854 * 480, patch_stride=4)
SEEDS_ACROSS = 60  # Along the shorter side: 8 pixels apart at 480p, as in the FBMS benchmark.
LEAST_SPACING = 4  # Pixels. Closer seeds share one patch of the flow.


def grid_spacing(spacing: int | None, shape: tuple[int, ...]) -> int:
    """The user's distance between seeds in pixels, or the default for an image of `shape`."""
    if spacing is None:
        return max(LEAST_SPACING, round(min(shape[:2]) / SEEDS_ACROSS))
    return min(checks.count(spacing, "spacing"), max(shape[:2]))


def dense_tracks(frames: Iterable[SourceFrame], spacing: int | None, threads: int) -> TrackTable:
    with Workers(threads) as workers:
        return _tracks(flow_steps(frames, FLOW, workers, from_file=is_file(frames)), spacing)


def _tracks(steps: Iterable[Step], spacing: int | None) -> TrackTable:
    recorder, tracker = Recorder(), None
    for step in steps:
        shape = step.frame.image.shape
        scale = np.divide(shape[:2], step.image.shape)[::-1]
        if tracker is None:
            cell = round(grid_spacing(spacing, shape) / scale.max())
            tracker = _core.trajectories.DenseTracker(max(cell, 1))
        if step.link is not None:
            tracker.advance(step.link.forward, step.link.backward)
        tracker.seed(step.image.grey)
        store = tracker.store
        recorder.add(step.frame.index, store.ids(), (store.positions() + 0.5) * scale - 0.5)
    return recorder.finish()


def flow_tracks(
    forward: Iterable[ArrayLike], backward: Iterable[ArrayLike] | None, spacing: int | None
) -> TrackTable:
    recorder, tracker, blank = Recorder(), None, None
    for index, (there, back) in enumerate(
        zip_longest(forward, () if backward is None else backward)
    ):
        if there is None or (back is None and backward is not None):
            raise VsegError("there must be as many backward flows as forward flows")
        flow = _checked(there, f"forward flow {index}", None if blank is None else blank.shape)
        if tracker is None or blank is None:
            blank = np.zeros(flow.shape[:2], np.uint8)
            tracker = _core.trajectories.DenseTracker(
                grid_spacing(spacing, flow.shape), min_structure=0
            )
            tracker.seed(blank)
            recorder.add(0, tracker.store.ids(), tracker.store.positions())
        tracker.advance(
            flow, None if back is None else _checked(back, f"backward flow {index}", blank.shape)
        )
        tracker.seed(blank)
        recorder.add(index + 1, tracker.store.ids(), tracker.store.positions())
    if tracker is None:
        raise VsegError("there are no flow fields")
    return recorder.finish()


def _checked(values: ArrayLike, name: str, shape: tuple[int, ...] | None) -> Flow:
    flow = checks.numbers(values, name)
    if flow.ndim != 3 or flow.shape[2] != 2 or min(flow.shape[:2]) <= 2:
        raise VsegError(f"{name} must have the shape (height, width, 2), not {flow.shape}")
    if shape is not None and flow.shape[:2] != shape:
        raise VsegError(f"{name} has the shape {flow.shape}, and the first has {(*shape, 2)}")
    known = np.abs(flow, dtype=np.float64) <= checks.MAX_COORDINATE
    return np.where(known, flow, np.nan).astype(np.float32, order="C")
