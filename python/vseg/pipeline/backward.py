"""The backward pass: the tracker again, with the forward pass's objects as its proposer.

It only adds to them. An object is followed back beyond its first sighting, into the one that it
parted from or to where it rested, and outlines are cut again by each object's own looks.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from vseg._core.engine import Outline, OutlineOptions
from vseg.arrays import Field, Labels
from vseg.engine.finishing import ObjectState, object_states
from vseg.engine.moment import Moment
from vseg.pipeline.stored_frames import Replay
from vseg.proposals.blobs import blobs_of
from vseg.proposals.labelled import labelled_regions
from vseg.tracking.labelling import cut_outlines, share_proposals
from vseg.tracking.link_odds import Endpoint
from vseg.tracking.options import TrackerConfig
from vseg.tracking.proposal import Proposal
from vseg.tracking.track import Track
from vseg.tracking.tracker import Tracker
from vseg.windows import window


@dataclass(frozen=True, slots=True, kw_only=True)
class BackwardOptions:
    camera_speed: float = 0.3
    """Pixels a frame, above which objects cut themselves out: there is no plate to do it."""
    large: float = 25
    """The radius above which a lone object does so under a fixed camera too."""
    lead: int = 12
    """Frames after an object is first seen to move by which its mask is whole."""
    samples: int = 16_000
    """In an object's window."""
    inside_odds: float = 0.7
    plate_odds: float = 2.0
    """For an outline, on the pixels that its track has won, without and with a plate's help..."""
    taken_odds: float = -4.0
    outside_odds: float = -0.8
    """...on those of other tracks, and on the rest."""
    least_agreement: float = 0.25
    """An outline that holds less of what its track has won has gone astray, and starts anew."""


class BackwardPass:
    """Takes a shot's frames from last to first."""

    def __init__(
        self,
        starts: Mapping[int, Endpoint],
        options: BackwardOptions,
        tracking: TrackerConfig,
        outline: OutlineOptions,
    ) -> None:
        """`starts` says where the forward pass first saw each object that is no speck."""
        self._options, self._contest, self._outline = options, tracking.contest, outline
        self._emergences = {
            number: each.frame for number, each in starts.items() if not each.cropped
        }
        """When each object came from nowhere. Before that, it may have been at rest there."""
        self._tracker = Tracker(tracking, closed=True)
        self._confidence: dict[int, float] = {}
        self._camera_speed = 0.0

    def step(
        self, replay: Replay, known: Labels, states: Mapping[int, ObjectState]
    ) -> tuple[Labels, dict[int, ObjectState]]:
        """The forward pass found the `known` objects."""
        lead = replay.stored.number - self._options.lead
        emerging = {each for each in states if self._emergences.get(each, lead - 1) >= lead}
        tracker, moment = self._tracker, replay.moment
        self._camera_speed = max(replay.camera_speed, 0.9 * self._camera_speed)
        predicted = tracker.predict(moment)
        # An object that is followed beyond its first sighting may be on any foreground.
        is_following = any(each.label not in states for each in predicted.tracks)
        offered = replay.stored.foreground if is_following else replay.labels > 0
        proposals = labelled_regions(moment, known)
        proposals += [Proposal.of(moment, *blob) for blob in blobs_of(offered & (known == 0))]
        claims = tracker.associate(proposals, predicted)
        won = share_proposals(moment, claims, predicted.carried, self._contest)
        labels = won.copy()
        self._confidence |= {label: state.confidence for label, state in states.items()}
        confidence = self._confidence | cut_outlines(
            moment, tracker.tracks, labels, lambda track: (self._prior(track, won, emerging), None)
        )
        for track in tracker.tracks:
            if track.outline is not None and track.label in states:
                self._check_outline(track, won, labels)
        tracker.update(moment, labels)
        for track in tracker.tracks:
            if track.label in states:
                self._choose_outline(track, moment, labels, track.label in emerging)
        moving = [label for label, state in states.items() if state.moving]
        return labels, object_states(moment, labels, confidence, backward=True, were_moving=moving)

    def _prior(self, track: Track, won: Labels, emerging: Collection[int]) -> Field:
        """Where the object was not seen to move, a lack of foreground says nothing against it."""
        options, own = self._options, won == track.label
        was_seen = track.is_named and track.label not in emerging
        was_seen |= 5 * int(own.sum()) > 3 * track.extent.area
        odds = np.full(own.shape, options.outside_odds if was_seen else 0, np.float32)
        odds[won > 0] = options.taken_odds
        has_plate = self._camera_speed <= options.camera_speed
        odds[own] = options.plate_odds if has_plate else options.inside_odds
        return odds

    def _check_outline(self, track: Track, won: Labels, labels: Labels) -> None:
        own = won == track.label
        if np.count_nonzero(labels[own] == track.label) < self._options.least_agreement * own.sum():
            labels[labels == track.label] = 0
            labels[own], track.outline, track.is_misshapen = track.label, None, True

    def _choose_outline(self, track: Track, moment: Moment, labels: Labels, emerging: bool) -> None:
        options = self._options
        is_large = track.extent.radius > options.large and not track.crowded
        if not (emerging or is_large or self._camera_speed > options.camera_speed):
            track.outline = None
        elif track.outline is None and not track.unseen and moment.after is not None:
            mask = labels[window(box := track.last.box)] == track.label
            track.outline = Outline(
                moment, box, mask, track.extent, options.samples, self._outline, is_key=False
            )
