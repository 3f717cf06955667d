"""Bring pixels from another view, and invent those that no view shows."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import ArrayLike

from vseg.arrays import Field, Flow, Mask, Pixels
from vseg.frames import PRESETS
from vseg.frames.working import resize, working_shape
from vseg.motion import dense_flow
from vseg.motion.camera import STILL, Homography
from vseg.rendering.pyramid import Pyramid, level_for

FLOW_PATCH = 9  # Working pixels. Flow is not trusted where its patch holds any of the hole.
FLOW_CELL = 4  # Working pixels: the spacing of the patches.
FLOW_SMOOTHING = 1.5  # Cells.
WHOLLY = 0.99 * 255
TINY = np.float32(1e-20)


def warped(image: Pixels, homography: Homography, size: Sequence[int]) -> Pixels:
    """Bicubic, because a plate is resampled twice on its way into a frame."""
    if image.shape[1::-1] == tuple(size) and np.array_equal(homography, STILL):
        return image
    result = cv2.warpPerspective(
        image, homography, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    )
    return np.asarray(result, np.uint8)


def warped_mask(mask: Pixels, homography: Homography, size: Sequence[int]) -> Mask:
    """Where it is 255."""
    return np.asarray(cv2.warpPerspective(mask, homography, size, flags=cv2.INTER_NEAREST) == 255)


def misalignment(picture: Pixels, image: Pixels, shared: Mask) -> Flow:
    """Where the pixels of `image` lie in `picture`, continued smoothly beyond what both show.

    It takes up what a homography cannot: drift, parallax and the lens's distortion. The result
    has one vector for each cell of a coarse grid.
    """
    preset, inside = PRESETS["default"], shared.view(np.uint8)
    cells = [side // FLOW_CELL for side in working_shape(shared.shape[0], shared.shape[1], preset)]
    shape = [FLOW_CELL * side for side in cells]
    own, other = (cv2.cvtColor(each, cv2.COLOR_RGB2GRAY) for each in (image, picture))
    whole = cv2.copyTo(own, inside, other.copy())
    first, second, both = (resize(np.asarray(i), *shape) for i in (whole, other, 255 * inside))
    usable = cv2.erode(both, np.ones((FLOW_PATCH, FLOW_PATCH), np.uint8))
    texture = _resized(np.abs(cv2.Laplacian(first, cv2.CV_32F)) + 1, cells)
    weight = texture * (_resized(usable, cells) > WHOLLY)
    if not weight.any():
        return np.zeros((1, 1, 2), np.float32)
    flow = _resized(dense_flow(first, second, preset.patch_stride), cells)
    for _ in range(2):  # The second round leaves out what moves by itself.
        smooth = _pulled(_smoothed(flow * weight[..., None]), _smoothed(weight))
        weight = weight / (1 + np.square(flow - smooth).sum(axis=2))
    return np.asarray(smooth * np.divide(shared.shape, shape)[::-1], np.float32)


def inpainted(image: Pixels, hole: Mask) -> Pixels:
    """A smooth fill from the hole's rim, by push and pull (Gortler et al. 1996).

    It changes little from frame to frame, whereas inpainting that continues edges flickers.
    """
    if not hole.any() or hole.all():
        return image
    kept, level = (~hole).view(np.uint8), max(level_for(hole.shape), 1)
    weighted = Pyramid(np.asarray(cv2.copyTo(image, kept)))[level]
    weight = Pyramid(255 * kept)[level]
    if not weight.any():
        return image
    filled = cv2.convertScaleAbs(_pulled(np.float32(255) * weighted, weight.astype(np.float32)))
    smooth = cv2.resize(filled, None, fx=1 << level, fy=1 << level)
    result = np.ascontiguousarray(smooth[: hole.shape[0], : hole.shape[1]])
    return np.asarray(cv2.copyTo(image, kept, result), np.uint8)


def _pulled(weighted: Field, weight: Field) -> Field:
    """The weighted values, taken from ever coarser levels where their own weight is small."""

    def for_each_channel(values: Field) -> Field:  # NumPy is slow to broadcast over so few.
        return np.asarray(cv2.merge([values] * weighted.shape[2]), np.float32)

    values = weighted / for_each_channel(np.maximum(weight, TINY))
    if weight.min() > 0:
        return values
    coarse = _pulled(*(np.asarray(cv2.pyrDown(each), np.float32) for each in (weighted, weight)))
    filled = np.asarray(cv2.pyrUp(coarse, dstsize=weight.shape[::-1]), np.float32)
    return filled + for_each_channel(np.minimum(4 * weight / weight.max(), 1)) * (values - filled)


def _resized(values: ArrayLike, shape: Sequence[int]) -> Field:
    result = cv2.resize(np.asarray(values, np.float32), shape[::-1], interpolation=cv2.INTER_AREA)
    return np.asarray(result, np.float32)


def _smoothed(values: Field) -> Field:
    return np.asarray(cv2.GaussianBlur(values, (0, 0), FLOW_SMOOTHING), np.float32)
