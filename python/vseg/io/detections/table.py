"""Boxes as they were read, and the checks that hold for every format."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from vseg.errors import VsegError

# Trackers and annotators leave a few boxes beyond the frame's edge. More than this share means
# that the boxes were made for other frames.
MAX_STRAY_SHARE = 0.1
NO_VALUE = -1  # As MOT text writes a missing id, score or class.
SCORE_ROUNDING = 0.01  # By which a score from 0 to 1 may exceed 1.
LENGTH_SLACK = 2  # Frames by which decoders differ on one video's length.
LOWEST_RESCALED_SCORE = 0.5  # On an unknown scale, no score is known to be a weak one.


@dataclass(frozen=True, slots=True, eq=False)
class Detections:
    """What a detector found in one frame."""

    boxes: NDArray[np.float32]
    """(N, 4) corners x0, y0, x1, y1 in displayed pixels from 0. They may cross the frame's edge."""
    scores: NDArray[np.float32]
    """(N,) from 0 to 1."""
    classes: tuple[str, ...] | None = None
    """None if no box of the input has a class; "" for one that lacks it among others."""

    def __len__(self) -> int:
        return len(self.boxes)


@dataclass(frozen=True, slots=True)
class StatedLength:
    """How many frames the labelled video had, as far as the labels tell."""

    frames: int
    place: str
    exact: bool
    """Or else the video had at least so many."""

    def fits(self, length: int) -> bool:
        excess = self.frames - length
        return (abs(excess) if self.exact else excess) <= LENGTH_SLACK


@dataclass(frozen=True, eq=False)
class BoxTable:
    """One row for each box, over any number of frames."""

    frames: NDArray[np.int64]
    corners: NDArray[np.float64]
    scores: NDArray[np.float64]
    classes: Sequence[str] | None
    place: Callable[[int], str]
    """Where a row came from, for messages: its file and line."""
    image_sizes: NDArray[np.float64] | None = None
    """(N, 2) width and height of the image in the corners' unit, if that is not the pixel."""
    stated_length: StatedLength | None = None

    def __post_init__(self) -> None:
        numbers = np.c_[self.corners, self.scores]
        self.refuse(~np.isfinite(numbers).all(axis=1), "a value is missing or not a finite number")
        inverted = (self.corners[:, 2:] < self.corners[:, :2]).any(axis=1)
        self.refuse(inverted, "the box has a negative width or height")
        for name in dict.fromkeys(self.classes or ()):
            if any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
                rows = np.array([each == name for each in self.classes or ()])
                self.refuse(rows, f"the class {name!r} holds a control character")

    def refuse(self, rows: NDArray[np.bool_] | np.bool_, cause: str) -> None:
        """Raise for the first of the marked rows, if there is one."""
        if rows.any():
            raise VsegError(f"{self.place(int(rows.argmax()))}: {cause}")

    def fits_length(self, length: int) -> bool:
        stated = self.stated_length
        return bool((self.frames < length).all()) and (stated is None or stated.fits(length))

    def check_length(self, length: int, clip: str) -> None:
        """Refuse boxes that were not made for a clip of this many frames."""
        self.refuse(self.frames >= length, f"its frame is beyond the {length} frames of {clip}")
        if (stated := self.stated_length) and not stated.fits(length):
            raise VsegError(
                f"{stated.place} is for a video of {stated.frames} frames"
                f"{'' if stated.exact else ' or more'}, and {clip} has {length}"
            )

    def check_fit(self, shape: tuple[int, int], *, tolerated_strays: int = 0) -> None:
        """Refuse boxes that were not made for frames of this height and width."""
        height, width = shape
        size = f"{width}x{height}"
        if self.image_sizes is not None:
            turned = (self.image_sizes[:, 0] - self.image_sizes[:, 1]) * (width - height) < 0
            self.refuse(turned, f"its image lies on its side, and the frames are {size} as shown")
        elif len(self.corners) and np.ptp(self.corners) <= 1.5:
            cause = "the boxes are fractions of the frame; give them in pixels"
            self.refuse(np.abs(self.corners).max(axis=1) <= 1.5, cause)
        stray = ~_overlap_frame(self._in_pixels(np.arange(len(self.frames)), shape), shape)
        if stray.sum() > max(MAX_STRAY_SHARE * len(stray), tolerated_strays):
            self.refuse(
                stray,
                f"the box is empty or outside the {size} frame, as are {stray.sum()} of "
                f"{len(stray)}; they may be for another size or another clip",
            )

    def select(self, rows: NDArray[np.intp], shape: tuple[int, int]) -> Detections | None:
        """Those of the rows whose boxes overlap the frame; None if none does."""
        boxes = self._in_pixels(rows, shape)
        inside = _overlap_frame(boxes, shape)
        if not inside.any():
            return None
        rows = rows[inside]
        classes = None if self.classes is None else tuple(self.classes[row] for row in rows)
        scores = self.scores[rows].astype(np.float32)
        return Detections(boxes[inside].astype(np.float32), scores, classes)

    def _in_pixels(self, rows: NDArray[np.intp], shape: tuple[int, int]) -> NDArray[np.float64]:
        if self.image_sizes is None:
            return self.corners[rows]
        scales: NDArray[np.float64] = np.divide(shape[::-1], self.image_sizes[rows])
        return self.corners[rows] * np.tile(scales, 2)


def corners_of(boxes: NDArray[np.float64]) -> NDArray[np.float64]:
    """From (N, 4) left, top, width and height."""
    return np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]])


def unit_scores(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    """Scores from 0 to 1. Those on another scale, as older detectors have, keep their order.

    A missing one is 1. Tools write it as NaN, as -1, or as 0 for every box.
    """
    stated = np.isfinite(scores)
    given = scores[stated & (scores != NO_VALUE)]
    if not given.any():
        scaled = np.ones_like(scores)
    elif given.min() >= 0 and given.max() <= 1 + SCORE_ROUNDING:
        scaled = np.where(scores == NO_VALUE, 1, scores.clip(max=1))
    else:
        below_best = (scores[stated].max() - scores) / (np.ptp(scores[stated]) or 1)
        scaled = 1 - (1 - LOWEST_RESCALED_SCORE) * below_best
    return np.where(stated, scaled, np.where(np.isnan(scores), 1, scores))


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Put the file's name before whatever goes wrong in the block."""
    try:
        yield
    except VsegError as error:
        raise VsegError(f"{path}: {error}") from error
    except UnicodeDecodeError as error:
        raise VsegError(f"{path}: the file is not UTF-8 text; save it as that") from error
    except OSError as error:
        raise VsegError(f"{path}: cannot read: {error.strerror}") from error


def _overlap_frame(corners: NDArray[np.float64], shape: tuple[int, int]) -> NDArray[np.bool_]:
    inside = corners.clip(0, shape[::-1] * 2)
    return np.asarray((inside[:, 2:] > inside[:, :2]).all(axis=1))
