"""The formats that have one image for each frame."""

from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np
from PIL import Image

from vseg.arrays import Mask, Pixels
from vseg.errors import VsegError
from vseg.exporting.selection import Content, Selection, image_name, own_file
from vseg.io.orientation import as_stored
from vseg.io.palette import MAX_ID, VOID_ID
from vseg.io.png import label_image
from vseg.runs import SavedFrame


def mask_names(selection: Selection) -> Iterator[str]:
    return (f"{frame.stem}.png" for frame in selection.run)


def frame_names(selection: Selection) -> Iterator[str]:
    return map(image_name, selection)


def colmap_names(selection: Selection) -> Iterator[str]:
    return (f"{name}.png" for name in frame_names(selection))


def binary(selection: Selection) -> Iterator[Content]:
    """Objects are 255."""

    def make(frame: SavedFrame) -> Pixels:
        return _mask(selection, frame) * np.uint8(255)

    return (partial(make, frame) for frame in selection.frames())


def colmap(selection: Selection) -> Iterator[Content]:
    """Objects are 0, where COLMAP looks for no features. It takes a photo's pixels as stored."""

    def make(frame: SavedFrame, orientation: int) -> Pixels:
        return as_stored(~_mask(selection, frame), orientation) * np.uint8(255)

    return (partial(make, *each) for each in selection.frames_with_orientations())


def davis(selection: Selection) -> Iterator[Content]:
    """Indexed throughout. Scorers compare equal ids, so they stay unless one is too large."""
    ids = sorted({obj.id for frame in selection.run for obj in selection.objects(frame)})
    if len(ids) >= VOID_ID:
        raise VsegError(
            f"{selection.run.path} has {len(ids)} objects, and the davis format holds "
            f"{VOID_ID - 1}; choose some with --ids"
        )
    numbers = np.arange(MAX_ID + 1, dtype=np.int32)
    if ids and ids[-1] >= VOID_ID:
        numbers[ids] = np.arange(1, len(ids) + 1)

    def make(frame: SavedFrame) -> Image.Image:
        return label_image(numbers[selection.labels(frame)])

    return (partial(make, frame) for frame in selection.frames())


def rgba(selection: Selection) -> Iterator[Content]:
    """The objects alone, with a soft alpha."""
    return (partial(selection.cut_out, *each) for each in selection.frames_with_images())


def frames(selection: Selection) -> Iterator[Content]:
    """A video's frames as vseg saw them. Photos are copied, with the EXIF that COLMAP needs."""
    files = selection.run.source(selection.input).files
    for frame, image in selection.frames_with_images():
        yield files[frame.index].read_bytes if own_file(frame) else image.view


def _mask(selection: Selection, frame: SavedFrame) -> Mask:
    mask = selection.labels(frame) > 0
    if not (selection.margin and mask.any()):
        return mask
    gaps = cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    return gaps <= selection.margin
