"""From the network's tracks to the labels between which the engine fills in."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from vseg.arrays import Labels
from vseg.refinement.tracks import Track


class Anchors(Mapping[int, Labels]):
    """Labels by frame, in order. Each is put together when it is asked for."""

    def __init__(
        self, tracks: Sequence[Track], frames: Sequence[int], shape: tuple[int, ...]
    ) -> None:
        self.tracks, self._frames, self._shape = tracks, dict.fromkeys(frames), shape[:2]

    def __getitem__(self, index: int) -> Labels:
        """A pixel that several objects claim goes to the likeliest."""
        if index not in self._frames:
            raise KeyError(index)
        labels, best = np.zeros(self._shape, np.int32), np.zeros(self._shape, np.float32)
        for track in self.tracks:
            if seen := track.looks.get(index):
                log_odds = seen.log_odds()
                labels[seen.crop][log_odds > best[seen.crop]] = track.id
                np.maximum(best[seen.crop], log_odds, out=best[seen.crop])
        return labels

    def __contains__(self, index: object) -> bool:
        return index in self._frames

    def __iter__(self) -> Iterator[int]:
        return iter(self._frames)

    def __len__(self) -> int:
        return len(self._frames)
