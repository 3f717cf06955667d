"""Holding the forward pass's frames back until their shot has ended."""

from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from typing import Self

from vseg.arrays import Labels
from vseg.engine.fields import relabelled
from vseg.engine.finishing import ObjectState
from vseg.engine.spots import Spot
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
from vseg.tracking.offline_linking import Linking
from vseg.tracking.proposal import Kind
from vseg.tracking.track import Identity, Track
from vseg.tracking.tracker import Tracker
from vseg.tracking.tracklets import Tracklet, TrackletRecorder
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
        self._revised: Spool[tuple[PackedLabels, dict[int, ObjectState], dict[int, Spot]]] = Spool()
        self._waiting = range(store.first, store.first)
        self._analysed: list[int] = []
        """The waiting frames that are not idle."""
        self._shot: Tracker | None = None
        self._tracks: dict[int, Track] = {}
        """Of the waiting frames, by label."""
        self._recorder = TrackletRecorder()
        self._earlier: list[Tracklet] = []
        """Of the stretch before: the last of each object that may go on."""
        self._identities: dict[int, Identity] | None = None
        """Of the revised frames' labels, once the stretch is decided."""
        self._lapsed = 0
        """Of the waiting frames, those that are a time-lapse."""

    def push(self, tracked: TrackedFrame | SourceFrame) -> Iterator[Frame]:
        if isinstance(tracked, TrackedFrame):
            if tracked.tracker is not self._shot:  # The last may have faded out among idle frames.
                yield from self._decide()
                self._shot, self._earlier = tracked.tracker, []
            with serial_opencv():
                self._stored[self._waiting.stop] = StoredFrame.of(tracked)
            self._analysed.append(self._waiting.stop)
            self._tracks |= tracked.tracks
            seen = {tracked.tracks[label]: each for label, each in tracked.sightings.items()}
            self._recorder.add(seen, {each: each.label in tracked.clear for each in seen})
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
        tracking = self._config.tracker
        is_lapse = 2 * self._lapsed > len(self._analysed)
        linking = Linking(
            self._recorder.finish(), self._earlier, tracking, self._count, time_lapse=is_lapse
        )
        # No flow leads back through a time-lapse, and a detector has said where its objects are.
        if is_lapse or all(each.kind is Kind.WHOLE for each in self._tracks.values()):
            self._relabel(linking)
        else:
            self._follow_back(linking)
        lasts = {number: chain[-1] for number, chain in linking.objects.items()}
        self._identities = {
            number: each.identity for number, each in lasts.items() if each.identity
        }
        yield from self._deliver()
        now = max((each.end.frame for each in lasts.values()), default=0)
        self._earlier = [
            each
            for each in lasts.values()
            if self._count or now - each.track.body.end.frame <= tracking.link.longest_gap
        ]
        for each in sorted(self._earlier, key=lambda each: each.end.frame):
            each.track.identity = each.identity or each.track.identity
        self._identities, self._analysed, self._lapsed = None, [], 0
        self._tracks, self._recorder = {}, TrackletRecorder()
        self._stored.clear()
        self._revised.clear()
        self._store.release(self._waiting.stop)

    def _follow_back(self, linking: Linking) -> None:
        config, indices = self._config, self._analysed[::-1]
        starts = {
            number: chain[0].start
            for number, chain in linking.objects.items()
            if max(each.end.area for each in chain) >= config.tracker.life_cycle.least_area
        }
        backward = BackwardPass(starts, config.backward, config.tracker, config.outline)
        frames = (self._stored[index] for index in indices)
        replays = self._workers.prefetched(replayed(frames, self._workers))
        with closing(replays):
            shown = tracked(replays, "following back", len(indices))
            for index, replay in zip(indices, shown, strict=True):
                labels, states, spots = self._linked(replay.stored, replay.labels, linking)
                with serial_opencv():
                    labels, found = backward.step(replay, labels, states)
                spots = {label: spots[label] for label in spots.keys() & found}
                states = found | {label: states[label] for label in spots}
                self._revised[index] = PackedLabels.of(labels), states, spots

    def _relabel(self, linking: Linking) -> None:
        for index in tracked(self._analysed, "linking", len(self._analysed)):
            stored = self._stored[index]
            labels, states, spots = self._linked(stored, stored.labels.unpacked(), linking)
            self._revised[index] = PackedLabels.of(labels), states, spots

    def _linked(
        self, stored: StoredFrame, labels: Labels, linking: Linking
    ) -> tuple[Labels, dict[int, ObjectState], dict[int, Spot]]:
        """A frame's `labels`, states and spots, by the numbers of objects and not of tracks."""
        new = {
            label: number
            for label in stored.states
            if (number := linking.object_of(self._tracks[label], stored.number))
        }
        states = {new[label]: stored.states[label] for label in new}
        spots = {new[label]: stored.spots[label] for label in new.keys() & stored.spots}
        return relabelled(labels, new), states, spots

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
        stored, identities = self._stored[index], self._identities
        if identities is None:
            labels, states, spots = stored.labels, stored.states, stored.spots
            identities = {label: self._tracks[label].body.identity for label in states}
        else:
            labels, states, spots = self._revised[index]
        return WorkingResult(stored.rgb, labels.unpacked(), identities, states, spots, self._shot)
