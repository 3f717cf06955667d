"""Peak memory by frame size and clip length, each in a new process: python -m bench.memory

A DAVIS clip plays forward and backward for as long as needed. `--quick` leaves out 10,000 frames.
"""

import argparse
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

CLIP = "car-roundabout"
SMALL, UHD = (854, 480), (3840, 2160)
CASES = ((SMALL, 100), (SMALL, 1_000), (UHD, 100), (SMALL, 10_000))


def looped(clip: datasets.Clip, size: tuple[int, int], count: int) -> Iterator[Pixels]:
    there_and_back = [*range(len(clip.frames)), *range(len(clip.frames) - 2, 0, -1)]
    return (cv2.resize(clip.frames[i], size) for i in islice(cycle(there_and_back), count))


def peak_megabytes(command: str, size: tuple[int, int], count: int) -> int:
    (clip,) = datasets.davis([CLIP])
    frames = looped(clip, size, count)
    if command == "segment":
        deque(vseg.segment(frames), maxlen=0)
    else:
        key = cv2.resize(clip.truths[0], size, interpolation=cv2.INTER_NEAREST)
        deque(vseg.propagate(frames, {0: key}), maxlen=0)
    return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6)  # From KiB.


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    rows = []
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for size, count in CASES[:-1] if parser.parse_args().quick else CASES:
            peaks = [pool.apply(peak_megabytes, (c, size, count)) for c in ("segment", "propagate")]
            rows.append([f"{size[0]}x{size[1]}", f"{count:,}", *peaks])
    print_table(["Size", "Frames", "`segment`, MB", "`propagate`, MB"], rows)
