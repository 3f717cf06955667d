"""Holding the forward pass's frames back until their shot has ended."""

from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from dataclasses import replace
from itertools import islice

from vseg.engine.finishing import ObjectState
from vseg.frames.spool import DISK_BUDGET, PackedLabels, Spool
from vseg.frames.store import FrameStore
from vseg.io import SourceFrame
from vseg.progress import tracked
from vseg.segmentation.boxes import class_by_vote
from vseg.segmentation.discovery.drafts import Draft
from vseg.segmentation.hindsight.backward import BackwardPass
from vseg.segmentation.hindsight.ledger import IdLedger
from vseg.segmentation.hindsight.linking import link
from vseg.segmentation.hindsight.records import Record, replayed
from vseg.segmentation.hindsight.tracklets import Identity, TrackletRecorder
from vseg.segmentation.labelled import Labelled, Placeholders, renamed
from vseg.threads import serial_opencv

SHORTEST_STRETCH = 20
"""Frames, however large they are."""
NEARLY_FULL = 0.8
"""Of the budget. From here on, a stretch ends at the first frame in which no objects touch."""


class WholeShot:
    """A shot that would fill more than `DISK_BUDGET` is decided in stretches, and keeps its ids."""

    def __init__(
        self, store: FrameStore, new_ids: Iterator[int], count: int | None, *, detected: bool
    ) -> None:
        self._store, self._count, self._detected = store, count, detected
        self._records: Spool[Record] = Spool()
        self._results: Spool[tuple[PackedLabels, dict[int, ObjectState]]] = Spool()
        self._frames = range(store.first, store.first)
        """Those that wait."""
        self._recorder, self._ledger = TrackletRecorder(), IdLedger(new_ids, count)
        self._lapsed = 0
        """Of the waiting frames, those that are a time-lapse."""

    def decide(self, drafts: Iterable[Draft]) -> Generator[Labelled, None, None]:
        """After Ctrl-C or a failure, the frames that wait come with the forward pass's objects."""
        with self._records, self._results:
            try:
                for draft in drafts:
                    self._add(draft)
                    if draft.ends_shot or self._is_full(draft):
                        yield from self._decided(draft.ends_shot)
            except (Exception, KeyboardInterrupt):
                yield from self._undecided()
                raise

    def _add(self, draft: Draft) -> None:
        index = self._frames.stop
        with serial_opencv():
            self._records[index] = Record.of(draft)
        self._recorder.add(index, draft)
        self._lapsed += draft.sensed.observation.time_lapse
        self._frames = range(self._frames.start, index + 1)

    def _is_full(self, draft: Draft) -> bool:
        """What has been read ahead does not count, since that depends on the threads."""
        used = self._records.size + len(self._frames) * self._store.kept_frame_size
        budget = DISK_BUDGET * (1 if draft.contacts else NEARLY_FULL)
        return used > budget and len(self._frames) >= SHORTEST_STRETCH

    def _decided(self, ends_shot: bool) -> Iterator[Labelled]:
        # No flow leads back through a time-lapse, and its objects may last for one frame.
        is_lapse = 2 * self._lapsed > len(self._frames) and not (self._count or self._detected)
        yield from self._undecided() if is_lapse else self._in_hindsight(ends_shot)
        self._recorder, self._lapsed = TrackletRecorder(), 0
        self._records.clear()
        self._results.clear()
        self._store.release(self._frames.stop)
        if ends_shot:
            self._ledger.end_shot()

    def _in_hindsight(self, ends_shot: bool) -> Iterator[Labelled]:
        linked = link(
            self._recorder.finish(),
            self._frames,
            self._count,
            detected=self._detected,
            known=self._ledger.by_forward_id,
            goes_on=not ends_shot,
        )
        identities = dict(enumerate(linked, 1))
        backward = BackwardPass(identities, detected=self._detected, lasting=bool(self._count))
        objects = self._follow_back(backward)
        issued = self._ledger.issue([_joined(identities, each) for each in objects])
        ids = {label: id for each, id in zip(objects, issued, strict=True) for label in each}
        classes = {
            id: class_by_vote(sum((backward.votes[label] for label in each), Counter()))
            for each, id in zip(objects, issued, strict=True)
        }
        for frame, record in self._take_waiting():
            packed, states = self._results[frame.index]
            labels, states = renamed(packed.unpacked(), states, ids)
            states = {id: replace(state, **classes[id]) for id, state in states.items()}
            is_last = ends_shot and frame.index + 1 == self._frames.stop
            yield Labelled(frame, record.rgb, labels, states, record.specks, is_last)

    def _follow_back(self, backward: BackwardPass) -> list[set[int]]:
        """Fill the results, and return the labels of each object in order of appearance."""
        placeholders, indices = Placeholders(), self._frames[::-1]
        first_seen: dict[int, tuple[int, int]] = {}
        replays = zip(indices, replayed(self._records[index] for index in indices), strict=True)
        for index, replay in tracked(replays, "following back", len(indices)):
            with serial_opencv():
                labels, states = backward.advance(index, replay)
            if self._count is not None:  # For the frames before an object is first found.
                placeholders.fill(labels := labels.copy(), states)
            self._results[index] = PackedLabels.of(labels), states
            first_seen |= {label: (index, label) for label in states}
        seen = (labels & first_seen.keys() for labels in backward.objects())
        return sorted(filter(None, seen), key=lambda each: min(map(first_seen.__getitem__, each)))

    def _undecided(self) -> Iterator[Labelled]:
        for frame, record in self._take_waiting():
            ids = ((label, self._ledger.for_forward_id(id)) for label, id in record.ids.items())
            known = {label: id for label, id in ids if id is not None}
            labels, states = renamed(record.labels.unpacked(), record.states, known)
            yield Labelled(frame, record.rgb, labels, states, record.specks, ends_shot=False)

    def _take_waiting(self) -> Iterator[tuple[SourceFrame, Record]]:
        frames, self._frames = self._frames, range(self._frames.stop, self._frames.stop)
        for frame in islice(self._store.onward(frames.start), len(frames)):
            yield frame, self._records[frame.index]


def _joined(identities: dict[int, Identity], labels: set[int]) -> Identity:
    tracklets = (each for label in sorted(labels) for each in identities[label])
    return sorted(tracklets, key=lambda each: each.start.frame)
