"""What happens between one frame and the next: the background's motion, a repeat, or a cut."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vseg._core.motion import BackgroundMotion, BackgroundTracker, Comparison, compare
from vseg.arrays import Mask
from vseg.frames import WorkingImage
from vseg.motion.config import MotionConfig
from vseg.motion.overlays import Bars, Captions, RunningDigits
from vseg.motion.restoration import Restorer
from vseg.motion.shots import ShotDetector
from vseg.motion.steps import Link, Step

PATH_FRAMES = 6
"""Long enough for two objects to draw apart, and for most tracks on a limb to end."""

REPEAT_SHARE = 0.15
"""A frame repeats the last if it changes by less than this share of the recent change."""
CHANGE_FADE = 0.75
MOST_REPEATS = 2
"""In a row. Past this, the scene is at rest."""


@dataclass(frozen=True, slots=True, eq=False)
class TrackPaths:
    """The dense tracks that are live in a frame."""

    positions: NDArray[np.float32]
    starts: NDArray[np.float32]
    """Where they were `PATH_FRAMES` frames before; NaN for younger tracks."""
    groups: NDArray[np.int32]
    """The id of each track's motion group, or -1."""


@dataclass(frozen=True, slots=True, eq=False)
class Transition:
    """From one frame to the next of the same shot."""

    link: Link
    earlier: WorkingImage
    later: WorkingImage
    """Both with their Lab colours restored."""
    background: BackgroundMotion
    onward: Comparison
    """Of the earlier frame with the later."""
    back: Comparison
    """Of the later frame with the earlier."""
    paths: TrackPaths
    repeats: bool
    """The later frame is a copy, and so says nothing about motion."""


class TransitionMeter:
    """Measures the steps of a clip, in order."""

    def __init__(self, ignored: Mask, config: MotionConfig) -> None:
        self._ignored, self._config = ignored, config
        self._shots = ShotDetector(config.shots)
        self._captions = Captions(ignored.shape, config.overlays)
        self._digits = RunningDigits(ignored.shape, config.overlays)
        self._shot: tuple[Restorer, BackgroundTracker] | None = None
        self._recent_change = 0.0
        self._repeats = 0

    @property
    def ignored(self) -> Mask:
        """The pixels that were to be ignored, and the captions and clocks that are known by now."""
        return self._ignored | self._captions.mask | self._digits.mask

    def measure(self, step: Step) -> Transition | None:
        """The transition into this step's frame; None if the frame starts a shot."""
        image, link, config = step.image, step.link, self._config
        if self._shots.starts_shot(step) or self._shot is None or link is None:
            self._shot = (
                Restorer(image, config.restoration),
                BackgroundTracker(image.grey, config.most_groups, config.camera),
            )
            self._recent_change = 0.0
            return None
        restorer, tracker = self._shot
        earlier, later = restorer.restore(image, link.backward)
        bars = Bars.of(image.grey, config.overlays)
        ignored = self.ignored | bars.outside(bars.clear)
        background = tracker.advance(image.grey, link.forward, link.backward, ignored)
        onward, back = compare(earlier.lab, later.lab, link.forward, link.backward, background)
        if background.speed > config.camera.flow_error:
            self._captions.update(earlier.grey, later.grey, back)
        else:
            self._digits.update(earlier.grey, later.grey)
        repeats = self._is_repeat(back.change)
        return Transition(link, earlier, later, background, onward, back, _paths(tracker), repeats)

    def _is_repeat(self, change: float) -> bool:
        self._repeats = self._repeats + 1 if change < REPEAT_SHARE * self._recent_change else 0
        self._recent_change = max(change, CHANGE_FADE * self._recent_change)
        return 0 < self._repeats <= MOST_REPEATS


def _paths(tracker: BackgroundTracker) -> TrackPaths:
    group_ids = np.array([*(group.id for group in tracker.grouper.groups()), -1], np.int32)
    tracks = tracker.tracks
    return TrackPaths(
        tracks.positions(), tracks.positions(PATH_FRAMES), group_ids[tracker.grouper.labels()]
    )
