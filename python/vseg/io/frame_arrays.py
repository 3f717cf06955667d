"""Frames that the caller hands over as arrays."""

from collections.abc import Generator, Iterable, Iterator, Sequence, Sized
from itertools import count, islice

import numpy as np

from vseg.arrays import Pixels
from vseg.errors import VsegError
from vseg.io.clip import SourceFrame, SteadyClip, numbered_stem
from vseg.io.limits import check_size
from vseg.threads import callers_opencv

MAX_CHANNELS = 4  # A 2-D array this narrow is a row of a colour image, not a grey frame.


def copy_frame(image: object, name: str = "the frame", *, bgr: bool = False) -> Pixels:
    """Check a caller's (H, W, 3) or (H, W) grey uint8 array, and copy it as contiguous RGB."""
    if not isinstance(image, np.ndarray):
        raise VsegError(f"{name} must be a NumPy array, not {type(image).__name__}")
    if image.dtype != np.uint8:
        raise VsegError(f"{name} must have dtype uint8 (0 to 255), not {image.dtype}")
    grey = image.ndim == 2 and image.shape[1] > MAX_CHANNELS
    if not grey and (image.ndim != 3 or image.shape[2] != 3):
        raise VsegError(f"{name} must have shape (H, W, 3) or (H, W), not {image.shape}")
    check_size(image.shape[1], image.shape[0], name)
    if grey:
        return np.array(np.dstack([image] * 3), order="C")
    return np.array(image[..., ::-1] if bgr else image, order="C")


class ArrayClip(SteadyClip):
    """Any iterable of arrays. It is read once if it is an iterator."""

    def __init__(
        self, images: Iterable[object], fps: float | None, *, stills: bool, bgr: bool
    ) -> None:
        if isinstance(images, np.ndarray) and (images.ndim < 3 or images.shape[2:] in ((3,), (4,))):
            if not stills:
                raise VsegError(
                    f"an array of shape {images.shape} is a single frame at most; "
                    "give a list of frames or an array of shape (N, H, W, 3)"
                )
            images = [images]
        super().__init__(fps, len(images) if isinstance(images, Sized) else None, ())
        self._images, self._bgr = images, bgr

    def frames(self, first: int) -> Generator[SourceFrame, None, None]:
        images, done = self._from(first), object()
        for index in count(first):
            with callers_opencv():
                image = next(images, done)
            if image is done:
                return
            pixels = copy_frame(image, f"frame {index}", bgr=self._bgr)
            yield SourceFrame(index, index / self.fps, numbered_stem(index), pixels)

    def _from(self, first: int) -> Iterator[object]:
        images = self._images
        if isinstance(images, Sequence | np.ndarray):
            return (images[index] for index in range(first, len(images)))
        return islice(images, first, None)
