"""`vseg.watch` on an RTSP camera: python -m bench.live [TABLE ...]

It needs Linux, and mediamtx on the path or in VSEG_MEDIAMTX.
"""

import json
import math
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import vseg
from bench.camera import Camera, wait_until
from bench.events import FPS, REELS, film, idle_video, recordings
from bench.report import print_table
from bench.runs import Runs, run_tables
from vseg.demo import Mover, Scene, through
from vseg.io import open_source

Line = tuple[float, dict[str, Any]]

APPEARS = 4.0  # Seconds into each of the `recordings`.
EVENTS, RESTARTS, SPEED = 1000, 20, 6
RECEIVE = """import av, sys
with av.open(sys.argv[1], options={"rtsp_transport": "tcp"}) as file:
    file.streams.video[0].thread_count = 1
    for frame in file.decode(video=0):
        sys.argv[2:] and frame.to_ndarray(format="rgb24", threads=1)
"""


def delay(runs: Runs) -> None:
    rows = []
    for number, (path, *_) in enumerate(REELS["B"]):
        video = recordings(runs.folder, number)[1]
        with (
            Camera(runs.folder) as camera,
            camera.publishing(video) as play,
            _watching(camera) as (_, lines),
        ):
            began = play(1)
        told, start = next(each for each in lines if each[1]["type"] == "start")
        end = next(line for _, line in lines if line["type"] == "end")
        stored = vseg.events(video)[0]
        apart = max(abs(start["start"] - stored.start), abs(end["end"] - stored.end))
        rows.append([Path(path).parent.name, told - began - APPEARS, apart])
    print_table(["Scene", "Told after, s", "Against the file, s"], rows, digits=2)


def idle(runs: Runs) -> None:
    """The CPU time from the fourth second on, when the imports are over."""
    video, rows = idle_video(runs.folder), []
    commands = {
        "Decoding to RGB": ["-c", RECEIVE, "{}", "rgb"],
        "Decoding alone": ["-c", RECEIVE, "{}"],
        "`events --json`": ["-m", "vseg", "events", "{}", "--json"],
    }
    for name, words in commands.items():
        with Camera(runs.folder) as camera, camera.publishing(video) as play:
            command = [sys.executable, *(camera.address if w == "{}" else w for w in words)]
            with subprocess.Popen(command) as process, ThreadPoolExecutor(1) as pool:
                playing = pool.submit(play, 1)
                wait_until(lambda: camera.logged("is reading"))
                time.sleep(3)
                began, used = time.monotonic(), _cpu_seconds(process.pid)
                playing.result()
                share = (_cpu_seconds(process.pid) - used) / (time.monotonic() - began)
                process.terminate()
        rows.append([name, 1000 * share / FPS])
    ratios = [[*row, row[1] / rows[0][1]] for row in rows]
    print_table(["Idle 1920x1080 camera", "CPU ms a frame", "Ratio"], ratios, digits=2)


def endurance(runs: Runs) -> None:
    mover = Mover(through({8: (-15, 30), 32: (111, 30)}), size=(28, 24))
    visit, video = list(Scene([mover], size=(96, 64), length=42)), runs.folder / "visits.mp4"
    film(video, visit * math.ceil(EVENTS / (RESTARTS + 1)))
    rows = []
    with TemporaryDirectory() as out, Camera(runs.folder) as camera:
        words = ["-o", out, "--gap", "0.3", "--before", "0.2", "--after", "0.2"]
        with ExitStack() as stack:
            for restart in range(RESTARTS + 1):
                with camera.publishing(video) as play:
                    if restart == 0:
                        process, lines = stack.enter_context(_watching(camera, *words))
                    play(SPEED)
                    time.sleep(1)
                    ended = sum(line["type"] == "end" for _, line in lines)
                    rows.append([restart, ended, *_held(process.pid)])
                camera.restart()
        playable = sum(map(_is_playable, Path(out).glob("*.mp4")))
    print_table(["Restarts", "Events", "Memory, MB", "Open files", "Threads"], rows[::5], digits=1)
    dropped = sum(line.get("frames", 0) for _, line in lines)
    ended = sum(line["type"] == "end" for _, line in lines)
    print(f"{playable} playable clips of {ended} events; {dropped} frames dropped")


@contextmanager
def _watching(camera: Camera, *words: str) -> Iterator[tuple[subprocess.Popen[bytes], list[Line]]]:
    """The lines that it prints, each with its time."""
    command = [sys.executable, "-m", "vseg", "events", camera.address, "--json", *words]
    lines: list[Line] = []
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE) as process,
        ThreadPoolExecutor(1) as pool,
    ):
        pool.submit(lines.extend, ((time.monotonic(), json.loads(each)) for each in process.stdout))
        try:
            yield process, lines
        finally:
            process.terminate()


def _cpu_seconds(pid: int) -> float:
    ticks = Path(f"/proc/{pid}/stat").read_text().split()[13:15]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def _held(pid: int) -> tuple[float, int, int]:
    folder = Path(f"/proc/{pid}")
    pages = int((folder / "statm").read_text().split()[1])
    files, threads = (len(list((folder / name).iterdir())) for name in ("fd", "task"))
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6, files, threads


def _is_playable(clip: Path) -> bool:
    with suppress(vseg.VsegError):
        return bool(list(open_source(clip)))
    return False


if __name__ == "__main__":
    run_tables(__doc__, {"delay": delay, "idle": idle, "endurance": endurance})
