"""Read a mask, however it was saved, as the objects that a person sees in it."""

import colorsys
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from vseg.arrays import Labels, Pixels
from vseg.errors import VsegError
from vseg.io import mask_colours
from vseg.io.images import upright
from vseg.io.levels import usual_range
from vseg.io.limits import check_size
from vseg.io.mask_colours import SAME_COLOUR, Colours, Painting, distance, is_crisp, is_grey
from vseg.io.pages import open_pages
from vseg.io.palette import MAX_ID, VOC_PALETTE, VOID_ID
from vseg.io.png import SIGNATURE_KEY

MaskInput: TypeAlias = str | PathLike[str] | NDArray[Any] | Image.Image
"""An image or its file, or an (H, W), (H, W, 3) RGB or (H, W, 4) RGBA array."""

INVISIBLE = 32  # Grey levels below this look black, so they are ids and not paint.
NEAR_WHITE = 200  # Grey level; above the greys of the VOC palette.
WHITES = (255, 65_535)  # Of 8 and 16 bits.
VOC_TOLERANCE = 6.0  # RGB distance by which JPEG shifts a flat colour.


def read_mask(mask: MaskInput) -> Labels:
    """Read a mask as (H, W) object ids, with 0 for background.

    A palette image or label array keeps its ids. Each colour of an RGB mask is one object. A
    two-valued, soft-edged or alpha mask is object 1, cut where it is half covered.

    Raises:
        VsegError: The mask cannot be read, or is no mask.
    """
    return MaskReader().read(mask)


