"""Bring pixels from another view, and invent those that no view shows."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import ArrayLike

from vseg.arrays import Field, Flow, Mask, Pixels
from vseg.frames import PRESETS, to_working_size
from vseg.motion import dense_flow
from vseg.motion.camera import Homography

FLOW_PATCH = 9  # Working pixels. Flow is not trusted where its patch holds any of the hole.
FLOW_CELL = 4  # Working pixels: the spacing of the patches.
FLOW_SMOOTHING = 1.5  # Cells.
WHOLLY = 0.99
TINY = np.float32(1e-20)


def warped(image: Pixels, homography: Homography, size: Sequence[int]) -> Pixels:
    """Bicubic, because a plate is resampled twice on its way into a frame."""
    result = cv2.warpPerspective(
        image, homography, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    )
    return np.asarray(result, np.uint8)


def warped_mask(mask: Pixels, homography: Homography, size: Sequence[int]) -> Mask:
    return np.asarray(cv2.warpPerspective(mask, homography, size, flags=cv2.INTER_NEAREST) > 0)


def misalignment(picture: Pixels, image: Pixels, shared: Mask) -> Flow:
    """Where each pixel of `image` lies in `picture`, continued smoothly beyond what both show.

    It takes up what a homography cannot: drift, parallax and the lens's distortion.
    """
    preset = PRESETS["default"]
    whole = np.where(shared[..., None], image, picture)
    first, second = (to_working_size(each, preset).grey for each in (whole, picture))
    patch = np.ones((FLOW_PATCH, FLOW_PATCH), np.uint8)
    usable = cv2.erode(_resized(shared, first.shape), patch) > WHOLLY
    cells = [side // FLOW_CELL for side in first.shape]
    texture = _resized(np.abs(cv2.Laplacian(first, cv2.CV_32F)) + 1, cells)
    weight = texture * (_resized(usable, cells) > WHOLLY)
    if not weight.any():
        return np.zeros((*shared.shape, 2), np.float32)
    flow = _resized(dense_flow(first, second, preset.patch_stride), cells)
    for _ in range(2):  # The second round leaves out what moves by itself.
        smooth = _pulled(_smoothed(flow * weight[..., None]), _smoothed(weight))
        weight = weight / (1 + np.square(flow - smooth).sum(axis=2))
    enlarged = cv2.resize(smooth, shared.shape[::-1])
    return np.asarray(enlarged * np.divide(shared.shape, first.shape)[::-1], np.float32)


def inpainted(image: Pixels, hole: Mask) -> Pixels:
    """A smooth fill from the hole's rim, by push and pull (Gortler et al. 1996).

    It changes little from frame to frame, whereas inpainting that continues edges flickers.
    """
    if not hole.any() or hole.all():
        return image
    weight = (~hole).astype(np.float32)
    filled = _pulled(image * weight[..., None], weight)
    return np.where(hole[..., None], cv2.convertScaleAbs(filled), image)


def _pulled(weighted: Field, weight: Field) -> Field:
    """The weighted values, taken from ever coarser levels where their own weight is small."""
    values = weighted / np.maximum(weight, TINY)[..., None]
    if weight.min() > 0:
        return np.asarray(values, np.float32)
    coarse = _pulled(*(np.asarray(cv2.pyrDown(each), np.float32) for each in (weighted, weight)))
    trust = np.minimum(4 * weight / weight.max(), 1)[..., None]
    filled = trust * values + (1 - trust) * cv2.pyrUp(coarse, dstsize=weight.shape[::-1])
    return np.asarray(filled, np.float32)


def _resized(values: ArrayLike, shape: Sequence[int]) -> Field:
    result = cv2.resize(np.asarray(values, np.float32), shape[::-1], interpolation=cv2.INTER_AREA)
    return np.asarray(result, np.float32)


def _smoothed(values: Field) -> Field:
    return np.asarray(cv2.GaussianBlur(values, (0, 0), FLOW_SMOOTHING), np.float32)
