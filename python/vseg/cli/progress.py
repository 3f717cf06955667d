"""A progress bar with the rate and the time left."""

import itertools
import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from vseg.progress import reporting_to

REDRAW_INTERVAL = 0.2  # Seconds. The caller's thread draws, so the bar needs none of its own.

T = TypeVar("T")


def with_progress(
    items: Iterable[T], total: int | None, title: str, unit: str = "frames"
) -> Generator[T, None, None]:
    """Yield the items, with a bar on standard error if that is a terminal."""
    console = Console(stderr=True)
    if not console.is_terminal:
        yield from items
        return
    bar = _Bar(console, unit)
    with bar:
        remaining = iter(items)
        bar.show(title, 0, total)
        for count in itertools.count(1):
            with reporting_to(bar.show):  # Passes that yield no items yet.
                taken = list(itertools.islice(remaining, 1))
            if not taken:
                return
            yield taken[0]
            bar.show(title, count, total)


@contextmanager
def showing_progress() -> Iterator[None]:
    """A bar for each pass that is `tracked` in the block, if standard error is a terminal."""
    console = Console(stderr=True)
    if not console.is_terminal:
        yield
        return
    with _Bar(console, "") as bar, reporting_to(bar.show):
        yield


class _Bar(Progress):
    """One line, which shows whichever pass reported last."""

    def __init__(self, console: Console, unit: str) -> None:
        super().__init__(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            MofNCompleteColumn(),
            TextColumn("{task.fields[rate]:.1f} " + f"{unit}/s"),
            TimeRemainingColumn(),
            console=console,
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
        )
        self._task = self.add_task("", rate=0.0, visible=False)
        self._title, self._start, self._done_at_start, self._drawn = "", 0.0, 0, 0.0

    def show(self, title: str, done: int, total: int | None) -> None:
        now = time.perf_counter()
        if now - self._drawn < REDRAW_INTERVAL:
            return
        if title != self._title or done < self._done_at_start:
            self._title, self._start, self._done_at_start = title, now, done
            self.remove_task(self._task)
            self._task = self.add_task(title, total=total, completed=done, rate=0.0)
        self._drawn = now
        rate = (done - self._done_at_start) / (now - self._start or 1)
        known = None if total is None else max(total, done)  # Headers can be wrong.
        self.update(self._task, completed=done, total=known, rate=rate, refresh=True)
