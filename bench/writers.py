"""The time of what is made from a run, over that of a plain transcode by FFmpeg.

Usage: python -m bench.writers [CASE ...] [--jobs NAME ...] [--python] [--keep FOLDER]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import av
import cv2

import vseg
from bench import datasets
from bench.report import print_table
from bench.runs import Runs, segment_whole
from vseg.arrays import Pixels
from vseg.io import open_source
from vseg.io.video_writer import FinishedVideoWriter
from vseg.rendering import EFFECTS
from vseg.results import Results

STREET, WALK = "clips/street-1080p.mp4", "scenes/people/MOT16-11/video.mp4"
FORMATS = ("binary", "coco", "yolo", "rgba", "prores")
JOBS = (*EFFECTS, *FORMATS, "learn", "find")


class Seconds(NamedTuple):
    wall: float
    cpu: float


def street(runs: Runs) -> vseg.Run:
    return runs.get("street", segment_whole, datasets.data_folder() / STREET)


def walking(runs: Runs) -> vseg.Run:
    """A camera that walks, at 1080p."""
    return runs.get("walking", _enlarged, runs.folder / "walking.mp4", WALK, (1920, 1080), 48)


def uhd(runs: Runs) -> vseg.Run:
    """Only 10 frames, at 4K."""
    return runs.get("uhd", _enlarged, runs.folder / "uhd.mp4", STREET, (3840, 2160), 10)


def crowd(runs: Runs) -> vseg.Run:
    """100 small objects."""

    def followed() -> Results:
        scene = datasets.crowd(30)
        video = _written(runs.folder / "crowd.mp4", scene, 25)
        return vseg.propagate(video, {0: scene.render(0)[1]})

    return runs.get("crowd", followed)


CASES = {case.__name__: case for case in (street, walking, uhd, crowd)}


def _enlarged(path: Path, name: str, size: tuple[int, int], length: int) -> Iterable[vseg.Frame]:
    source = open_source(datasets.data_folder() / name)
    frames = islice(source, length)
    images = (cv2.resize(each.image, size, interpolation=cv2.INTER_CUBIC) for each in frames)
    return segment_whole(_written(path, images, source.fps))


def _written(path: Path, images: Iterable[Pixels], fps: float) -> Path:
    with FinishedVideoWriter(path, fps) as video:
        for image in images:
            video.write(image)
    return path


def transcode(video: Path, out: Path) -> None:
    with av.open(video) as source, av.open(out, "w") as target:
        old, options = source.streams.video[0], {"preset": "veryfast", "crf": "16"}
        new = target.add_stream(
            "libx264", old.average_rate, options, width=old.width, height=old.height
        )
        old.thread_type = new.thread_type = "AUTO"
        for frame in source.decode(old):
            frame.pict_type = av.video.frame.PictureType.NONE
            target.mux(new.encode(frame))
        target.mux(new.encode())


def job(name: str, run: vseg.Run, folder: Path) -> tuple[list[object], Callable[[], object]]:
    """As the words of a command, and as a call. `find` needs `learn` before it."""
    out, model = folder / name, folder / "learn"
    if name in EFFECTS:
        out = out.with_suffix(".png" if name == "plate" else ".mp4")
        words, call = ["render", run.path, "--effect", name], partial(vseg.render, run, name, out)
    elif name in FORMATS:
        words, call = ["export", run.path, "--format", name], partial(vseg.export, run, name, out)
    elif name == "learn":
        words, call = ["learn", run.path], lambda: vseg.learn(run).save(out)
    else:
        words, call = (
            ["find", model, run.input],
            lambda: vseg.save(vseg.find(model, run.input), out),
        )
    return [*words, "-o", out], call


def command(words: list[object]) -> None:
    subprocess.run(
        [sys.executable, "-m", "vseg", *map(str, words)], check=True, capture_output=True
    )


def timed(work: Callable[[], object]) -> Seconds:
    wall, cpu = time.perf_counter(), sum(os.times()[:4])
    work()
    return Seconds(time.perf_counter() - wall, sum(os.times()[:4]) - cpu)


def time_jobs(run: vseg.Run, names: list[str], *, in_python: bool) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        plain = timed(partial(transcode, run.input, Path(scratch, "plain.mp4")))
        seconds = {f"Transcode, {plain.cpu:.1f} s of CPU": plain}
        for name in names:
            words, call = job(name, run, Path(scratch))
            seconds[name] = timed(call if in_python else partial(command, words))
    rows = (
        [name, each.wall / plain.wall, each.cpu / plain.cpu, each.cpu / each.wall]
        for name, each in seconds.items()
    )
    print_table([run.path.name, "Wall time ratio", "CPU time ratio", "Cores busy"], rows, digits=2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"Any of {', '.join(CASES)}. Default: all.")
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=JOBS)
    parser.add_argument("--python", action="store_true", help="Time the calls, not the commands.")
    parser.add_argument("--keep", type=Path, help="Keep the runs here, and reuse them.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.cases or CASES:
            run = CASES[name](Runs(arguments.keep or Path(scratch)))
            time_jobs(run, arguments.jobs, in_python=arguments.python)


if __name__ == "__main__":
    main()
