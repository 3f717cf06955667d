"""Frames that the caller hands over as arrays."""

from collections.abc import Generator, Iterable, Sequence, Sized
from itertools import islice
from pathlib import Path

import numpy as np

from vseg.arrays import Pixels
from vseg.errors import VsegError
from vseg.io.clip import DEFAULT_FPS, SourceFrame, numbered_stem
from vseg.io.limits import check_size

MAX_CHANNELS = 4  # A 2-D array this narrow is a row of a colour image, not a grey frame.


def copy_frame(image: object, name: str = "the frame") -> Pixels:
    """Check a caller's (H, W, 3) RGB or (H, W) grey uint8 array, and copy it as contiguous RGB."""
    if not isinstance(image, np.ndarray):
        raise VsegError(f"{name} must be a NumPy array, not {type(image).__name__}")
    if image.dtype != np.uint8:
        raise VsegError(f"{name} must have dtype uint8 (0 to 255), not {image.dtype}")
    grey = image.ndim == 2 and image.shape[1] > MAX_CHANNELS
    if not grey and (image.ndim != 3 or image.shape[2] != 3):
        raise VsegError(f"{name} must have shape (H, W, 3) or (H, W), not {image.shape}")
    check_size(image.shape[1], image.shape[0], name)
    return np.array(np.dstack([image] * 3) if grey else image, order="C")


class ArrayClip:
    """Any iterable of arrays. It is read once if it is an iterator."""

    def __init__(self, images: Iterable[object], *, stills: bool) -> None:
        if isinstance(images, np.ndarray) and (images.ndim < 3 or images.shape[2:] in ((3,), (4,))):
            if not stills:
                raise VsegError(
                    f"an array of shape {images.shape} is a single frame at most; "
                    "give a list of frames or an array of shape (N, H, W, 3)"
                )
            images = [images]
        self._images = images
        self.fps = DEFAULT_FPS
        self.length_hint = len(images) if isinstance(images, Sized) else None
        self.files: Sequence[Path] = ()

    def frames(self, first: int) -> Generator[SourceFrame, None, None]:
        for index, image in islice(enumerate(self._images), first, None):
            pixels = copy_frame(image, f"frame {index}")
            yield SourceFrame(index, index / self.fps, numbered_stem(index), pixels)
