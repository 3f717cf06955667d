"""Holding the forward pass's frames back until their shot has ended."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from itertools import islice
from typing import Self

from vseg.engine.fields import relabelled
from vseg.engine.finishing import ObjectState
from vseg.frames.spool import PackedLabels, Spool
from vseg.frames.store import FrameStore
from vseg.io import SourceFrame
from vseg.pipeline.backward import BackwardPass
from vseg.pipeline.config import Config
from vseg.pipeline.output import Output, WorkingResult
from vseg.pipeline.reporting import TrackedFrame
from vseg.pipeline.stored_frames import StoredFrame, replayed
from vseg.progress import tracked
from vseg.results import Frame
from vseg.threads import serial_opencv
from vseg.tracking.offline_linking import link_tracklets
from vseg.tracking.proposal import Kind
from vseg.tracking.track import Track
from vseg.tracking.tracker import Tracker
from vseg.workers import Workers

SHORTEST_STRETCH = 20
"""Frames, however large they are."""


class WholeShot:
    """A shot that would fill the disk's budget is decided in stretches, and keeps its ids."""

    def __init__(
        self, store: FrameStore, output: Output, config: Config, workers: Workers, count: int | None
    ) -> None:
        self._store, self._output, self._config = store, output, config
        self._workers, self._count = workers, count
        self._stored: Spool[StoredFrame] = Spool()
        self._revised: Spool[tuple[PackedLabels, dict[int, ObjectState]]] = Spool()
        self._waiting = range(store.first, store.first)
        self._analysed: list[int] = []
        """The waiting frames that are not idle."""
        self._shot: Tracker | None = None
        self._tracklets: dict[int, Track] = {}
        """By label: those of the waiting frames, and those that they may continue."""
        self._objects: dict[int, Track] | None = None
        """Once the stretch is decided, by label: the first tracklet of its object."""
        self._lapsed = 0
        """Of the waiting frames, those that are a time-lapse."""

    def push(self, tracked: TrackedFrame | SourceFrame) -> Iterator[Frame]:
        if isinstance(tracked, TrackedFrame):
            if tracked.tracker is not self._shot:  # The last may have faded out among idle frames.
                yield from self._decide()
                self._shot, self._tracklets = tracked.tracker, {}
            with serial_opencv():
                self._stored[self._waiting.stop] = StoredFrame.of(tracked)
            self._analysed.append(self._waiting.stop)
            self._tracklets |= tracked.tracks
            self._lapsed += tracked.context.observation.time_lapse
        self._waiting = range(self._waiting.start, self._waiting.stop + 1)
        if (isinstance(tracked, TrackedFrame) and tracked.ends_shot) or self._is_full():
            yield from self._decide()

    def finish(self) -> Iterator[Frame]:
        yield from self._decide()
        yield from self._output.finish()

    def rest(self) -> Iterator[Frame]:
        """After Ctrl-C or a failure: the frames that wait, as far as they are decided."""
        self._store.rewind()
        return self._deliver()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._stored.close()
        self._revised.close()

    def _is_full(self) -> bool:
        """What has been read ahead does not count, since that depends on the threads."""
        used = self._stored.size + len(self._waiting) * self._store.kept_frame_size
        return used > self._config.disk_budget and len(self._waiting) >= SHORTEST_STRETCH

    def _decide(self) -> Iterator[Frame]:
        if not self._waiting:
            return
        bodies = {each.body for each in self._tracklets.values()}
        chains = link_tracklets(list(bodies), self._config.tracker.link, self._count)
        firsts = {each: chain[0] for chain in chains for each in chain}
        objects = {
            label: firsts[each.body]
            for label, each in self._tracklets.items()
            if each.body in firsts
        }
        # No flow leads back through a time-lapse, and a detector has said where its objects are.
        is_lapse = 2 * self._lapsed > len(self._analysed)
        revises = not (is_lapse or all(each.kind is Kind.WHOLE for each in bodies))
        for first, *later in chains:
            first.id = next((each.id for each in (first, *later) if each.id), None)
            first.votes = sum((each.votes for each in later), first.votes)
        self._revise(objects, chains if revises else None)
        self._objects = objects
        yield from self._deliver()
        self._tracklets = {chain[-1].label: chain[-1] for chain in chains if self._may_go_on(chain)}
        for chain in chains:
            chain[-1].id = chain[0].id
        self._objects, self._analysed, self._lapsed = None, [], 0
        self._stored.clear()
        self._revised.clear()
        self._store.release(self._waiting.stop)

    def _may_go_on(self, chain: list[Track]) -> bool:
        assert self._shot is not None
        absent = self._shot.frame - chain[-1].end.frame
        return bool(self._count) or absent < 2 * self._config.tracker.link.longest_gap

    def _revise(self, objects: Mapping[int, Track], chains: list[list[Track]] | None) -> None:
        config, indices = self._config, self._analysed[::-1]
        backward = BackwardPass(config.backward, config.tracker, config.outline)
        # What starts in the open may have been at rest there before.
        starts = [(each[0].label, each[0].start) for each in chains or ()]
        emerge = {label: start.frame for label, start in starts if not start.cropped}
        replays = self._workers.prefetched(replayed(self._stored[index] for index in indices))
        with closing(replays):
            shown = tracked(replays, "following back", len(indices))
            for index, replay in zip(indices, shown, strict=True):
                stored = replay.stored
                new = {
                    label: objects[label].label
                    for label in stored.states
                    if label in objects and stored.number <= self._tracklets[label].body.end.frame
                }
                labels = relabelled(stored.labels.unpacked(), new)
                states = {new[label]: stored.states[label] for label in new}
                if chains is not None:
                    lead = stored.number - config.backward.lead
                    emerging = {each for each in states if emerge.get(each, lead - 1) >= lead}
                    with serial_opencv():
                        labels, found = backward.step(
                            replay, labels, states, emerging, self._workers
                        )
                    states = found | {
                        new[each]: states[new[each]]
                        for each in stored.spots
                        if new.get(each) in found
                    }
                self._revised[index] = PackedLabels.of(labels), states

    def _deliver(self) -> Iterator[Frame]:
        """The workers finish each frame while the caller has the one before."""
        analysed = set(self._analysed)
        frames = islice(self._store.onward(self._waiting.start), len(self._waiting))
        finished = (
            self._output.finished(
                each, self._result(each.index) if each.index in analysed else None
            )
            for each in frames
        )
        with closing(self._workers.prefetched(finished)) as ahead:
            for frame in ahead:
                self._waiting = self._waiting[1:]
                yield frame

    def _result(self, index: int) -> WorkingResult:
        stored, objects = self._stored[index], self._objects
        if objects is None:
            origins = {label: self._tracklets[label].origin for label in stored.states}
            labels, states = stored.labels, stored.states
            return WorkingResult(
                stored.rgb, labels.unpacked(), origins, states, stored.spots, self._shot
            )
        labels, states = self._revised[index]
        firsts = {each.label: each for each in objects.values()}
        spots = {
            objects[label].label: spot
            for label, spot in stored.spots.items()
            if label in objects and objects[label].label in states
        }
        return WorkingResult(stored.rgb, labels.unpacked(), firsts, states, spots, self._shot)
