"""`segment` with a network, which outlines and follows what motion has found."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Mapping
from contextlib import closing, suppress
from dataclasses import replace
from itertools import count, islice

import numpy as np

from vseg.arrays import Labels, Mask
from vseg.engine import ObjectState, finish_frame
from vseg.errors import DamagedInputError
from vseg.frames import preset_named
from vseg.frames.spool import PackedLabels, Spool
from vseg.frames.store import FrameStore
from vseg.io import Source, SourceFrame
from vseg.io.detections import Detections
from vseg.io.palette import VOID_ID
from vseg.pipeline.passes import PassOptions
from vseg.refinement import Network
from vseg.refinement.anchors import find_shots, solve_between
from vseg.refinement.box_seeds import BoxSeeds
from vseg.refinement.discovery import Findings, MoverSearch
from vseg.refinement.following import NetworkFollower, regular_frames
from vseg.results import Frame, VideoObject
from vseg.segmentation.assembly import Assembly

EXPLAINED = 0.2  # The share of a moving object that the network's masks cover if they include it.


def refined_movers(
    moving: Generator[Frame, None, None],
    boxes_in: Callable[[Frame], Detections | None],
    source: Source,
    network: Network,
    assembly: Assembly,
) -> Generator[Frame, None, None]:
    """`moving` are the frames that `segment` gives without the network.

    After Ctrl-C or a failure they still come, with the objects that the network has finished.
    """
    options, ignored = assembly.options, assembly.ignored
    preset = preset_named(options.preset)
    passes = PassOptions(config=assembly.config, preset=preset, threads=options.threads)
    ids_are_final = options.count is not None or options.detections is not None
    with (
        closing(moving),
        closing(_Motion(boxes_in)) as motion,
        FrameStore(source if source.path else motion.record(moving), source.first) as store,
        NetworkFollower(network, lambda index: store[index].image) as follower,
    ):
        found, stop = Findings(), None
        frames: list[int] = []
        try:
            if source.path:
                with suppress(DamagedInputError):  # The store meets the damage too.
                    deque(motion.record(moving), maxlen=0)
            shots = find_shots(store, passes)
            new_ids = (id for id in count(max(motion.latest, default=0) + 1) if id != VOID_ID)
            for shot in shots:
                ids = None if ids_are_final else new_ids
                search = MoverSearch(follower, motion.labels, shot, ids, motion.boxes)
                _outline_shot(search, follower, regular_frames(shot), found, frames)
        except (Exception, KeyboardInterrupt) as error:
            stop = error
            moving.close()
            store.rewind()
        rest = source.first
        if frames:
            with closing(solve_between(store, found.tracks, frames, passes)) as solved:
                for frame in solved:
                    labels, objects = _with_missed(frame, motion, found, ids_are_final)
                    yield _finished(frame, labels, objects, ignored, options.min_area or 0)
                    rest = frame.index + 1
        if stop is not None:
            yield from map(motion.frame, islice(store.onward(rest), max(motion.end - rest, 0)))
            raise stop
        if store.damage is not None:
            raise store.damage


def _outline_shot(
    search: MoverSearch,
    follower: NetworkFollower,
    seen: list[int],
    found: Findings,
    frames: list[int],
) -> None:
    """Add the shot's tracks to `found` and their anchors to `frames`, however far it gets."""
    try:
        seen = follower.fill(search.run().tracks, seen)
    finally:
        found.origins |= search.found.origins
        found.dismissed |= search.found.dismissed
        found.tracks += search.found.tracks
        frames += seen


class _Motion:
    """What motion found, on disk."""

    def __init__(self, boxes_in: Callable[[Frame], Detections | None]) -> None:
        self._boxes_in, self.boxes = boxes_in, BoxSeeds()
        self._spool: Spool[tuple[PackedLabels, tuple[VideoObject, ...]]] = Spool()
        self.latest: dict[int, VideoObject] = {}
        """Each object as it was last seen, by when its name is surest."""
        self.end = 0
        """The index after the last frame."""

    def record(self, frames: Iterable[Frame]) -> Generator[SourceFrame, None, None]:
        for frame in frames:
            self._spool[frame.index] = PackedLabels.of(frame.labels), frame.objects
            self.latest.update((obj.id, obj) for obj in frame.objects)
            if found := self._boxes_in(frame):
                self.boxes.add(frame.index, frame.objects, found, frame.labels.shape)
            self.end = frame.index + 1
            yield SourceFrame(frame.index, frame.time, frame.stem, frame.image)

    def frame(self, source: SourceFrame) -> Frame:
        labels, objects = self._spool[source.index]
        return Frame(
            source.index, source.time, source.stem, source.image, labels.unpacked(), objects
        )

    def labels(self, index: int) -> Labels:
        return self._spool[index][0].unpacked()

    def objects(self, index: int) -> tuple[VideoObject, ...]:
        return self._spool[index][1]

    def close(self) -> None:
        self._spool.close()


def _with_missed(
    frame: Frame, motion: _Motion, found: Findings, ids_are_final: bool
) -> tuple[Labels, dict[int, VideoObject]]:
    """Where the network has lost an object or could not outline it, motion's mask stands."""
    labels, moving, objects = frame.labels.copy(), motion.labels(frame.index), {}
    for obj in frame.objects:
        origin = motion.latest[found.origins[obj.id]]
        objects[obj.id] = replace(obj, name=origin.name, score=origin.score)
    for obj in motion.objects(frame.index):
        if obj.id not in objects and obj.id not in found.dismissed:
            mask = moving == obj.id
            if ids_are_final or np.count_nonzero(frame.labels[mask]) < EXPLAINED * obj.area:
                labels[mask if ids_are_final else mask & (labels == 0)] = obj.id
                objects[obj.id] = obj
    return labels, objects


def _finished(
    frame: Frame,
    labels: Labels,
    objects: Mapping[int, VideoObject],
    ignored: Mask | None,
    min_area: int,
) -> Frame:
    if ignored is not None:
        labels[ignored] = 0
    if min_area:
        labels[np.bincount(labels.ravel())[labels] < min_area] = 0
    states = {
        id: ObjectState(obj.motion, obj.moving, obj.confidence, obj.name, obj.score)
        for id, obj in objects.items()
    }
    source = SourceFrame(frame.index, frame.time, frame.stem, frame.image)
    return finish_frame(source, frame.image, labels, states)
