"""Clean plates: pictures of the scene without its objects, one for each stretch of a shot."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, zip_longest
from typing import Self

import cv2
import numpy as np

from vseg.arrays import Mask, Pixels
from vseg.frames.spool import Spool
from vseg.motion.camera import STILL, Homography, grid_points, largest_shift, mapped
from vseg.rendering.filling import inpainted, warped, warped_mask

MOST_SAMPLES = 12  # Frames of a stretch whose median makes its plate.
LARGEST_SHIFT = 0.03  # Of the longer side. Further on, parallax and drift would blur the median.
KEPT_IN_MEMORY = 10  # Plates. The others wait in a temporary file.
JPEG = (cv2.IMWRITE_JPEG_QUALITY, 97, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, 0x111111)  # 4:4:4.
LARGEST_ZOOM = 3.0  # Between a frame and a plate that is still of use to it.
NEAR_PLATES = 6  # Either way. Beyond them, fewer and fewer are tried.


@dataclass(frozen=True, slots=True, eq=False)
class _Sample:
    image: Pixels
    clear: Mask
    pose: Homography
    """From the stretch's first frame to this one."""


@dataclass(frozen=True, slots=True, eq=False)
class _Plate:
    corner: Homography
    """From its pixels to those of its stretch's first frame."""
    link: Homography | None
    """From the first frame of the stretch before to its own; None at the start of a shot."""


class Plates:
    """Takes every frame in turn, and then gives any frame the plates that may show its ground."""

    def __init__(self, stretch_seconds: float) -> None:
        self._stretch_seconds = stretch_seconds
        self._spool: Spool[tuple[bytes, bytes]] = Spool()
        self._plates: list[_Plate] = []
        self._frames: list[tuple[int, Homography]] = []
        self._samples: list[_Sample] = []
        self._link: Homography | None = None
        self._start, self._count, self._stride = 0.0, 0, 1
        self.picture = lru_cache(KEPT_IN_MEMORY)(lambda number: _decoded(self._spool[number][0]))
        self.known = lru_cache(2 * KEPT_IN_MEMORY)(lambda number: _decoded(self._spool[number][1]))
        """255 where some frame showed the ground."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._spool.close()

    def add(self, image: Pixels, clear: Mask, time: float, step: Homography | None) -> None:
        """`step` leads from the frame before, and is None where a shot starts."""
        pose: Homography | None = None if step is None else step @ self._samples[-1].pose
        if (
            pose is None
            or time - self._start >= self._stretch_seconds
            or _is_far(pose, clear.shape)
        ):
            self.finish()
            self._link, self._start, pose = pose, time, STILL
        if self._count and (self._count - 1) % self._stride:
            self._samples.pop()  # The newest frame is kept only until there is a newer one.
        if len(self._samples) == MOST_SAMPLES:
            self._samples, self._stride = self._samples[::2], 2 * self._stride
        self._samples.append(_Sample(image, clear, pose))
        self._frames.append((len(self._plates), pose))
        self._count += 1

    def finish(self) -> None:
        """End the stretch."""
        if not self._samples:
            return
        picture, known, corner = _merged(self._samples)
        jpeg, png = cv2.imencode(".jpg", picture, JPEG)[1], cv2.imencode(".png", known)[1]
        self._spool[len(self._plates)] = jpeg.tobytes(), png.tobytes()
        self._plates.append(_Plate(corner, self._link))
        self._samples, self._count, self._stride = [], 0, 1

    def around(self, position: int) -> Iterator[tuple[int, Homography]]:
        """The plates of a frame's shot, nearest first, each with its map onto the frame."""
        own, pose = self._frames[position]
        yield own, pose @ self._plates[own].corner
        both_ways = zip_longest(self._outward(own, pose, -1), self._outward(own, pose, 1))
        yield from filter(None, chain.from_iterable(both_ways))

    def _outward(self, own: int, pose: Homography, way: int) -> Iterator[tuple[int, Homography]]:
        number, due = own, 1
        while 0 <= number + way < len(self._plates):
            link = self._plates[max(number, number + way)].link
            if link is None:
                return
            number, pose = number + way, pose @ (np.linalg.inv(link) if way > 0 else link)
            if not LARGEST_ZOOM**-2 < np.linalg.det(pose[:2, :2] / pose[2, 2]) < LARGEST_ZOOM**2:
                return
            if abs(number - own) >= due:
                due += 1 + due // NEAR_PLATES
                yield number, pose @ self._plates[number].corner


def _decoded(data: bytes) -> Pixels:
    return np.asarray(cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED), np.uint8)


def _is_far(pose: Homography, shape: tuple[int, ...]) -> bool:
    return largest_shift(pose, shape) > LARGEST_SHIFT * max(shape)


def _merged(samples: list[_Sample]) -> tuple[Pixels, Pixels, Homography]:
    """The median of what is clear, where anything is, and the map to the first sample."""
    points = grid_points(samples[0].clear.shape)
    seen = np.vstack([mapped(np.linalg.inv(sample.pose), points) for sample in samples]).round()
    (left, top), size = seen.min(axis=0), (np.ptp(seen, axis=0) + 1).astype(int).tolist()
    corner = np.array([[1, 0, left], [0, 1, top], [0, 0, 1]])
    layers, count = [], np.zeros(size[::-1], np.uint8)
    for sample in samples:
        onto = np.linalg.inv(sample.pose @ corner)
        clear = warped_mask(255 * sample.clear.view(np.uint8), onto, size)
        layer = warped(sample.image, onto, size)
        layers.append(np.where(clear[..., None], layer, np.uint8(255)))  # Which sorts last.
        count += clear
    _sort(layers)
    median = layers[0]
    for rank in range(1, (len(layers) + 1) // 2):
        cv2.copyTo(layers[rank], (count > 2 * rank).view(np.uint8), median)
    known = count > 0
    # JPEG would bleed the white of the unknown pixels into their neighbours.
    return inpainted(median, ~known), 255 * known.view(np.uint8), corner


def _sort(layers: list[Pixels]) -> None:
    """Each pixel across the layers, by odd-even transposition: far quicker than NumPy's sort."""
    for turn in range(len(layers)):
        for at in range(turn % 2, len(layers) - 1, 2):
            pair = layers[at], layers[at + 1]
            layers[at], layers[at + 1] = np.minimum(*pair), np.maximum(*pair)
