"""The ground behind a hole in a frame, put together from the plates around it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from vseg._core.rendering import patch
from vseg.arrays import Flow, Mask, Pixels
from vseg.motion.camera import Homography, largest_shift, resizing
from vseg.rendering.filling import misalignment, warped_mask
from vseg.rendering.plates import Plates
from vseg.rendering.pyramid import reducing

SHAKE = 1.5  # Pixels. A homography alone aligns a view that has moved less.
LEAST_ALIGNED = 0.05  # Of the hole. A plate that fills less is not worth a flow of its own.
LEAST_SHARED = 50  # Samples that a plate and the frame must both show to match their light.
LIGHT_SAMPLES, LEAST_SPACING = 4000, 9  # Pixels that match the light, and one in how many.
EDGES = cv2.BORDER_REPLICATE
NO_FLOW: Flow = np.zeros((1, 1, 2), np.float32)


@dataclass(frozen=True, slots=True, eq=False)
class Surround:
    """The part of a frame around a hole, at a level of the frame's pyramid."""

    level: int
    corner: tuple[int, int]
    """x and y in that level."""
    image: Pixels
    hole: Mask
    staying: Mask
    """Objects that are not removed."""
    clear: Mask
    """Of all objects."""

    @property
    def from_frame(self) -> Homography:
        return _shift(-self.corner[0], -self.corner[1]) @ reducing(self.level)


class _Fit(NamedTuple):
    """How a plate lies on a surround."""

    plate: Pixels
    known: Pixels
    to_plate: Homography
    """From the frame."""
    flow: Flow
    """Coarse, over the surround and in its pixels."""
    light: NDArray[np.float64]


class PlateFiller:
    """Plates are fitted to a surround's clear pixels, nearest first, until its hole is full.

    Only the pixels that are then filled cost work at the frame's own size.
    """

    def __init__(self, plates: Plates, position: int, surround: Surround) -> None:
        self.surround = surround
        self._fits: list[_Fit] = []
        hole, level = surround.hole, surround.level
        self.picture, self.known = surround.image.copy(), np.zeros_like(hole)
        """What the plates show of the surround, and where they show anything."""
        full_shape = tuple(side << level for side in hole.shape)
        for number, to_frame in plates.around(position):
            onto = surround.from_frame @ to_frame @ np.linalg.inv(reducing(level))
            known = plates.known(number)
            shown = warped_mask(known[level], onto, hole.shape[::-1])
            if not (gained := np.count_nonzero(shown & hole & ~self.known)):
                continue
            has_moved = largest_shift(to_frame, full_shape) > SHAKE
            aligned = has_moved and gained > LEAST_ALIGNED * np.count_nonzero(hole)
            picture = plates.picture(number)
            flow, light = self._add(
                picture[level], known[level], onto, shown, aligned=bool(aligned)
            )
            self._fits.append(_Fit(picture[0], known[0], np.linalg.inv(to_frame), flow, light))
            if not (hole & ~self.known).any():
                break

    def fill(self, image: Pixels, missing: Mask, corner: Sequence[int]) -> None:
        """In place, for a window of the frame. What no plate shows stays `missing`."""
        surround, to_frame = self.surround, _shift(*corner)
        for fit in self._fits:
            to_flow = resizing(surround.hole.shape, fit.flow.shape) @ surround.from_frame @ to_frame
            flow, to_plate = fit.flow * np.float32(1 << surround.level), fit.to_plate @ to_frame
            patch(image, missing, fit.plate, fit.known, flow, to_flow, to_plate, fit.light)

    def _add(
        self, plate: Pixels, known: Pixels, onto: Homography, shown: Mask, *, aligned: bool
    ) -> tuple[Flow, NDArray[np.float64]]:
        """Returns the flow and the light that fit the plate to the surround."""
        image, clear, size = self.surround.image, self.surround.clear, shown.shape[::-1]
        picture = np.asarray(cv2.warpPerspective(plate, onto, size, borderMode=EDGES), np.uint8)
        flow = NO_FLOW
        if aligned:
            flow = misalignment(picture, image, shown & clear)
            places = _places(np.asarray(cv2.resize(flow, size), np.float32), onto)
            picture = np.asarray(
                cv2.remap(plate, places, None, cv2.INTER_LINEAR, borderMode=EDGES), np.uint8
            )
            shown = cv2.remap(known, places, None, cv2.INTER_NEAREST) == 255
        light = _light(picture, image, shown & clear)
        relit = cv2.add(picture, (*light, 0))
        cv2.copyTo(relit, (shown & ~self.known).view(np.uint8), self.picture)
        self.known |= shown
        return flow, light


def _shift(x: int, y: int) -> Homography:
    return np.array([[1.0, 0, x], [0, 1, y], [0, 0, 1]])


def _places(flow: Flow, onto: Homography) -> Flow:
    """The x and y in the plate for each pixel, so that the plate is resampled only once."""
    flow[..., 0] += np.arange(flow.shape[1], dtype=np.float32)
    flow[..., 1] += np.arange(flow.shape[0], dtype=np.float32)[:, None]
    return np.asarray(cv2.perspectiveTransform(flow, np.linalg.inv(onto)), np.float32)


def _light(picture: Pixels, image: Pixels, shared: Mask) -> NDArray[np.float64]:
    """What shifts the picture to the frame's exposure."""
    places = np.flatnonzero(shared)
    places = places[:: max(len(places) // LIGHT_SAMPLES, LEAST_SPACING)]
    if len(places) < LEAST_SHARED:
        return np.zeros(3)
    own, other = (each.reshape(-1, 3).take(places, axis=0) for each in (image, picture))
    return np.asarray(np.median(own.astype(np.int16) - other, axis=0))
