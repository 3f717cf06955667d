"""The pictures in one image file, upright and at their own depth."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

import numpy as np
from PIL import ExifTags, Image

from vseg.errors import VsegError
from vseg.io.images import DECODING_ERRORS, decoding, open_image, upright
from vseg.io.levels import Samples
from vseg.io.limits import check_size
from vseg.io.orientation import as_shown, valid_orientation

if TYPE_CHECKING:
    from tifffile import TiffFile, TiffPage

TIFF_MARKS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
WHITE_IS_ZERO, BLACK_IS_ZERO, RGB = 0, 1, 2  # TIFF's photometric interpretations.


class Pages(Protocol):
    """An open image file. All but `count` tell of the page that was last sought."""

    def count(self) -> int:
        """The number of pages, up to and including one that is damaged."""

    def seek(self, page: int) -> None: ...

    def duration(self) -> float | None:
        """Seconds for which an animation shows the page."""

    def orientation(self) -> int:
        """EXIF's code for how the page is stored. Ask before `read`."""

    def read(self) -> Image.Image | Samples:
        """The page, upright: an image or, where Pillow would lose bits, samples with any alpha."""


@contextmanager
def open_pages(path: Path) -> Iterator[Pages]:
    """Open an image file at its first page. Failures to decode in the block become `VsegError`."""
    with decoding(path) as file:
        if file.read(4) in TIFF_MARKS:
            from tifffile import TiffFile

            with TiffFile(path) as tiff:
                if _is_deep(tiff.pages.first):
                    yield _DeepTiffPages(tiff, path)
                    return
    with open_image(path) as image:
        yield _PillowPages(image, path)


def read_samples(pages: Pages) -> Samples:
    """The current page, upright and without alpha: 8-bit RGB, or else its deep samples."""
    image = pages.read()
    if isinstance(image, np.ndarray) or image.mode.startswith(("I", "F")):
        samples = np.asarray(image)
        if samples.dtype.kind == "f":
            samples = np.nan_to_num(samples, posinf=0, neginf=0)
        return samples if samples.ndim == 2 else samples[..., :3]
    if "transparency" in image.info:  # Pillow warns on the direct route.
        image = image.convert("RGBA")
    return np.array(image if image.mode == "RGB" else image.convert("RGB"))


class _PillowPages:
    def __init__(self, image: Image.Image, path: Path) -> None:
        self._image, self._path = image, path
        # An animated PNG may start with a poster for programs that do not animate.
        self._first = int(bool(image.info.get("default_image")))

    def count(self) -> int:
        if self._image.format in ("MPO", "HEIF"):  # The rest are previews and depth maps.
            return 1
        try:
            return getattr(self._image, "n_frames", 1) - self._first
        except DECODING_ERRORS:
            return self._image.tell() + 2

    def seek(self, page: int) -> None:
        if self._image.format != "HEIF":  # It opens at its main picture, which may not be first.
            self._image.seek(self._first + page)
        check_size(*self._image.size, self._path)

    def duration(self) -> float | None:
        if self._image.format == "TIFF":
            return None
        self._image.load()  # WebP states it only once the page is decoded.
        return float(self._image.info.get("duration") or 0) / 1000

    def orientation(self) -> int:
        # The base method, because that of a PNG decodes the pixels to look behind them.
        return valid_orientation(Image.Image.getexif(self._image).get(ExifTags.Base.Orientation))

    def read(self) -> Image.Image | Samples:
        image = self._image
        if not self._may_be_deep_colour():
            return upright(image)
        import cv2

        if image.format != "PPM":  # Pillow reports truncation better, but takes seconds for these.
            image.load()
        data, page = np.fromfile(self._path, np.uint8), image.tell()
        decoded, pages = cv2.imdecodemulti(data, cv2.IMREAD_UNCHANGED, range=(page, page + 1))
        if decoded and pages[0].dtype == np.uint8:
            return upright(image)
        if not decoded:
            raise VsegError(f"{self._path}: cannot decode its 16-bit colour")
        return as_shown(pages[0][..., [2, 1, 0, 3][: pages[0].shape[2]]], self.orientation())

    def _may_be_deep_colour(self) -> bool:
        """Pillow keeps only the high byte of these, which is black for 12-bit data."""
        image = self._image
        if image.mode not in ("RGB", "RGBA"):
            return False
        arguments = [tile[3] for tile in getattr(image, "tile", ())]
        if image.format == "PPM":
            return any(isinstance(each, tuple) and each[-1] > 255 for each in arguments)
        return image.format == "JPEG2000" or (image.format == "PNG" and ";16" in str(arguments))


class _DeepTiffPages:
    """Pillow misreads planes, signs and WhiteIsZero at more than 8 bits."""

    def __init__(self, tiff: "TiffFile", path: Path) -> None:
        self._tiff, self._path = tiff, path
        self._page = tiff.pages.first

    def count(self) -> int:
        tiff, count = self._tiff, len(self._tiff.pages)
        if count > 1 and tiff.pages.get(1).aspage().is_reduced:  # A photo and its preview.
            return 1
        # tifffile ends the list in silence where the link to a further page leads nowhere.
        tiff.filehandle.seek(tiff.pages.next_page_offset or 0)
        return count + any(tiff.filehandle.read(tiff.tiff.offsetsize))

    def seek(self, page: int) -> None:
        self._page = self._tiff.pages.get(page).aspage()

    def duration(self) -> None:
        return None

    def orientation(self) -> int:
        return valid_orientation(self._page.tags.valueof("Orientation"))

    def read(self) -> Samples:
        from vseg.io.tiff_samples import stored_samples

        page = self._page
        check_size(page.imagewidth, page.imagelength, self._path)
        if page.imagedepth != 1 or page.samplesperpixel > 4:
            raise VsegError(f"{self._path}: its pages are volumes or stacks, not pictures")
        if page.photometric == RGB and page.samplesperpixel < 3:
            raise ValueError("its colour lacks a channel")
        samples = stored_samples(page, self._path)
        if page.photometric != RGB:
            samples = samples[..., 0]
        if page.photometric == WHITE_IS_ZERO:
            white = {"u": 2**page.bitspersample - 1, "i": -1, "f": 1}[samples.dtype.kind]
            samples = white - samples
        return as_shown(samples, self.orientation())


def _is_deep(page: "TiffPage") -> bool:
    plain = page.dtype is None or page.dtype in (np.uint8, np.bool_)
    return not plain and page.photometric in (WHITE_IS_ZERO, BLACK_IS_ZERO, RGB)
