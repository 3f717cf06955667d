"""Holding the tracker's frames back a little, so that what it learns next still reaches them."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace

from vseg._core.labelling import region_means
from vseg.arrays import Labels
from vseg.engine.fields import relabelled
from vseg.engine.finishing import LEAST_SPEED, ObjectState, object_states
from vseg.engine.spots import Spot
from vseg.proposals.context import FrameContext
from vseg.tracking.camera_pose import CameraPose
from vseg.tracking.link_odds import Endpoint
from vseg.tracking.proposal import Kind
from vseg.tracking.track import Track
from vseg.tracking.tracker import Tracker


@dataclass(frozen=True, slots=True, eq=False)
class TrackedFrame:
    """A frame with the labels of its tracks, at the working size."""

    context: FrameContext
    tracker: Tracker
    """The same for all frames of one shot."""
    number: int
    """Among that tracker's frames."""
    camera: CameraPose
    labels: Labels
    tracks: dict[int, Track]
    states: dict[int, ObjectState]
    spots: dict[int, Spot]
    sightings: dict[int, Endpoint]
    """These four are by label. Specks have a spot."""
    clear: set[int]
    """The labels that touch no other, and of which most shows."""

    @property
    def ends_shot(self) -> bool:
        return self.context.moment.after is None


class ReportDelay:
    """Each frame leaves `delay` frames late, with only its objects, and their parts joined."""

    def __init__(self, tracker: Tracker, delay: int) -> None:
        self._tracker, self._delay = tracker, delay
        self._held: deque[TrackedFrame] = deque()
        self._moving: set[int] = set()

    def push(self, context: FrameContext, labels: Labels) -> Iterator[TrackedFrame]:
        tracker, by_box = self._tracker, {spot.box: spot for spot in context.spots}
        tracks = {each.label: each for each in tracker.tracks if not each.unseen}
        specks = (each for each in tracks.values() if each.kind is Kind.SPECK and not each.crowded)
        spots = {each.label: by_box[each.home.box] for each in specks if each.home}
        sightings = {
            label: Endpoint.of(
                tracker.frame, tracker.camera, each.last, each.last.palette, each.last.cropped
            )
            for label, each in tracks.items()
        }
        clear = {label for label, each in tracks.items() if each.is_clear}
        self._held.append(
            TrackedFrame(
                context,
                tracker,
                tracker.frame,
                tracker.camera,
                labels,
                tracks,
                {},
                spots,
                sightings,
                clear,
            )
        )
        while len(self._held) > (0 if context.moment.after is None else self._delay):
            yield self._resolved(self._held.popleft())

    def _resolved(self, frame: TrackedFrame) -> TrackedFrame:
        bodies = {label: each.body for label, each in frame.tracks.items() if each.body.confirmed}
        labels = relabelled(frame.labels, {label: each.label for label, each in bodies.items()})
        beliefs = region_means(labels, frame.context.belief)
        confidence = {label: belief for label, (belief,) in beliefs.items()}
        states = object_states(frame.context.moment, labels, confidence, were_moving=self._moving)
        self._moving = {label for label, state in states.items() if state.moving}
        spots = {label: spot for label, spot in frame.spots.items() if label in states}
        for label in spots:  # The flow does not see specks.
            step = frame.sightings[label].velocity
            states[label] = ObjectState((step.real, step.imag), abs(step) > LEAST_SPEED)
        tracks = {each.label: each for each in bodies.values()}
        for label in (label for label in states if tracks[label].outruns_flow):
            step = tracks[label].leap
            states[label] = replace(states[label], motion=(step.real, step.imag), moving=True)
        sightings = {each.label: frame.sightings[label] for label, each in bodies.items()}
        sightings |= {label: frame.sightings[label] for label in tracks.keys() & bodies.keys()}
        return replace(
            frame, labels=labels, tracks=tracks, states=states, spots=spots, sightings=sightings
        )
