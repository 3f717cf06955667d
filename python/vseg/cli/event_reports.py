"""What `vseg events` prints: tables for people, or lines of JSON for programs."""

import json
import sys
import threading
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice
from operator import length_hint
from pathlib import Path
from typing import Any

from vseg.cli.progress import with_progress
from vseg.cli.saving import counted
from vseg.cli.tables import print_table
from vseg.io.clock import clock_time
from vseg.io.interrupts import deferred_interrupt
from vseg.scanning import Event, ScannedFile, events, watch
from vseg.scanning.scan import Expected
from vseg.scanning.watching import Notice, notice_of

SENTENCES = {
    "start": "{start} Event {event} starts",
    "end": "{end} Event {event} ends",
    "lost": "{start} The camera is lost: {cause}; trying again",
    "gap": "{end} The camera is back, after a gap since {start}",
    "dropped": "{end} Dropped {frames} frames since {start}, to keep up",
}


def report_recorded(
    footage: str | Sequence[str], out: Path | None, options: dict[str, Any], *, as_json: bool
) -> None:
    found: list[Event] = []
    files: list[ScannedFile] = []
    try:
        events(footage, out, watch=_bar, on_event=found.append, on_file=files.append, **options)
    finally:
        if as_json:
            for event in found:
                for type in ("start", "end"):
                    print(json.dumps(notice_of(type, event)))
        else:
            _print_events(found, with_files=bool(files))
        _print_files(files)
    if not as_json:
        print(f"Found {counted(len(found), 'event')}" + (f", written to {out}" if out else ""))


def report_live(source: str, out: Path | None, options: dict[str, Any], *, as_json: bool) -> None:
    stop = threading.Event()
    with closing(watch(source, out, stop=stop, **options)) as notices:
        first = list(islice(notices, 1))
        with deferred_interrupt(stop.set):  # A signal that comes while it prints loses no line.
            for notice in chain(first, notices):
                print(json.dumps(notice) if as_json else _sentence(notice), flush=True)


def _bar(items: Iterable[Any]) -> Iterator[Any]:
    unit = items.unit if isinstance(items, Expected) else "frames"
    return with_progress(items, length_hint(items) or None, "events", unit)


def _print_events(found: Sequence[Event], *, with_files: bool) -> None:
    columns: dict[str, list[Any]] = {
        "Event": [each.event for each in found],
        "File": [each.file for each in found if with_files],
        "Start": [clock_time(each.start) for each in found],
        "End": [clock_time(each.end) for each in found],
        "Objects": [each.objects for each in found],
        "Names": [each.names for each in found],
        "Time of day": [each.time_of_day for each in found],
    }
    if shown := {title: cells for title, cells in columns.items() if any(cells)}:
        print_table(list(shown), list(zip(*shown.values(), strict=True)))


def _print_files(files: Sequence[ScannedFile]) -> None:
    for each in files:
        if each.error:
            cause = each.error if each.file in each.error else f"{each.file}: {each.error}"
            print(f"{each.status}: {cause}", file=sys.stderr)
    if files:
        kinds = Counter("without events" if each.events == 0 else each.status for each in files)
        parts = (
            f"{count} {kind.replace('scanned', 'with events')}" for kind, count in kinds.items()
        )
        print(f"{counted(len(files), 'file')}: {', '.join(parts)}", file=sys.stderr)


def _sentence(notice: Notice) -> str:
    times = {name: clock_time(notice[name]) for name in ("start", "end") if name in notice}
    names = f": {notice['names']}" if notice.get("names") else ""
    return SENTENCES[notice["type"]].format_map(notice | times) + names
