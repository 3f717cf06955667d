"""Whether `segment` gives an object that returns where it left its old id, and others a new one.

Usage: python -m bench.returns
"""

from collections.abc import Iterator
from itertools import pairwise

import cv2
import numpy as np

import vseg
from bench.datasets import Clip, Lazy, davis
from bench.report import print_table
from vseg.arrays import Mask, Pixels

GUESTS = ("bear", "blackswan", "breakdance", "car-roundabout", "cows", "dog", "goat", "parkour")
GUESTS += ("soapbox", "surf")
VISIT, PAUSE = 24, 6
"""Frames in which a guest slides in and out again, and until the next visit."""
SPEED = 18
"""Pixels a frame."""


def visits(guest: Clip, stranger: Clip, host: Pixels) -> Lazy[tuple[Pixels, Mask]]:
    """The guest comes from the right twice, then the stranger does, then the guest from the left.

    They have half their size, and go on moving as in their clips.
    """
    order = ((guest, 0, True), (guest, 1, True), (stranger, 0, True), (guest, 2, False))
    height, width = host.shape[:2]

    def render(index: int) -> tuple[Pixels, Mask]:
        (clip, number, from_right), step = order[index // (VISIT + PAUSE)], index % (VISIT + PAUSE)
        source = (number * VISIT + step) * 2 // 3 % len(clip.frames)
        image, truth = (
            cv2.resize(each, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
            for each in (clip.frames[source], clip.truths[source].astype(np.float32))
        )
        left, top, across, down = cv2.boundingRect((truth > 0.5).view(np.uint8))
        depth = SPEED * min(step, VISIT - step)
        shift_x = width - depth - left if from_right else depth - left - across
        shift = np.array([[1.0, 0, shift_x], [0, 1, (height - down) // 2 - top]])
        image, truth = (cv2.warpAffine(each, shift, (width, height)) for each in (image, truth))
        return np.where(truth[..., None] > 0.5, image, host), truth > 0.5

    return Lazy(render, range(len(order) * (VISIT + PAUSE)))


def visitor_ids(clip: Lazy[tuple[Pixels, Mask]]) -> Iterator[int]:
    """The id that covers most of each visitor at its turning point; 0 if there is none."""
    for frame in vseg.segment(image for image, _ in clip):
        if frame.index % (VISIT + PAUSE) == VISIT // 2:
            yield int(np.bincount(frame.labels[clip[frame.index][1]], minlength=1).argmax())


def main() -> None:
    clips, (host,) = davis(GUESTS), davis(["drift-chicane"])
    rows = []
    for guest, stranger in pairwise([*clips, clips[0]]):
        first, again, other, last = visitor_ids(visits(guest, stranger, host.frames[0]))
        outcomes = (
            0 != again == first,
            last not in (0, first, again),
            other not in (0, first, again),
        )
        rows.append([guest.name, *map(int, outcomes)])
    header = ["Guest", "Old id, same side", "New id, other side", "New id for a stranger"]
    print_table(header, rows, digits=2, mean=True)


if __name__ == "__main__":
    main()
