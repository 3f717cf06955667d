"""Write the events of a live source to a folder, each as it ends."""

import math
import shutil
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from vseg.io import folders
from vseg.io.atomic import partial_path, writing
from vseg.io.display import Geometry
from vseg.io.manifest import growing_folder
from vseg.io.packet_history import Excerpt, PacketHistory
from vseg.measuring.tables import write_table
from vseg.scanning.clips import KIND, SHEET_FILE, TABLE_FILE, clip_name, thumbnail_of, write_clips
from vseg.scanning.options import EventOptions
from vseg.scanning.pictures import write_contact_sheet
from vseg.scanning.timeline import Event, EventChange

SHEET_EVENTS = 400  # The latest so many are on the contact sheet.


class ClipRecorder:
    """An event's packets go to a hidden file, from which another thread then cuts its clip."""

    def __init__(self, folder: Path, options: EventOptions) -> None:
        self._folder, self._options, self._scratch = folder, options, partial_path(folder / KIND)
        self.history = PacketHistory()
        self._open: Excerpt | None = None
        self._ending: deque[tuple[Excerpt, EventChange]] = deque()
        """Events that have ended, and whose clips go on for a while."""
        self._cutting: deque[Future[None]] = deque()
        self._pictured: deque[Event] = deque(maxlen=SHEET_EVENTS)

    @property
    def is_recording(self) -> bool:
        return bool(self._ending)

    @contextmanager
    def writing(self, *, overwrite: bool) -> Iterator[None]:
        """However the block ends, the clips of the events that have ended are finished."""
        names, table = (TABLE_FILE, SHEET_FILE), self._folder / TABLE_FILE
        with growing_folder(self._folder, KIND, names, overwrite=overwrite) as self._record:
            with writing(table):
                write_table(table, Event, [])
                shutil.rmtree(self._scratch, ignore_errors=True)  # What a killed process left.
                self._scratch.mkdir()
            self._record(table)
            self._pool = ThreadPoolExecutor(1, "vseg-clips")
            try:
                try:
                    yield
                finally:
                    self.advance(math.inf)
                    while self._cutting:
                        self._cutting.popleft().result()
                    self._write_sheet()
            finally:
                self._pool.shutdown(cancel_futures=True)
                shutil.rmtree(self._scratch, ignore_errors=True)

    def take(self, change: EventChange, geometry: Geometry) -> None:
        event, table = change.event, self._folder / TABLE_FILE
        if change.type == "end":
            with writing(table):
                write_table(table, Event, [event], append=True)
            self._record(table)
        if self._options.scan_only:
            return
        if change.type == "start":
            path = self._scratch / f"{event.event}.nut"
            self._open = self.history.excerpt(path, event.start - self._options.before, geometry)
        elif self._open is not None:
            self._ending.append((self._open, change))
            self._open = None

    def advance(self, earliest_start: float) -> None:
        """No event that is still to come starts before this time."""
        after = self._options.after
        while self._ending and self._ending[0][1].event.end + after <= earliest_start:
            excerpt, change = self._ending.popleft()
            self.history.close(excerpt)
            self._cutting.append(self._pool.submit(self._cut, excerpt, change))
        self.history.forget_before(earliest_start - self._options.before)
        while self._cutting and self._cutting[0].done():
            self._cutting.popleft().result()  # A full disk must not go unnoticed.

    def _cut(self, excerpt: Excerpt, change: EventChange) -> None:
        clip, found = self._scratch / clip_name(change.event.event), {change.event: change.peak}
        write_clips([clip], excerpt.source(), found, self._options, excerpt.start)
        excerpt.path.unlink()
        if thumbnail_of(clip).exists():
            self._pictured.append(change.event)
        for path in filter(Path.exists, (thumbnail_of(clip), clip)):
            self._publish(path)

    def _write_sheet(self) -> None:
        """The user may have moved some thumbnails away by now."""
        paths = {
            each: thumbnail_of(self._folder / clip_name(each.event)) for each in self._pictured
        }
        if kept := {event: path for event, path in paths.items() if path.exists()}:
            write_contact_sheet(self._scratch / SHEET_FILE, list(kept), list(kept.values()))
            self._publish(self._scratch / SHEET_FILE)

    def _publish(self, path: Path) -> None:
        folders.check_absent(place := self._folder / path.name)
        with writing(place):
            path.rename(place)
        self._record(place)
