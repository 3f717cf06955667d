"""Events against the truth, and the time of a scan: python -m bench.events [TABLE ...]

Set DVR_SCAN to DVR-Scan's program, installed in an environment of its own, to compare with it.
"""

import os
import re
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import av
import cv2
import numpy as np

import vseg
from bench.datasets import data_folder
from bench.report import print_table
from bench.runs import Runs, run_tables
from vseg.arrays import Pixels
from vseg.io import open_source

Span = tuple[float, float]

FPS = 25
SIZES = {"A": (320, 240), "B": (640, 360)}
REELS = {
    "A": (
        ("scenes/people/PETS09-S2L1/video.mp4", 0, 50),
        ("cdnet2014/highway/input", 220, 75),
        ("scenes/subjects/lucia/video.mp4", 0, 50),
        ("scenes/unlabelled/dlc_mouse_openfield/video.mp4", 0, 60),
    ),
    "B": (
        ("scenes/people/TUD-Campus/video.mp4", 0, 70),
        ("scenes/fixed/fall/video.mp4", 0, 60),
        ("scenes/subjects/drift-turn/video.mp4", 0, 40),
        ("scenes/fixed/IBMtest2/video.mp4", 0, 50),
        ("scenes/unlabelled/sam2_bedroom/video.mp4", 0, 30),
    ),
}
"""Clips in which something moves throughout, each with its first frame and length."""
IDLE_PER_ACTIVE = 9
NOISE = 3.0  # Grey levels.
LIGHT_SWING, LIGHT_PERIOD = 0.15, 40.0  # Share of the brightness, and seconds.
IDLE_SIZE, IDLE_LENGTH = (1920, 1080), 300
ROUNDS = 3
CARD_FILES, CARD_LENGTH, CARD_SIZE = 200, 250, (640, 360)
CARD_EVENT_PERIOD = 10  # One recording in so many has an event.


def accuracy(runs: Runs) -> None:
    rows = []
    for name in REELS:
        video, truth = reel(name, runs.folder)
        found = {"vseg": [(event.start, event.end) for event in vseg.events(video)]}
        if dvr_scan := os.environ.get("DVR_SCAN"):
            found["DVR-Scan"] = _dvr_events(dvr_scan, video)
        rows += [
            [f"Reel {name}, {tool}", len(truth), *_scored(own, truth)]
            for tool, own in found.items()
        ]
    print_table(["Events", "True", "Missed", "False", "Worst end, s"], rows, digits=2)


def scan(runs: Runs) -> None:
    """Whole processes, since a user waits for their imports too."""
    run = partial(subprocess.run, check=True, capture_output=True)
    for name in REELS:
        video, _ = reel(name, runs.folder)
        commands = {"vseg": [sys.executable, "-m", "vseg", "events", video, "--scan-only"]}
        if dvr_scan := os.environ.get("DVR_SCAN"):
            commands = {"DVR-Scan": [dvr_scan, "-i", video, "--scan-only"], **commands}
        _compare(f"Reel {name}", {tool: partial(run, each) for tool, each in commands.items()})


def card(runs: Runs) -> None:
    """Ten short recordings, half of them empty, are linked into a folder many times."""
    (folder := runs.folder / "card").mkdir(exist_ok=True)
    kinds = [recordings(runs.folder, number) for number in range(len(REELS["B"]))]
    paths = [folder / f"{number}.mp4" for number in range(CARD_FILES)]
    for number, path in enumerate(paths):
        turn, place = divmod(number, CARD_EVENT_PERIOD)
        if not path.exists():
            path.hardlink_to(kinds[(turn + place) % len(kinds)][place == 0])
    truth, found = set(paths[::CARD_EVENT_PERIOD]), {}
    cases = {
        "Decoding": lambda: [decode(path, threads=1) for path in paths],
        "vseg": lambda: found.update(vseg={Path(each.file) for each in vseg.events(folder)}),
    }
    if dvr_scan := os.environ.get("DVR_SCAN"):
        cases["DVR-Scan"] = lambda: found.update(_dvr_files(dvr_scan, paths))
    _compare(f"{CARD_FILES} recordings", cases, rounds=1)
    rows = [[tool, len(truth), len(truth - own), len(own - truth)] for tool, own in found.items()]
    print_table(["Recordings with events", "True", "Missed", "False"], rows)


def recordings(folder: Path, number: int) -> tuple[Path, Path]:
    """Of one of reel B's scenes: an empty one, and one in which it moves from 4 s on."""
    paths = folder / f"empty-{number}.mp4", folder / f"event-{number}.mp4"
    if not paths[1].exists():
        clip = _clip(*REELS["B"][number], CARD_SIZE)
        film(paths[0], clip[:1] * CARD_LENGTH)
        film(paths[1], (clip[:1] * 4 * FPS + clip + clip[-1:] * CARD_LENGTH)[:CARD_LENGTH])
    return paths


