"""Strays: what plainly differs from the background, whether or not a run gave it an id."""

import math
from functools import lru_cache, partial
from itertools import islice

import cv2
import numpy as np
from numpy.typing import NDArray

from vseg.arrays import Mask, Pixels
from vseg.motion.camera import Homography, largest_shift
from vseg.progress import tracked
from vseg.rendering.covers import Piece
from vseg.rendering.filling import warped, warped_mask
from vseg.rendering.ground import SHAKE
from vseg.rendering.plates import Plates
from vseg.rendering.reel import Reel
from vseg.runs import Run
from vseg.workers import Workers

STRETCH_SECONDS = 1.0  # Of a plate. What rests for half as long is in it.
OTHER_PLATES = 24  # Around a frame's own. They show up what is in that one and is no ground.
MOVED_PLATES = 2  # Of those, if the camera moves. The further ones have too much parallax.
MOST_ZOOM = 0.01  # Of a moved plate. More suggests a camera that travels forward.
MOST_MISFIT = 0.05  # Of a moved plate. If more of it differs, the cause is parallax.
CONTRAST = 20  # Levels in any channel, above...
NOISE_TIMES = 4  # ...so many times the frame's median difference.

# Pixels of the reel.
SLACK = 5  # The side of the square within which a moved plate may be out of place.
LEAST_WIDTH = 3  # Anything thinner is an edge that is out of place.
JOINED = 9  # Nearer pieces are parts of one thing.
LEAST_AREA = 40
MASK_RIM = 5  # The side of the square by which masks grow, to keep them out of the plates.


class StrayFinder:
    """Compares the frames of a reel with clean plates, which it makes without the run's objects."""

    def __init__(self, run: Run, reel: Reel, workers: Workers) -> None:
        self._reel, self._plates = reel, Plates(STRETCH_SECONDS, workers)
        self._unsettled = lru_cache(2)(self._find_unsettled)

        def view(position: int) -> tuple[Pixels, Mask]:
            small = cv2.resize(
                run[position].labels, reel.shape[::-1], interpolation=cv2.INTER_NEAREST
            )
            return reel[position], cv2.dilate((small > 0).view(np.uint8), _square(MASK_RIM)) == 0

        for position in tracked(range(len(reel)), "background", len(reel)):
            time, camera = reel.times[position], reel.cameras[position]
            self._plates.add(partial(view, position), reel.shape, time, camera)
        self._plates.finish()

    def close(self) -> None:
        self._plates.close()

    def pieces(self, position: int) -> list[Piece]:
        """The things in a frame, without holes and at the run's size."""
        image = self._reel[position]
        own, onto = next(self._plates.around(position))
        unsettled = self._unsettled(self._plates.first_frame(own))
        differs = self._differs(image, own, onto) | warped_mask(unsettled, onto, image.shape[1::-1])
        joined = cv2.morphologyEx(differs.view(np.uint8), cv2.MORPH_CLOSE, _square(JOINED))
        outlines, _ = cv2.findContours(joined, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        return [
            _filled(((outline + 0.5) / self._reel.scale).astype(np.int32))
            for outline in outlines
            if cv2.contourArea(outline) >= LEAST_AREA
        ]

    def _find_unsettled(self, position: int) -> Pixels:
        """255 where a frame's plate differs from one around it. Either may show the object."""
        (own, onto), *others = islice(self._plates.around(position), 1 + OTHER_PLATES)
        picture, known = self._plates.picture(own)[0], self._plates.known(own)[0]
        unsettled = np.zeros(known.shape, bool)
        for rank, (number, to_frame) in enumerate(others):
            between = np.linalg.inv(onto) @ to_frame
            has_moved = largest_shift(between, known.shape) > SHAKE
            zoom = math.sqrt(abs(np.linalg.det(between[:2, :2] / between[2, 2])))
            if not has_moved or (rank < MOVED_PLATES and abs(zoom - 1) < MOST_ZOOM):
                differs = self._differs(picture, number, between) & (known > 0)
                if not has_moved or differs.mean() < MOST_MISFIT:
                    unsettled |= differs
        return 255 * unsettled.view(np.uint8)

    def _differs(self, image: Pixels, number: int, onto: Homography) -> Mask:
        size = image.shape[1::-1]
        known = warped_mask(self._plates.known(number)[0], onto, size)
        sparse = np.s_[::4, ::4]
        if not (shared := known[sparse]).any():
            return np.zeros_like(known)
        plate = warped(self._plates.picture(number)[0], onto, size)
        gain = np.median((image[sparse][shared] + 1.0) / (plate[sparse][shared] + 1.0), axis=0)
        low = high = cv2.transform(plate, np.diag(gain))
        if largest_shift(onto, known.shape) > SHAKE:
            low, high = cv2.erode(low, _square(SLACK)), cv2.dilate(high, _square(SLACK))
        beyond = cv2.split(cv2.max(cv2.subtract(low, image), cv2.subtract(image, high)))
        difference = cv2.blur(np.maximum.reduce(beyond), (3, 3))
        limit = CONTRAST + NOISE_TIMES * np.median(difference[sparse][shared])
        differs = (known & (difference > limit)).view(np.uint8)
        return np.asarray(cv2.morphologyEx(differs, cv2.MORPH_OPEN, _square(LEAST_WIDTH)) > 0)


def _filled(outline: NDArray[np.int32]) -> Piece:
    left, top, width, height = cv2.boundingRect(outline)
    mask = np.zeros((height, width), np.uint8)
    cv2.fillPoly(mask, [outline], 1, offset=(-left, -top))
    return mask > 0, (left, top)


def _square(side: int) -> Pixels:
    return np.ones((side, side), np.uint8)
