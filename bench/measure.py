"""Crossings and speeds against the truth: python -m bench.measure [TABLE ...]"""

from collections.abc import Callable
from pathlib import Path

import numpy as np

import vseg
from bench.datasets import data_folder
from bench.report import print_table
from bench.runs import Runs, run_tables, segment_whole
from vseg.demo import Mover, Pose, Scene, glide
from vseg.io.video_writer import FinishedVideoWriter

LINES = (384, 560, 200, 300, 480, 660)  # The x of vertical lines.
FRAME_PERIODS = (1 / 30,) * 12 + (1 / 15,) * 8 + (1 / 60, 1 / 20, 1 / 40, 1 / 24) * 4
VELOCITIES = ((90, 20), (-55, 0))  # Pixels a second, over the ground.
PANS = {"Fixed camera": (0, 0), "Panning camera": (45, 8)}


def crossings(runs: Runs) -> None:
    clip = data_folder() / "scenes/people/PETS09-S2L1"
    run = runs.get("pets", segment_whole, clip / "video.mp4")
    counts = vseg.measure(run, lines={x: (x, 0, x, 576) for x in LINES}).counts
    boxes = np.loadtxt(clip / "boxes.csv", delimiter=",", skiprows=1)
    rows = []
    for x in LINES:
        sides = [boxes[boxes[:, 1] == id] @ [0, 0, 1, 0, 0.5, 0, 0] >= x for id in set(boxes[:, 1])]
        true = sum(np.count_nonzero(np.diff(side)) for side in sides)
        found = sum(counts[str(x)].values())
        rows.append([f"x = {x}", true, found, f"{found / true - 1:+.0%}"])
    print_table(["PETS09-S2L1", "True", "Counted", "Error"], rows)


def speeds(runs: Runs) -> None:
    rows = []
    for name, pan in PANS.items():
        video = runs.folder / f"{name}.mp4"
        _film(video, pan)
        found = vseg.measure(runs.get(name, segment_whole, video)).objects
        longest = sorted(found, key=lambda each: each.frames)[-len(VELOCITIES) :]
        measured = sorted(each.mean_speed for each in longest)
        for true, speed in zip(sorted(np.hypot(*np.transpose(VELOCITIES))), measured, strict=True):
            rows.append([name, true, speed, f"{speed / true - 1:+.1%}"])
    print_table(["Pixels a second", "True", "Measured", "Error"], rows)


def _film(path: Path, pan: tuple[float, float]) -> None:
    """Two objects at steady speeds, filmed at 15 to 60 frames a second."""
    times = np.cumsum([0, *FRAME_PERIODS * 2])

    def timed(start: tuple[float, float], velocity: tuple[float, float]) -> Callable[[int], Pose]:
        return lambda index: glide(start, velocity)(times[index])

    movers = [
        Mover(timed((150, 90), VELOCITIES[0]), size=(90, 70)),
        Mover(timed((520, 270), VELOCITIES[1]), size=(110, 60), shape="box"),
    ]
    scene = Scene(movers, camera=timed((0, 0), pan), size=(640, 360), length=len(times), noise=1.5)
    with FinishedVideoWriter(path, 30) as video:
        for image, time in zip(scene, times, strict=True):
            video.write(image, time)


if __name__ == "__main__":
    run_tables(__doc__, {"crossings": crossings, "speeds": speeds})
