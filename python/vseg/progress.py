"""Telling whoever waits how far a pass has come that yields no frames yet."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeAlias, TypeVar

T = TypeVar("T")

Reporter: TypeAlias = Callable[[str, int, int | None], None]
"""Takes a pass's title, the frames that it has done, and their total if that is known."""

reporter: ContextVar[Reporter] = ContextVar("reporter", default=lambda title, done, total: None)


@contextmanager
def reporting_to(report: Reporter) -> Iterator[None]:
    token = reporter.set(report)
    try:
        yield
    finally:
        reporter.reset(token)


def tracked(items: Iterable[T], title: str, total: int | None) -> Iterator[T]:
    for done, item in enumerate(items, 1):
        reporter.get()(title, done, total)
        yield item
