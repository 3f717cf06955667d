"""Find image files, and open them with Pillow."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from struct import error as StructError
from typing import BinaryIO

from natsort import natsorted, ns
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from vseg.errors import VsegError
from vseg.io.limits import LIMITS, check_size

HEIF_SUFFIXES = frozenset({".heic", ".heif", ".hif"})
IMAGE_SUFFIXES = HEIF_SUFFIXES.union(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".jp2", ".png", ".apng", ".tif", ".tiff", ".webp", ".avif"},
    {".bmp", ".gif", ".tga", ".pbm", ".pgm", ".pnm", ".ppm"},
)

# The decoders report damage in all of these ways.
DECODING_ERRORS = (
    *(OSError, SyntaxError, ValueError, EOFError, LookupError, TypeError),
    *(RuntimeError, ArithmeticError, StructError),
)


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
    # People convert a phone's photos where they lie, and each is still one frame.
    converted = {path.stem for path in paths if path.suffix.lower() not in HEIF_SUFFIXES}
    paths = [p for p in paths if p.suffix.lower() not in HEIF_SUFFIXES or p.stem not in converted]
    return natsorted(paths, key=lambda path: path.stem, alg=ns.IGNORECASE)


@contextmanager
def decoding(path: Path) -> Iterator[BinaryIO]:
    """Open an image's file. Failures to decode it in the block become `VsegError`."""
    try:
        with path.open("rb") as file:
            yield file
    except Image.DecompressionBombError as error:
        raise VsegError(f"{path}: the image is too large; the limit is {LIMITS}") from error
    except UnidentifiedImageError as error:
        cause = "it is damaged or not an image" if path.stat().st_size else "the file is empty"
        raise VsegError(f"{path}: cannot decode: {cause}") from error
    except DECODING_ERRORS as error:
        cause = getattr(error, "strerror", None) or f"it is truncated or damaged ({error})"
        raise VsegError(f"{path}: cannot read: {cause}") from error


@contextmanager
def open_image(path: Path) -> Iterator[Image.Image]:
    """Open an image of an allowed size. Failures to decode it in the block become `VsegError`."""
    # Given a path, Pillow maps an uncompressed TIFF into memory and garbles a turned one.
    with decoding(path) as file, _identify(file) as image:
        check_size(*image.size, path)
        yield image


def upright(image: Image.Image) -> Image.Image:
    """The image as a viewer shows it."""
    image.load()  # Pillow turns a TIFF while it loads, and then drops the tag.
    if image.getexif().get(ExifTags.Base.Orientation, 1) == 1:
        return image
    return ImageOps.exif_transpose(image)


def _identify(file: BinaryIO) -> Image.Image:
    """By content, since phones' HEIC photos often end up with the name of a JPEG."""
    head = file.read(12)
    file.seek(0)
    if head[4:10] in (b"ftyphe", b"ftypmi", b"ftypms") and b"avif" not in file.read(64):
        # Not registered with Pillow, which would change how the caller's program opens files.
        from pillow_heif import HeifImageFile

        file.seek(0)
        image: Image.Image = HeifImageFile(file)
        return image
    return Image.open(file)
