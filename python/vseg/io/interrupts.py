"""Keep a signal to stop from landing between writes that belong together."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from vseg.signals import TERMINATIONS, handled


@contextmanager
def deferred_interrupt(hurry: Callable[[], object] = bool) -> Iterator[None]:
    """Hold back Ctrl-C, and any termination that Python handles, until the block ends.

    `hurry` is called at once, to make it end soon.
    """
    pending: list[int] = []

    def hold(number: int, frame: object) -> None:
        pending.append(number)
        hurry()

    numbers = [each for each in (signal.SIGINT, *TERMINATIONS) if callable(signal.getsignal(each))]
    with handled(numbers, hold):
        yield
    if pending:
        signal.raise_signal(pending[0])
