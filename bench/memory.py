"""Peak memory, each case in a new process: python -m bench.memory [MOST_FRAMES]

A DAVIS clip plays forward and backward for as long as needed.
The backward pass starts from the last time that the first frame comes round.
"""

import math
import multiprocessing
import resource
import sys
from collections import deque
from collections.abc import Iterator
from itertools import cycle, islice

import cv2

import vseg
from bench import datasets
from bench.report import print_table
from vseg.arrays import Pixels

CLIP = "car-roundabout"
SMALL, UHD = (854, 480), (3840, 2160)
CASES = ((SMALL, 100), (SMALL, 1_000), (SMALL, 10_000), (UHD, 60))
COMMANDS = {
    "`segment`": lambda frames, key, last: vseg.segment(frames),
    "Whole shot": lambda frames, key, last: vseg.segment(frames, lookahead="all"),
    "`propagate`": lambda frames, key, last: vseg.propagate(frames, {0: key}),
    "Backward": lambda frames, key, last: vseg.propagate(frames, {last: key}),
}


def looped(clip: datasets.Clip, size: tuple[int, int], count: int) -> Iterator[Pixels]:
    there_and_back = [*range(len(clip.frames)), *range(len(clip.frames) - 2, 0, -1)]
    return (cv2.resize(clip.frames[i], size) for i in islice(cycle(there_and_back), count))


def peak_megabytes(command: str, size: tuple[int, int], count: int) -> int:
    (clip,) = datasets.davis([CLIP])
    frames = looped(clip, size, count)
    key = cv2.resize(clip.truths[0], size, interpolation=cv2.INTER_NEAREST)
    last = count - 1 - (count - 1) % (2 * len(clip.frames) - 2)
    return _peak_after(COMMANDS[command](frames, key, last))


def crowd_megabytes() -> int:
    scene = datasets.crowd(30)
    return _peak_after(vseg.propagate(scene, {0: scene.render(0)[1]}))


def _peak_after(results: Iterator[vseg.Frame]) -> int:
    deque(results, maxlen=0)
    return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6)  # From KiB.


if __name__ == "__main__":
    rows, most = [], int(sys.argv[1]) if sys.argv[1:] else math.inf
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for size, count in (case for case in CASES if case[1] <= most):
            peaks = pool.starmap(peak_megabytes, [(each, size, count) for each in COMMANDS], 1)
            rows.append([f"{size[0]}x{size[1]}", f"{count:,}", *peaks])
        crowd = pool.apply(crowd_megabytes)
    print_table(["Size", "Frames", *(f"{each}, MB" for each in COMMANDS)], rows)
    print(f"`propagate` with 100 small objects: {crowd} MB")
