"""An object's body: its mask without the thin parts, such as a tail, a tether or a leash."""

import math
from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from vseg.arrays import Field, Labels, Mask
from vseg.results import VideoObject
from vseg.windows import window

THIN_SHARE = 0.5  # Of the greatest width. What is thinner is not body.
SAMPLED_SIDE = 64  # Pixels. An object of over twice the side is looked at on a coarser grid.


@dataclass(frozen=True, slots=True, eq=False)
class Body:
    """Points are x and y in pixels of the input."""

    centre: NDArray[np.float64]
    ends: NDArray[np.float64]
    """Of its long axis. Which of the two is the head is not known."""
    corners: NDArray[np.float64]
    """The top left and the bottom right of its box."""
    cut: NDArray[np.bool_]
    """For each number of `corners`, whether the frame's edge cuts the body off there."""

    @classmethod
    def of(cls, obj: VideoObject, labels: Labels) -> Self:
        step = max(1, math.isqrt(obj.area) // SAMPLED_SIDE)
        mask = labels[window(obj.box)][::step, ::step] == obj.id
        # A mask that was painted over by hand may lack an object that the table lists.
        body = _opened(mask if mask.any() else ~mask).view(np.uint8)
        moments = cv2.moments(body, binaryImage=True)
        origin = np.array(obj.box[:2], np.float64)
        centre = origin + step * np.array([moments["m10"], moments["m01"]]) / moments["m00"]
        angle = math.atan2(2 * moments["mu11"], moments["mu20"] - moments["mu02"]) / 2
        axis = np.array([math.cos(angle), math.sin(angle)])
        contours, _ = cv2.findContours(body, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        outline = origin + step * np.vstack(contours).reshape(-1, 2)
        along = (outline - centre) @ axis
        ends = centre + np.outer([along.min(), along.max()], axis)
        corners = np.array([outline.min(axis=0), outline.max(axis=0) + 1])
        cut = np.array([corners[0] < step, corners[1] > np.subtract(labels.shape[::-1], step)])
        return cls(centre, ends, corners, cut)

    def facing_as(self, earlier: Self) -> Self:
        """With each end at the same end of the animal as in an earlier frame."""
        turned = (self.ends[1] - self.ends[0]) @ (earlier.ends[1] - earlier.ends[0]) < 0
        return replace(self, ends=self.ends[::-1]) if turned else self


def _opened(mask: Mask) -> Mask:
    """What a disc of `THIN_SHARE` of the greatest width can reach within the mask."""
    depth = _distances(np.pad(mask, 1))[1:-1, 1:-1]
    radius = THIN_SHARE * depth.max()
    return np.asarray(_distances(depth <= radius) <= radius)


def _distances(mask: Mask) -> Field:
    """To the nearest pixel outside. The exact ones take four times as long."""
    return np.asarray(cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, 5), np.float32)
