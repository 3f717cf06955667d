"""The stretches in which a track was in the clear, and so surely stayed on one object."""

from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import median

import numpy as np

from vseg.tracking.link_odds import Endpoint
from vseg.tracking.track import Identity, Track

PALETTE_FRAMES, MOTION_FRAMES = 30, 6
"""At either end of a tracklet, over which its colours and its velocity and size are averaged."""
SHORTEST = 3
"""Frames."""


@dataclass(slots=True, eq=False)
class Tracklet:
    track: Track
    start: Endpoint
    end: Endpoint
    identity: Identity | None = None
    """Of its object, once it is linked."""


class _Ends:
    """The first and the last sightings of a stretch."""

    def __init__(self) -> None:
        self.head: list[Endpoint] = []
        self.tail: deque[Endpoint] = deque(maxlen=PALETTE_FRAMES)

    def add(self, seen: Endpoint) -> None:
        self.tail.appendleft(seen)
        if len(self.head) < PALETTE_FRAMES:
            self.head.append(seen)

    def tracklet(self, track: Track) -> Tracklet:
        return Tracklet(track, _averaged(self.head), _averaged(self.tail))


class TrackletRecorder:
    def __init__(self) -> None:
        self._open: dict[Track, _Ends] = defaultdict(_Ends)
        self._closed: list[Tracklet] = []
        self._first_sightings: dict[Track, Endpoint] = {}

    def add(self, seen: Mapping[Track, Endpoint], clear: Mapping[Track, bool]) -> None:
        """Take the next frame's objects, of which some are in the `clear`."""
        for track in [each for each in self._open if not clear.get(each)]:
            self._close(track)
        for track, sighting in seen.items():
            self._first_sightings.setdefault(track, sighting)
            if clear[track]:
                self._open[track].add(sighting)

    def finish(self) -> dict[Track, list[Tracklet]]:
        """Each track's tracklets in order, with those of its parts from when it had none itself.

        A track that was never in the clear is one tracklet.
        """
        for track in list(self._open):
            self._close(track)
        by_body: dict[Track, list[Tracklet]] = {each.body: [] for each in self._first_sightings}
        for new in sorted(self._closed, key=lambda each: each.track.part_of is not None):
            new.track = new.track.body
            own = by_body[new.track]
            if all(
                new.end.frame < each.start.frame or each.end.frame < new.start.frame for each in own
            ):
                own.append(new)
        for track, first in self._first_sightings.items():
            if not by_body[body := track.body]:
                by_body[body] = [
                    Tracklet(
                        body,
                        first._replace(palette=body.start.palette),
                        max(body.end, first, key=lambda each: each.frame),
                    )
                ]
        return {
            body: sorted(own, key=lambda each: each.start.frame) for body, own in by_body.items()
        }

    def _close(self, track: Track) -> None:
        if len((ends := self._open.pop(track)).head) >= SHORTEST:
            self._closed.append(ends.tracklet(track))


def _averaged(inward: Sequence[Endpoint]) -> Endpoint:
    seen = list(inward)
    uncropped = [each for each in seen if not each.cropped] or seen
    palette = np.average([each.palette for each in seen], 0, [each.area for each in seen])
    return seen[0]._replace(
        velocity=complex(np.mean([each.velocity for each in seen[:MOTION_FRAMES]])),
        area=median(each.area for each in uncropped[:MOTION_FRAMES]),
        cropped=any(each.cropped for each in seen[:2]),
        palette=palette.astype(np.float32),
    )
