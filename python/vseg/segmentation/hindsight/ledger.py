"""Issuing final ids, so that they last from one stretch of a shot into the next."""

from collections.abc import Iterator, Sequence
from itertools import chain

from vseg.segmentation.endpoints import Endpoint, link_odds
from vseg.segmentation.hindsight.tracklets import Identity
from vseg.segmentation.labelled import object_ids

MOST_REMEMBERED = 1000
"""Objects. The forward pass has long forgotten older ones."""


class IdLedger:
    def __init__(self, new_ids: Iterator[int], count: int | None) -> None:
        """With a `count`, each shot has the ids up to it, and `new_ids` is not used."""
        self._count, self._new_ids = count, new_ids if count is None else object_ids(count)
        self._ends: dict[int, Endpoint] = {}
        """By final id, oldest first."""
        self.by_forward_id: dict[int, int] = {}
        """The final id of the object that each of the forward pass's ids was last on."""

    def issue(self, objects: Sequence[Identity]) -> list[int]:
        """For a stretch's objects in order of appearance."""
        kept: list[int | None] = []
        for identity in objects:
            id = self.by_forward_id.get(identity[0].life.id or 0)
            kept.append(None if id in kept else id)
        free = self._ends.keys() - kept
        ids = [id or self._new_id(each, free) for id, each in zip(kept, objects, strict=True)]

        for id, identity in zip(ids, objects, strict=True):
            self._ends.pop(id, None)
            self._ends[id] = identity[-1].end
        self._ends = dict(list(self._ends.items())[-MOST_REMEMBERED:])
        absent = self._ends.keys() - ids
        earlier = ((old, id) for old, id in self.by_forward_id.items() if id in absent)
        by_end = sorted(zip(objects, ids, strict=True), key=lambda pair: pair[0][-1].end.frame)
        latest = ((identity[-1].life.id or 0, id) for identity, id in by_end)
        self.by_forward_id = dict(chain(earlier, latest))
        return ids

    def for_forward_id(self, forward_id: int) -> int | None:
        """For frames that will never be decided. None once a count is used up."""
        if forward_id not in self.by_forward_id and (id := next(self._new_ids, None)):
            self.by_forward_id[forward_id] = id
        return self.by_forward_id.get(forward_id)

    def end_shot(self) -> None:
        self._ends, self.by_forward_id = {}, {}
        if self._count is not None:
            self._new_ids = object_ids(self._count)

    def _new_id(self, identity: Identity, free: set[int]) -> int:
        """With a count, a newcomer may have to be one that was lost."""
        if (id := next(self._new_ids, None)) is None:
            id = max(sorted(free), key=lambda id: link_odds(self._ends[id], identity[0].start))
            free.remove(id)
        return id
