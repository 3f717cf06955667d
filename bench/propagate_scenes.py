"""`propagate` on two movers, on one of two, and on objects that never move."""

from collections.abc import Iterable

import cv2
import numpy as np

import vseg
from bench.datasets import GUEST_ID, HOST_ID, Clip, Lazy, composed, davis
from bench.report import print_table
from vseg.arrays import Labels, Pixels
from vseg.evaluation import davis2016, davis2017_guided

PAN_LENGTH, PAN_SIZE = 30, (700, 400)
PAN = (4.3, 0.7)  # Pixels a frame.
TURN, ZOOM = 0.1, 0.002  # Degrees, and share of the size, a frame.
NOISE = 2.0  # Grey levels.


def panned_still(clip: Clip) -> Clip:
    """A noisy camera that pans, turns and zooms over the clip's middle frame."""
    middle = len(clip.frames) // 2
    image, truth = clip.frames[middle], clip.truths[middle].astype(np.float32)

    def seen(values: np.ndarray, index: int) -> np.ndarray:
        centre = (truth.shape[1] / 2, truth.shape[0] / 2)
        view = cv2.getRotationMatrix2D(centre, TURN * index, 1 + ZOOM * index)
        view[:, 2] -= np.multiply(PAN, index) + 20
        return cv2.warpAffine(values, view, PAN_SIZE, borderMode=cv2.BORDER_REFLECT)

    def frame(index: int) -> Pixels:
        clean = seen(image, index)
        noise = NOISE * np.random.default_rng(index).standard_normal(clean.shape, np.float32)
        return np.clip(clean + noise + 0.5, 0, 255).astype(np.uint8)

    indices = range(PAN_LENGTH)
    truths = Lazy(lambda index: (seen(truth, index) > 0.5).astype(np.int32), indices)
    return Clip(clip.name, Lazy(frame, indices), truths)


def follow(clip: Clip, first_mask: Labels) -> Iterable[Labels]:
    return (frame.labels for frame in vseg.propagate(clip.frames, {0: first_mask}))


def one_of_two(clip: Clip, marked: int, other: int) -> tuple[float, float]:
    """The J of the marked object, and the share of the other's pixels that got its label."""
    truths = list(clip.truths)
    own = [(truth == marked).astype(np.int32) for truth in truths]
    results = list(follow(clip, own[0]))
    taken = [result[truth == other] for result, truth in zip(results, truths, strict=True)]
    return 100 * davis2016(results, own).j, 100 * float(np.concatenate(taken).mean())


def main() -> None:
    rows = []
    for clip in composed():
        both = davis2017_guided(follow(clip, clip.truths[0]), clip.truths).objects
        alone = *one_of_two(clip, HOST_ID, GUEST_ID), *one_of_two(clip, GUEST_ID, HOST_ID)
        rows.append([clip.name, 100 * both[HOST_ID].j, 100 * both[GUEST_ID].j, *alone])
    header = ["Host", "Guest", "Host alone", "% of guest taken", "Guest alone", "% of host taken"]
    print_table(["J", *header], rows, mean=True)

    stills = map(panned_still, davis())
    rows = [[c.name, 100 * davis2016(follow(c, c.truths[0]), c.truths).j] for c in stills]
    print_table(["Never moves", "J"], rows, mean=True)


if __name__ == "__main__":
    main()
