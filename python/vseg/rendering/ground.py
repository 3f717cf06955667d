"""The ground behind a hole in a frame, put together from the plates around it."""

import cv2
import numpy as np

from vseg.arrays import Field, Flow, Mask, Pixels
from vseg.motion.camera import Homography, largest_shift
from vseg.rendering.covers import Window
from vseg.rendering.filling import misalignment, warped, warped_mask
from vseg.rendering.plates import Plates

SHAKE = 1.5  # Pixels. A homography alone aligns a view that has moved less.
LEAST_ALIGNED = 0.05  # Of the hole. A plate that fills less is not worth a flow of its own.
LEAST_SHARED = (
    50  # Samples that a plate and the frame must both show for their light to be matched.
)


def ground_behind(
    plates: Plates, position: int, part: Window, image: Pixels, clear: Mask, hole: Mask
) -> tuple[Pixels, Mask]:
    """What the plates show of a part of a frame, and where they show anything.

    `image`, `clear` and `hole` are of that part. Plates are fitted to the `clear` pixels, and
    taken nearest first until the hole is full.
    """
    ground, known, size = image.copy(), np.zeros_like(hole), hole.shape[::-1]
    to_part = np.array([[1, 0, -part[1].start], [0, 1, -part[0].start], [0, 0, 1]])
    for number, to_frame in plates.around(position):
        onto = to_part @ to_frame
        shown = warped_mask(plates.known(number), onto, size)
        gained = np.count_nonzero(shown & hole & ~known)
        if not gained:
            continue
        picture = warped(plates.picture(number), onto, size)
        has_moved = largest_shift(to_frame, hole.shape) > SHAKE
        if has_moved and gained > LEAST_ALIGNED * np.count_nonzero(hole):
            places = _places(misalignment(picture, image, shown & clear), onto)
            picture = _sampled(plates.picture(number), places)
            shown = cv2.remap(plates.known(number), *places, cv2.INTER_NEAREST) > 0
        cv2.copyTo(_relit(picture, image, shown & clear), (shown & ~known).view(np.uint8), ground)
        known |= shown
        if known[hole].all():
            break
    return ground, known


def _places(flow: Flow, onto: Homography) -> tuple[Field, Field]:
    """The x and y in the plate for each pixel, so that the plate is resampled only once."""
    rows, columns = np.indices(flow.shape[:2], np.float32)
    places = cv2.perspectiveTransform(flow + np.dstack([columns, rows]), np.linalg.inv(onto))
    return places[..., 0].astype(np.float32), places[..., 1].astype(np.float32)


def _sampled(picture: Pixels, places: tuple[Field, Field]) -> Pixels:
    result = cv2.remap(picture, *places, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(result, np.uint8)


def _relit(picture: Pixels, image: Pixels, shared: Mask) -> Pixels:
    """Shifted to the frame's exposure."""
    sparse = np.s_[::3, ::3]
    differences = image[sparse][shared[sparse]].astype(np.int16) - picture[sparse][shared[sparse]]
    if len(differences) < LEAST_SHARED:
        return picture
    shift = np.column_stack([np.eye(3), np.median(differences, axis=0)])
    return np.asarray(cv2.transform(picture, shift), np.uint8)
