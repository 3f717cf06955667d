"""`vseg.watch`: the events of a live source, as they start and end."""

import math
import threading
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import asdict
from datetime import datetime
from importlib import import_module
from itertools import islice
from os import PathLike
from typing import Any, TypeAlias, Unpack

from vseg.addresses import is_live
from vseg.detectors import Detector
from vseg.errors import VsegError
from vseg.io import Source, folders, open_source
from vseg.io.interrupts import deferred_interrupt
from vseg.io.live import Drops, LiveClip, open_live
from vseg.io.time_of_day import read_start_time
from vseg.scanning.options import EventKeywords, EventOptions
from vseg.scanning.recorder import ClipRecorder
from vseg.scanning.scan import check_fit, scan
from vseg.scanning.timeline import Event, EventChange, Timeline

Notice: TypeAlias = dict[str, Any]
"""A line of `--json`. Its `type` is "start", "end", "lost", "gap" or "dropped"."""

UNKNOWN_AT_START = ("end", "last_frame")


def watch(
    source: str | PathLike[str],
    out: str | PathLike[str] | None = None,
    *,
    fps: float | None = None,
    overwrite: bool = False,
    stop: threading.Event | None = None,
    **options: Unpack[EventKeywords],
) -> Generator[Notice, None, None]:
    """Yield a notice as each event of a live source starts and ends, until it is stopped.

    A camera that is lost is tried again. Ctrl-C ends the open event before it is raised.

    Args:
        source: "rtsp://...", a named pipe, "-" for standard input, or a video to try things on.
        out: The folder to which each event's row, clip and thumbnail are written as it ends.
        fps: The frame rate of a bare stream.
        overwrite: Accept a folder that holds files, and remove the earlier events in it.
        stop: Set it, from any thread, to end the open event and then the notices.
        **options: The fields of `vseg.scanning.EventOptions`, but for `join`.

    Raises:
        VsegError: An option is out of range, or the source cannot be read at the start.

    Example:
        >>> for notice in vseg.watch("rtsp://user:password@camera/stream"):
        ...     if notice["type"] == "start":
        ...         ring_the_bell()
    """
    chosen = EventOptions(**options)
    if chosen.join:
        raise VsegError("a live source has no end at which to join its clips")
    if not isinstance(source, str | PathLike):
        raise VsegError(f"watch takes an address or a path, not {type(source).__name__}")
    if not is_live(source):
        open_source(source)  # It says best what is wrong with a file.
    recorder = None
    if out is not None:
        folders.check_vacant(folder := folders.output_path(out), overwrite=overwrite)
        recorder = ClipRecorder(folder, chosen)
    # What is slow to load would hold up the first event.
    detector, _ = chosen.load_detector(), import_module("scipy.optimize")
    tap = None if recorder is None or chosen.scan_only else recorder.history.add
    live = open_live(source, fps=fps, timeout=chosen.timeout, detects=detector is not None, tap=tap)
    clip = live.clip
    assert isinstance(clip, LiveClip)
    clip.stopping = stop or clip.stopping
    with closing(clip), ExitStack() as stack:
        check_fit(live, chosen)  # Before earlier results are removed.
        if recorder is not None:
            stack.enter_context(recorder.writing(overwrite=overwrite))
        watcher = _Watcher(live, clip, chosen, recorder)
        stack.callback(watcher.finish)
        yield from _until_interrupted(stack.enter_context(closing(watcher.run(detector))), clip)


def notice_of(type: str, event: Event) -> Notice:
    values = {"type": type} | asdict(event)
    unknown = UNKNOWN_AT_START if type == "start" else ()
    return _rounded({name: value for name, value in values.items() if name not in unknown})


class _Watcher:
    def __init__(
        self, source: Source, clip: LiveClip, options: EventOptions, recorder: ClipRecorder | None
    ) -> None:
        self._source, self._clip, self._options, self._recorder = source, clip, options, recorder
        self._timeline = Timeline(options, clip.fps, clip.name, self._start_time)

    def run(self, detector: Detector | None) -> Generator[Notice, None, None]:
        clip, timeline, recorder = self._clip, self._timeline, self._recorder
        while True:
            with closing(scan(self._source, self._options, detector)) as snapshots:
                for snapshot in snapshots:
                    yield from self._told(timeline.add(snapshot), timeline.earliest_start)
                    yield from _dropped(clip.take_drops())
                    if timeline.is_full and not (recorder and recorder.is_recording):
                        break
            yield from self.finish()
            yield from _dropped(clip.take_drops(now=True))
            if timeline.is_full or not clip.may_return():
                return
            lost = clip.time
            yield _rounded({"type": "lost", "start": lost, "cause": clip.cause})
            if not clip.reconnect():
                return
            yield _rounded({"type": "gap", "start": lost, "end": clip.offset})

    def finish(self) -> list[Notice]:
        return self._told(self._timeline.finish(), math.inf)

    def _told(self, changes: Iterable[EventChange], earliest_start: float) -> list[Notice]:
        if self._recorder is not None:
            for change in changes:
                self._recorder.take(change, self._clip.geometry)
            self._recorder.advance(earliest_start)
        return [notice_of(change.type, change.event) for change in changes]

    def _start_time(self) -> datetime | None:
        given = self._options.start_time
        return self._clip.start_time() if given is None else read_start_time(given)


def _until_interrupted(notices: Iterator[Notice], clip: LiveClip) -> Iterator[Notice]:
    """Ctrl-C only stops the clip, so that what has been seen is still decided and told."""
    interrupt = None
    while True:
        taken: list[Notice] = []
        try:
            with deferred_interrupt(clip.stop):
                taken += islice(notices, 1)
        except KeyboardInterrupt as error:
            interrupt = error
        if not taken:
            break
        yield taken[0]
    if interrupt is not None:
        raise interrupt


def _dropped(drops: Drops | None) -> list[Notice]:
    return [] if drops is None else [_rounded({"type": "dropped"} | asdict(drops))]


def _rounded(notice: Notice) -> Notice:
    return {name: round(v, 3) if isinstance(v, float) else v for name, v in notice.items()}
