"""All that moves or has moved in each frame of one shot, with objects not yet told apart."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import cv2
import numpy as np

from vseg._core.labelling import measure_regions
from vseg._core.motion import PlateOptions
from vseg._core.segmentation import Foreground, ForegroundOptions, SpotOptions, find_spots
from vseg.arrays import Field, Labels, Mask
from vseg.engine.moment import Moment
from vseg.engine.spots import Spot
from vseg.io.detections import Detections
from vseg.motion import Observation
from vseg.proposals.context import FrameContext
from vseg.tracking.track import Track
from vseg.tracking.tracker import PredictedTracks
from vseg.windows import window


@dataclass(frozen=True, slots=True, kw_only=True)
class MemoryOptions:
    """What has been an object is likely to be one still, above all while it rests."""

    sure_travel: float = 10.0
    """Working pixels. An object that has never got this far earns no trust: it may only sway."""
    carried_odds: float = 1.0
    """Log-odds in favour of the pixels that flow carries from such an object."""
    resting_odds: float = 3.0
    """Log-odds of those pixels, whatever motion says, while it rests..."""
    least_active_frames: int = 8
    """...if it has clearly moved for this long."""
    resting_speed: tuple[float, float] = (0.25, 0.6)
    """Working pixels a frame. It rests fully below the first, and not at all above the second."""
    tentative_frames: int = 10
    """After so many, what has not proved to be an object enters the plate."""


@dataclass(frozen=True, slots=True, kw_only=True)
class ForegroundConfig:
    cut: ForegroundOptions = field(default_factory=ForegroundOptions)
    plate: PlateOptions = field(default_factory=PlateOptions)
    spots: SpotOptions = field(default_factory=SpotOptions)
    memory: MemoryOptions = MemoryOptions()


class ForegroundModel:
    """For each frame: `cut`, and then `learn`."""

    def __init__(self, shape: tuple[int, int], config: ForegroundConfig) -> None:
        self._config = config
        self._foreground = Foreground(*shape, config.cut, config.plate)

    def cut(
        self,
        observation: Observation,
        moment: Moment,
        predicted: PredictedTracks,
        detections: Detections | None,
    ) -> FrameContext:
        lab, motion = moment.small.lab, observation.motion
        if observation.before is not None:
            self._foreground.follow(observation.before.background, lab)
        odds = motion.log_odds
        # Amid parallax, scenery that was once taken for an object would rest, and so stay one.
        if not observation.parallax_is_certain:
            odds = self._with_memory(odds, predicted)
        mask, belief, evidence = self._foreground.cut(
            lab, odds, motion.dynamic, observation.excluded
        )
        spots = self._spots(observation, mask)
        has_plate = not self._foreground.plate.blank
        return FrameContext(
            observation, moment, mask, belief, evidence, has_plate, spots, detections
        )

    def learn(self, context: FrameContext, labels: Labels, tracks: Iterable[Track]) -> None:
        """Take in the background that shows around the tracks."""
        covered = labels > 0
        for track in tracks:
            if not track.body.confirmed and track.frames > self._config.memory.tentative_frames:
                around = window(track.last.box)
                covered[around] &= labels[around] != track.label
        self._foreground.plate.learn(context.moment.small.lab, covered)

    def _with_memory(self, log_odds: Field, predicted: PredictedTracks) -> Field:
        options, raised = self._config.memory, log_odds.copy()
        regions = measure_regions(predicted.carried)
        for track in predicted.tracks:
            body, region = track.body, regions.get(track.label)
            if region and body.confirmed and body.travel > options.sure_travel:
                around = window(region.box, margin=1)
                # A soft rim lets the cut follow motion that is too slight to move the labels.
                own = (predicted.carried[around] == track.label).astype(np.float32)
                rest = float(np.interp(track.speed, options.resting_speed, (1, 0)))
                rest *= body.active_frames >= options.least_active_frames
                shortfall = np.maximum(options.resting_odds - raised[around], 0)
                raised[around] += cv2.blur(own, (3, 3)) * (options.carried_odds + rest * shortfall)
        return raised

    def _spots(self, observation: Observation, mask: Mask) -> list[Spot]:
        """Frames that are hardly reduced hide nothing, and glints on water travel too."""
        step, plate = observation.step, self._foreground.plate
        is_reduced = step.frame.image.size > 2 * step.image.rgb.size
        is_restless = observation.parallax_is_certain or observation.motion.dynamic > 0.5
        if is_restless or plate.blank or not is_reduced:
            return []
        found = find_spots(plate, step.image.lab, mask, observation.excluded, self._config.spots)
        return [Spot(*each) for each in found]
