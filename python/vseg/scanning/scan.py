"""Scan a video: a gate passes over the idle frames, and the engine looks at the others."""

import math
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, groupby

import cv2
import numpy as np

from vseg.errors import DamagedInputError
from vseg.exporting.selection import Watcher
from vseg.frames import PRESETS
from vseg.io import Source, SourceFrame
from vseg.measuring.shapes import read_zones
from vseg.motion.activity import ActivityGate
from vseg.results import Frame
from vseg.scanning.moments import Lookout, Moment
from vseg.scanning.options import EventOptions
from vseg.segmentation import Segmenter
from vseg.threads import serial_opencv, thread_count

SCAN_RATE = 9.0  # Frames a second, at most. More would cost time, and place no event better.
RUN_UP = 3  # Scanned frames before the gate opens that the engine sees too.
RUN_OUT = 5  # Idle scanned frames after which it rests.
CONFIRM = 5  # Scanned frames within which a second change must follow. A clock's tick has none.


@dataclass(frozen=True)
class _Expected:
    """Frames that tell a progress bar roughly how many they are."""

    frames: Iterator[SourceFrame]
    count: int

    def __iter__(self) -> Iterator[SourceFrame]:
        return self.frames

    def __length_hint__(self) -> int:
        return self.count


def scan(source: Source, options: EventOptions, watch: Watcher) -> Generator[Moment, None, None]:
    """A moment for each scanned frame."""
    with closing(iter(source)) as originals:
        shape = next(originals).image.shape
    zones, area = read_zones(options.zones, shape), PRESETS["default"].working_area
    stride = math.ceil(source.fps / SCAN_RATE)  # Whole, since the engine expects even steps.
    threads, expected = thread_count(options.threads), (source.length_hint or 0) // stride
    previews = source.previews(rate=source.fps / stride, area=area, threads=threads)
    with closing(previews):
        frames = iter(watch(_Expected(previews, expected)))
        first = next(frames)
        lookout = Lookout(zones, shape, first.image.shape)
        gate = ActivityGate(options.sensitivity, lookout.watched)
        shrinkage = first.image[..., 0].size / (shape[0] * shape[1])
        stretches = groupby(_gated(chain([first], frames), gate), lambda each: each[1])
        for stretch, (active, group) in enumerate(stretches):
            if not active:
                yield from (lookout.moment(frame.index, frame.time, ()) for frame, _ in group)
                continue
            for index, found in _segmented((frame for frame, _ in group), options, shrinkage):
                yield lookout.moment(index, found.time, found.objects, stretch)


def _gated(frames: Iterable[SourceFrame], gate: ActivityGate) -> Iterator[tuple[SourceFrame, bool]]:
    """Each frame, and whether the engine is to see it."""
    held: deque[SourceFrame] = deque()
    idle, is_open = CONFIRM, False
    for frame in frames:
        with serial_opencv():
            active = gate.is_active(np.asarray(cv2.cvtColor(frame.image, cv2.COLOR_RGB2GRAY)))
        is_open = is_open or (active and idle < CONFIRM)
        idle = 0 if active else idle + 1
        held.append(frame)
        while len(held) > (0 if is_open else RUN_UP):
            yield held.popleft(), is_open
        is_open = is_open and idle < RUN_OUT
    yield from ((frame, False) for frame in held)


def _segmented(
    frames: Iterable[SourceFrame], options: EventOptions, shrinkage: float
) -> Iterator[tuple[int, Frame]]:
    """The engine's frames, each with its index in the input."""
    indices: deque[int] = deque()
    with Segmenter(
        sensitivity=options.sensitivity,
        min_area=None if options.min_area is None else round(shrinkage * options.min_area),
        preset="fast",
        threads=options.threads,
    ) as segmenter:
        try:
            for frame in frames:
                indices.append(frame.index)
                for found in segmenter.push(frame.image, frame.time):
                    yield indices.popleft(), found
        except DamagedInputError:
            yield from zip(indices, segmenter.finish(), strict=True)
            raise
        yield from zip(indices, segmenter.finish(), strict=True)
