"""Holding the forward pass's frames back until their shot has ended."""

from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any, TypeAlias

from vseg.engine.finishing import ObjectState
from vseg.frames.spool import DISK_BUDGET, PackedLabels, Spool
from vseg.frames.store import FrameStore
from vseg.progress import tracked
from vseg.segmentation.boxes import class_by_vote
from vseg.segmentation.discovery.drafts import Draft
from vseg.segmentation.hindsight.backward import BackwardPass
from vseg.segmentation.hindsight.linking import link
from vseg.segmentation.hindsight.records import Record, replayed
from vseg.segmentation.hindsight.tracklets import Identity, Tracklet, TrackletRecorder
from vseg.segmentation.labelled import Labelled, Placeholders, object_ids, renamed
from vseg.threads import serial_opencv

_Result: TypeAlias = tuple[PackedLabels, dict[int, ObjectState]]


class WholeShot:
    """A shot that would fill more than `DISK_BUDGET` is decided in stretches, and keeps its ids."""

    def __init__(
        self, store: FrameStore, new_ids: Iterator[int], count: int | None, *, detected: bool
    ) -> None:
        self._store, self._count, self._detected = store, count, detected
        self._records: Spool[Record] = Spool()
        self._results: Spool[_Result] = Spool()
        self._frames = range(store.first, store.first)
        self._recorder = TrackletRecorder()
        self._new_ids = new_ids if count is None else object_ids(count)
        self._lapsed = 0
        """The frames of this stretch that are a time-lapse."""
        self._handed_on: dict[int | None, int] = {}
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
        self._lapsed += draft.sensed.observation.time_lapse
        self._frames = range(self._frames.start, index + 1)

    def _decided(self, shot_ends: bool) -> Iterator[Labelled]:
        # No flow leads back through a time-lapse, and its objects may last for one frame.
        is_lapse = 2 * self._lapsed > len(self._frames) and not (self._count or self._detected)
        yield from self._undecided() if is_lapse else self._in_hindsight()
        self._recorder, self._lapsed = TrackletRecorder(), 0
        self._records.clear()
        self._results.clear()
        self._store.release(self._frames.stop)
        if shot_ends:
            self._handed_on = {}
            self._new_ids = self._new_ids if self._count is None else object_ids(self._count)

    def _in_hindsight(self) -> Iterator[Labelled]:
        linked = link(
            self._recorder.finish(), len(self._frames), self._count, detected=self._detected
        )
        identities = dict(enumerate(linked, 1))
        ids, names = self._follow_back(identities)
        frames, self._frames = self._frames, range(self._frames.stop, self._frames.stop)
        for frame in islice(self._store.onward(frames.start), len(frames)):
            packed, states = self._results[frame.index]
            labels, states = renamed(packed.unpacked(), states, ids)
            states = {id: replace(state, **names.get(id, {})) for id, state in states.items()}
            record = self._records[frame.index]
            yield Labelled(frame, record.rgb, labels, states, record.specks)

    def _follow_back(
        self, identities: dict[int, Identity]
    ) -> tuple[dict[int, int], dict[int, dict[str, Any]]]:
        """Fill the results. Return the id for each of their labels, and the class of each id."""
        backward = BackwardPass(identities, detected=self._detected, lasting=bool(self._count))
        placeholders = Placeholders()
        first_seen: dict[int, int] = {}
        indices = self._frames[::-1]
        replays = zip(indices, replayed(self._records[index] for index in indices), strict=True)
        for index, replay in tracked(replays, "following back", len(indices)):
            with serial_opencv():
                labels, states = backward.advance(index, replay)
            if self._count is not None:
                placeholders.fill(labels := labels.copy(), states)
            self._results[index] = PackedLabels.of(labels), states
            first_seen |= dict.fromkeys(states, index)
        objects = [labels for labels in backward.objects() if labels & first_seen.keys()]
        objects.sort(
            key=lambda labels: min((first_seen[each], each) for each in labels & first_seen.keys())
        )
        issued = self._issue_ids(
            [[t for each in labels for t in identities[each]] for labels in objects]
        )
        ids: dict[int, int] = {}
        names = {}
        for group, id in zip(objects, issued, strict=True):
            ids |= dict.fromkeys(group, id)
            names[id] = class_by_vote(sum((backward.votes[each] for each in group), Counter()))
        return ids, names

    def _issue_ids(self, objects: Sequence[Sequence[Tracklet]]) -> list[int]:
        """For the objects in order of appearance. Those of the last stretch keep their ids."""
        free, kept = set(self._handed_on.values()), []
        for tracklets in objects:
            id = self._handed_on.get(min(tracklets, key=lambda each: each.start.frame).life.id)
            kept.append(id if id in free else None)
            free.discard(id or 0)
        spare = chain(self._new_ids, sorted(free))  # The new ones run out only with a count.
        ids = [id or next(spare) for id in kept]
        self._handed_on = {old: id for old, id in self._handed_on.items() if id not in ids}
        for tracklets, id in zip(objects, ids, strict=True):
            life = max(tracklets, key=lambda each: each.end.frame).life
            self._handed_on[life.id if life.id not in self._handed_on else -id] = id
        return ids

    def _undecided(self) -> Iterator[Labelled]:
        ids = self._handed_on
        frames, self._frames = self._frames, range(self._frames.stop, self._frames.stop)
        for frame in islice(self._store.onward(frames.start), len(frames)):
            record = self._records[frame.index]
            for old in record.ids.values():
                if old not in ids and (id := next(self._new_ids, None)) is not None:
                    ids[old] = id
            final = {label: ids[old] for label, old in record.ids.items() if old in ids}
            labels, states = renamed(record.labels.unpacked(), record.states, final)
            yield Labelled(frame, record.rgb, labels, states, record.specks)
