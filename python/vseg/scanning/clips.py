"""Write the clips and thumbnails of events, reading no more of the input than they need."""

import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from typing import TypeAlias

from vseg.errors import DamagedInputError
from vseg.io import Source, SourceFrame
from vseg.io.remux import copy_part, is_indexed
from vseg.io.video import VideoClip
from vseg.io.video_writer import FinishedVideoWriter
from vseg.scanning.moments import Moment
from vseg.scanning.options import EventOptions
from vseg.scanning.pictures import write_contact_sheet, write_thumbnail
from vseg.scanning.timeline import Event

SHEET_FILE, JOINED_FILE = "contact-sheet.jpg", "events.mp4"
TIME_SLACK = 1e-4  # Seconds, for the rounding of a time that is a frame's own.
Span: TypeAlias = tuple[float, float]
"""From a time up to another, in seconds."""


def write_clips(
    folder: Path, source: Source, events: Mapping[Event, Moment], options: EventOptions
) -> None:
    """Everything but the table."""
    digits = max(3, len(str(len(events))))
    paths = [folder / f"event-{event.event:0{digits}d}.mp4" for event in events]
    thumbnails = [path.with_suffix(".jpg") for path in paths]
    spans = [(max(e.start - options.before, 0), e.end + options.after) for e in events]
    with closing(_Reader(source)) as reader:
        for path, moment in zip(thumbnails, events.values(), strict=True):
            for frame in islice(reader.frames((moment.time, math.inf)), 1):
                write_thumbnail(path, frame.image, moment)
        for path, span in zip(paths, spans, strict=True):
            if not (isinstance(source.clip, VideoClip) and copy_part(source.clip, *span, path)):
                _encode(path, reader, [span])
        if options.join:
            _encode(folder / JOINED_FILE, reader, _united(spans))
    if events:
        write_contact_sheet(folder / SHEET_FILE, list(events), thumbnails)


def _encode(path: Path, reader: "_Reader", spans: Iterable[Span]) -> None:
    with FinishedVideoWriter(path, reader.source.fps, source=reader.source) as video:
        for span in spans:
            for frame in reader.frames(span):
                video.write(frame.image, frame.time)
            video.cut()


def _united(spans: Iterable[Span]) -> list[Span]:
    """So that the joined video shows nothing twice."""
    united: list[Span] = []
    for start, end in spans:
        if united and start <= united[-1][1]:
            start, _ = united.pop()
        united.append((start, end))
    return united


class _Reader:
    """Seeks where that is quick, and else reads on from where it was."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self._seeks = not isinstance(source.clip, VideoClip) or is_indexed(source.clip)
        self._frames = source.frames_from(0)
        self._time = -math.inf

    def frames(self, span: Span) -> Iterator[SourceFrame]:
        start, end = (time - TIME_SLACK for time in span)
        if self._seeks or start <= self._time:
            self._frames.close()
            first = self.source.clip.count_before(start) if self._seeks else 0
            self._frames = self.source.frames_from(first)
        with suppress(DamagedInputError):  # The scan has met it too, and reports it.
            for frame in self._frames:
                self._time = frame.time
                if frame.time >= end:
                    return
                if frame.time >= start:
                    yield frame

    def close(self) -> None:
        self._frames.close()
