"""The backward pass: the engine, with linked tracklets as its source of objects."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from vseg._core.engine import Outline, Sighting, Track
from vseg._core.labelling import measure_regions
from vseg.arrays import Field, Labels
from vseg.engine.engine import Engine, Proposal
from vseg.engine.finishing import ObjectState, object_states
from vseg.engine.moment import Moment
from vseg.engine.options import OUTLINE
from vseg.segmentation.blobs import assign_blobs
from vseg.segmentation.boxes import BoxMatcher
from vseg.segmentation.hindsight.guides import Guide, guide
from vseg.segmentation.hindsight.parts import PartFinder
from vseg.segmentation.hindsight.records import Record, Replay
from vseg.segmentation.hindsight.tracklets import Identity
from vseg.segmentation.tuning import DISCOVERY, HINDSIGHT
from vseg.windows import window
from vseg.workers import Workers


class BackwardPass:
    """Takes a shot's frames from last to first. An object's label is its key in `identities`."""

    def __init__(
        self, identities: Mapping[int, Identity], *, detected: bool, lasting: bool
    ) -> None:
        """If they are `lasting`, all objects are there from the first frame."""
        self._identities, self._lasting, self._engine = identities, lasting, Engine()
        self._boxes = BoxMatcher() if detected else None
        self._guides: dict[int, Guide] = {}
        self._proposal = Proposal()
        self._proposed: Labels = np.zeros((0, 0), np.int32)
        self._confidence: dict[int, float] = {}
        self._camera_speed = 0.0
        self._parts, self._continued = PartFinder(), DisjointSet(identities)
        self.votes: dict[int, Counter[str]] = (
            self._boxes.votes if self._boxes else defaultdict(Counter)
        )

    def advance(
        self, frame: int, replay: Replay, workers: Workers
    ) -> tuple[Labels, dict[int, ObjectState]]:
        record, last = replay.record, self._engine.labels
        moment = replay.moment(None if last is None else last > 0, workers)
        self._camera_speed = max(replay.camera_speed, 0.9 * self._camera_speed)
        guides = ((label, guide(each, frame, record)) for label, each in self._identities.items())
        self._guides = {label: each for label, each in guides if each is not None}
        self._end_lost_tracks()
        estimate = self._engine.advance(moment, partial(self._propose, record))
        self._renew_outlines(moment, estimate.labels)
        if not (self._boxes or self._lasting):
            self._parts.observe(
                self._engine.tracks.values(), self._proposal.contacts, moment, estimate.labels
            )
        forward = {
            label: record.states[each.label]
            for label, each in self._guides.items()
            if each.label in record.states
        }
        self._confidence |= {label: state.confidence for label, state in forward.items()}
        confidence = {**self._confidence, **estimate.confidence}
        moving = [label for label, state in forward.items() if state.moving]
        states = object_states(
            moment, estimate.labels, confidence, backward=True, were_moving=moving
        )
        return estimate.labels, states

    def objects(self) -> list[set[int]]:
        """In the end: the labels of each object. Some have proved to be parts, or continuations."""
        for pair in self._parts.pairs():
            self._continued.merge(*pair)
        return self._continued.subsets()

    def _end_lost_tracks(self) -> None:
        for label, track in list(self._engine.tracks.items()):
            patience = (
                DISCOVERY.patience if label in self._proposal.crowded else HINDSIGHT.grace_frames
            )
            may_end = label not in self._guides and not self._lasting
            if may_end and track.extent.frames_lost > patience:
                del self._engine.tracks[label]
            elif track.extent.frames_lost > HINDSIGHT.grace_frames:
                track.outline = None

    def _propose(self, record: Record, moment: Moment) -> Proposal:
        tracks, foreground = self._engine.tracks, record.foreground
        carried = self._anchor(moment, record.labels.unpacked(), self._engine.carried(moment))
        if self._boxes is None:
            proposal = assign_blobs(moment, foreground, tracks, carried)
        else:
            proposal = self._boxes.assign(
                moment, foreground, record.detections, tracks, carried, self._guides
            )
        assert proposal.labels is not None
        self._proposal, self._proposed = proposal, proposal.labels.copy()
        outlined = (label for label, track in tracks.items() if track.outline is not None)
        return replace(proposal, priors={label: self._prior(label) for label in outlined})

    def _anchor(self, moment: Moment, forward: Labels, carried: Labels) -> Labels:
        """Put the guided objects in their places, and their forward masks among the carried ones.

        What an object without an anchor carries is left to it: the anchor may hold them both.
        """
        tracks, regions = self._engine.tracks, measure_regions(forward)
        anchors = {
            label: each.label for label, each in self._guides.items() if each.label in regions
        }
        kept = np.zeros(max(self._identities, default=0) + 1, np.int32)
        for label in tracks.keys() - (anchors.keys() - self._proposal.crowded):
            kept[label] = label
        carried = kept.take(carried)
        for label, forward_label in anchors.items():
            assert forward_label is not None
            box = regions[forward_label].box
            canvas, mask = carried[window(box)], forward[window(box)] == forward_label
            if label not in tracks:
                tracks[label] = Track(label, Sighting.of_label(moment, forward, forward_label, box))
                tracks[label].confirmed = True
                self._take_over(label, canvas[mask], carried)
            elif label in self._proposal.crowded and (canvas[mask] == label).any():
                self._guides[label] = replace(self._guides[label], pull=0)
            free = [other for other in tracks if other not in anchors]
            canvas[mask & ~np.isin(canvas, free)] = label
        for label, each in self._guides.items():
            if label in tracks and each.centre is not None:
                tracks[label].extent.move(each.pull * (each.centre - tracks[label].extent.centre))
        return carried

    def _take_over(self, label: int, beneath: Labels, carried: Labels) -> None:
        """An object that is followed back onto the last mask of another is that one."""
        counts = np.bincount(beneath)
        counts[0] = 0
        if (later := int(counts.argmax())) in self._engine.tracks and later not in self._guides:
            union = len(beneath) + np.count_nonzero(carried == later) - counts[later]
            if counts[later] > union / 2:
                self._continued.merge(later, label)
                del self._engine.tracks[later]

    def _prior(self, label: int) -> Field:
        """Where the object was not seen to move, a lack of foreground says nothing against it."""
        each, own = self._guides.get(label), self._proposed == label
        was_seen = each is not None and each.label is not None and not each.emerging
        was_seen |= int(own.sum()) > HINDSIGHT.whole * self._engine.tracks[label].extent.area
        odds = np.full(own.shape, HINDSIGHT.outside_odds if was_seen else 0, np.float32)
        odds[self._proposed > 0] = HINDSIGHT.taken_odds
        has_plate = self._camera_speed <= HINDSIGHT.camera_speed
        odds[own] = HINDSIGHT.plate_odds if has_plate else HINDSIGHT.inside_odds
        return odds

    def _renew_outlines(self, moment: Moment, labels: Labels) -> None:
        for label, each in self._guides.items():
            if self._boxes or each.label is None or label not in self._engine.tracks:
                continue
            track = self._engine.tracks[label]
            if track.outline is not None:
                own = self._proposed == label
                if np.count_nonzero(labels[own] == label) < HINDSIGHT.least_agreement * own.sum():
                    self._restart(moment, track, labels)
            if not (
                each.emerging
                or (track.extent.radius > HINDSIGHT.large and label not in self._proposal.crowded)
                or self._camera_speed > HINDSIGHT.camera_speed
            ):
                track.outline = None
            elif track.outline is None and not track.unseen and moment.after is not None:
                box = track.last.box
                mask = labels[window(box)] == label
                track.outline = Outline(
                    moment, box, mask, track.extent, HINDSIGHT.samples, OUTLINE, is_key=False
                )

    def _restart(self, moment: Moment, track: Track, labels: Labels) -> None:
        labels[labels == track.label] = 0
        labels[self._proposed == track.label] = track.label
        box = measure_regions(labels)[track.label].box
        track.start_afresh(Sighting.of_label(moment, labels, track.label, box))
        track.outline, track.unseen = None, 0