class MaskReader:
    """Reads the masks of one clip, so that a colour has the same id in all of them.

    Pixels that DAVIS marks as void get the label `void`.
    """

    def __init__(self, *, void: int = 0) -> None:
        self._void = void
        self._paints: dict[int, Colours] = {}

    def read(self, mask: MaskInput) -> Labels:
        """Read one mask as `read_mask` does."""
        if isinstance(mask, str | PathLike):
            with open_pages(Path(mask)) as pages:
                page = pages.read()
                if isinstance(page, Image.Image):
                    return self._from_image(page, str(mask))
            return self._from_array(_as_8_bit_colour(page), str(mask))
        if isinstance(mask, Image.Image):
            return self._from_image(mask, "the mask")
        if isinstance(mask, np.ndarray):
            return self._from_array(mask, "the mask")
        raise VsegError(f"a mask must be a path or a NumPy array, not {type(mask).__name__}")

    def _from_image(self, image: Image.Image, name: str) -> Labels:
        if SIGNATURE_KEY in image.info and image.mode.startswith("I"):
            return np.array(image, np.int32)  # vseg wrote it, so even 255 and 65,535 are ids.
        image = upright(image)
        if image.mode == "P" and _indices_are_ids(image):
            return self._from_ids(np.asarray(image))
        if image.mode.startswith(("I", "F", "1")):
            return self._from_array(np.asarray(image), name)
        if image.mode == "L" and not image.has_transparency_data:
            return self._from_grey(np.asarray(image), name)
        pixels = np.asarray(image.convert("RGBA" if image.has_transparency_data else "RGB"))
        return self._from_picture(pixels, name)

    def _from_array(self, array: NDArray[Any], name: str) -> Labels:
        array = _whole_numbers(array, name)
        if array.ndim == 3:
            if array.max() > 255:
                raise VsegError(f"{name}: colours must be from 0 to 255, not {array.max()}")
            return self._from_picture(array.astype(np.uint8), name)
        peak = int(array.max())
        if peak in WHITES or (
            array.dtype == np.uint8 and peak >= INVISIBLE and not is_crisp(array)
        ):
            grey = (array >> 8 if peak > 255 else array).astype(np.uint8)
            return self._from_grey(grey, name)
        return self._from_ids(array)

    def _from_ids(self, ids: NDArray[Any]) -> Labels:
        labels = ids.astype(np.int32, order="C")
        if labels.max() == VOID_ID:
            void = labels == VOID_ID
            two_valued = not self._void and not labels[~void].any()
            labels[void] = 1 if two_valued else self._void
        return labels

    def _from_picture(self, pixels: Pixels, name: str) -> Labels:
        image, alpha = pixels[..., :3], pixels[..., 3:]
        if alpha.size and not (opaque := alpha[..., 0] > alpha.max() // 2).all():
            return self._from_layer(image, opaque)
        if (image == image[..., :1]).all():
            return self._from_grey(image[..., 0], name)
        return self._from_colours(image, name)

    def _from_grey(self, grey: Pixels, name: str) -> Labels:
        levels = np.flatnonzero(np.bincount(grey.ravel()))
        if _levels_are_ids(levels, grey):
            return self._from_ids(grey)
        if len(levels) == 2:
            return np.ascontiguousarray(grey == levels[1], np.int32)
        return self._from_colours(np.dstack([grey] * 3), name)

    def _from_colours(self, image: Pixels, name: str) -> Labels:
        painting = mask_colours.separate_paints(image)
        if painting is None:
            raise VsegError(f"{name} looks like a photo; a mask has flat colours on black")
        return self._from_painting(painting)

    def _from_layer(self, image: Pixels, opaque: NDArray[np.bool_]) -> Labels:
        """A matte is one object. A layer painted in several colours has one for each."""
        if opaque.any() and mask_colours.is_painted(image, opaque):
            painting = mask_colours.separate_paints(image * opaque[..., None])
            if painting is not None and not is_grey(painting.paints):
                labels = self._from_painting(painting)
                if labels[opaque].all():
                    return labels
        return opaque.astype(np.int32, order="C")

    def _from_painting(self, painting: Painting) -> Labels:
        paints = painting.paints[1:]
        if len(paints) == 1 and is_grey(paints) and not self._paints:
            return painting.regions
        tolerance = 0 if painting.exact else VOC_TOLERANCE
        wishes = _voc_ids(paints, tolerance)
        ids = np.zeros(len(painting.paints), np.int32)
        for index in sorted(range(len(paints)), key=lambda index: _hue_order(paints[index])):
            ids[index + 1] = self._id_of(paints[index], wishes[index], set(ids.tolist()))
        return ids[painting.regions]

    def _id_of(self, paint: Colours, wish: int, taken: set[int]) -> int:
        """The id that this colour had before, or else `wish` if it is free, or the first free."""
        gaps = {id: float(distance(paint, known)) for id, known in self._paints.items()}
        alike = [id for id, gap in gaps.items() if gap <= SAME_COLOUR and id not in taken]
        if alike:
            return min(alike, key=gaps.__getitem__)
        free = (id for id in (wish, *range(1, MAX_ID)) if id not in self._paints and id != VOID_ID)
        self._paints[id := next(free)] = paint
        return id


def _as_8_bit_colour(samples: NDArray[Any]) -> NDArray[Any]:
    """Deep colour may fill 8, 12 or 16 bits, and its alpha another number. Grey stays as it is."""
    if samples.ndim == 2 or samples.dtype.kind == "f":
        return samples
    parts = [part for part in np.dsplit(samples, [3]) if part.size]
    scaled = [part * (255 / usual_range(0, part.max())[1]) for part in parts]
    return np.dstack(scaled).round().clip(0).astype(np.uint8)


def _indices_are_ids(image: Image.Image) -> bool:
    """False for a palette that an editor or optimiser made up for a picture."""
    if not image.has_transparency_data and bytes(image.getpalette() or ()) == VOC_PALETTE.tobytes():
        return True
    indices = np.asarray(image)
    used = np.flatnonzero(np.bincount(indices.ravel()))
    swatch = image.crop((0, 0, len(used), 1))
    swatch.putdata(used.tolist())
    rgba = np.asarray(swatch.convert("RGBA"))[0]
    shown = rgba[:, :3] * (rgba[:, 3:] > 0)
    if np.array_equal(shown, VOC_PALETTE[used]):
        return True
    objects = shown[used > 0]
    if len(objects) == 1 and (used[-1] == VOID_ID or objects.min() > NEAR_WHITE):
        return False
    background_elsewhere = used[0] == 0 and shown[0].any() and not objects.any(axis=1).all()
    return not background_elsewhere and is_crisp(indices)


def _levels_are_ids(levels: NDArray[np.intp], grey: Pixels) -> bool:
    if levels[-1] < INVISIBLE:
        return True
    return len(levels) > 2 and levels[0] == 0 and levels[1] < INVISIBLE and is_crisp(grey)


def _whole_numbers(array: NDArray[Any], name: str) -> NDArray[Any]:
    """Check an array, and turn booleans and shares from 0 to 1 into integers."""
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if array.ndim != 2 and array.shape[2:] not in ((3,), (4,)):
        raise VsegError(f"{name} must have shape (H, W), (H, W, 3) or (H, W, 4), not {array.shape}")
    check_size(array.shape[1], array.shape[0], name)
    if array.dtype.kind not in "buif":
        raise VsegError(f"{name} must hold numbers or booleans, not {array.dtype}")
    low, high = float(array.min()), float(array.max())
    if not 0 <= low <= high <= MAX_ID:
        raise VsegError(f"{name} must hold values from 0 to {MAX_ID}, not {low:g} to {high:g}")
    if array.dtype.kind in "bf" and high <= 1:
        return array >= 0.5 if array.ndim == 2 else (array * 255.0).round().astype(np.uint8)
    if array.dtype.kind != "f":
        return array
    rounded = array.round()
    soft = high < 255.5 and (rounded != array).any()
    return (array * (255 / high)).round().astype(np.uint8) if soft else rounded.astype(np.int32)


def _voc_ids(paints: Colours, tolerance: float) -> list[int]:
    """The ids of several colours that all come from the VOC palette; otherwise 1 for each."""
    gaps = distance(paints[:, None], VOC_PALETTE[1:].astype(np.float32))
    if len(paints) > 1 and not is_grey(paints) and (gaps.min(axis=1) <= tolerance).all():
        return [int(index) + 1 for index in gaps.argmin(axis=1)]
    return [1] * len(paints)


def _hue_order(paint: Colours) -> tuple[int, float]:
    """Red, yellow, green, blue; the darker of one hue first. JPEG noise does not change it."""
    hue, _, value = colorsys.rgb_to_hsv(*paint.tolist())
    return 0 if is_grey(paint) else round(hue * 12) % 12, value
