"""Crossings, speeds and rests against the truth: python -m bench.measure [TABLE ...]"""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import numpy as np

import vseg
from bench import measure_scenes as scenes
from bench.datasets import data_folder
from bench.report import print_table
from bench.runs import Runs, run_tables, segment_whole
from vseg.arrays import Pixels
from vseg.demo import Mover, Pose, Scene, glide
from vseg.io.video_writer import FinishedVideoWriter
from vseg.motion.camera import mapped

LINES = (384, 560, 200, 300, 480, 660)  # The x of vertical lines.
FRAME_PERIODS = (1 / 30,) * 12 + (1 / 15,) * 8 + (1 / 60, 1 / 20, 1 / 40, 1 / 24) * 4
VELOCITIES = ((90, 20), (-55, 0))  # Pixels a second, over the ground.
PANS = {"Fixed camera": (0, 0), "Panning camera": (45, 8)}
DISTANCES = {"near": 18, "far": 45}  # Metres from the camera.
SEEDS = range(3)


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


def highway(runs: Runs) -> None:
    run = runs.get("highway", segment_whole, data_folder() / "scenes/fixed/HighwayI/video.mp4")
    counts = vseg.measure(run, lines={"y = 120": (0, 120, 320, 120)}).counts
    print_table(["HighwayI", "Up", "Down"], [[y, *ways.values()] for y, ways in counts.items()])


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


def ground(runs: Runs) -> None:
    def pixels(*places: tuple[float, float]) -> list[list[float]]:
        return scenes.pixels_of([(*place, 0) for place in places]).round().tolist()

    places = [(-5, 15), (5, 15), (5, 50), (-5, 50)]
    points = list(zip(pixels(*places), places, strict=True))
    lines = {name: pixels((-6, y), (6, y)) for name, y in DISTANCES.items()}
    rows = []
    for seed in SEEDS:
        run = runs.get(
            f"road-{seed}", segment_whole, _video(runs, "road", seed, scenes.road(5, seed))
        )
        result = vseg.measure(run, lines=lines, ground=points)
        for each in result.crossings:
            lane = mapped(result.ground.homography, [(each.x, each.y)])[0, 0]
            true = abs(min(scenes.CARS, key=lambda car: abs(car[0] - lane))[2])
            rows.append([each.line, seed, true, each.speed, f"{each.speed / true - 1:+.1%}"])
    print_table(["Line", "Seed", "True m/s", "Measured", "Error"], sorted(rows))


def rests(runs: Runs) -> None:
    rows = []
    for seed in SEEDS:
        video = _video(runs, "trial", seed, scenes.trial(seed))
        result = vseg.measure(runs.get(f"trial-{seed}", partial(segment_whole, count=1), video))
        found = ", ".join(f"{bout.start:.2f} to {bout.end:.2f}" for bout in result.rests)
        rows.append([seed, found, result.objects[0].distance])
    true = np.hypot(*np.diff([*scenes.WALK.values()], axis=0).T).sum()
    rows.append(["True", ", ".join(f"{start} to {end}" for start, end in scenes.RESTS), true])
    print_table(["Seed", "Rests, in seconds", "Distance, in pixels"], rows)


def _video(runs: Runs, name: str, seed: int, images: Iterable[Pixels]) -> Path:
    path = runs.folder / f"{name}-{seed}.mp4"
    if not path.exists():
        with FinishedVideoWriter(path, scenes.FPS) as video:
            for image in images:
                video.write(image)
    return path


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
    run_tables(
        __doc__, {table.__name__: table for table in (crossings, highway, speeds, ground, rests)}
    )
