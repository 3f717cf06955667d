"""The pixel features of Thirde (2007), chapter 3."""

from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

import cv2
import numpy as np
from numpy.typing import NDArray

from vseg._core.thirde import ColourSpace, colour_features, flow_confidence, texture_features
from vseg.models.checks import check_choice
from vseg.models.interface import Moment

Colour = Literal["rgb", "yuv", "xyi", "lab"]
Planes: TypeAlias = NDArray[np.float32]
"""(features, H, W)."""

POSITION_RANGE = 100  # Units across the frame's shorter side: as many as lightness spans.
FLOW_SCALE = 2  # Units per working pixel of motion, so that a walker stands out like a colour.
MEDIAN_SIDE = 5  # Working pixels.


@dataclass(frozen=True, slots=True, kw_only=True)
class Features:
    """What describes a pixel."""

    colour: Colour = "lab"
    position: bool = True
    flow: bool = False
    """Motion against the background's, so that a jerk of the camera changes nothing."""
    weighted: bool = False
    """Trust flow where the image has corners, and colour where it has none. Implies `flow`."""
    texture: bool = False
    """Blobworld's contrast and anisotropy."""
    median: bool = False
    """Median-filter the image first."""

    def __post_init__(self) -> None:
        check_choice("colour", self.colour, get_args(Colour))

    def groups(self, moment: Moment) -> dict[str, Planes]:
        """The planes of each chosen kind of feature, colour first."""
        rgb = moment.small.rgb
        if self.median:
            rgb = np.asarray(cv2.medianBlur(rgb, MEDIAN_SIDE), np.uint8)
        groups = {"colour": _planar(colour_features(rgb, ColourSpace.__members__[self.colour]))}
        if self.position:
            rows_and_columns = np.indices(moment.small.shape, np.float32)
            groups["position"] = rows_and_columns[::-1] * (POSITION_RANGE / min(rgb.shape[:2]))
        if self.flow or self.weighted:
            groups["flow"] = _planar(moment.relative_velocity * FLOW_SCALE)
        if self.texture:
            groups["texture"] = _planar(texture_features(rgb))
        return groups

    def scales(self, moment: Moment, groups: dict[str, Planes]) -> Planes | None:
        """The factor on each feature's deviations: the root of its weight (section 3.3.5)."""
        if not self.weighted:
            return None
        trust = flow_confidence(moment.small.rgb)
        weights = {"colour": 1 - trust, "flow": trust}
        return stacked(
            {
                kind: np.broadcast_to(np.sqrt(weights.get(kind, np.float32(1))), planes.shape)
                for kind, planes in groups.items()
            }
        )


def stacked(groups: dict[str, Planes]) -> Planes:
    return np.ascontiguousarray(np.concatenate(list(groups.values())))


def _planar(channels: NDArray[np.float32]) -> Planes:
    return channels.transpose(2, 0, 1)
