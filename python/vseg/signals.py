"""The signals that ask a process to stop."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any, TypeAlias

Handler: TypeAlias = Callable[[int, FrameType | None], Any]

TERMINATIONS = tuple(
    getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)
)


@contextmanager
def terminations_as_interrupts() -> Iterator[None]:
    """Let a termination signal clean up as Ctrl-C does, and then exit with 128 plus its number.

    It is for vseg's own processes. A signal that is ignored, as under nohup, stays so.
    """
    received: list[int] = []

    def interrupt(number: int, frame: FrameType | None) -> None:
        received.append(number)
        if len(received) == 1:  # A repeat would break off the cleaning.
            raise KeyboardInterrupt

    numbers = [each for each in TERMINATIONS if signal.getsignal(each) is signal.SIG_DFL]
    try:
        with handled(numbers, interrupt):
            yield
    finally:
        if received:
            raise SystemExit(128 + received[0])


@contextmanager
def handled(numbers: list[signal.Signals], handler: Handler) -> Iterator[None]:
    """Handle the signals in the block. Only the main thread gets them, so others need nothing."""
    on_main = threading.current_thread() is threading.main_thread()
    previous = {number: signal.signal(number, handler) for number in numbers if on_main}
    try:
        yield
    finally:
        for number, each in previous.items():
            signal.signal(number, each)
