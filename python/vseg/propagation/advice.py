"""Where an object's mask may be wrong, and where another key frame would help most."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from typing import Protocol, Self

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from vseg.arrays import Labels
from vseg.pipeline.keyed import PATIENCE
from vseg.propagation.report import Result
from vseg.results import VideoObject

TRUSTED = 0.75  # Confidence above which a mask is rarely worth drawing again.
EDGE = 2  # Pixels from the frame's edge within which an object may be leaving.
REACH = 10  # Frames: the deviation of the bell over which a key frame mends its neighbours.
BESIDE = 5  # Frames from a key frame in which the masks are as good as they can be made.
LASTING = 0.7  # The share of the doubt there that another key frame would leave.
WORTHWHILE = 0.005  # Mean doubt under the bell that a suggestion must promise to remove.

Values = NDArray[np.float64]


class _LabelledResult(Result, Protocol):
    @property
    def labels(self) -> Labels: ...


@dataclass(frozen=True, slots=True, eq=False)
class Doubt:
    """A value for each of some consecutive frames: 0 is trusted, and 1 is a lost object."""

    frames: range
    values: Values

    @classmethod
    def of(
        cls,
        rows: Mapping[int, VideoObject],
        key_frames: Collection[int],
        clip: range,
        size: tuple[int, int],
    ) -> Self:
        """One object's shortfall of confidence, and 1 where it is missing for no reason.

        `rows` are its appearances by frame, in order, and `size` the frames' width and height.
        """
        seen = list(rows)
        start, stop = (
            max(clip.start, seen[0] - PATIENCE),
            min(clip.stop, seen[-1] + PATIENCE + 1),
        )
        values = np.zeros(stop - start)
        confidence = np.array([obj.confidence for obj in rows.values()])
        values[np.subtract(seen, start)] = (1 - confidence) * (confidence < TRUSTED)
        for before, after in pairwise([start - 1, *seen, stop]):
            if after - before > 1 and not any(before < key < after for key in key_frames):
                gap = values[before + 1 - start : after - start]
                if before in rows and not _at_edge(rows[before], size):
                    gap[:PATIENCE] = 1
                if after in rows and not _at_edge(rows[after], size):
                    gap[-PATIENCE:] = 1
        values[[key - start for key in key_frames if start <= key < stop]] = 0
        return cls(range(start, stop), values)

    def curable(self, key_frames: Collection[int]) -> Self:
        """Doubt that lasts beside the key frames, as of a thin line, will outlast another too."""
        distance, frames = np.full(len(self.frames), np.inf), np.array(self.frames)
        for key in key_frames:
            distance = np.minimum(distance, abs(frames - key))
        beside = self.values[(distance > 0) & (distance <= BESIDE)]
        floor = LASTING * beside.mean() if len(beside) else 0
        return replace(self, values=(self.values - floor).clip(0) * (1 - _bell(distance)))

    def peaks(self) -> Iterator[tuple[float, int]]:
        """The worth and the middle of each doubtful stretch, the worst first."""
        left = self.values.copy()
        while True:
            worth = gaussian_filter1d(left, REACH, mode="constant") * (left > 0)
            best = int(worth.argmax())
            if worth[best] < WORTHWHILE:
                return
            yield float(worth[best]), self.frames[best]
            left *= 1 - _bell((np.arange(len(left)) - best) / 2)


def suggest_key_frames(
    frames: Iterable[_LabelledResult], key_frames: Collection[int], count: int = 3
) -> list[int]:
    """Up to `count` frames in which a mask would help most, the best first.

    Args:
        frames: The results of `propagate`, or the run to which they were saved.
        key_frames: The indices of the frames that are marked already.
        count: The most to suggest. There are fewer, or none, if the masks look right.
    """
    rows: defaultdict[int, dict[int, VideoObject]] = defaultdict(dict)
    clip = range(0)
    for frame in frames:
        if not clip:
            height, width = frame.labels.shape
        clip = range(clip.start if clip else frame.index, frame.index + 1)
        for obj in frame.objects:
            rows[obj.id][frame.index] = replace(obj)  # A copy does not keep the labels alive.
    total = np.zeros(len(clip))
    for each in rows.values():
        doubt = Doubt.of(each, key_frames, clip, (width, height)).curable(key_frames)
        total[np.subtract(doubt.frames, clip.start)] += doubt.values
    return [frame for _, frame in islice(Doubt(clip, total).peaks(), count)] if rows else []


def _at_edge(obj: VideoObject, size: tuple[int, int]) -> bool:
    left, top, width, height = obj.box
    return min(left, top, size[0] - left - width, size[1] - top - height) <= EDGE


def _bell(offsets: Values) -> Values:
    return np.exp(-0.5 * (offsets / REACH) ** 2)
