"""Decode one image file to upright 8-bit RGB."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from natsort import natsorted, ns
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from vseg.arrays import Pixels
from vseg.errors import VsegError
from vseg.io.limits import LIMITS, check_size

IMAGE_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".jp2", ".png", ".apng", ".tif", ".tiff", ".webp", ".avif"}
    | {".bmp", ".gif", ".tga", ".pbm", ".pgm", ".pnm", ".ppm"}
)
SENSOR_DEPTHS = (8, 10, 12, 14, 16, 24, 32)  # Bits that cameras put into a wider sample.

# Pillow's plugins report damage in all of these ways.
DECODING_ERRORS = (OSError, SyntaxError, ValueError, EOFError, IndexError, TypeError, KeyError)


def list_images(folder: Path) -> list[Path]:
    """The images of a folder in natural order, without hidden files and other clutter."""
    try:
        paths = [
            path
            for path in sorted(folder.iterdir())
            if path.suffix.lower() in IMAGE_SUFFIXES
            and not path.name.startswith(".")
            and not path.is_dir()
        ]
    except OSError as error:
        raise VsegError(f"{folder}: cannot read: {error.strerror}") from error
    return natsorted(paths, key=lambda path: path.stem, alg=ns.IGNORECASE)


@contextmanager
def open_image(path: Path) -> Iterator[Image.Image]:
    """Open an image of an allowed size. Failures to decode it in the block become `VsegError`."""
    try:
        with Image.open(path) as image:
            check_size(*image.size, path)
            yield image
    except Image.DecompressionBombError as error:
        raise VsegError(f"{path}: the image is too large; the limit is {LIMITS}") from error
    except UnidentifiedImageError as error:
        cause = "it is damaged or not an image" if path.stat().st_size else "the file is empty"
        raise VsegError(f"{path}: cannot decode: {cause}") from error
    except DECODING_ERRORS as error:
        cause = getattr(error, "strerror", None) or f"it is truncated or damaged ({error})"
        raise VsegError(f"{path}: cannot read: {cause}") from error


def upright(image: Image.Image) -> Image.Image:
    """The image as a viewer shows it."""
    image.load()  # Pillow turns a TIFF while it loads, and then drops the tag.
    if image.getexif().get(ExifTags.Base.Orientation, 1) == 1:
        return image
    return ImageOps.exif_transpose(image)


def is_deep(image: Image.Image) -> bool:
    """Whether an image that is not yet loaded has more than 8 bits a sample."""
    return image.mode.startswith(("I", "F")) or _is_deep_colour(image)


def deep_samples(image: Image.Image, path: Path) -> NDArray[Any]:
    """The (H, W) or (H, W, 3) samples of a deep image, unscaled."""
    if not _is_deep_colour(image):
        return np.asarray(np.nan_to_num(np.asarray(upright(image)), posinf=0, neginf=0))
    import cv2

    # Pillow keeps only the high byte of colour samples, but it does notice truncation.
    image.load()
    data, page = np.fromfile(path, np.uint8), image.tell()
    flags = cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH
    decoded, pages = cv2.imdecodemulti(data, flags, range=(page, page + 1))
    if not decoded:
        raise VsegError(f"{path}: cannot decode its 16-bit colour")
    return pages[0][..., ::-1]


def white_level(samples: NDArray[Any]) -> float:
    """The value that means white: the top of the smallest usual range that holds the samples."""
    peak = float(samples.max())
    if samples.dtype.kind == "f" and peak < 2:  # Renderers overshoot 1 a little.
        return 1.0
    return next((2.0**bits - 1 for bits in SENSOR_DEPTHS if peak < 2**bits), peak)


def to_rgb(image: Image.Image, path: Path, white: float | None = None) -> Pixels:
    """Decode the current page. Deep samples are scaled to `white`, by default their own level."""
    if not is_deep(image):
        image = upright(image)
        if "transparency" in image.info:  # Pillow warns on the direct route.
            image = image.convert("RGBA")
        return np.array(image if image.mode == "RGB" else image.convert("RGB"))
    samples = deep_samples(image, path)
    scaled = samples.astype(np.float32) * (255 / (white or white_level(samples)))
    pixels: Pixels = scaled.round().clip(0, 255).astype(np.uint8, order="C")
    return pixels if pixels.ndim == 3 else np.dstack([pixels] * 3)


def _is_deep_colour(image: Image.Image) -> bool:
    return (
        image.format in ("PNG", "TIFF")
        and image.mode in ("RGB", "RGBA")
        and any(";16" in str(tile[3]) for tile in getattr(image, "tile", ()))
    )
