"""Where one shot ends and the next begins: at a cut, a dissolve or a blank frame."""

from collections import deque
from dataclasses import dataclass
from typing import cast

import cv2
import numpy as np

from vseg._core.labelling import carry
from vseg._core.motion import followed_share
from vseg.arrays import Field, Flow, Pixels
from vseg.frames import WorkingImage
from vseg.motion.sampling import sample_along
from vseg.motion.steps import Link, Step


@dataclass(frozen=True, slots=True, kw_only=True)
class ShotOptions:
    blank_range: int = 12
    """A frame shows nothing if its smoothed grey levels span less than this."""
    cut_error: float = 0.1
    """Across a cut, flow leaves a Lab error above this share of the frame's contrast, plus twice
    the share of the texture that it follows there and back..."""
    cut_jump: float = 2.2
    """...and this many times the least error of the last few frames, which noise does not."""
    ripple_coherence: float = 0.2
    """What flow leaves unexplained on water agrees this well from one frame to the next."""
    dissolve_share: float = 0.18
    """Of the picture's detail. A dissolve replaces this much more steadily, within 15 frames."""


OPTIONS = ShotOptions()


class ShotDetector:
    """Takes the steps of a clip in order, forward or backward in time."""

    def __init__(self) -> None:
        self._previous: WorkingImage | None = None
        self._errors: deque[float] = deque(maxlen=2)
        self._dissolve = _Dissolve()

    def starts_shot(self, step: Step) -> bool:
        """Blank frames, and those in the second half of a dissolve, are each a shot."""
        image, previous = step.image, self._previous
        self._previous = None if is_blank(image.grey) else image
        link = None if previous is None or self._previous is None else step.link
        dissolves = self._dissolve.advance(image.grey, link)
        return previous is None or link is None or self._is_cut(previous, image, link) or dissolves

    def _is_cut(self, previous: WorkingImage, image: WorkingImage, link: Link) -> bool:
        here, there = sample_along(image.lab, previous.lab, link.backward, cv2.INTER_LINEAR)
        lightness, a, b, _ = cv2.mean(cv2.absdiff(here, there))
        error, usual = lightness / 2 + a + b, min(self._errors, default=0.0)
        self._errors.append(error)
        contrast = float(cv2.meanStdDev(image.grey)[1][0, 0])
        if error <= max(OPTIONS.cut_error * contrast, OPTIONS.cut_jump * usual):
            return False
        followed = followed_share(image.grey, link.forward, link.backward)
        return error > contrast * (OPTIONS.cut_error + 2 * followed)


def is_blank(grey: Pixels) -> bool:
    darkest, lightest, _, _ = cv2.minMaxLoc(cv2.blur(grey, (5, 5)))
    return lightest - darkest < OPTIONS.blank_range


class _Dissolve:
    """A dissolve adds the same picture in every frame. In a logarithm, light adds no detail."""

    def __init__(self) -> None:
        self._last: Field = np.zeros((0, 0), np.float32)
        self._change: Field | None = None
        self._replaced = 0.0

    def advance(self, grey: Pixels, link: Link | None) -> bool:
        last, self._last = (
            self._last,
            cast(Field, 100 * cv2.log(cv2.pyrDown(grey) + np.float32(30))),
        )
        if link is None:
            self._change, self._replaced = None, 0.0
            return False
        detail = _detail(self._last)
        change = detail - _detail(_carried(last, link.backward, 2))
        rate = 0.0
        if self._change is not None:
            # Signs and medians weigh all of the frame alike, so no one mover decides.
            coherence = np.mean(np.sign(change * _carried(self._change, link.backward, 4)))
            if (excess := coherence - OPTIONS.ripple_coherence) > 0:
                changed, whole = (np.median(np.abs(each[::3, ::3])) for each in (change, detail))
                rate = float(excess * changed / (whole + 0.5))
        self._change = change
        self._replaced = self._replaced + rate if rate > OPTIONS.dissolve_share / 15 else 0.0
        return self._replaced > OPTIONS.dissolve_share


def _detail(image: Field) -> Field:
    """At half the size. In a logarithm, taking off the mean along rows takes off flicker bands."""
    small = cv2.GaussianBlur(cv2.pyrDown(image), (5, 5), 1)
    return cast(Field, small - cv2.blur(small, (11, 1)))


def _carried(image: Field, backward: Flow, reduction: int) -> Field:
    flow = cv2.resize(backward, image.shape[::-1], interpolation=cv2.INTER_NEAREST)
    return carry(image, cast(Flow, flow / np.float32(reduction)))
