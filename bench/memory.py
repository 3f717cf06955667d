"""Peak memory by frame size and clip length, each in a new process: python -m bench.memory

A DAVIS clip plays forward and backward for as long as needed. The longest run uses the fast
preset, which holds the same state.
"""

import multiprocessing
import resource
from collections import deque
from collections.abc import Iterator
from itertools import cycle, islice

import cv2

import vseg
from bench import datasets
from bench.report import print_table
from vseg.arrays import Pixels
from vseg.frames import PresetName

CLIP = "car-roundabout"
SMALL, UHD = (854, 480), (3840, 2160)
CASES = (
    (SMALL, 100, "default"),
    (SMALL, 1_000, "default"),
    (SMALL, 10_000, "fast"),
    (UHD, 60, "default"),
)


def looped(clip: datasets.Clip, size: tuple[int, int], count: int) -> Iterator[Pixels]:
    there_and_back = [*range(len(clip.frames)), *range(len(clip.frames) - 2, 0, -1)]
    return (cv2.resize(clip.frames[i], size) for i in islice(cycle(there_and_back), count))


def peak_megabytes(command: str, size: tuple[int, int], count: int, preset: PresetName) -> int:
    (clip,) = datasets.davis([CLIP])
    frames = looped(clip, size, count)
    if command == "segment":
        deque(vseg.segment(frames, preset=preset), maxlen=0)
    else:
        key = cv2.resize(clip.truths[0], size, interpolation=cv2.INTER_NEAREST)
        deque(vseg.propagate(frames, {0: key}, preset=preset), maxlen=0)
    return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6)  # From KiB.


if __name__ == "__main__":
    rows = []
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for size, count, preset in CASES:
            runs = [(command, size, count, preset) for command in ("segment", "propagate")]
            peaks = pool.starmap(peak_megabytes, runs, chunksize=1)
            rows.append([f"{size[0]}x{size[1]}", f"{count:,}", preset, *peaks])
    print_table(["Size", "Frames", "Preset", "`segment`, MB", "`propagate`, MB"], rows)
