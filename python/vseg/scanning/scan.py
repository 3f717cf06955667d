"""Scan a video: the pipeline takes fewer and smaller frames, and sleeps through the idle ones."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from vseg.errors import DamagedInputError
from vseg.exporting.selection import Watcher
from vseg.frames import PRESETS
from vseg.io import Source, SourceFrame
from vseg.motion.steps import frames_ahead
from vseg.pipeline.config import Config
from vseg.pipeline.forward import Pipeline, PipelineOptions
from vseg.pipeline.idling import IdleOptions
from vseg.pipeline.output import Output, OutputOptions
from vseg.pipeline.reporting import TrackedFrame
from vseg.results import Frame
from vseg.scanning.options import EventOptions
from vseg.scanning.snapshots import ObjectFilter, Snapshot
from vseg.threads import thread_count
from vseg.tracking.options import LinkOptions, TrackerConfig
from vseg.workers import Workers

SCAN_RATE = 8  # Frames a second, up to twice this. With fewer, flow loses an object that runs.
LOOKAHEAD = 8  # Scanned frames, in which an object that shows in three proves itself.
PRESET = PRESETS["fast"]
AREA = 480 * 270  # Pixels. Over twice the working size, so that specks are looked for.
CONFIG = Config(
    idle=IdleOptions(lone_frames=4, settling_frames=2),
    # Between scanned frames, what crosses the picture in under a second leaps 50 working pixels.
    tracker=TrackerConfig(link=LinkOptions(least_spread=30)),
)


@dataclass(frozen=True)
class _Expected:
    """Frames that tell a progress bar roughly how many they are."""

    frames: Iterator[SourceFrame]
    count: int

    def __iter__(self) -> Iterator[SourceFrame]:
        return self.frames

    def __length_hint__(self) -> int:
        return self.count


class _ActiveOutput:
    """Gives an idle frame no objects, since none of them moves, and so spends nothing on it."""

    def __init__(self, output: Output, shape: tuple[int, ...]) -> None:
        self._output, self._blank = output, np.zeros(shape[:2], np.int32)

    def push(self, tracked: TrackedFrame | SourceFrame) -> Iterator[Frame]:
        if isinstance(tracked, SourceFrame):
            yield Frame(tracked.index, tracked.time, tracked.stem, tracked.image, self._blank, ())
        else:
            yield from self._output.push(tracked)

    def finish(self) -> Iterator[Frame]:
        return self._output.finish()


def scan(source: Source, options: EventOptions, watch: Watcher) -> Generator[Snapshot, None, None]:
    """A snapshot of each scanned frame."""
    with closing(iter(source)) as originals:
        input_shape = next(originals).image.shape
    stride = max(int(source.fps / SCAN_RATE), 1)  # Whole, since the tracker expects even steps.
    rate = source.fps / stride if stride > 1 else 2 * SCAN_RATE  # A slow camera may speed up.
    threads = thread_count(options.threads)
    previews = source.previews(rate=rate, area=AREA, threads=threads)
    with closing(previews), Workers(threads) as workers:
        first = next(previews)
        counted = ObjectFilter(options, input_shape, first.image.shape)
        config = replace(CONFIG, idle=replace(CONFIG.idle, watched=counted.watched))
        chosen = PipelineOptions(
            preset=PRESET,
            fps=source.fps / stride,
            lookahead=LOOKAHEAD,
            sensitivity=options.sensitivity,
            min_area=counted.min_area,
        )
        output = _ActiveOutput(Output(OutputOptions(), config.shadows), first.image.shape)
        pipeline = Pipeline(chosen, config, output, workers, frames_ahead(workers))
        later = workers.prefetched(previews) if source.path else previews
        with closing(later):
            expected = _Expected(chain([first], later), (source.length_hint or 0) // stride)
            for frame in _results(pipeline, watch(expected)):
                yield counted.snapshot(frame.index, frame.time, frame.objects)


def _results(pipeline: Pipeline, frames: Iterable[SourceFrame]) -> Iterator[Frame]:
    try:
        for frame in frames:
            yield from pipeline.step(frame)
    except DamagedInputError:
        yield from pipeline.step(None)
        raise
    yield from pipeline.step(None)
