"""The last few frames' keys, which later frames may still correct."""

from collections import deque
from dataclasses import dataclass

from vseg.arrays import Field, Labels
from vseg.engine import ObjectState, carry_labels
from vseg.motion import Observation


@dataclass(frozen=True, slots=True, eq=False)
class Labelled:
    """A frame at the working size, labelled with movers' keys or, in the end, with ids."""

    observation: Observation
    belief: Field
    """The probability that each pixel is foreground."""
    labels: Labels
    states: dict[int, ObjectState]


class Drafts(deque[Labelled]):
    """Consecutive frames of one shot, oldest first."""

    def merge(self, part: int, body: int) -> None:
        for draft in self:
            if part in draft.states:
                draft.states.setdefault(body, draft.states.pop(part))
                draft.labels[draft.labels == part] = body

    def split(self, part: int, parent: int) -> int:
        """Trace a part that has just left its parent back along the flow; return how far."""
        later, *earlier = reversed(self)
        for count, draft in enumerate(earlier):
            assert draft.observation.after is not None
            carried = carry_labels(later.labels, draft.observation.after.link.forward)
            taken = (carried == part) & (draft.labels == parent)
            if not taken.any():
                return count
            draft.labels[taken], draft.states[part] = part, later.states[part]
            later = draft
        return len(earlier)
