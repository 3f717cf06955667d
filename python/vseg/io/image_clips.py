"""Clips made of images: one file for each frame, or one file with many pages."""

from collections import Counter
from collections.abc import Generator, Sequence
from pathlib import Path

from PIL import Image

from vseg.errors import VsegError
from vseg.io.clip import DEFAULT_FPS, SourceFrame, numbered_stem
from vseg.io.images import DECODING_ERRORS, deep_samples, is_deep, open_image, to_rgb, white_level
from vseg.io.limits import check_size

# Deep frames share one scale, so that brightness does not jump. This many frames, spread over
# the clip, choose it: the first alone may be dark.
WHITE_LEVEL_PROBES = 8


def page_count(path: Path) -> int:
    """The number of frames in an image file, up to and including one that is damaged."""
    with open_image(path) as image:
        try:
            # The further pages of a phone's JPEG are previews and depth maps.
            return 1 if image.format == "MPO" else getattr(image, "n_frames", 1)
        except DECODING_ERRORS:
            return image.tell() + 2


class FileClip:
    """One image file for each frame. `related` frames share their brightness scale."""

    def __init__(self, files: Sequence[Path], *, related: bool) -> None:
        self.fps = DEFAULT_FPS
        self.length_hint: int | None = len(files)
        self.files = files
        self.stems = _unique_stems(files)
        self._related = related

    def frames(self, first: int) -> Generator[SourceFrame, None, None]:
        white = None
        for index, path in enumerate(self.files[first:], first):
            with open_image(path) as image:
                if self._related and white is None and is_deep(image):
                    white = self._white_level()
                pixels = to_rgb(image, path, white)
            yield SourceFrame(index, index / self.fps, self.stems[index], pixels)

    def _white_level(self) -> float:
        return max(_probe(self.files[index], 0) for index in _probes(len(self.files)))


class PageClip:
    """A multi-page TIFF, or an animated GIF, PNG or WebP."""

    def __init__(self, path: Path, pages: int) -> None:
        self._path, self._pages = path, pages
        self.length_hint: int | None = pages
        self.files: Sequence[Path] = (path,)
        with open_image(path) as image:
            self._deep = is_deep(image)
            self.fps = 1 / _duration(image)

    def frames(self, first: int) -> Generator[SourceFrame, None, None]:
        path, time = self._path, 0.0
        white = max(_probe(path, page) for page in _probes(self._pages)) if self._deep else None
        with open_image(path) as image:
            for index in range(self._pages):
                image.seek(index)
                check_size(*image.size, path)
                if index >= first:
                    yield SourceFrame(index, time, numbered_stem(index), to_rgb(image, path, white))
                time += _duration(image)


def _duration(image: Image.Image) -> float:
    """Seconds for which the current page is shown."""
    if image.format != "TIFF":
        image.load()  # WebP states it only once the page is decoded.
    return float(image.info.get("duration") or 1000 / DEFAULT_FPS) / 1000


def _probes(count: int) -> set[int]:
    return {(count - 1) * step // (WHITE_LEVEL_PROBES - 1) for step in range(WHITE_LEVEL_PROBES)}


def _probe(path: Path, page: int) -> float:
    """The white level of one frame; 0 if it is damaged, which is reported when its turn comes."""
    try:
        with open_image(path) as image:
            image.seek(page)
            check_size(*image.size, path)
            return white_level(deep_samples(image, path)) if is_deep(image) else 0.0
    except VsegError:
        return 0.0


def _unique_stems(files: Sequence[Path]) -> list[str]:
    """File stems, told apart where they collide, also on a disk that ignores letter case."""
    uses = Counter(path.stem.casefold() for path in files)
    taken, stems = set(uses), []
    for path in files:
        stem = path.stem
        if uses[stem.casefold()] > 1:
            stem = path.name
            while stem.casefold() in taken:
                stem += "_"
            taken.add(stem.casefold())
        stems.append(stem)
    return stems
