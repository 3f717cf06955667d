"""Holding the forward pass's frames back until their shot has ended."""

from collections import Counter, defaultdict
from collections.abc import Generator, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice, pairwise
from typing import Any, TypeAlias

from vseg.engine.finishing import ObjectState
from vseg.frames.spool import DISK_BUDGET, PackedLabels, Spool
from vseg.frames.store import FrameStore
from vseg.progress import tracked
from vseg.segmentation.boxes import class_by_vote
from vseg.segmentation.discovery.drafts import Draft
from vseg.segmentation.hindsight.backward import BackwardPass
from vseg.segmentation.hindsight.linking import Identity, link
from vseg.segmentation.hindsight.records import Record, Replayed
from vseg.segmentation.hindsight.tracklets import TrackletRecorder
from vseg.segmentation.labelled import Labelled, Placeholders, object_ids, renamed
from vseg.threads import serial_opencv

_Result: TypeAlias = tuple[PackedLabels, dict[int, ObjectState]]


class WholeShot:
    """A shot that would fill more than `DISK_BUDGET` is decided in stretches, and keeps its ids."""

    def __init__(self, store: FrameStore, count: int | None, *, detected: bool) -> None:
        self._store, self._count, self._detected = store, count, detected
        self._records: Spool[Record] = Spool()
        self._results: Spool[_Result] = Spool()
        self._frames = range(store.first, store.first)
        self._recorder = TrackletRecorder()
        self._new_ids = object_ids(count)
        self._handed_on: dict[int, int] = {}
        """The final id for each of the forward pass's, as the last stretch ended."""

    def decide(self, drafts: Iterable[Draft]) -> Generator[Labelled, None, None]:
        """After Ctrl-C, the frames so far come with the ids of the forward pass."""
        with self._records, self._results:
            try:
                for draft in drafts:
                    self._add(draft)
                    shot_ends = draft.sensed.moment.after is None
                    if shot_ends or self._records.size + self._store.size > DISK_BUDGET:
                        yield from self._decided(shot_ends)
            except KeyboardInterrupt:
                yield from self._undecided()
                raise

    def _add(self, draft: Draft) -> None:
        index = self._frames.stop
        with serial_opencv():
            self._records[index] = Record.of(draft)
        self._recorder.add(index, draft)
        self._frames = range(self._frames.start, index + 1)

    def _decided(self, shot_ends: bool) -> Iterator[Labelled]:
        linked = link(self._recorder.finish(), len(self._frames), self._count)
        identities = dict(enumerate(linked, 1))
        ids, names = self._follow_back(identities)
        frames, self._frames = self._frames, range(self._frames.stop, self._frames.stop)
        for frame in islice(self._store.onward(frames.start), len(frames)):
            packed, states = self._results[frame.index]
            labels, states = renamed(packed.unpacked(), states, ids)
            states = {id: replace(state, **names.get(id, {})) for id, state in states.items()}
            yield Labelled(frame, self._records[frame.index].rgb, labels, states)

        self._recorder = TrackletRecorder()
        self._records.clear()
        self._results.clear()
        self._store.release(frames.stop)
        if shot_ends:
            self._handed_on = {}
            self._new_ids = self._new_ids if self._count is None else object_ids(self._count)

    def _follow_back(
        self, identities: dict[int, Identity]
    ) -> tuple[dict[int, int], dict[int, dict[str, Any]]]:
        """Fill the results. Return the id for each of their labels, and the class of each id."""
        backward = BackwardPass(identities, detected=self._detected, lasting=bool(self._count))
        placeholders = Placeholders()
        first_seen: dict[int, int] = {}
        replayed = chain(
            (Replayed(self._records[index]) for index in reversed(self._frames)), [None]
        )
        later = None
        steps = zip(reversed(self._frames), pairwise(replayed), strict=True)
        for index, (current, earlier) in tracked(steps, "following back", len(self._frames)):
            assert current is not None
            with serial_opencv():
                moment = current.backward_moment(later, earlier)
                labels, states = backward.advance(index, moment, current.record)
            if self._count is not None:
                placeholders.fill(labels := labels.copy(), states)
            self._results[index] = PackedLabels.of(labels), states
            first_seen |= dict.fromkeys(states, index)
            later = current
        in_order = sorted(first_seen, key=lambda label: (first_seen[label], label))
        ids = self._issue_ids({label: identities[label] for label in in_order}, backward.same_as)
        votes: dict[int, Counter[str]] = defaultdict(Counter)
        for label, id in ids.items():
            votes[id] += backward.votes[label]
        return ids, {id: class_by_vote(each) for id, each in votes.items()}

    def _issue_ids(
        self, identities: dict[int, Identity], same_as: dict[int, int]
    ) -> dict[int, int]:
        """`identities` are in order of appearance."""
        ids: dict[int, int] = {}
        for label, identity in identities.items():
            id = ids.get(same_as.get(label, 0)) or self._handed_on.get(identity[0].life.id or 0)
            if id is not None and (label in same_as or id not in ids.values()):
                ids[label] = id
        unused = sorted(set(self._handed_on.values()) - set(ids.values())) if self._count else []
        for label in identities:
            if label not in ids:
                id = ids.get(same_as.get(label, 0)) or next(chain(self._new_ids, unused), None)
                if id is not None:
                    ids[label], unused = id, [each for each in unused if each != id]
        by_end = sorted(ids, key=lambda label: identities[label][-1].end.frame)
        last = {identities[label][-1].life.id or 0: ids[label] for label in by_end}
        absent = {old: id for old, id in self._handed_on.items() if id not in ids.values()}
        self._handed_on = absent | last
        return ids

    def _undecided(self) -> Iterator[Labelled]:
        ids = dict(self._handed_on)
        for frame in islice(self._store.onward(self._frames.start), len(self._frames)):
            record = self._records[frame.index]
            for old in record.ids.values():
                if old not in ids and (id := next(self._new_ids, None)) is not None:
                    ids[old] = id
            final = {label: ids[old] for label, old in record.ids.items() if old in ids}
            yield Labelled(
                frame, record.rgb, *renamed(record.labels.unpacked(), record.states, final)
            )
