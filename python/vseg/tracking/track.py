"""All that is known of one object, or of something that may prove to be one."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from vseg._core import engine
from vseg._core.engine import Sighting
from vseg.tracking.camera_pose import CameraPose
from vseg.tracking.link_odds import Endpoint
from vseg.tracking.proposal import Kind, Proposal

SETTLING_FRAMES = 12
"""After so many, the size, velocity and colours with which a track began are known."""
ACTIVE_SHARE = 0.4
"""Of its pixels that must clearly move for a track to count as active."""
AREA_KEPT = 0.97
"""A frame, of the memory of a track's largest area."""
CLEAR_SHARE = 0.6
"""Of its usual area."""
EVIDENCE_RATE = 0.2
"""The weight of the newest frame."""
LEAP_CHANGE = 0.35
"""Of its length, by which a leap may differ from the one before on a steady course."""


@dataclass(slots=True, eq=False)
class Identity:
    """What the tracks of one object share."""

    id: int | None = None
    """Given when it is first reported."""
    votes: Counter[str] = field(default_factory=Counter)
    """How often it was proposed with each class."""

    @property
    def name(self) -> str | None:
        """The class with most votes."""
        return max(self.votes, key=self.votes.__getitem__, default=None)


class Stirring(NamedTuple):
    """The means of the evidence of motion over a track's pixels."""

    speed: float
    """Against the background. It is large if the object turns in place, too."""
    activity: float
    """The share of them that clearly move in the frames around."""
    travel: float
    """How far they get in those frames."""
    evidence: float
    """Their log-odds of being an object's, by flow and the plate."""


class Track(engine.Track):
    def __init__(self, label: int, proposal: Proposal, start: Endpoint) -> None:
        super().__init__(label, proposal.seen)
        self.start = self.end = start
        """When it was first seen, and last seen well."""
        self.kind = proposal.kind
        """Of the proposal that it last had."""
        self.home: Proposal | None = proposal
        """The proposal that holds most of it in this frame..."""
        self.crowded = False
        """...and whether it has had to contest its pixels."""
        self.confirmed = False
        """It has proved to be an object."""
        self.part_of: Track | None = None
        """The track under which its pixels are reported, for now or for good."""
        self.is_misshapen = False
        """Its extent holds a part that has just left it, so the next mask is to replace it."""
        self.identity = Identity()
        self.lone_area = 0.0
        """The most that it has lately had while it touched no other."""
        self.misses = 0
        """Frames since a detector first looked for it in vain."""
        self.speed, self.active_frames = 0.0, 0
        self.way, self.swerves = 0j, 0.0
        """Its displacement against the background, and the sum of a speck's changes of step."""
        self.travel = 0.0
        """The most that its pixels have got in a few frames, or half of `way`: a sway goes back."""
        self.evidence = self.best_evidence = 0.0
        """The recent mean of `Stirring.evidence`, and the most that it has been."""
        self.leap, self.outruns_flow = 0j, False
        """Its last step if the flow missed it, and whether the one before was much the same."""

    @property
    def body(self) -> Track:
        """The object that it belongs to, which is mostly itself."""
        return self if self.part_of is None else self.part_of.body

    @property
    def is_clear(self) -> bool:
        """Whether most of it shows in this frame, and it touches no other."""
        is_whole = self.last.cropped or self.extent.visible > CLEAR_SHARE
        return is_whole and not (self.crowded or self.misses)

    @property
    def is_named(self) -> bool:
        """Whether this frame's proposer has said where it is."""
        return self.home is not None and self.home.label == self.label

    def observe(self, seen: Sighting | None, frame: int, camera: CameraPose) -> None:
        """Learn from the pixels that it has won, if any."""
        home = self.home
        self.kind = home.kind if home else self.kind
        if seen and home and self.kind is Kind.WHOLE:
            # A box may hold another object too, so the motion is that of the pixels won.
            home.seen.shift, home.seen.velocity = seen.shift, seen.velocity
            self.reshape(seen := home.seen)
            self.identity.votes.update([home.name] if home.name else [])
        elif seen and self.kind is Kind.SPECK and self.frames:
            way = complex(*seen.centre) - camera.to_image(self.end.place)
            step = way / (frame - self.end.frame)
            self.way += way
            self.swerves += abs(step - self.end.velocity) * (self.frames > 1)
            seen.shift = seen.velocity = self.extent.velocity = np.array([step.real, step.imag])
            self.reshape(seen)
        elif seen and self.is_misshapen:
            self.lone_area = seen.area
            self.reshape(seen)
        elif seen and self.frames and not (self.unseen or self.crowded or seen.cropped):
            self._note_leap(seen)
        if self.kind is Kind.WHOLE:
            is_missed = self.misses > 0 or home is None or home.missed
            self.misses = 0 if seen and home and home.score else self.misses + is_missed
        self.is_misshapen = False
        self.learn(seen, self.crowded and self.confirmed and self.kind is not Kind.SPECK)

    def _note_leap(self, seen: Sighting) -> None:
        """Flow loses what moves by about its own size, though the plate still shows it."""
        missed = seen.centre - self.last.centre - seen.shift
        step = complex(*(seen.velocity + missed))
        leap = step if 4 * missed @ missed > seen.area else 0j
        self.leap, self.outruns_flow = leap, abs(leap - self.leap) < LEAP_CHANGE * abs(leap)
        if self.outruns_flow:
            seen.shift, seen.velocity = seen.shift + missed, seen.velocity + missed
            self.extent.velocity, self.travel = seen.velocity, max(self.travel, abs(leap))
            self.reshape(seen)

    def mark_endpoints(self, frame: int, camera: CameraPose) -> None:
        if not (self.unseen or self.misses or (self.crowded and self.extent.frames_lost)):
            self.end = Endpoint.of(frame, camera, self.extent, self.palette, self.last.cropped)
            if not self.crowded:
                self.lone_area = max(self.extent.area, AREA_KEPT * self.lone_area)
            if frame - self.start.frame <= SETTLING_FRAMES:
                _, _, _, velocity, area, _, palette = self.end
                self.start = self.start._replace(velocity=velocity, area=area, palette=palette)

    def note(self, stirring: Stirring) -> None:
        self.speed = stirring.speed
        self.evidence += EVIDENCE_RATE * (stirring.evidence - self.evidence)
        self.best_evidence = max(self.best_evidence, self.evidence)
        self.active_frames += stirring.activity > ACTIVE_SHARE
        if stirring.activity > ACTIVE_SHARE / 4 and self.kind is not Kind.SPECK:
            self.way += complex(*self.last.velocity)
            self.travel = max(self.travel, abs(self.way) / 2)
        self.travel = max(self.travel, stirring.travel)

    def absorb(self, part: Track) -> None:
        """Take over the past of a track that has been a part of the same object all along."""
        self.part_of = None if self.body is part or self.part_of is None else self.body
        part.part_of = self
        if part.confirmed and not (self.confirmed and self.identity.id):
            self.confirmed, self.identity = True, part.identity
        self.active_frames = max(self.active_frames, part.active_frames)
        self.best_evidence = max(self.best_evidence, part.best_evidence)
        self.start = min(self.start, part.start, key=lambda each: each.frame)
        self.travel = max(self.travel, part.travel)
