"""The part of a run that is exported."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np

from vseg.arrays import Labels, Pixels
from vseg.errors import VsegError
from vseg.io import Input
from vseg.results import VideoObject
from vseg.runs import Run, SavedFrame

Watcher: TypeAlias = Callable[[Iterable[Any]], Iterable[Any]]
"""Passes on the frames as they are exported, as a progress bar does."""


@dataclass(frozen=True)
class Selection:
    """A run, and which of its objects to keep."""

    run: Run
    ids: frozenset[int] | None
    moving_only: bool
    margin: int
    input: Input | None
    watch: Watcher

    def __post_init__(self) -> None:
        if not isinstance(self.margin, Integral) or self.margin < 0:
            raise VsegError(f"margin must be 0 or more whole pixels, not {self.margin!r}")
        if self.ids is None:
            return
        present = {obj.id for frame in self.run for obj in frame.objects}
        if missing := self.ids - present:
            listed = ", ".join(sorted(map(str, missing)))
            raise VsegError(f"{self.run.path} has no object {listed}; objects.csv lists its ids")

    def frames(self) -> Iterable[SavedFrame]:
        return self.watch(self.run)

    def frames_with_images(self) -> Iterator[tuple[SavedFrame, Pixels]]:
        for saved, frame in zip(self.frames(), self.run.frames(self.input), strict=True):
            yield saved, frame.image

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


def image_name(frame: SavedFrame) -> str:
    """The frame's own file or, for a video, the one that the `frames` format writes."""
    return frame.file_name or f"{frame.stem}.png"
