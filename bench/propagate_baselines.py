"""What OpenCV alone does with a first mask."""

from collections.abc import Iterator

import cv2
import numpy as np

from bench.datasets import Clip
from vseg.arrays import Labels, Pixels

BAND = np.ones((15, 15), np.uint8)  # GrabCut may move the outline by half of this.
CONTEXT = 40  # Pixels around the mask from which it learns the background.
FEWEST_PIXELS = 20  # Of each label, for its colour mixture.


def flow_warp(clip: Clip, *, grabcut: bool = False) -> Iterator[Labels]:
    """Carry the mask by DIS medium flow, and on request let GrabCut mend it in each frame."""
    solver = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    mask = (clip.truths[0] > 0).astype(np.uint8)
    positions = np.dstack(np.indices(mask.shape, np.float32)[::-1])
    previous = None
    for image in clip.frames:
        grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
        if previous is not None:
            sources = positions + solver.calc(grey, previous, None)
            mask = cv2.remap(mask, sources, None, cv2.INTER_NEAREST)
            if grabcut:
                _grabcut(image, mask)
        previous = grey
        yield mask.astype(np.int32)


def _grabcut(image: Pixels, mask: Pixels) -> None:
    left, top, width, height = cv2.boundingRect(mask)
    area = np.s_[
        max(top - CONTEXT, 0) : top + height + CONTEXT,
        max(left - CONTEXT, 0) : left + width + CONTEXT,
    ]
    inside = mask[area]
    if min(inside.sum(), (1 - inside).sum()) < FEWEST_PIXELS:
        return
    states = np.select(
        [cv2.erode(inside, BAND) > 0, inside > 0, cv2.dilate(inside, BAND) > 0],
        [cv2.GC_FGD, cv2.GC_PR_FGD, cv2.GC_PR_BGD],
        cv2.GC_BGD,
    ).astype(np.uint8)
    cv2.setRNGSeed(0)
    cv2.grabCut(image[area].copy(), states, None, None, None, 1, cv2.GC_INIT_WITH_MASK)
    inside[:] = np.isin(states, (cv2.GC_FGD, cv2.GC_PR_FGD))
