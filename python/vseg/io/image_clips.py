"""Clips made of images: one file for each frame, or one file with many pages."""

from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import takewhile
from pathlib import Path

import numpy as np

from vseg.arrays import Pixels
from vseg.errors import VsegError
from vseg.io.clip import DEFAULT_FPS, SourceFrame, SteadyClip, numbered_stem
from vseg.io.levels import Levels, Samples, probe_positions
from vseg.io.pages import open_pages, read_samples


def open_image_file(path: Path, fps: float | None) -> "FileClip | PageClip":
    """One picture, a stack of them, or an animation."""
    with open_pages(path) as pages:
        count = pages.count()
        if count <= 1:
            return FileClip([path], fps, related=False)
        pages.seek(0)
        duration = pages.duration()
    if duration is None:
        return PageClip(path, count, fps)
    return AnimationClip(path, count, 1 / duration if duration else DEFAULT_FPS)


class FileClip(SteadyClip):
    """One image file for each frame. `related` frames share their brightness scale."""

    def __init__(self, files: Sequence[Path], fps: float | None, *, related: bool) -> None:
        super().__init__(fps, len(files), files)
        self.stems = _unique_stems(files)
        probes = [(files[index], 0) for index in probe_positions(len(files))]
        self._levels = _shared_levels(probes) if related else None
        self._orientations: dict[int, int] = {}

    def frames(self, first: int) -> Generator[SourceFrame, None, None]:
        for index in range(first, len(self.files)):
            with open_pages(self.files[index]) as pages:
                pages.seek(0)
                self._orientations[index] = pages.orientation()
                pixels = _to_rgb(read_samples(pages), self._levels)
            yield SourceFrame(index, index / self.fps, self.stems[index], pixels)

    def orientation(self, index: int) -> int:
        """EXIF's code for how a frame's file stores it."""
        if index not in self._orientations:
            with open_pages(self.files[index]) as pages:
                self._orientations[index] = pages.orientation()
        return self._orientations[index]


class PageClip(SteadyClip):
    """A multi-page TIFF."""

    def __init__(self, path: Path, pages: int, fps: float | None) -> None:
        super().__init__(fps, pages, (path,))
        self._path, self._pages = path, pages
        self._levels = _shared_levels([(path, page) for page in probe_positions(pages)])

    def frames(self, first: int) -> Generator[SourceFrame, None, None]:
        with open_pages(self._path) as pages:
            for index in range(first, self._pages):
                pages.seek(index)
                pixels = _to_rgb(read_samples(pages), self._levels)
                yield SourceFrame(index, index / self.fps, numbered_stem(index), pixels)


class AnimationClip(PageClip):
    """An animated GIF, PNG, WebP or AVIF. Each page builds on those before it."""

    has_times = True

    def frames(self, first: int) -> Generator[SourceFrame, None, None]:
        time = 0.0
        with open_pages(self._path) as pages:
            for index in range(self._pages):
                pages.seek(index)
                if index >= first:
                    pixels = _to_rgb(read_samples(pages), self._levels)
                    yield SourceFrame(index, time, numbered_stem(index), pixels)
                time += pages.duration() or 1 / DEFAULT_FPS

    def count_before(self, time: float) -> int:
        return sum(1 for _ in takewhile(lambda frame: frame.time < time, self.frames(0)))


def _to_rgb(samples: Samples, shared: Callable[[], Levels] | None) -> Pixels:
    if samples.dtype == np.uint8 and samples.ndim == 3:
        return samples
    return (shared() if shared else Levels.of([samples])).apply(samples)


def _shared_levels(probes: Sequence[tuple[Path, int]]) -> Callable[[], Levels]:
    """Measured at the first call, so that 8-bit clips pay nothing."""

    def samples() -> Iterator[Samples]:
        for path, page in probes:
            # A damaged frame is reported when its turn comes.
            with suppress(VsegError), open_pages(path) as pages:
                pages.seek(page)
                yield read_samples(pages)

    return cache(lambda: Levels.of(samples()))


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
