"""The stages of `segment`, from steps of flow to finished frames."""

from collections.abc import Iterable, Iterator

from vseg.evidence import EvidenceWindow, Observation
from vseg.flow import Step
from vseg.objects import Labelled, ObjectTracker
from vseg.segmentation.foreground import Foreground
from vseg.segmentation.options import SegmentOptions

OBJECT_DELAY_SHARE = 0.4
"""Of the look-ahead, for telling objects from flicker and from each other. Cues get the rest."""
LEAST_AREA_SHARE = 3e-4
"""Of the frame: the smallest object by default."""


class Pipeline:
    """Labels each frame `options.lookahead` steps after its own."""

    def __init__(self, options: SegmentOptions, first: Step) -> None:
        height, width = first.image.shape
        share = LEAST_AREA_SHARE
        if options.min_area is not None:
            share = options.min_area / first.frame.image[..., 0].size
        delay = int(OBJECT_DELAY_SHARE * options.lookahead)
        self._evidence = EvidenceWindow(options.lookahead - delay, options.sensitivity)
        self._foreground = Foreground((height, width))
        self._objects = ObjectTracker(delay, share * height * width, options.sensitivity)

    def push(self, step: Step) -> list[Labelled]:
        return list(self._label(self._evidence.push(step)))

    def finish(self) -> Iterator[Labelled]:
        return self._label(self._evidence.finish())

    def _label(self, observations: Iterable[Observation]) -> Iterator[Labelled]:
        for observation in observations:
            if observation.before is None:
                self._foreground = Foreground(observation.step.image.shape)
            carried, proven = self._objects.carry_into(observation)
            mask, belief = self._foreground.cut(observation, carried, proven)
            yield from self._objects.push(observation, carried, mask, belief)
            self._foreground.learn(observation, self._objects.covered())
