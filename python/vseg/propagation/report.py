"""The stretches in which `propagate` has lost an object, or is unsure of its mask."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.ndimage import find_objects, label, uniform_filter1d

from vseg.results import VideoObject

UNSURE = 0.5
"""A mask with less confidence than this, over `SMOOTHING` frames, is more wrong than right."""
SMOOTHING = 7


class Result(Protocol):
    """A frame from `propagate`, or one of a saved run."""

    @property
    def index(self) -> int: ...
    @property
    def objects(self) -> Sequence[VideoObject]: ...


@dataclass(frozen=True, slots=True)
class Trouble:
    id: int
    first: int
    last: int
    """Frames, both included."""
    lost: bool
    """It has no mask in most of them: it is hidden, gone or lost. If not, the mask is doubtful."""

    def __str__(self) -> str:
        state = "lost or out of view" if self.lost else "doubtful"
        return f"Object {self.id} is {state} from frame {self.first} to {self.last}"


def find_trouble(frames: Iterable[Result], key_frames: Collection[int]) -> list[Trouble]:
    """The stretches that need a look, in order.

    Args:
        frames: The results of `propagate`, or the run to which they were saved.
        key_frames: The indices of the marked frames.
    """
    rows = {frame.index: {obj.id: obj.confidence for obj in frame.objects} for frame in frames}
    keys = sorted(rows.keys() & set(key_frames))
    indices = np.array(list(rows))
    # An object is wanted as far as the key frames on either side that leave it out.
    following = np.searchsorted(keys, indices)
    sides = np.clip([following - 1, following], 0, len(keys) - 1)
    found: list[Trouble] = []
    for id in {id for key in keys for id in rows[key]}:
        marked = np.array([id in rows[key] for key in keys])
        wanted = marked[sides].all(axis=0) | [id in row for row in rows.values()]
        confidence = np.array([row.get(id, np.nan) for row in rows.values()])
        found += _stretches(id, indices, np.where(wanted, confidence, 1))
    return sorted(found, key=lambda each: (each.first, each.id))


def _stretches(id: int, indices: np.ndarray, confidence: np.ndarray) -> Iterator[Trouble]:
    """`confidence` is NaN where the object is missing."""
    unsure = uniform_filter1d(np.nan_to_num(confidence), SMOOTHING, mode="nearest") < UNSURE
    for (stretch,) in find_objects(label(unsure & (confidence != 1))[0]):
        first, last = indices[stretch][[0, -1]].tolist()
        yield Trouble(id, first, last, bool(np.isnan(confidence[stretch]).mean() > 0.5))
