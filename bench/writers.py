"""The time of each job but segmenting, over that of a plain transcode by FFmpeg.

Each job is timed as a command and as a call, and beside FFmpeg's filters where they can do it.
Usage: python -m bench.writers [CASE ...] [--jobs NAME ...] [--ways WAY ...] [--keep FOLDER]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import chdir
from functools import partial
from itertools import islice, product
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
JOBS = (*EFFECTS, *FORMATS, "measure", "learn", "find", "track", "events")
WAYS = ("command", "python", "ffmpeg")
FFMPEG_INPUTS = {
    "[video]": "movie=video:dec_threads=0,settb=1/25,setpts=N",
    "[mask]": "movie=masks/%05d.png,format=gray,lut=255*val,settb=1/25,setpts=N",
}
FFMPEG_EFFECTS = {
    "blur": "[video]split[a][b];[b]avgblur=30[c];[c][mask]alphamerge[d];[a][d]overlay",
    "pixelate": "[video]split[a][b];[b]pixelize=60:60[c];[c][mask]alphamerge[d];[a][d]overlay",
    "background": "[video]split[a][b];[a]drawbox=c=green:t=fill[c];"
    "[b][mask]alphamerge[d];[c][d]overlay",
    "matte": "[mask]format=yuv420p",
}
"""They take the masks as they are: without a margin, a soft edge, or a search for what is lost."""


class Seconds(NamedTuple):
    wall: float
    cpu: float


def street(runs: Runs) -> vseg.Run:
    return runs.get("street", segment_whole, datasets.data_folder() / STREET)


def walking(runs: Runs) -> vseg.Run:
    """A camera that walks, at 1080p."""
    return runs.get("walking", _resized, runs.folder / "walking.mp4", WALK, (1920, 1080), 48)


def uhd(runs: Runs) -> vseg.Run:
    """Only 10 frames, at 4K."""
    return runs.get("uhd", _resized, runs.folder / "uhd.mp4", STREET, (3840, 2160), 10)


def short(runs: Runs) -> vseg.Run:
    """Only 10 frames, at 480p: mostly the time that it takes to start."""
    return runs.get("short", _resized, runs.folder / "short.mp4", STREET, (854, 480), 10)


def crowd(runs: Runs) -> vseg.Run:
    """100 small objects."""

    def followed() -> Results:
        scene = datasets.crowd(30)
        video = _written(runs.folder / "crowd.mp4", scene, 25)
        return vseg.propagate(video, {0: scene.render(0)[1]})

    return runs.get("crowd", followed)


CASES = {case.__name__: case for case in (street, walking, uhd, short, crowd)}


def _resized(path: Path, name: str, size: tuple[int, int], length: int) -> Iterable[vseg.Frame]:
    source = open_source(datasets.data_folder() / name)
    frames = islice(source, length)
    images = (cv2.resize(each.image, size, interpolation=cv2.INTER_CUBIC) for each in frames)
    return segment_whole(_written(path, images, source.fps))


def _written(path: Path, images: Iterable[Pixels], fps: float) -> Path:
    with FinishedVideoWriter(path, fps) as video:
        for image in images:
            video.write(image)
    return path


def transcode(video: Path | str, out: Path, format: str | None = None) -> None:
    with av.open(video, format=format) as source, av.open(out, "w") as target:
        old, options = source.streams.video[0], {"preset": "veryfast", "crf": "16"}
        new = target.add_stream(
            "libx264", old.guessed_rate, options, width=old.width, height=old.height
        )
        old.thread_type = new.thread_type = "AUTO"
        for frame in source.decode(old):
            frame.pict_type = av.video.frame.PictureType.NONE
            target.mux(new.encode(frame))
        target.mux(new.encode())


def filtered(run: vseg.Run, graph: str, folder: Path) -> None:
    """Links spare the paths the escaping of a filter graph."""
    (folder / "video").symlink_to(run.input)
    (folder / "masks").symlink_to(run.path.resolve() / "masks")
    inputs = (f"{source}{label};" for label, source in FFMPEG_INPUTS.items() if label in graph)
    with chdir(folder):
        transcode("".join(inputs) + graph, folder / "filtered.mp4", "lavfi")


def job(name: str, run: vseg.Run, folder: Path) -> tuple[list[object], Callable[[], object]]:
    """As the words of a command, and as a call. `find` needs `learn` before it."""
    suffix = {**dict.fromkeys(EFFECTS, ".mp4"), "plate": ".png", "track": ".npz"}.get(name, "")
    out, model, video = folder / f"{name}{suffix}", folder / "learn", run.input
    if name in EFFECTS:
        words, call = ["render", run.path, "--effect", name], partial(vseg.render, run, name, out)
    elif name in FORMATS:
        words, call = ["export", run.path, "--format", name], partial(vseg.export, run, name, out)
    else:
        words, call = {
            "measure": (["measure", run.path], lambda: vseg.measure(run, out)),
            "learn": (["learn", run.path], lambda: vseg.learn(run).save(out)),
            "find": (["find", model, video], lambda: vseg.save(vseg.find(model, video), out)),
            "track": (["track", video], lambda: vseg.track(video).write(out)),
            "events": (["events", video], lambda: vseg.events(video, out)),
        }[name]
    return [*words, "-o", out], call


def command(words: list[object]) -> None:
    subprocess.run(
        [sys.executable, "-m", "vseg", *map(str, words)], check=True, capture_output=True
    )


def timed(work: Callable[[], object]) -> Seconds:
    wall, cpu = time.perf_counter(), sum(os.times()[:4])
    work()
    return Seconds(time.perf_counter() - wall, sum(os.times()[:4]) - cpu)


def time_job(name: str, way: str, run: vseg.Run, folder: Path) -> Seconds | None:
    folder = folder / way / name if way == "ffmpeg" else folder / way
    folder.mkdir(parents=True, exist_ok=True)
    if way == "ffmpeg":
        graph = FFMPEG_EFFECTS.get(name)
        return timed(partial(filtered, run, graph, folder)) if graph else None
    words, call = job(name, run, folder)
    return timed(call if way == "python" else partial(command, words))


def time_jobs(run: vseg.Run, names: list[str], ways: list[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        plain = timed(partial(transcode, run.input, Path(scratch, "plain.mp4")))
        seconds = {f"Transcode, {plain.cpu:.1f} s of CPU": plain}
        for name, way in product(names, ways):
            if taken := time_job(name, way, run, Path(scratch)):
                seconds[f"{name}, {way}"] = taken
    rows = (
        [name, each.wall / plain.wall, each.cpu / plain.cpu, each.cpu / each.wall]
        for name, each in seconds.items()
    )
    print_table([run.path.name, "Wall time ratio", "CPU time ratio", "Cores busy"], rows, digits=2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"Any of {', '.join(CASES)}. Default: all.")
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=JOBS)
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=WAYS)
    parser.add_argument("--keep", type=Path, help="Keep the runs here, and reuse them.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.cases or CASES:
            run = CASES[name](Runs(arguments.keep or Path(scratch)))
            time_jobs(run, arguments.jobs, arguments.ways)


if __name__ == "__main__":
    main()
