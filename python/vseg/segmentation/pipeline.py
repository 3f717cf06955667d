"""The forward pass of `segment`, from steps of flow to labels at the working size."""

from collections.abc import Callable, Iterable, Iterator

from vseg._core.segmentation import Foreground
from vseg.arrays import Field, Mask
from vseg.engine.fields import middle
from vseg.engine.moment import Moment, Neighbour
from vseg.io.detections import Detections
from vseg.motion import EvidenceWindow, Observation, Step
from vseg.motion.transitions import Transition
from vseg.segmentation.discovery.discovery import Discovery
from vseg.segmentation.discovery.drafts import Draft, Sensed
from vseg.segmentation.scenery import without_scenery
from vseg.segmentation.specks import SpeckFinder, with_specks
from vseg.segmentation.tuning import FOREGROUND, MOTION, PLATE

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
        self._evidence = EvidenceWindow(lookahead - self._delay, sensitivity, ignored, MOTION)
        self._start_shot()

    def observe(self, step: Step) -> list[Observation]:
        """The first half. It may run while `label` has earlier frames."""
        return self._evidence.push(step)

    def observe_rest(self) -> Iterator[Observation]:
        """The same at the end of the clip."""
        return self._evidence.finish()

    def label(self, observations: Iterable[Observation]) -> list[Draft]:
        """The second half."""
        final = []
        for observation in observations:
            moment, index = _moment(observation), observation.step.frame.index
            mask, belief = self._cut(observation, moment)
            detections = None if self._detections is None else self._detections.pop(index)
            specks = []
            if self._specks is not None:
                specks = self._specks.find(observation, self._foreground.plate, mask)
            sensed = Sensed(observation, moment, mask, belief, detections, specks)
            final += self._objects.follow(sensed)
            if observation.after is None:
                self._start_shot()
            else:
                covered = with_specks(self._objects.covered(), specks)
                self._foreground.learn(moment.small.lab, observation.motion.log_odds, covered)
        return final

    def _cut(self, observation: Observation, moment: Moment) -> tuple[Mask, Field]:
        """The foreground, and each pixel's probability of it."""
        lab, motion = moment.small.lab, observation.motion
        if observation.before is not None:
            self._foreground.follow(observation.before.background, lab)
        odds, excluded = (
            self._objects.remember(observation, moment),
            self._ignored | observation.bars,
        )
        mask, belief = self._foreground.cut(lab, odds, motion.dynamic, excluded)
        return without_scenery(mask, observation, moment), belief

    def _start_shot(self) -> None:
        height, width = self._ignored.shape
        self._foreground = Foreground(height, width, FOREGROUND, PLATE)
        detected = self._detections is not None
        self._objects = Discovery(
            self._shot_ids(), self._delay, self._least_area, detected=detected
        )


def _moment(observation: Observation) -> Moment:
    """At the working size. No object cuts itself out in this pass, so none reads a neighbour."""
    image, into, out = observation.step.image, observation.before, observation.after

    def neighbour(transition: Transition, *, forward: bool) -> Neighbour:
        link, seen = transition.link, transition.onward if forward else transition.back
        flows = (link.forward, link.backward) if forward else (link.backward, link.forward)
        background = transition.background.flow(forward=forward)
        noise = float(middle(seen.speed[::8, ::8].ravel()))
        return Neighbour(image.rgb, *flows, background, noise, transition.repeats)

    before = None if into is None else neighbour(into, forward=False)
    after = None if out is None else neighbour(out, forward=True)
    return Moment(image.rgb, image, before, after)
