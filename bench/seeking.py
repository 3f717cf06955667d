"""What it costs to reach one frame of a short and of a long run.

Usage: python -m bench.seeking
"""

import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import vseg
from vseg.demo import Mover, Scene, glide
from vseg.io import open_source
from vseg.io.video_writer import VideoWriter
from vseg.results import Frame, Results

LENGTHS, SEEKS = (100, 10_000), 100
SCENE = Scene([Mover(glide((40, 40), (4, 1)), size=(44, 36))], size=(160, 120), length=10)


class ShortGopWriter(VideoWriter):
    """A key frame each second, so that both clips have several."""

    _options = {"preset": "ultrafast", "g": "25"}  # noqa: RUF012


def make_run(folder: Path, length: int) -> Path:
    images = list(SCENE)
    with ShortGopWriter(folder / "clip.mp4", 25) as video:
        for index in range(length):
            video.write(images[index % len(images)])
    model: Frame = list(vseg.segment(images, threads=1))[-1]
    source = open_source(folder / "clip.mp4")
    frames = (replace(model, index=f.index, time=f.time, stem=f.stem) for f in source)
    return vseg.save(Results(frames, source, "segment", {}), folder / "run").path


def milliseconds(reach: Callable[[int], object], length: int) -> tuple[float, float]:
    """CPU time for the last frame, which builds the tables, and the mean of later seeks."""
    start = time.process_time()
    reach(length - 1)
    middle = time.process_time()
    for index in np.random.default_rng(0).integers(length, size=SEEKS).tolist():
        reach(index)
    return 1000 * (middle - start), 1000 * (time.process_time() - middle) / SEEKS


def measure(length: int) -> dict[str, tuple[float, float]]:
    with TemporaryDirectory() as folder:
        run = vseg.open_run(make_run(Path(folder), length))
        source = run.source()
        return {
            "run[i].labels": milliseconds(lambda i: run[i].labels, length),
            "source.frames_from(i)": milliseconds(lambda i: next(source.frames_from(i)), length),
            "run.frames(start=i)": milliseconds(lambda i: next(run.frames(start=i)), length),
        }


def main() -> None:
    short, long = map(measure, LENGTHS)
    for name in short:
        (_, few), (first, many) = short[name], long[name]
        print(f"{name}: {few:.2f} ms, {many:.2f} ms, ratio {many / few:.2f}; first {first:.0f} ms")


if __name__ == "__main__":
    main()
