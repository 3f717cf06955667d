"""Scan a video: the pipeline takes fewer and smaller frames, and sleeps through the idle ones."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import chain
from typing import Generic, TypeVar

import numpy as np

from vseg.arrays import Mask
from vseg.detectors import Detector
from vseg.errors import DamagedInputError
from vseg.exporting.selection import Watcher
from vseg.frames import PRESETS
from vseg.frames.working import resize
from vseg.io import Source, SourceFrame, read_mask
from vseg.motion.steps import frames_ahead
from vseg.pipeline.config import Config
from vseg.pipeline.forward import Pipeline, PipelineOptions
from vseg.pipeline.idling import IdleOptions
from vseg.pipeline.output import Output, OutputOptions
from vseg.pipeline.reporting import TrackedFrame
from vseg.results import Frame
from vseg.scanning.options import EventOptions
from vseg.scanning.snapshots import ObjectFilter, Snapshot
from vseg.segmentation.assembly import check_region
from vseg.threads import thread_count
from vseg.tracking.options import LinkOptions, TrackerConfig
from vseg.workers import Workers

SCAN_RATE = 8  # Frames a second, up to twice this. With fewer, flow loses an object that runs.
LOOKAHEAD = 5  # Scanned frames. With more, a camera's event would be told after over a second.
PRESET = PRESETS["fast"]
AREA = 480 * 270  # Pixels. Over twice the working size, so that specks are looked for.
DETECTOR_AREA = 854 * 480
CONFIG = Config(
    idle=IdleOptions(lone_frames=4, starts_asleep=True, settling_frames=2),
    # Between scanned frames, what crosses the picture in under a second leaps 50 working pixels.
    tracker=TrackerConfig(link=LinkOptions(least_spread=30)),
)

T = TypeVar("T")


@dataclass(frozen=True)
class Expected(Generic[T]):
    """Items that tell a progress bar roughly how many they are."""

    items: Iterator[T]
    count: int
    unit: str = "frames"

    def __iter__(self) -> Iterator[T]:
        return self.items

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


def scan(
    source: Source, options: EventOptions, detector: Detector | None, watch: Watcher = iter
) -> Generator[Snapshot, None, None]:
    """A snapshot of each scanned frame. A camera's end when it is lost."""
    input_shape, threads = source.shape, thread_count(options.threads)
    stride = max(int(source.fps / SCAN_RATE), 1)  # Whole, since the tracker expects even steps.
    rate = source.fps / stride if stride > 1 else 2 * SCAN_RATE  # A slow camera may speed up.
    area = AREA if detector is None else DETECTOR_AREA
    previews = source.previews(rate=rate, area=area, threads=threads)
    with closing(previews), Workers(threads) as workers:
        first = next(previews)
        counted = ObjectFilter(options, input_shape, first.image.shape)
        ignored = _ignored(source, options, first.image.shape)
        watched = counted.watched
        if ignored is not None:
            watched = ~ignored if watched is None else watched & ~ignored
        config = replace(CONFIG, idle=replace(CONFIG.idle, watched=watched))
        if source.is_live:
            config = replace(config, looks=config.looks.for_live_use())
        chosen = PipelineOptions(
            preset=PRESET,
            fps=source.fps / stride,
            lookahead=LOOKAHEAD,
            sensitivity=options.sensitivity,
            min_area=counted.min_area,
            ignored=ignored,
            detector=detector,
        )
        output = Output(OutputOptions(ignored=ignored), config.shadows)
        ahead = 0 if source.is_live else frames_ahead(workers)
        sink = _ActiveOutput(output, first.image.shape)
        pipeline = Pipeline(chosen, config, sink, workers, ahead)
        later = workers.prefetched(previews) if source.path else previews
        with closing(later):
            expected = Expected(chain([first], later), (source.length_hint or 0) // stride)
            for frame in _results(pipeline, watch(expected)):
                yield counted.snapshot(frame.index, frame.time, frame.objects)


def check_fit(source: Source, options: EventOptions) -> None:
    """Refuse zones and masks that do not fit the frames, ahead of a scan."""
    ObjectFilter(options, source.shape, source.shape)
    _ignored(source, options, source.shape)


def _ignored(source: Source, options: EventOptions, shape: tuple[int, ...]) -> Mask | None:
    """At the size of the scanned frames."""
    if options.ignore is None:
        return None
    mask = source.fit_mask(read_mask(options.ignore)) > 0
    check_region(mask, source.shape)
    return resize(255 * mask.view(np.uint8), *shape[:2]) > 0


def _results(pipeline: Pipeline, frames: Iterable[SourceFrame]) -> Iterator[Frame]:
    try:
        for frame in frames:
            yield from pipeline.step(frame)
    except DamagedInputError:
        yield from pipeline.step(None)
        raise
    yield from pipeline.step(None)