def idle_video(folder: Path) -> Path:
    video = folder / "idle.mp4"
    film(video, [_clip(*REELS["A"][0], IDLE_SIZE)[0]] * IDLE_LENGTH)
    return video


def decode(video: Path, threads: int = 0) -> None:
    with av.open(video) as file:
        file.streams.video[0].thread_count = threads
        frames = file.decode(video=0)
        deque((each.to_ndarray(format="rgb24", threads=threads) for each in frames), maxlen=0)


def reel(name: str, folder: Path) -> tuple[Path, list[Span]]:
    """Each clip between its own first and last frame, held still; then a cut to the next."""
    frames: list[Pixels] = []
    truth = []
    for clip in (_clip(*each, SIZES[name]) for each in REELS[name]):
        rest = len(clip) * IDLE_PER_ACTIVE // 2
        truth.append(((len(frames) + rest) / FPS, (len(frames) + rest + len(clip)) / FPS))
        frames += [clip[0]] * rest + clip + [clip[-1]] * rest
    video = folder / f"reel-{name}.mp4"
    if not video.exists():
        film(video, frames)
    return video, truth


def _clip(path: str, first: int, length: int, size: tuple[int, int]) -> list[Pixels]:
    source = open_source(data_folder() / path, first=first, last=first + length - 1)
    return [cv2.resize(frame.image, size, interpolation=cv2.INTER_AREA) for frame in source]


def film(path: Path, frames: Sequence[Pixels]) -> None:
    """As a camera would: with sensor noise, drifting light, and a key frame every two seconds."""
    height, width = frames[0].shape[:2]
    random = np.random.default_rng(0)
    noise = np.rint(NOISE * random.standard_normal((2 * height, width + 64, 1))).astype(np.int16)
    noise = noise.repeat(3, axis=2)
    with av.open(path, "w") as file:
        stream = file.add_stream("libx264", FPS, {"crf": "23", "preset": "superfast", "g": "50"})
        stream.width, stream.height = width, height
        for index, image in enumerate(frames):
            light = 1 + LIGHT_SWING * np.sin(2 * np.pi * index / FPS / LIGHT_PERIOD)
            top, left = random.integers((height, 64))
            grain = noise[top : top + height, left : left + width]
            seen = cv2.addWeighted(image, light, grain, 1, 0, dtype=cv2.CV_8U)
            file.mux(stream.encode(av.VideoFrame.from_ndarray(seen, "rgb24")))
        file.mux(stream.encode())


def _dvr_events(program: str, video: Path) -> list[Span]:
    """Its defaults start an event 1.5 s early and end it 2 s late, which is taken off again."""
    command = [program, "-i", video, "--scan-only", "--quiet"]
    text = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    stamps = re.findall(r"(\d+):(\d+):([\d.]+)", text)
    times = [3600 * int(hours) + 60 * int(minutes) + float(rest) for hours, minutes, rest in stamps]
    return [(start + 1.5, end - 2) for start, end in zip(times[::2], times[1::2], strict=True)]


def _dvr_files(program: str, paths: Sequence[Path]) -> dict[str, set[Path]]:
    """One call for each, since it would take them all as one long video."""
    return {"DVR-Scan": {path for path in paths if _dvr_events(program, path)}}


def _scored(found: Sequence[Span], truth: Sequence[Span]) -> tuple[int, int, float]:
    """Each true event takes the found one that overlaps it most. The others are false."""
    errors, taken = [], set()
    for start, end in truth:
        overlaps = {each: min(end, each[1]) - max(start, each[0]) for each in set(found) - taken}
        if overlaps and overlaps[best := max(overlaps, key=overlaps.get)] > 0:
            taken.add(best)
            errors.append(max(abs(best[0] - start), abs(best[1] - end)))
    return len(truth) - len(taken), len(found) - len(taken), max(errors, default=0.0)


def _compare(title: str, cases: dict[str, Callable[[], object]], rounds: int = ROUNDS) -> None:
    """The cases take turns. Ratios are to the first."""
    taken = [[_timed(case) for case in cases.values()] for _ in range(rounds)]
    times = np.median(taken, axis=0)
    rows = [[name, *own, *(own / times[0])] for name, own in zip(cases, times, strict=True)]
    print_table([title, "Wall s", "CPU s", "Wall ratio", "CPU ratio"], rows, digits=2)


def _timed(case: Callable[[], object]) -> tuple[float, float]:
    wall, cpu = time.perf_counter(), sum(os.times()[:4])
    case()
    return time.perf_counter() - wall, sum(os.times()[:4]) - cpu


if __name__ == "__main__":
    run_tables(__doc__, {"accuracy": accuracy, "scan": scan, "card": card})
