"""Each object over the whole run: where it is, and where it may be wrong."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from vseg.editing.journal import Anchors
from vseg.editing.saving import Frames
from vseg.propagation.advice import Doubt
from vseg.results import VideoObject

MOST_CORRECTIONS = 20  # For each object. The list is made anew after each edit.


@dataclass(frozen=True, eq=False)
class Life:
    id: int
    anchors: tuple[int, ...]
    _rows: dict[int, VideoObject] = field(repr=False)
    _run_frames: range = field(repr=False)
    _size: tuple[int, int] = field(repr=False)

    @property
    def name(self) -> str | None:
        """The one that it has last."""
        return next((obj.name for obj in reversed(self._rows.values())), None)

    @property
    def frames(self) -> tuple[int, ...]:
        """Those in which it has pixels."""
        return tuple(self._rows)

    @property
    def doubt(self) -> dict[int, float]:
        """Above 0 and up to 1, for each frame in which the mask may be wrong or missing."""
        if not self._rows:
            return {}
        pairs = zip(self._doubt.frames, self._doubt.values.tolist(), strict=True)
        return {frame: value for frame, value in pairs if value}

    def corrections(self) -> list[tuple[float, int]]:
        """The worth and the frame of the corrections that would help most."""
        if not self._rows:
            return []
        return list(islice(self._doubt.curable(self.anchors).peaks(), MOST_CORRECTIONS))

    @cached_property
    def _doubt(self) -> Doubt:
        return Doubt.of(self._rows, self.anchors, self._run_frames, self._size)


def lives_of(
    frames: Frames, anchors: Anchors, indices: range, size: tuple[int, int]
) -> dict[int, Life]:
    """By id, in order. An object that was erased from all its frames lives on in its anchors."""
    rows: defaultdict[int, dict[int, VideoObject]] = defaultdict(dict)
    for index, frame in frames.items():
        for obj in frame.objects:
            rows[obj.id][index] = obj
    return {
        id: Life(id, tuple(sorted(anchors.of(id))), rows[id], indices, size)
        for id in sorted({*rows, *anchors.frames})
    }
