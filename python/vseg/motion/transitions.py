"""What happens between one frame and the next: the background's motion, a repeat, or a cut."""

from collections import deque
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from vseg._core.motion import BackgroundMotion, BackgroundTracker, Comparison, compare
from vseg.arrays import Mask
from vseg.frames import WorkingImage
from vseg.motion.steps import Link, Step

MOST_GROUPS = 8
"""Enough for a background in a few pieces and the larger movers."""
PATH_FRAMES = 6
"""Long enough for two objects to draw apart, and for most tracks on a limb to end."""

BLANK_RANGE = 12
"""A frame shows nothing if its smoothed grey levels span less than this."""
CUT_ERROR = 0.1
"""Across a cut, flow leaves a Lab error above this share of the frame's contrast..."""
CUT_ERROR_PER_FOLLOWED = 2.0
"""...plus this times the share of the texture that it follows there and back..."""
CUT_JUMP = 2.2
"""...and this many times the least error of the last few frames, which noise does not."""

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

    def __init__(self, ignored: Mask) -> None:
        self._ignored = ignored
        self._shot: tuple[WorkingImage, BackgroundTracker] | None = None
        self._recent_change = 0.0
        self._repeats = 0
        self._errors: deque[float] = deque(maxlen=2)

    def measure(self, step: Step) -> Transition | None:
        """The transition into this step's frame; None if the frame starts a shot."""
        image, shot = step.image, self._shot
        darkest, lightest, _, _ = cv2.minMaxLoc(cv2.blur(image.grey, (5, 5)))
        blank = lightest - darkest < BLANK_RANGE
        if shot is not None and step.link is not None and not blank:
            previous, tracker = shot
            link = step.link
            background = tracker.advance(image.grey, link.forward, link.backward)
            onward, back = compare(previous.lab, image.lab, link.forward, link.backward, background)
            if not self._is_cut(background, back, image):
                self._shot = image, tracker
                repeats = self._is_repeat(back.change)
                return Transition(link, background, onward, back, _paths(tracker), repeats)
        self._shot = None
        if not blank:
            self._shot = image, BackgroundTracker(image.grey, self._ignored, MOST_GROUPS)
        self._recent_change = 0.0
        return None

    def _is_repeat(self, change: float) -> bool:
        self._repeats = self._repeats + 1 if change < REPEAT_SHARE * self._recent_change else 0
        self._recent_change = max(change, CHANGE_FADE * self._recent_change)
        return 0 < self._repeats <= MOST_REPEATS

    def _is_cut(self, background: BackgroundMotion, back: Comparison, image: WorkingImage) -> bool:
        error, usual = cv2.mean(back.flow_error)[0], min(self._errors, default=0.0)
        self._errors.append(error)
        contrast = float(cv2.meanStdDev(image.grey)[1][0, 0])
        bar = contrast * (CUT_ERROR + CUT_ERROR_PER_FOLLOWED * background.followed)
        return error > max(bar, CUT_JUMP * usual)


def _paths(tracker: BackgroundTracker) -> TrackPaths:
    group_ids = np.array([*(group.id for group in tracker.grouper.groups()), -1], np.int32)
    tracks = tracker.tracks
    return TrackPaths(
        tracks.positions(), tracks.positions(PATH_FRAMES), group_ids[tracker.grouper.labels()]
    )
