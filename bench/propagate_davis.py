"""`propagate` on DAVIS 2016, from each kind of key frame and beside the OpenCV baselines.

python -m bench.propagate_davis [COLUMN ...] [--clips NAME ...]
"""

import argparse
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import cv2
import numpy as np

import vseg
from bench.datasets import DAVIS_12, Clip, davis
from bench.propagate_baselines import flow_warp
from bench.report import print_table
from vseg.arrays import Labels
from vseg.evaluation import davis2016
from vseg.propagation import Boxes, Key, Scribbles, suggest_key_frames

STROKE_POINTS, STROKE_WIDTH = 6, 3


def follow(clip: Clip, keys: Mapping[int, Key], **options: Any) -> Iterator[Labels]:
    return (frame.labels for frame in vseg.propagate(clip.frames, keys, **options))


def from_masks(clip: Clip, *indices: int, **options: Any) -> Iterator[Labels]:
    return follow(clip, {index: clip.truths[index] for index in indices}, **options)


def with_suggested(clip: Clip) -> Iterator[Labels]:
    """The first mask, and one where vseg asks for it; in the middle if it does not ask."""
    suggested = suggest_key_frames(vseg.propagate(clip.frames, {0: clip.truths[0]}), [0])
    return from_masks(clip, 0, suggested[0] if suggested else len(clip.frames) // 2)


def from_box(clip: Clip) -> Iterator[Labels]:
    return follow(clip, {0: Boxes([cv2.boundingRect(clip.truths[0].astype(np.uint8))])})


def from_strokes(clip: Clip) -> Iterator[Labels]:
    """One stroke across and one down the object, through its thickest parts."""
    depth = cv2.distanceTransform(clip.truths[0].astype(np.uint8), cv2.DIST_L2, 3)
    strokes = np.zeros(depth.shape, np.uint8)
    for axis, inside in enumerate(np.nonzero(depth)):
        stops = np.linspace(*np.percentile(inside, (10, 90)), STROKE_POINTS).astype(int)
        deepest = depth.take(stops, axis).argmax(1 - axis)
        points = np.column_stack((stops, deepest) if axis else (deepest, stops))
        cv2.polylines(strokes, [points.astype(np.int32)], False, 1, STROKE_WIDTH)
    return follow(clip, {0: Scribbles((strokes > 0) & (depth > STROKE_WIDTH / 2))})


COLUMNS: dict[str, Callable[[Clip], Iterator[Labels]]] = {
    "first": lambda clip: from_masks(clip, 0),
    "fast": lambda clip: from_masks(clip, 0, preset="fast"),
    "last": lambda clip: from_masks(clip, len(clip.frames) - 1),
    "first+middle": lambda clip: from_masks(clip, 0, len(clip.frames) // 2),
    "first+suggested": with_suggested,
    "box": from_box,
    "strokes": from_strokes,
    "flow-warp": flow_warp,
    "grabcut": partial(flow_warp, grabcut=True),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("columns", nargs="*", help=f"of {', '.join(COLUMNS)}; by default all")
    parser.add_argument("--clips", nargs="+", default=DAVIS_12)
    arguments = parser.parse_args()
    columns = arguments.columns or list(COLUMNS)
    if unknown := set(columns) - set(COLUMNS):
        parser.error(f"no such column: {', '.join(unknown)}")
    scores = {
        clip.name: [davis2016(COLUMNS[column](clip), clip.truths) for column in columns]
        for clip in davis(arguments.clips)
    }
    for measure in "jf":
        rows = [[name, *(100 * getattr(s, measure) for s in row)] for name, row in scores.items()]
        print_table([measure.upper(), *columns], rows, mean=True)


if __name__ == "__main__":
    main()
