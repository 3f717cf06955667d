"""Holding the forward pass's frames back until their shot has ended."""

from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import islice

from vseg.engine.finishing import ObjectState
from vseg.frames.spool import DISK_BUDGET, PackedLabels, Spool
from vseg.frames.store import FrameStore
from vseg.io import SourceFrame
from vseg.progress import tracked
from vseg.results import Frame
from vseg.segmentation.boxes import class_by_vote
from vseg.segmentation.discovery.drafts import Draft
from vseg.segmentation.hindsight.backward import BackwardPass
from vseg.segmentation.hindsight.ledger import IdLedger
from vseg.segmentation.hindsight.linking import link
from vseg.segmentation.hindsight.records import Record, replayed
from vseg.segmentation.hindsight.tracklets import Identity, TrackletRecorder
from vseg.segmentation.idling import Idle
from vseg.segmentation.labelled import Labelled, Placeholders, renamed
from vseg.threads import serial_opencv
from vseg.workers import Workers

SHORTEST_STRETCH = 20
"""Frames, however large they are."""
NEARLY_FULL = 0.8
"""Of the budget. From here on, a stretch ends at the first frame in which no objects touch."""


class WholeShot:
    """A shot that would fill more than `DISK_BUDGET` is decided in stretches, and keeps its ids."""

    def __init__(
        self,
        store: FrameStore,
        workers: Workers,
        new_ids: Iterator[int],
        count: int | None,
        finish: Callable[[Labelled | Idle], Frame],
        *,
        detected: bool,
    ) -> None:
        """The workers `finish` each frame, in order, while the caller has the one before."""
        self._store, self._count, self._detected = store, count, detected
        self._workers, self._finish = workers, finish
        self._records: Spool[Record] = Spool()
        self._results: Spool[tuple[PackedLabels, dict[int, ObjectState]]] = Spool()
        self._waiting = range(store.first, store.first)
        self._analysed: list[int] = []
        """The waiting frames that are not idle. Records and tracklets count only these."""
        self._recorder, self._ledger = TrackletRecorder(), IdLedger(new_ids, count)
        self._shot: object = None
        self._lapsed = 0
        """Of the waiting frames, those that are a time-lapse."""

    def decide(self, drafts: Iterable[Draft | Idle]) -> Generator[Frame, None, None]:
        """After Ctrl-C or a failure, the frames that wait come with the forward pass's objects."""
        with self._records, self._results:
            try:
                for draft in drafts:
                    if isinstance(draft, Draft) and draft.shot is not self._shot:
                        self._shot = draft.shot
                        if self._analysed:  # The last one has faded out among idle frames.
                            yield from self._decided(ends_shot=True)
                    self._add(draft)
                    ends_shot = isinstance(draft, Draft) and draft.ends_shot
                    if ends_shot or self._is_full(draft):
                        yield from self._decided(ends_shot)
            except (Exception, KeyboardInterrupt):
                yield from self._undecided()
                raise

    def _add(self, draft: Draft | Idle) -> None:
        self._waiting = range(self._waiting.start, self._waiting.stop + 1)
        if isinstance(draft, Idle):
            return
        index = len(self._analysed)
        with serial_opencv():
            self._records[index] = Record.of(draft)
        self._recorder.add(index, draft)
        self._lapsed += draft.sensed.observation.time_lapse
        self._analysed.append(self._waiting[-1])

    def _is_full(self, draft: Draft | Idle) -> bool:
        """What has been read ahead does not count, since that depends on the threads."""
        used = self._records.size + len(self._waiting) * self._store.kept_frame_size
        budget = DISK_BUDGET * (1 if isinstance(draft, Draft) and draft.contacts else NEARLY_FULL)
        return used > budget and len(self._waiting) >= SHORTEST_STRETCH

    def _decided(self, ends_shot: bool) -> Iterator[Frame]:
        # No flow leads back through a time-lapse, and its objects may last for one frame.
        is_lapse = 2 * self._lapsed > len(self._analysed) and not (self._count or self._detected)
        yield from self._undecided() if is_lapse else self._in_hindsight(ends_shot)
        self._recorder, self._lapsed = TrackletRecorder(), 0
        self._records.clear()
        self._results.clear()
        self._store.release(self._waiting.stop)
        if ends_shot:
            self._ledger.end_shot()

    def _in_hindsight(self, ends_shot: bool) -> Iterator[Frame]:
        linked = link(
            self._recorder.finish(),
            range(len(self._analysed)),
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
        last = len(self._analysed) - 1

        def labelled(frame: SourceFrame, index: int, record: Record) -> Labelled:
            packed, states = self._results[index]
            labels, states = renamed(packed.unpacked(), states, ids)
            states = {id: replace(state, **classes[id]) for id, state in states.items()}
            return Labelled(
                frame, record.rgb, labels, states, record.specks, ends_shot and index == last
            )

        return self._take_waiting(labelled)

    def _follow_back(self, backward: BackwardPass) -> list[set[int]]:
        """Fill the results, and return the labels of each object in order of appearance."""
        placeholders, indices = Placeholders(), range(len(self._analysed))[::-1]
        first_seen: dict[int, tuple[int, int]] = {}
        replays = self._workers.prefetched(replayed(self._records[index] for index in indices))
        with closing(replays):
            shown = tracked(replays, "following back", len(indices))
            for index, replay in zip(indices, shown, strict=True):
                with serial_opencv():
                    labels, states = backward.advance(index, replay, self._workers)
                if self._count is not None:  # For the frames before an object is first found.
                    placeholders.fill(labels := labels.copy(), states)
                self._results[index] = PackedLabels.of(labels), states
                first_seen |= {label: (index, label) for label in states}
        seen = (labels & first_seen.keys() for labels in backward.objects())
        return sorted(filter(None, seen), key=lambda each: min(map(first_seen.__getitem__, each)))

    def _undecided(self) -> Iterator[Frame]:
        def labelled(frame: SourceFrame, index: int, record: Record) -> Labelled:
            ids = ((label, self._ledger.for_forward_id(id)) for label, id in record.ids.items())
            known = {label: id for label, id in ids if id is not None}
            labels, states = renamed(record.labels.unpacked(), record.states, known)
            return Labelled(frame, record.rgb, labels, states, record.specks, ends_shot=False)

        return self._take_waiting(labelled)

    def _take_waiting(
        self, labelled: Callable[[SourceFrame, int, Record], Labelled]
    ) -> Iterator[Frame]:
        frames, records = self._waiting, {frame: at for at, frame in enumerate(self._analysed)}
        self._waiting, self._analysed = range(frames.stop, frames.stop), []

        def restored(frame: SourceFrame) -> Labelled | Idle:
            index = records.get(frame.index)
            return Idle(frame) if index is None else labelled(frame, index, self._records[index])

        stored = islice(self._store.onward(frames.start), len(frames))
        return self._workers.prefetched(self._finish(restored(frame)) for frame in stored)


def _joined(identities: dict[int, Identity], labels: set[int]) -> Identity:
    tracklets = (each for label in sorted(labels) for each in identities[label])
    return sorted(tracklets, key=lambda each: each.start.frame)
