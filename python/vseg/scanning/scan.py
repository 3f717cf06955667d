"""Scan a video: a gate passes over the idle frames, and the engine looks at the others."""

import math
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, groupby
from typing import NamedTuple

import cv2
import numpy as np

from vseg.arrays import Mask
from vseg.errors import DamagedInputError
from vseg.exporting.selection import Watcher
from vseg.frames import PRESETS
from vseg.io import Source, SourceFrame
from vseg.motion.activity import ActivityGate, GateOptions
from vseg.results import Frame
from vseg.scanning.glimpses import with_glimpses
from vseg.scanning.moments import Lookout, Moment
from vseg.scanning.options import EventOptions
from vseg.segmentation import Segmenter
from vseg.threads import serial_opencv, thread_count
from vseg.workers import Workers

SCAN_RATE = 9.0  # Frames a second, at most. More would cost time, and place no event better.
RUN_UP = 3  # Scanned frames before the gate opens that the engine sees too.
RUN_OUT = 5  # Idle scanned frames after which it rests.
CONFIRM = 5  # Scanned frames within which a second change must follow. A clock's tick has none.
BATCH = 100  # Scanned frames, of 300 kB each, that the gate may be ahead.


@dataclass(frozen=True)
class _Expected:
    """Frames that tell a progress bar roughly how many they are."""

    frames: Iterator[object]
    count: int

    def __iter__(self) -> Iterator[object]:
        return self.frames

    def __length_hint__(self) -> int:
        return self.count


class _Scanned(NamedTuple):
    frame: SourceFrame
    changed: Mask | None
    is_open: bool
    """Whether the engine is to see it."""


def scan(source: Source, options: EventOptions, watch: Watcher) -> Generator[Moment, None, None]:
    """A moment for each scanned frame."""
    with closing(iter(source)) as originals:
        shape = next(originals).image.shape
    stride = math.ceil(source.fps / SCAN_RATE)  # Whole, since the engine expects even steps.
    threads, area = thread_count(options.threads), PRESETS["default"].working_area
    rate = source.fps / stride if stride > 1 else SCAN_RATE  # A slow camera may speed up.
    previews = source.previews(rate=rate, area=area, threads=threads)
    with closing(previews), Workers(min(threads, 2) if source.path else 1) as workers:
        first = next(previews)
        lookout = Lookout(options, shape, first.image.shape)
        gate = ActivityGate(GateOptions(), options.sensitivity, lookout.watched)
        # The gate runs on through idle frames while the engine is busy.
        batches = workers.prefetched(_batched(_gated(chain([first], previews), gate)))
        expected = (source.length_hint or 0) // stride
        gated = watch(_Expected(chain.from_iterable(batches), expected))
        for stretch, (is_open, group) in enumerate(groupby(gated, lambda each: each.is_open)):
            if is_open:
                yield from with_glimpses(
                    _segmented(group, options, lookout.min_area), lookout, stretch
                )
            else:
                yield from (lookout.moment(frame.index, frame.time, ()) for frame, _, _ in group)


def _gated(frames: Iterable[SourceFrame], gate: ActivityGate) -> Iterator[_Scanned]:
    held: deque[tuple[SourceFrame, Mask | None]] = deque()
    idle, is_open = CONFIRM, False
    for frame in frames:
        with serial_opencv():
            active = gate.is_active(np.asarray(cv2.cvtColor(frame.image, cv2.COLOR_RGB2GRAY)))
        is_open = is_open or (active and idle < CONFIRM)
        idle = 0 if active else idle + 1
        held.append((frame, gate.changed))
        while len(held) > (0 if is_open else RUN_UP):
            yield _Scanned(*held.popleft(), is_open)
        is_open = is_open and idle < RUN_OUT
    yield from (_Scanned(*each, False) for each in held)


def _batched(frames: Iterable[_Scanned]) -> Iterator[list[_Scanned]]:
    batch: list[_Scanned] = []
    try:
        for frame in frames:
            batch.append(frame)
            if len(batch) == BATCH:
                yield batch
                batch = []
    except DamagedInputError:
        yield batch
        raise
    yield batch


def _segmented(
    stretch: Iterable[_Scanned], options: EventOptions, min_area: int | None
) -> Iterator[tuple[tuple[int, Mask | None], Frame]]:
    """The engine's frames, each with its index in the input and what the gate saw change."""
    waiting: deque[tuple[int, Mask | None]] = deque()
    with Segmenter(
        sensitivity=options.sensitivity, min_area=min_area, preset="fast", threads=1
    ) as segmenter:
        try:
            for frame, changed, _ in stretch:
                waiting.append((frame.index, changed))
                for found in segmenter.push(frame.image, frame.time):
                    yield waiting.popleft(), found
        except DamagedInputError:
            yield from zip(waiting, segmenter.finish(), strict=True)
            raise
        yield from zip(waiting, segmenter.finish(), strict=True)
