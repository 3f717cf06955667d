"""Starting, joining and parting tracks, and giving ids to those that prove to be objects."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations, count

import numpy as np

from vseg._core.labelling import Region, region_means
from vseg.arrays import Field, Labels, Mask
from vseg.engine.engine import Engine, Proposal
from vseg.engine.finishing import object_states
from vseg.engine.moment import Moment
from vseg.motion import Observation
from vseg.segmentation.blobs import assign_blobs
from vseg.segmentation.boxes import BoxMatcher, class_by_vote
from vseg.segmentation.discovery.candidate import Candidate
from vseg.segmentation.discovery.drafts import Draft, Drafts, Sensed
from vseg.segmentation.discovery.gallery import ObjectCrop
from vseg.segmentation.discovery.grouping import belongs, has_parted, mark_distinct
from vseg.segmentation.discovery.memory import with_memory
from vseg.segmentation.discovery.returns import returned
from vseg.segmentation.discovery.slipping import slipping_parts
from vseg.segmentation.endpoints import CameraPose
from vseg.segmentation.tuning import BLOBS, DISCOVERY, HINDSIGHT
from vseg.windows import window

MOST_LOST = 64
"""Objects that are remembered out of view."""


class Discovery:
    """The objects of one shot. Each frame is final `delay` frames late, and corrected till then.

    For each frame: `remember`, then `follow`. Sizes are in working pixels.
    """

    def __init__(
        self, new_ids: Iterator[int], delay: int, least_area: float, *, detected: bool = False
    ) -> None:
        """Once `new_ids` runs out, a newcomer must be an object that was lost."""
        self._new_ids, self._delay, self._least_area = new_ids, delay, least_area
        self._engine, self._new_labels = Engine(), count(1)
        self._boxes = BoxMatcher(self._new_labels) if detected else None
        self._candidates: dict[int, Candidate] = {}
        self._drafts, self._camera, self._frame = Drafts(), CameraPose(), -1
        self._carried: Labels = np.zeros((0, 0), np.int32)
        self._proposal = Proposal()
        self._parents: dict[int, int] = {}
        self._moving: set[int] = set()
        self._time_lapse = False

    def remember(self, observation: Observation, moment: Moment) -> Field:
        """Motion's log-odds, raised where the flow carries objects."""
        self._carried, log_odds = self._engine.carried(moment), observation.motion.log_odds
        if observation.advancing:  # Scenery once taken for an object would rest, and stay one.
            return log_odds
        return with_memory(log_odds, self._carried, self._objects_in_view())

    def follow(self, sensed: Sensed) -> list[Draft]:
        """Take a frame's foreground, and return the frames that are now final."""
        self._frame += 1
        self._time_lapse = sensed.observation.time_lapse
        self._camera = self._camera.advanced(sensed.moment)
        self._forget()
        labels = self._engine.advance(sensed.moment, partial(self._propose, sensed)).labels
        self._drafts.append(self._draft(sensed, labels))
        if self._boxes is None:
            for part, parent in self._parents.items():
                self._part(part, parent)
            mark_distinct(self._objects_in_view().values())
            for group in self._proposal.contacts:
                self._join_parts(sorted(set(group)))
        for candidate in self._candidates.values():
            candidate.track.confirmed = self._is_proven(candidate)
        held = 0 if sensed.moment.after is None else self._delay
        return [self._final(self._drafts.popleft()) for _ in range(len(self._drafts) - held)]

    def covered(self) -> Mask:
        """The last frame's foreground, less what has long failed to prove itself."""
        labels = self._engine.labels
        assert labels is not None
        covered = labels > 0
        for label, track in self._engine.tracks.items():
            if not track.confirmed and track.frames > 2 * DISCOVERY.proving_frames - 2:
                around = window(track.last.box)
                covered[around] &= labels[around] != label
        return covered

    def _propose(self, sensed: Sensed, moment: Moment) -> Proposal:
        tracks, self._parents = self._engine.tracks, {}
        if self._boxes is not None:
            proposal = self._boxes.assign(
                moment, sensed.foreground, sensed.detections, tracks, self._carried
            )
        else:
            proposal = assign_blobs(
                moment, sensed.foreground, tracks, self._carried, partial(self._name, moment)
            )
            proposal = replace(
                proposal, contacts=[*proposal.contacts, *self._slip(sensed, proposal)]
            )
        self._proposal = proposal
        return proposal

    def _name(self, moment: Moment, label: int, body: Sequence[Region], piece: Region) -> int:
        if label and not has_parted(self._candidates[label], body, piece, moment, self._frame):
            return label
        new = next(self._new_labels)
        self._parents |= {new: label} if label else {}
        return new

    def _slip(self, sensed: Sensed, proposal: Proposal) -> Iterator[list[int]]:
        labels, before = proposal.labels, sensed.observation.before
        if labels is not None and before is not None:
            for parent, pixels in slipping_parts(labels, before.paths, sensed.moment.small.lab):
                labels[pixels] = part = next(self._new_labels)
                self._parents[part] = parent
                yield [parent, part]

    def _draft(self, sensed: Sensed, labels: Labels) -> Draft:
        observation, tracks = sensed.observation, self._engine.tracks
        crowded = self._proposal.crowded
        motion = [region_means(labels, field) for field in _motion_fields(observation)]
        in_view = {label: track for label, track in tracks.items() if not track.unseen}
        for label, track in in_view.items():
            if label not in self._candidates:
                self._candidates[label] = Candidate(track, self._frame)
            candidate, around = self._candidates[label], window(track.last.box)
            crop = ObjectCrop(sensed.moment.small.lab[around].copy(), labels[around] == label)
            candidate.note_looks(self._frame, self._camera, crop, alone=label not in crowded)
            candidate.note_motion(*(means[label][0] for means in motion))
            if track.frames == DISCOVERY.proving_frames:
                self._inherit_travel(candidate)
        whole = {
            label
            for label, track in in_view.items()
            if track.last.cropped or track.extent.visible >= HINDSIGHT.whole
        }
        return Draft(
            sensed,
            self._new_labels,
            self._camera,
            labels,
            {label: track.last for label, track in in_view.items()},
            whole - crowded,
            [set(group) for group in (*self._proposal.contacts, *self._parents.items())],
            {label: track.extent.centre for label, track in tracks.items()},
            set(filter(self._boxes.was_missed, tracks)) if self._boxes else set(),
        )

    def _forget(self) -> None:
        tracks, crowded = self._engine.tracks, self._proposal.crowded
        for label, track in list(tracks.items()):
            outvoted = track.extent.frames_lost if label in crowded else 0
            if max(track.unseen, outvoted) > (DISCOVERY.patience if track.confirmed else 1):
                del tracks[label]
        gone = {
            label: candidate
            for label, candidate in self._candidates.items()
            if label not in tracks and self._frame - candidate.end.frame > self._delay + 2
        }
        latest_first = sorted(gone, key=lambda label: -gone[label].end.frame)
        kept = [label for label in latest_first if gone[label].id is not None][:MOST_LOST]
        for label in gone.keys() - kept:
            del self._candidates[label]
            if self._boxes is not None:
                self._boxes.votes.pop(label, None)

    def _is_proven(self, candidate: Candidate) -> bool:
        frames = min(DISCOVERY.proving_frames, max(self._delay, 2), self._frame + 1)
        track = candidate.track
        if candidate.id is not None or self._boxes is not None:
            return True
        has_moved = track.frames >= frames and candidate.travel >= DISCOVERY.least_travel
        return (has_moved or self._time_lapse) and track.extent.area >= self._least_area

    def _inherit_travel(self, newcomer: Candidate) -> None:
        """An object that rests while it is hidden shows no motion when it is uncovered."""
        is_unproven = not self._is_proven(newcomer)
        if is_unproven and (earlier := returned(newcomer, self._known(), must=False)):
            newcomer.travel, newcomer.active_frames = earlier.travel, earlier.active_frames

    def _known(self) -> list[Candidate]:
        return [each for each in self._candidates.values() if each.id is not None]

    def _objects_in_view(self) -> dict[int, Candidate]:
        tracks = self._engine.tracks.items()
        return {
            label: self._candidates[label]
            for label, track in tracks
            if not track.unseen and self._is_proven(self._candidates[label])
        }

    def _part(self, part_label: int, parent_label: int) -> None:
        if not {part_label, parent_label} <= self._drafts[-1].sightings.keys():
            return
        part, parent = self._candidates[part_label], self._candidates[parent_label]
        earlier_frames = self._drafts.split(part_label, parent_label)
        part.parted, part.born = True, part.born - earlier_frames
        part.track.frames += earlier_frames
        parent.track.start_afresh(parent.track.last)
        parent.lone_area = parent.track.last.area
        parent.rifts.clear()
        is_clear = part_label not in self._proposal.crowded
        if is_clear and part.lone_area > BLOBS.comparable * parent.lone_area:
            part.travel = max(part.travel, parent.travel)
            part.known_distinct |= parent.known_distinct | {parent_label}
            parent.known_distinct.add(part_label)
        self._inherit_travel(part)

    def _join_parts(self, touching: Sequence[int]) -> None:
        draft = self._drafts[-1]
        for pair in combinations(touching, 2):
            if set(pair) <= draft.sightings.keys():
                candidates = (self._candidates[label] for label in pair)
                part, body = sorted(candidates, key=lambda each: each.track.extent.area)
                if belongs(part, body, draft.sensed.moment, draft.labels):
                    draft.absorbed[part.track.label] = self._frame - body.born
                    self._drafts.merge(part.track.label, body.track.label)
                    body.absorb(part)
                    body.track.extend_to(draft.sightings[body.track.label])
                    del self._candidates[part.track.label], self._engine.tracks[part.track.label]

    def _final(self, draft: Draft) -> Draft:
        support = region_means(draft.labels, draft.sensed.belief)
        confidence = {label: values[0] for label, values in support.items() if label}
        moment = draft.sensed.moment
        states = object_states(moment, draft.labels, confidence, were_moving=self._moving)
        self._moving = {label for label, state in states.items() if state.moving}
        for label, state in states.items():
            candidate = self._candidates.get(label)
            if candidate is not None and self._is_proven(candidate):
                candidate.id = candidate.id or self._id_for(candidate)
                if candidate.id is not None:
                    named = class_by_vote(self._boxes.votes[label]) if self._boxes else {}
                    draft.ids[label], draft.states[label] = candidate.id, replace(state, **named)
        return draft

    def _id_for(self, newcomer: Candidate) -> int | None:
        earlier = returned(newcomer, self._known(), must=False)
        if earlier is None:
            if (id := next(self._new_ids, None)) is not None:
                return id
            if (earlier := returned(newcomer, self._known(), must=True)) is None:
                return None
        id, earlier.id = earlier.id, None
        self._engine.tracks.pop(earlier.track.label, None)
        return id


def _motion_fields(observation: Observation) -> tuple[Field, Field, Field]:
    """Each pixel's speed, activity and travel, at half size."""
    odds, before, after = observation.motion, observation.before, observation.after
    if before is not None and (after is None or not before.repeats):
        speed = before.back.speed
    else:
        speed = np.zeros_like(odds.moving) if after is None else after.onward.speed
    return speed, odds.moving, odds.travel
