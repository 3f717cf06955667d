"""The forward pass of `segment`, from steps of flow to labels at the working size."""

from collections.abc import Callable, Iterable, Iterator

import cv2
import numpy as np

from vseg._core.motion import Comparison
from vseg.arrays import Flow, Mask
from vseg.engine.moment import Moment, Neighbour
from vseg.io.detections import Detections
from vseg.motion import EvidenceWindow, Observation, Step
from vseg.segmentation.discovery.discovery import Discovery
from vseg.segmentation.discovery.drafts import Draft, Sensed
from vseg.segmentation.foreground import Foreground
from vseg.segmentation.specks import SpeckFinder, with_specks

OBJECT_DELAY_SHARE = 0.4
"""Of the look-ahead, for telling objects from flicker and from each other. Cues get the rest."""


class Pipeline:
    """Labels each frame `lookahead` steps after its own. Sizes are in working pixels."""

    def __init__(
        self,
        lookahead: int,
        sensitivity: float,
        least_area: float,
        ignored: Mask,
        shot_ids: Callable[[], Iterator[int]],
        detections: dict[int, Detections | None] | None,
        specks: SpeckFinder | None,
    ) -> None:
        """`shot_ids` gives each shot's ids. `detections` is filled by frame index as steps come."""
        self._delay = int(OBJECT_DELAY_SHARE * lookahead)
        self._least_area, self._ignored = least_area, ignored
        self._shot_ids, self._detections = shot_ids, detections
        self._specks = specks
        self._evidence = EvidenceWindow(lookahead - self._delay, sensitivity, ignored)
        self._start_shot()

    def observe(self, step: Step | None) -> list[Observation]:
        """The first half; None ends the clip. It may run while `label` has earlier frames."""
        return self._evidence.finish() if step is None else self._evidence.push(step)

    def label(self, observations: Iterable[Observation]) -> list[Draft]:
        """The second half."""
        final = []
        for observation in observations:
            moment, index = _moment(observation), observation.step.frame.index
            motion = self._objects.remember(moment, observation.motion.log_odds)
            mask, belief = self._foreground.cut(observation, motion)
            detections = None if self._detections is None else self._detections.pop(index)
            specks = []
            if self._specks is not None:
                specks = self._specks.find(observation, self._foreground.plate, mask)
            sensed = Sensed(observation, moment, mask, belief, detections, specks)
            final += self._objects.follow(sensed)
            if observation.after is None:
                self._start_shot()
            else:
                self._foreground.learn(observation, with_specks(self._objects.covered(), specks))
        return final

    def _start_shot(self) -> None:
        self._foreground = Foreground(self._ignored)
        detected = self._detections is not None
        self._objects = Discovery(
            self._shot_ids(), self._delay, self._least_area, detected=detected
        )


def _moment(observation: Observation) -> Moment:
    """At the working size. No object cuts itself out in this pass, so none reads a neighbour."""
    image, into, out = observation.step.image, observation.before, observation.after

    def neighbour(
        flow: Flow, reverse: Flow, seen: Comparison, sign: int, repeats: bool
    ) -> Neighbour:
        coarse = 2 * seen.flow[1::3, 1::3] - sign * seen.relative[1::3, 1::3]
        background = np.asarray(cv2.resize(coarse, image.shape[::-1]), np.float32)
        noise = float(np.median(seen.speed[::8, ::8]))
        return Neighbour(image.rgb, flow, reverse, background, noise, repeats)

    before = after = None
    if into is not None:
        before = neighbour(into.link.backward, into.link.forward, into.back, -1, into.repeats)
    if out is not None:
        after = neighbour(out.link.forward, out.link.backward, out.onward, 1, out.repeats)
    return Moment(image.rgb, image, before, after)
