"""An RTSP camera on the loopback address: mediamtx, and videos that are published to it."""

import json
import os
import shutil
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

import av

PROGRAM = os.environ.get("VSEG_MEDIAMTX") or shutil.which("mediamtx")
PASSWORD = "s3cr3t"
PATIENCE = 30  # Seconds.


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


class Camera:
    def __init__(self, folder: Path) -> None:
        with socket.create_server(("127.0.0.1", 0)) as free:
            host = f"127.0.0.1:{free.getsockname()[1]}"
        self.address = f"rtsp://admin:{PASSWORD}@{host}/door"
        self._settings, self._log = folder / "mediamtx.yml", folder / "mediamtx.log"
        rights = [{"action": "publish"}, {"action": "read"}]
        settings = dict.fromkeys(("rtmp", "hls", "webrtc", "srt"), False) | {
            "rtspAddress": host,
            "rtspTransports": ["tcp"],
            "writeQueueSize": 8192,
            "authInternalUsers": [{"user": "admin", "pass": PASSWORD, "permissions": rights}],
            "paths": {"door": {}},
        }
        self._settings.write_text(json.dumps(settings))

    def __enter__(self) -> Self:
        with self._log.open("w") as log:
            self._server = subprocess.Popen([PROGRAM, self._settings], stdout=log)
        wait_until(lambda: self.logged("listener opened"))
        return self

    def __exit__(self, *exception: object) -> None:
        self._server.kill()
        self._server.wait()

    def restart(self) -> None:
        self.__exit__()
        self.__enter__()

    def logged(self, words: str) -> int:
        return self._log.read_text().count(words)

    @contextmanager
    def publishing(self, video: Path) -> Iterator[Callable[[float], float]]:
        """Gives `play(speed)`, which waits for a viewer, and returns when it sent frame 0."""
        options, viewers = {"rtsp_transport": "tcp"}, self.logged("is reading")
        with av.open(video) as file, av.open(self.address, "w", "rtsp", options=options) as out:
            streams = [out.add_stream_from_template(each) for each in file.streams]
            out.start_encoding()

            def play(speed: float) -> float:
                wait_until(lambda: self.logged("is reading") > viewers)
                began = time.monotonic()
                for packet in (each for each in file.demux() if each.size):
                    due = began + float((packet.dts or 0) * packet.time_base) / speed
                    time.sleep(max(due - time.monotonic(), 0))
                    packet.stream = streams[packet.stream_index]
                    out.mux(packet)
                return began

            yield play
