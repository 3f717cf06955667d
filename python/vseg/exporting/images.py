"""The formats that have one PNG for each frame."""

from collections.abc import Iterator

import cv2
import numpy as np
from PIL import Image

from vseg.arrays import Mask
from vseg.errors import VsegError
from vseg.exporting.matte import cut_out
from vseg.exporting.selection import Selection
from vseg.io.palette import MAX_ID, VOID_ID
from vseg.io.png import label_image


def binary(selection: Selection) -> Iterator[Image.Image]:
    """Objects are 255."""
    return (Image.fromarray(mask * np.uint8(255)) for mask in _masks(selection))


def colmap(selection: Selection) -> Iterator[Image.Image]:
    """Objects are 0, where COLMAP looks for no features."""
    return (Image.fromarray(~mask * np.uint8(255)) for mask in _masks(selection))


def davis(selection: Selection) -> Iterator[Image.Image]:
    """Indexed throughout, with the ids renumbered from 1 in their order."""
    present = np.zeros(MAX_ID + 1, bool)
    for frame in selection.run:
        present[selection.labels(frame)] = True
    present[0] = False
    numbers = np.cumsum(present, dtype=np.int32)
    if numbers[-1] >= VOID_ID:
        raise VsegError(
            f"{selection.run.path} has {numbers[-1]} objects, and the davis format holds "
            f"{VOID_ID - 1}; choose some with --ids"
        )
    return (label_image(numbers[selection.labels(frame)]) for frame in selection.frames())


def rgba(selection: Selection) -> Iterator[Image.Image]:
    """The objects alone, with a soft alpha."""
    for frame, image in selection.frames_with_images():
        yield Image.fromarray(cut_out(image, selection.labels(frame) > 0))


def frames(selection: Selection) -> Iterator[Image.Image]:
    """The input as vseg saw it, so that a video's images line up with its masks."""
    return (Image.fromarray(image) for _, image in selection.frames_with_images())


def _masks(selection: Selection) -> Iterator[Mask]:
    for frame in selection.frames():
        mask = selection.labels(frame) > 0
        if selection.margin and mask.any():
            gaps = cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
            mask = gaps <= selection.margin
        yield mask
