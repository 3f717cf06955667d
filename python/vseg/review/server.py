"""Serve an editor's page on the loopback address."""

import socket
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager

import uvicorn

from vseg.editing import Editor
from vseg.errors import VsegError
from vseg.review.guard import LOOPBACK, Guard
from vseg.review.routes import build_app
from vseg.review.worker import Worker


def listen(port: int) -> socket.socket:
    """Port 0 takes a free one."""
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise VsegError(f"cannot listen on port {port}: {error.strerror}") from error
    # Otherwise each small answer waits 40 ms for the acknowledgement of its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextmanager
def serving(editor: Editor, listener: socket.socket) -> Iterator[Guard]:
    """Serve on other threads until the block ends. The guard knows the page's address."""
    with closing(Worker(editor)) as worker:
        guard = Guard(build_app(editor, worker), listener.getsockname()[1])
        # No access log: it would hold the token.
        config = uvicorn.Config(guard, log_config=None, access_log=False, lifespan="off", ws="none")
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],), name="vseg-server")
        thread.start()
        try:
            yield guard
        finally:
            server.should_exit = True
            thread.join()
