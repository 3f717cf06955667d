"""A progress bar with the rate and the time left."""

import time
from collections.abc import Generator, Iterable
from typing import TypeVar

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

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
    bar = Progress(
        TextColumn(title, markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TextColumn("{task.fields[rate]:.1f} " + f"{unit}/s"),
        TimeRemainingColumn(),
        console=console,
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
    )
    task = bar.add_task(title, total=total, rate=0.0)
    start = drawn = time.perf_counter()
    with bar:
        for count, item in enumerate(items, 1):
            yield item
            if (now := time.perf_counter()) - drawn > REDRAW_INTERVAL:
                drawn, rate = now, count / (now - start)
                known = None if total is None else max(total, count)  # Headers can be wrong.
                bar.update(task, completed=count, total=known, rate=rate, refresh=True)
