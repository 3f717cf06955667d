"""The stages of `segment`, from steps of flow to labels at the working size."""

from collections.abc import Iterable

from vseg.arrays import Mask
from vseg.motion import EvidenceWindow, Observation, Step
from vseg.objects import Labelled, ObjectTracker
from vseg.segmentation.foreground import Foreground
from vseg.segmentation.memory import with_memory

OBJECT_DELAY_SHARE = 0.4
"""Of the look-ahead, for telling objects from flicker and from each other. Cues get the rest."""


class Pipeline:
    """Labels each frame `lookahead` steps after its own. Sizes are in working pixels."""

    def __init__(
        self, lookahead: int, sensitivity: float, least_area: float, ignored: Mask
    ) -> None:
        delay = int(OBJECT_DELAY_SHARE * lookahead)
        self._ignored = ignored
        self._evidence = EvidenceWindow(lookahead - delay, sensitivity, ignored)
        self._foreground = Foreground(ignored)
        self._objects = ObjectTracker(delay, least_area)

    def observe(self, step: Step | None) -> list[Observation]:
        """The first half; None ends the clip. It may run while `label` has earlier frames."""
        return self._evidence.finish() if step is None else self._evidence.push(step)

    def label(self, observations: Iterable[Observation]) -> list[Labelled]:
        """The second half."""
        final = []
        for observation in observations:
            carried, proven = self._objects.carry_into(observation)
            motion = with_memory(observation.motion.log_odds, carried, proven)
            mask, belief = self._foreground.cut(observation, motion)
            final += self._objects.follow(observation, carried, mask, belief)
            if observation.after is None:
                self._foreground = Foreground(self._ignored)
            else:
                self._foreground.learn(observation, self._objects.covered())
        return final
