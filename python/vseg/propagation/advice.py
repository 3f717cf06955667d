"""Where another key frame would help most."""

from collections.abc import Collection, Iterable, Sequence
from typing import Protocol

import numpy as np

from vseg.results import VideoObject

TRUSTED = 0.75  # Confidence above which a mask is rarely worth drawing again.
REACH = 10  # Frames: the deviation of the bell over which a key frame mends its neighbours.
WORTHWHILE = 0.3  # Summed shortfall of confidence that a suggestion must mend.


class _Result(Protocol):
    @property
    def index(self) -> int: ...
    @property
    def objects(self) -> Sequence[VideoObject]: ...


def suggest_key_frames(
    frames: Iterable[_Result], key_frames: Collection[int], count: int = 3
) -> list[int]:
    """Up to `count` frames in which a mask would help most, the best first.

    Args:
        frames: The results of `propagate`, or the run to which they were saved.
        key_frames: The indices of the frames that are marked already.
        count: The most to suggest. There are fewer, or none, if the masks look right.
    """
    shortfalls = {
        frame.index: sum(max(TRUSTED - obj.confidence, 0) for obj in frame.objects)
        for frame in frames
    }
    if not shortfalls:
        return []
    indices, doubt = np.array(list(shortfalls)), np.array(list(shortfalls.values()), float)
    offsets = np.arange(-3 * REACH, 3 * REACH + 1)
    chosen: list[int] = []
    while len(chosen) < count:
        gain = np.convolve(doubt, _bell(offsets))[3 * REACH : -3 * REACH]
        gain[(doubt == 0) | np.isin(indices, [*key_frames, *chosen])] = 0
        if gain.max() < WORTHWHILE:
            break
        chosen.append(int(indices[gain.argmax()]))
        doubt *= 1 - _bell((indices - chosen[-1]) / 2)
    return chosen


def _bell(offsets: np.ndarray) -> np.ndarray:
    return np.asarray(np.exp(-0.5 * (offsets / REACH) ** 2))
