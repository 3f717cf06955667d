"""From a frame's tracks to the user's `Frame`: ids, edges, and the options that trim it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import count as counter

import numpy as np

from vseg._core.image import to_lab
from vseg._core.labelling import ShadowOptions, upsample_labels, without_shadows
from vseg.arrays import Labels, Mask, Pixels, size_of
from vseg.engine.fields import relabelled
from vseg.engine.finishing import ObjectState, finish_frame
from vseg.engine.spots import Spot
from vseg.io import SourceFrame
from vseg.io.palette import VOID_ID
from vseg.pipeline.counting import Headcount
from vseg.pipeline.reporting import TrackedFrame
from vseg.results import Frame
from vseg.threads import serial_opencv
from vseg.tracking.track import Identity
from vseg.windows import window


@dataclass(frozen=True, slots=True, eq=False)
class WorkingResult:
    """A frame's objects at the working size. Each mapping is by label."""

    small: Pixels
    labels: Labels
    identities: Mapping[int, Identity]
    states: Mapping[int, ObjectState]
    spots: Mapping[int, Spot]
    shot: object
    """The same for all frames of one shot."""


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class OutputOptions:
    count: int | None = None
    min_area: int | None = None
    ignored: Mask | None = None
    """At the input's size."""
    name: Callable[[Frame], Frame] | None = None


class Output:
    """Finishes the frames of a clip, in order."""

    def __init__(self, options: OutputOptions, shadows: ShadowOptions) -> None:
        self._options, self._shadows = options, shadows
        self._headcount = Headcount(options.count) if options.count else None
        self._new_ids = _object_ids()
        self._last: WorkingResult | None = None

    def push(self, tracked: TrackedFrame | SourceFrame) -> Iterator[Frame]:
        """A frame as the tracker has it, or else an idle one."""
        if isinstance(tracked, SourceFrame):
            yield self.finished(tracked, None)
            return
        step = tracked.context.observation.step
        identities = {label: each.identity for label, each in tracked.tracks.items()}
        result = WorkingResult(
            step.image.rgb,
            tracked.labels,
            identities,
            tracked.states,
            tracked.spots,
            tracked.tracker,
        )
        yield self.finished(step.frame, result)

    def finish(self) -> Iterator[Frame]:
        if self._headcount is not None:
            self._headcount.warn()
        yield from ()

    def finished(self, frame: SourceFrame, result: WorkingResult | None) -> Frame:
        """Without a `result`, the frame has the objects of the one before."""
        options, last = self._options, self._last
        if result is None:
            assert last is not None
            result = replace(last, spots={})
        if self._headcount is not None and last is not None and result.shot is not last.shot:
            self._headcount.end_shot()
            self._new_ids = _object_ids()
        self._last = result
        ids = {label: self._id_of(result.identities[label]) for label in sorted(result.states)}
        states = {
            ids[label]: _named(state, result.identities[label])
            for label, state in result.states.items()
        }
        labels = without_shadows(relabelled(result.labels, ids), result.small, self._shadows)
        if self._headcount is not None:
            self._headcount.fill(frame.index, labels, states)
        with serial_opencv():
            spots = {ids[label]: spot for label, spot in result.spots.items()}
            if labels.any():
                labels = _at_input_size(labels, spots, result.small, frame.image)
                if options.ignored is not None:
                    labels[options.ignored] = 0
            finished = finish_frame(frame, result.small, labels, states)
            if options.min_area:
                finished = _without_small(finished, options.min_area)
            return finished if options.name is None else options.name(finished)

    def _id_of(self, identity: Identity) -> int:
        identity.id = identity.id or next(self._new_ids)
        return identity.id


def _object_ids() -> Iterator[int]:
    return (id for id in counter(1) if id != VOID_ID)


def _named(state: ObjectState, identity: Identity) -> ObjectState:
    """With the class that the object was given most often, and the share of those votes."""
    if (name := identity.name) is None:
        return state
    return replace(state, name=name, score=identity.votes[name] / identity.votes.total())


def _at_input_size(
    labels: Labels, spots: Mapping[int, Spot], small: Pixels, image: Pixels
) -> Labels:
    """Edges are fitted to the input's, and specks are cut out of its own pixels."""
    if labels.shape != image.shape[:2]:
        labels = upsample_labels(labels, small, image)
    scale = np.tile(size_of(image) / size_of(small), 2)
    for id, spot in spots.items():
        left, top, width, height = np.rint(spot.box * scale).astype(int).tolist()
        canvas = labels[around := window((left, top, width, height))]
        if (mask := spot.cut_out(to_lab(image[around]))).any():
            spill = labels[window((left, top, width, height), margin=max(width, height))]
            spill[spill == id] = 0
            canvas[mask & (canvas == 0)] = id
    return labels


def _without_small(frame: Frame, min_area: int) -> Frame:
    for obj in frame.objects:
        if obj.area < min_area:
            labels = frame.labels[window(obj.box)]
            labels[labels == obj.id] = 0
    return replace(frame, objects=tuple(obj for obj in frame.objects if obj.area >= min_area))
