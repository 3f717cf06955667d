"""The events of one recording, or of one run."""

from collections.abc import Generator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Self

from vseg.detectors import Detector
from vseg.errors import DamagedInputError, VsegError
from vseg.exporting.selection import Watcher
from vseg.io import Input, Source
from vseg.io.time_of_day import recording_start
from vseg.runs import Run
from vseg.scanning.clips import clip_name, write_clips
from vseg.scanning.options import EventOptions
from vseg.scanning.scan import scan
from vseg.scanning.snapshots import ObjectFilter, Snapshot
from vseg.scanning.timeline import Event, EventChange, Timeline
from vseg.threads import serial_opencv


@dataclass
class RecordingScan:
    source: Source | None
    options: EventOptions
    snapshots: Generator[Snapshot, None, None]
    fps: float
    found: dict[Event, Snapshot] = field(default_factory=dict)
    """Each with the snapshot in which most of it shows."""

    @classmethod
    def of_source(
        cls, source: Source, options: EventOptions, detector: Detector | None, watch: Watcher
    ) -> Self:
        return cls(source, options, scan(source, options, detector, watch), source.fps)

    @classmethod
    def of_run(
        cls, run: Run, input: Input | None, options: EventOptions, watch: Watcher, *, to_cut: bool
    ) -> Self:
        """Unless clips are to be cut, its input may be gone."""
        source = None
        with suppress(*[] if to_cut else [VsegError]):
            source = run.source(input)
        return cls(source, options, _snapshots_of(run, options, watch), run.fps)

    def find(self) -> DamagedInputError | KeyboardInterrupt | None:
        """Fill `found`, and return what has cut the scan short."""
        source, stop = self.source, None
        start_time = cache(partial(recording_start, source, self.options.start_time))
        file = str(source.path) if source and source.path else None
        timeline = Timeline(self.options, self.fps, file, start_time)
        try:
            with closing(self.snapshots):
                for snapshot in self.snapshots:
                    self._note(timeline.add(snapshot))
                    if timeline.is_full:
                        break
        except (DamagedInputError, KeyboardInterrupt) as error:
            stop = error
        self._note(timeline.finish())
        return stop

    def cut(self, folder: Path) -> list[Path]:
        """Write the clips of what was found."""
        assert self.source is not None
        paths = [folder / clip_name(each.event, len(self.found)) for each in self.found]
        with serial_opencv():
            write_clips(paths, self.source, self.found, self.options)
        return paths

    def _note(self, changes: Sequence[EventChange]) -> None:
        self.found |= {each.event: each.peak for each in changes if each.type == "end"}


def _snapshots_of(
    run: Run, options: EventOptions, watch: Watcher
) -> Generator[Snapshot, None, None]:
    shape = run[0].labels.shape
    counted = ObjectFilter(options, shape, shape)
    for frame in watch(run):
        yield counted.snapshot(frame.index, frame.time, frame.objects)
