"""The one thread that changes the run. Edits come first, then their passes, then an output."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, TypeVar

from vseg.editing import Editor
from vseg.errors import VsegError
from vseg.review.outputs import OutputJob

T = TypeVar("T")


class Worker:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._calls: SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = SimpleQueue()
        self.output: OutputJob | None = None
        """The latest export or render."""
        self.failure: str | None = None
        """Why the passes stopped, until the next edit."""
        self._thread = threading.Thread(target=self._work, name="vseg-review")
        self._thread.start()

    def call(self, function: Callable[[], T]) -> T:
        """Run `function` after the frame that is being solved, and wait for its result."""
        if self._is_writing():
            raise VsegError("the run is being written out; wait for that, or cancel it")
        future: Future[T] = Future()
        self._calls.put((function, future))
        return future.result()

    def start(self, output: OutputJob) -> None:
        self.call(lambda: setattr(self, "output", output))

    def cancel(self) -> None:
        """Stop the passes and the output, without waiting for them."""
        if self.output:
            self.output.cancel()
        self._calls.put((self._editor.cancel, Future()))

    def close(self) -> None:
        """The passes that are still due stay in the journal."""
        if self.output:
            self.output.cancel()
        self._calls.put(None)
        self._thread.join()

    def _is_writing(self) -> bool:
        return self.output is not None and self.output.is_open

    def _work(self) -> None:
        while True:
            self._catch_up()
            if (call := self._calls.get()) is None:
                return
            function, future = call
            self.failure = None
            try:
                future.set_result(function())
            except Exception as error:
                future.set_exception(error)

    def _catch_up(self) -> None:
        try:
            if self._calls.empty():
                self._editor.resume(until=lambda: not self._calls.empty())
        except Exception as error:
            if not isinstance(error, VsegError):
                logging.getLogger(__name__).exception("A pass failed")
            self.failure = str(error) or repr(error)
            with suppress(VsegError):
                self._editor.cancel()
        if self.output and self._is_writing() and self._calls.empty():
            self.output.write()
