"""Time against the flow baseline, on two cores: python -m bench.speed [TABLE ...]

The flow baseline reads the frames with OpenCV and computes one DIS medium flow for each. All cases
of a table take turns, and each counts its median round, so that a busy moment skews no ratio.
"""

import argparse
import os
import tempfile
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from io import StringIO
from pathlib import Path
from statistics import median_low
from typing import Any

import cv2
from PIL import Image

import vseg
from bench import datasets
from bench.events import IDLE_LENGTH, decode, idle_video
from bench.report import print_table
from bench.scenes import scenes
from vseg.cli import main
from vseg.demo import Mover, Scene, glide
from vseg.io import open_source

CORES = 2
ROUNDS, CLIPS = 3, datasets.DAVIS_12
LARGE_SIZE, LARGE_FRAMES = (1920, 1080), 50
PEOPLE_FRAMES, MANY_FRAMES = 300, 30
LARGE_CLIPS = ("blackswan", "car-roundabout", "dog", "soapbox")

Case = Callable[[datasets.Clip], object]


def flow_baseline(clip: datasets.Clip) -> None:
    cv2.setNumThreads(CORES)
    solver = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    previous = None
    for file in sorted(clip.folder.glob("*.jpg")):
        grey = cv2.cvtColor(cv2.imread(str(file)), cv2.COLOR_BGR2GRAY)
        if previous is not None:
            solver.calc(previous, grey, None)
        previous = grey
    cv2.setNumThreads(0)  # As the commands do, so that `threads` bounds the rest.


def segment(clip: datasets.Clip, **options: Any) -> None:
    deque(vseg.segment(clip.folder, **options), maxlen=0)


def propagate(clip: datasets.Clip, **options: Any) -> None:
    deque(vseg.propagate(clip.folder, {0: clip.truths[0]}, **options), maxlen=0)


def segment_command(clip: datasets.Clip) -> None:
    quiet = StringIO()
    with tempfile.TemporaryDirectory() as out, redirect_stdout(quiet), redirect_stderr(quiet):
        try:
            main(["segment", str(clip.folder), "-o", out])
        except SystemExit as exit:
            if exit.code:
                raise RuntimeError(quiet.getvalue()) from exit


def standard() -> None:
    cases = {
        "`segment`": segment,
        '`segment`, `preset="fast"`': partial(segment, preset="fast"),
        "`segment`, `threads=1`": partial(segment, threads=1),
        '`segment`, `lookahead="all"`': partial(segment, lookahead="all"),
        "`vseg segment`, all files written": segment_command,
        "`propagate`": propagate,
        '`propagate`, `preset="fast"`': partial(propagate, preset="fast"),
        "`propagate`, `threads=1`": partial(propagate, threads=1),
    }
    compare("854x480", cases, datasets.davis(CLIPS))


def large() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        clips = datasets.enlarged_davis(LARGE_SIZE, LARGE_CLIPS)
        saved = [_saved(clip, Path(scratch) / clip.name) for clip in clips]
        compare("1920x1080", {"`segment`": segment, "`propagate`": propagate}, saved)


def people() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        source = open_source(scenes("people/PETS09-S2L1")[0].video, last=PEOPLE_FRAMES - 1)
        images = [frame.image for frame in source]
        clip = _saved(datasets.Clip("PETS09", images, images), Path(scratch) / "frames", None)
        cases = {"`segment`": segment, "`vseg segment`, all files written": segment_command}
        compare("PETS09, 768x576", cases, [clip])


def idle() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        video = idle_video(Path(scratch))
        clip = datasets.Clip("idle", range(IDLE_LENGTH), [], video)
        cases = {"`segment`": segment, "`events`": lambda clip: vseg.events(clip.folder)}
        compare("Idle 1920x1080", cases, [clip], {"Decoding to RGB": lambda _: decode(video)})


def many() -> None:
    """Rendered: 100 objects of 24x24 pixels against one large one."""
    large = Mover(glide((400, 240), (1.5, 0.3)), size=(260, 220))
    cases = {}
    for name, scene in (
        ("One large object", Scene([large], size=(854, 480), length=MANY_FRAMES, noise=1)),
        ("100 small objects", datasets.crowd(MANY_FRAMES)),
    ):
        images, key = list(scene), scene.render(0)[1]
        cases[name] = lambda _, images=images, key=key: deque(vseg.propagate(images, {0: key}), 0)
    compare("`propagate`", {}, [datasets.Clip("rendered", range(MANY_FRAMES), [])], cases)


def compare(
    title: str,
    cases: Mapping[str, Case],
    clips: Sequence[datasets.Clip],
    baselines: Mapping[str, Case] | None = None,
) -> None:
    cases = {**(baselines or {"Flow baseline": flow_baseline}), **cases}
    wall, cpu = dict.fromkeys(cases, 0.0), dict.fromkeys(cases, 0.0)
    for clip in clips:
        rounds = [{name: _timed(case, clip) for name, case in cases.items()} for _ in range(ROUNDS)]
        for name in cases:
            its_wall, its_cpu = median_low(times[name] for times in rounds)
            wall[name] += its_wall
            cpu[name] += its_cpu
    per_frame = 1000 / sum(len(clip.frames) for clip in clips)
    rows = [
        [
            name,
            f"{wall[name] / wall[next(iter(cases))]:.2f}",
            wall[name] * per_frame,
            cpu[name] * per_frame,
        ]
        for name in cases
    ]
    print_table([title, "Wall time ratio", "Wall ms a frame", "CPU ms a frame"], rows)


def _timed(case: Case, clip: datasets.Clip) -> tuple[float, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    case(clip)
    return time.perf_counter() - wall, time.process_time() - cpu


def _saved(clip: datasets.Clip, folder: Path, most: int | None = LARGE_FRAMES) -> datasets.Clip:
    folder.mkdir()
    frames = clip.frames[:most]
    for index, image in enumerate(frames):
        Image.fromarray(image).save(folder / f"{index:05d}.jpg", quality=90)
    return datasets.Clip(clip.name, frames, [clip.truths[0]], folder)


TABLES = {table.__name__: table for table in (standard, large, people, idle, many)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=f"Any of {', '.join(TABLES)}. Default: all.")
    parser.add_argument("--rounds", type=int, default=ROUNDS)
    parser.add_argument("--clips", nargs="+", default=CLIPS, help="Of DAVIS.")
    arguments = parser.parse_args()
    ROUNDS, CLIPS = arguments.rounds, arguments.clips
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    cv2.setNumThreads(0)
    for name in arguments.tables or TABLES:
        TABLES[name]()
