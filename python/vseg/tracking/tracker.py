"""The tracker: it alone decides that two things are the same, are real, or have ended."""

from collections.abc import Mapping, Sequence
from itertools import count as counter
from typing import NamedTuple

import numpy as np

from vseg._core.engine import Sighting
from vseg._core.labelling import carry_labels, measure_regions
from vseg.arrays import Labels
from vseg.engine.moment import Moment
from vseg.tracking.association import Claim, associate
from vseg.tracking.camera_pose import CameraPose
from vseg.tracking.grouping import Grouping, Verdict
from vseg.tracking.life_cycle import LifeCycle
from vseg.tracking.link_odds import Endpoint
from vseg.tracking.options import TrackerConfig
from vseg.tracking.proposal import Proposal
from vseg.tracking.track import Stirring, Track
from vseg.windows import window


class PredictedTracks(NamedTuple):
    tracks: Sequence[Track]
    """Each at its expected place."""
    carried: Labels
    """The last frame's labels, moved along the flow."""


class Tracker:
    """Holds the tracks of one pass over one shot, forward or backward in time.

    In each frame: `predict`, `associate`, share out the pixels, and `update`.
    """

    def __init__(
        self,
        config: TrackerConfig,
        *,
        delay: int = 0,
        count: int | None = None,
        closed: bool = False,
    ) -> None:
        """In a `closed` world, only a proposal that has a label starts a track."""
        self._config, self._closed, self._new_labels = config, closed, counter(1)
        self._count, self._grouping = count, Grouping(config.grouping)
        self._life_cycle = LifeCycle(config, delay, count)
        self._labels: Labels | None = None
        self.tracks: list[Track] = []
        self.frame, self.camera = -1, CameraPose()

    def predict(self, moment: Moment) -> PredictedTracks:
        self.frame, self.camera = self.frame + 1, self.camera.advanced(moment)
        for track in self.tracks:
            track.extent.predict(moment)
            track.home, track.crowded = None, False
        if self._labels is None or moment.before is None:
            return PredictedTracks(self.tracks, np.zeros(moment.small.shape, np.int32))
        return PredictedTracks(self.tracks, carry_labels(self._labels, moment.before.flow))

    def associate(self, proposals: Sequence[Proposal], predicted: PredictedTracks) -> list[Claim]:
        """Give each proposal to the tracks that it continues, or else to a new one."""
        claims = [Claim(each, self._endpoint(each.seen)) for each in proposals]
        associate(self.tracks, claims, predicted.carried, self._config)
        for claim in claims:
            label = claim.proposal.label
            is_sure = claim.proposal.score >= self._config.life_cycle.sure_score
            if label is not None and all(each.label != label for each in self.tracks):
                claim.residents.append(self.admit(claim.proposal))
            elif is_sure and not (claim.residents or claim.is_limb or self._closed):
                track = Track(next(self._new_labels), claim.proposal, claim.start)
                self.tracks.append(track)
                claim.residents.append(track)
                if claim.neighbours:  # It stays a part until it has shown that it is none.
                    track.part_of, claim.neighbours = claim.neighbours[0], []
                    track.part_of.is_misshapen = True
        return claims

    def admit(self, proposal: Proposal) -> Track:
        """Start an object from a proposal that has a label."""
        assert proposal.label is not None
        track = Track(proposal.label, proposal, self._endpoint(proposal.seen))
        track.confirmed = True
        self.tracks.append(track)
        return track

    def update(
        self,
        moment: Moment,
        labels: Labels,
        stirring: Mapping[int, Stirring] | None = None,
        *,
        time_lapse: bool = False,
    ) -> None:
        """Learn from the frame's `labels`, in which parts that join their body are relabelled."""
        regions = measure_regions(labels) if any(not t.outline for t in self.tracks) else {}
        for track in self.tracks:
            if track.outline is None:
                box = regions[track.label].box if track.label in regions else None
                seen = Sighting.of_label(moment, labels, track.label, box) if box else None
                track.observe(seen, self.frame, self.camera)
            track.mark_endpoints(self.frame, self.camera)
            if stirring and not track.unseen:
                track.note(stirring[track.label])
        if labels.shape == moment.small.shape:
            self._labels = labels
        for verdict in self._grouping.judge(self.tracks):
            if verdict.small in self.tracks and verdict.large in self.tracks:
                self._join(verdict, moment, labels)
        self._life_cycle.advance(self.tracks, self.frame, time_lapse=time_lapse)

    def _endpoint(self, seen: Sighting) -> Endpoint:
        return Endpoint.of(self.frame, self.camera, seen, seen.palette, seen.cropped)

    def _join(self, verdict: Verdict, moment: Moment, labels: Labels) -> None:
        pair = verdict.small, verdict.large
        part, body = sorted(pair, key=lambda t: (t.is_named, t.confirmed, t.part_of is None))
        body.outline = None  # It has learned the looks of only one of the two.
        self.tracks.remove(part)
        canvas = labels[window(part.last.box, margin=1)]
        canvas[canvas == part.label] = body.label
        if (region := measure_regions(labels).get(body.label)) is not None:
            body.reshape(Sighting.of_label(moment, labels, body.label, region.box))
        if part.confirmed and (verdict.were_two or self._count) and not self._closed:
            self._life_cycle.lost.append(part)
        else:
            body.absorb(part)
