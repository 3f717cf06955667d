"""Keep a signal to stop from landing between writes that belong together."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

from vseg.signals import TERMINATIONS, handled


@contextmanager
def deferred_interrupt() -> Iterator[None]:
    """Hold back Ctrl-C, and any termination that Python handles, until the block ends."""
    pending: list[int] = []
    numbers = [each for each in (signal.SIGINT, *TERMINATIONS) if callable(signal.getsignal(each))]
    with handled(numbers, lambda number, _: pending.append(number)):
        yield
    if pending:
        signal.raise_signal(pending[0])
