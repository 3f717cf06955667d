"""Write the clips and thumbnails of events, reading no more of the input than they need."""

import math
from bisect import bisect_left
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from vseg.errors import DamagedInputError
from vseg.io import Source, SourceFrame
from vseg.io.clip import Span
from vseg.io.video_writer import FinishedVideoWriter
from vseg.scanning.options import EventOptions
from vseg.scanning.pictures import write_thumbnail
from vseg.scanning.snapshots import Snapshot
from vseg.scanning.timeline import Event
from vseg.threads import thread_count

KIND = "events"  # What the folder's manifest calls these files.
TABLE_FILE, SHEET_FILE, JOINED_FILE = "events.csv", "contact-sheet.jpg", "events.mp4"
TIME_SLACK = 1e-4  # Seconds, for the rounding of a time that is a frame's own.
MOST_ENCODERS = 4  # At once, for clips that overlap. More of them take further passes.


class _Cut(NamedTuple):
    start: float
    end: float
    path: Path
    peak: Snapshot


def clip_name(number: int, count: int = 0) -> str:
    """Of one of `count` events. Its thumbnail has the same stem."""
    return f"event-{number:0{max(3, len(str(count)))}d}.mp4"


def thumbnail_of(clip: Path) -> Path:
    return clip.with_suffix(".jpg")


def write_clips(
    paths: Sequence[Path],
    source: Source,
    events: Mapping[Event, Snapshot],
    options: EventOptions,
    offset: float = 0.0,
) -> None:
    """With their thumbnails. The source begins at the time `offset` of the events.

    Clips are encoded. A copy would have to hold the footage from the key frame before it.
    """
    cuts = [
        _Cut(
            event.start - offset - options.before - TIME_SLACK,
            event.end - offset + options.after - TIME_SLACK,
            path,
            replace(peak, time=peak.time - offset),
        )
        for path, (event, peak) in zip(paths, events.items(), strict=True)
    ]
    if not cuts:
        return
    starts = [cut.start for cut in cuts]
    overlap = max(bisect_left(starts, cut.end) - place for place, cut in enumerate(cuts))
    passes = math.ceil(overlap / MOST_ENCODERS)
    threads = thread_count(options.threads)  # The encoder's: the caller mostly waits for it.
    for first in range(passes):
        _write_cuts(source, cuts[first::passes], threads)
    if options.join:
        _write_joined(paths[0].with_name(JOINED_FILE), source, _united(cuts), threads)


def _write_cuts(source: Source, cuts: Sequence[_Cut], threads: int) -> None:
    waiting = deque(cuts)
    running: deque[tuple[_Cut, FinishedVideoWriter]] = deque()
    try:
        for frame in _frames(source, _united(cuts)):
            while waiting and waiting[0].start <= frame.time:
                video = FinishedVideoWriter(
                    waiting[0].path, source.fps, source=source, threads=threads
                )
                running.append((waiting.popleft(), video))
            while running and running[0][0].end <= frame.time:
                running.popleft()[1].close()
            for cut, video in running:
                video.write(frame.image, frame.time)
                if frame.time >= cut.peak.time - TIME_SLACK and not thumbnail_of(cut.path).exists():
                    write_thumbnail(thumbnail_of(cut.path), frame.image, cut.peak)
        while running:
            running.popleft()[1].close()
    finally:
        for _, video in running:
            video.discard()


def _write_joined(path: Path, source: Source, spans: Sequence[Span], threads: int) -> None:
    ends = deque(end for _, end in spans)
    with FinishedVideoWriter(path, source.fps, source=source, threads=threads) as video:
        for frame in _frames(source, spans):
            while frame.time >= ends[0]:
                ends.popleft()
                video.cut()
            video.write(frame.image, frame.time)


def _frames(source: Source, spans: Iterable[Span]) -> Iterator[SourceFrame]:
    # The scan has met any break in the input too, and reports it.
    with suppress(DamagedInputError), closing(source.frames_during(spans)) as frames:
        yield from frames


def _united(cuts: Iterable[_Cut]) -> list[Span]:
    """So that nothing is read or shown twice."""
    united: list[Span] = []
    for start, end, *_ in cuts:
        if united and start <= united[-1][1]:
            start, _ = united.pop()
        united.append((start, end))
    return united
