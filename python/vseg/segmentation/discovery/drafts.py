"""The last few frames' labels, which later frames may still correct."""

from collections import deque
from dataclasses import dataclass, field

from vseg._core.engine import Sighting
from vseg._core.labelling import carry_labels, measure_regions
from vseg.arrays import Field, Labels, Mask, Point
from vseg.engine.finishing import ObjectState
from vseg.engine.moment import Moment
from vseg.io.detections import Detections
from vseg.motion import Observation
from vseg.segmentation.endpoints import CameraPose
from vseg.segmentation.specks import Speck


@dataclass(frozen=True, slots=True, eq=False)
class Sensed:
    """A frame at the working size, with all that is known before objects are told apart."""

    observation: Observation
    moment: Moment
    foreground: Mask
    belief: Field
    """The probability that each pixel is foreground."""
    detections: Detections | None
    """In working pixels."""
    specks: list[Speck]


@dataclass(frozen=True, slots=True, eq=False)
class Draft:
    """A frame with the labels of the tracks, objects or not."""

    sensed: Sensed
    shot: object
    """The same for all frames of one shot."""
    camera: CameraPose
    labels: Labels
    sightings: dict[int, Sighting]
    whole: set[int]
    """The labels that touch no other, and of which most shows."""
    contacts: list[set[int]]
    """Those that share a blob, or that part in this frame."""
    centres: dict[int, Point]
    """Of all tracks, the hidden ones too."""
    missed: set[int]
    """The labels that a detector has looked for in vain."""
    absorbed: dict[int, int] = field(default_factory=dict)
    """The labels that turned out in this frame to be parts, each with the age of its body."""
    ids: dict[int, int] = field(default_factory=dict)
    states: dict[int, ObjectState] = field(default_factory=dict)
    """These two are of the labels that are objects, once the draft is final."""

    @property
    def ends_shot(self) -> bool:
        return self.sensed.moment.after is None


class Drafts(deque[Draft]):
    """Consecutive frames of one shot, oldest first."""

    def merge(self, part: int, body: int) -> None:
        for draft in self:
            if (pixels := draft.labels == part).any():
                draft.labels[pixels] = body
                box = measure_regions(draft.labels)[body].box
                draft.sightings.pop(part, None)
                draft.sightings[body] = Sighting.of_label(
                    draft.sensed.moment, draft.labels, body, box
                )
                draft.centres[body] = draft.sightings[body].centre
                for group in draft.contacts:
                    if group == {part, body}:
                        draft.whole.add(body)
                    group.discard(part)

    def split(self, part: int, parent: int) -> int:
        """Trace a part that has just left its parent back along the flow; return how far."""
        later, *earlier = reversed(self)
        for count, draft in enumerate(earlier):
            assert draft.sensed.moment.after is not None
            carried = carry_labels(later.labels, draft.sensed.moment.after.flow)
            taken = (carried == part) & (draft.labels == parent)
            if not taken.any():
                return count
            draft.labels[taken] = part
            later = draft
        return len(earlier)
