"""The part of a run that is exported."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import islice
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from PIL import Image

from vseg.arrays import Labels, Pixels
from vseg.errors import VsegError
from vseg.exporting.matte import cut_out
from vseg.io import Input, SourceFrame
from vseg.io.images import HEIF_SUFFIXES
from vseg.io.orientation import UPRIGHT
from vseg.results import VideoObject
from vseg.runs import Run, SavedFrame
from vseg.runs.bodies import Body
from vseg.workers import SERIAL, Workers

Watcher: TypeAlias = Callable[[Iterable[Any]], Iterable[Any]]
"""Passes on the frames as they are exported, as a progress bar does."""
Content: TypeAlias = Callable[[], bytes | Pixels | Image.Image]
"""Makes, on any thread, a file's bytes or the picture of a PNG."""


@dataclass(frozen=True)
class Selection:
    """A run, and which of its objects to keep."""

    run: Run
    ids: frozenset[int] | None
    moving_only: bool
    margin: int
    input: Input | None
    watch: Watcher
    stride: int = 1
    workers: Workers = SERIAL

    def __post_init__(self) -> None:
        if not isinstance(self.margin, Integral) or self.margin < 0:
            raise VsegError(f"margin must be 0 or more whole pixels, not {self.margin!r}")
        if not isinstance(self.stride, Integral) or self.stride < 1:
            raise VsegError(f"stride must be a whole number of 1 or more, not {self.stride!r}")
        if self.ids is None:
            return
        present = {obj.id for frame in self.run for obj in frame.objects}
        if missing := self.ids - present:
            listed = ", ".join(sorted(map(str, missing)))
            raise VsegError(f"{self.run.path} has no object {listed}; objects.csv lists its ids")

    @property
    def has_input(self) -> bool:
        """False for a run of arrays that were not given again."""
        return self.input is not None or self.run.input is not None

    @property
    def can_read_input(self) -> bool:
        return self.input is not None or (self.run.input is not None and self.run.input.exists())

    @property
    def is_from_files(self) -> bool:
        return isinstance(self.run.input if self.input is None else self.input, str | PathLike)

    def __len__(self) -> int:
        return len(range(0, len(self.run), self.stride))

    def __iter__(self) -> Iterator[SavedFrame]:
        return map(self.run.__getitem__, range(0, len(self.run), self.stride))

    def frames(self) -> Iterable[SavedFrame]:
        """A pass that the watcher sees."""
        return self.watch(self)

    def originals(
        self, *, converted_ahead: bool = True
    ) -> Iterator[tuple[SavedFrame, SourceFrame]]:
        """A pass with the input's frames. Workers read a file; arrays may need this thread.

        A caller with little else to do should convert the frames, while a worker decodes more.
        """
        with ExitStack() as stack:
            every = self.run.originals(
                self.input, workers=None if converted_ahead else self.workers
            )
            stack.enter_context(closing(every))
            chosen: Iterator[tuple[SavedFrame, SourceFrame]] = islice(every, 0, None, self.stride)
            if self.is_from_files and converted_ahead:
                chosen = stack.enter_context(closing(self.workers.prefetched(chosen)))
            yield from (pair for _, pair in zip(self.frames(), chosen, strict=True))

    def frames_with_images(self) -> Iterator[tuple[SavedFrame, Pixels]]:
        return ((saved, each.image) for saved, each in self.originals(converted_ahead=False))

    def frames_with_orientations(self) -> Iterator[tuple[SavedFrame, int]]:
        """With the EXIF orientation of the file that `image_name` names."""
        for frame, tag in zip(self.frames(), self.run.orientations(self.input), strict=True):
            yield frame, tag if own_file(frame) else UPRIGHT

    def objects(self, frame: SavedFrame) -> list[VideoObject]:
        return [
            obj
            for obj in frame.objects
            if (self.ids is None or obj.id in self.ids) and (obj.moving or not self.moving_only)
        ]

    def labels(self, frame: SavedFrame) -> Labels:
        labels = frame.labels
        if self.ids is not None or self.moving_only:
            labels *= np.isin(labels, [obj.id for obj in self.objects(frame)])
        return labels

    def frames_with_bodies(self) -> Iterator[tuple[SavedFrame, dict[VideoObject, Body]]]:
        def with_bodies(frame: SavedFrame) -> tuple[SavedFrame, dict[VideoObject, Body]]:
            if not (objects := self.objects(frame)):
                return frame, {}
            labels = frame.labels
            return frame, {obj: Body.of(obj, labels) for obj in objects}

        return self.workers.map(with_bodies, self.frames())

    def cut_out(self, frame: SavedFrame, image: Pixels) -> Pixels:
        return cut_out(image, self.labels(frame) > 0)


def own_file(frame: SavedFrame) -> str | None:
    """The name of the frame's image file, if it has one that COLMAP and Pillow can read."""
    name = frame.file_name
    return None if name is None or Path(name).suffix.lower() in HEIF_SUFFIXES else name


def image_name(frame: SavedFrame) -> str:
    """What the `frames` format calls the frame, and so what other formats refer to."""
    return own_file(frame) or f"{frame.stem}.png"
