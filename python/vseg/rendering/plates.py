"""Clean plates: pictures of the scene without its objects, one for each stretch of a shot."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, zip_longest
from typing import Self, TypeAlias

import cv2
import numpy as np

from vseg.arrays import Mask, Pixels
from vseg.frames.spool import Spool
from vseg.motion.camera import STILL, Homography, grid_points, largest_shift, mapped
from vseg.rendering.filling import inpainted, warped, warped_mask
from vseg.rendering.pyramid import Pyramid
from vseg.workers import Task, Workers

MOST_SAMPLES = 12  # Frames of a stretch whose median makes its plate.
LARGEST_SHIFT = 0.03  # Of the longer side. Further on, parallax and drift would blur the median.
MOST_UNFINISHED = 3  # Plates whose frames wait in memory for a worker.
KEPT_IN_MEMORY = 10  # Plates. The others wait in a temporary file.
JPEG = (cv2.IMWRITE_JPEG_QUALITY, 97, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, 0x111111)  # 4:4:4.
LARGEST_ZOOM = 3.0  # Between a frame and a plate that is still of use to it.
NEAR_PLATES = 6  # Either way. Beyond them, fewer and fewer are tried.

View: TypeAlias = Callable[[], tuple[Pixels, Mask]]
"""Gives a frame and where it is clear of objects. It is called, on any thread, for few frames."""


@dataclass(frozen=True, slots=True, eq=False)
class _Sample:
    view: View
    pose: Homography
    """From the stretch's first frame to this one."""


@dataclass(frozen=True, slots=True, eq=False)
class _Plate:
    first_frame: int
    corner: Homography
    """From its pixels to those of its stretch's first frame."""
    link: Homography | None
    """From the first frame of the stretch before to its own; None at the start of a shot."""


class Plates:
    """Takes every frame in turn, and then gives any frame the plates that may show its ground."""

    def __init__(self, stretch_seconds: float, workers: Workers) -> None:
        self._stretch_seconds, self._workers = stretch_seconds, workers
        self._unfinished: deque[tuple[int, Task[tuple[bytes, bytes]]]] = deque()
        self._spool: Spool[tuple[bytes, bytes]] = Spool()
        self._plates: list[_Plate] = []
        self._frames: list[tuple[int, Homography]] = []
        self._samples: list[_Sample] = []
        self._link: Homography | None = None
        self._shape: tuple[int, ...] = ()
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

    def add(self, view: View, shape: tuple[int, ...], time: float, step: Homography | None) -> None:
        """`step` leads from the frame before, and is None where a shot starts."""
        pose: Homography | None = None if step is None else step @ self._samples[-1].pose
        if pose is None or time - self._start >= self._stretch_seconds or _is_far(pose, shape):
            self._end_stretch(min(self._workers.threads - 1, MOST_UNFINISHED))
            self._link, self._start, pose = pose, time, STILL
        if self._count and (self._count - 1) % self._stride:
            self._samples.pop()  # The newest frame is kept only until there is a newer one.
        if len(self._samples) == MOST_SAMPLES:
            self._samples, self._stride = self._samples[::2], 2 * self._stride
        self._samples.append(_Sample(view, pose))
        self._shape = shape
        self._frames.append((len(self._plates), pose))
        self._count += 1

    def finish(self) -> None:
        """After the last frame."""
        self._end_stretch(0)

    def first_frame(self, number: int) -> int:
        return self._plates[number].first_frame

    def around(self, position: int) -> Iterator[tuple[int, Homography]]:
        """The plates of a frame's shot, nearest first, each with its map onto the frame."""
        own, pose = self._frames[position]
        yield own, pose @ self._plates[own].corner
        both_ways = zip_longest(self._outward(own, pose, -1), self._outward(own, pose, 1))
        yield from filter(None, chain.from_iterable(both_ways))

    def _end_stretch(self, may_wait: int) -> None:
        if samples := self._samples:
            corner, size = _extent(samples, self._shape)
            task = self._workers.submit(_merged, samples, corner, size, self._workers)
            self._unfinished.append((len(self._plates), task))
            self._plates.append(_Plate(len(self._frames) - self._count, corner, self._link))
            self._samples, self._count, self._stride = [], 0, 1
        while len(self._unfinished) > may_wait:
            number, task = self._unfinished.popleft()
            self._spool[number] = self._workers.result(task)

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


def _decoded(data: bytes) -> Pyramid:
    image = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    return Pyramid(np.asarray(image, np.uint8))


def _is_far(pose: Homography, shape: tuple[int, ...]) -> bool:
    return largest_shift(pose, shape) > LARGEST_SHIFT * max(shape)


def _extent(samples: list[_Sample], shape: tuple[int, ...]) -> tuple[Homography, list[int]]:
    """The map from a plate that holds all samples to the first of them, and the plate's size."""
    points = grid_points(shape)
    seen = np.vstack([mapped(np.linalg.inv(sample.pose), points) for sample in samples]).round()
    (left, top), size = seen.min(axis=0), (np.ptp(seen, axis=0) + 1).astype(int).tolist()
    return np.array([[1, 0, left], [0, 1, top], [0, 0, 1]]), size


def _merged(
    samples: list[_Sample], corner: Homography, size: list[int], workers: Workers
) -> tuple[bytes, bytes]:
    """The median of what is clear as a JPEG, and where anything is as a PNG."""
    layers: list[Pixels] = []
    clears: list[Mask] = []

    def lay(sample: _Sample) -> None:
        image, clear = sample.view()
        onto = np.linalg.inv(sample.pose @ corner)
        clear = warped_mask(255 * clear.view(np.uint8), onto, size)
        layer = np.full((*clear.shape, 3), 255, np.uint8)  # Which sorts last.
        cv2.copyTo(warped(image, onto, size), clear.view(np.uint8), layer)
        layers.append(layer)
        clears.append(clear)

    workers.share(lay, samples)
    count = np.add.reduce(clears, dtype=np.uint8)
    _sort(layers)
    median = layers[0]
    for rank in range(1, (len(layers) + 1) // 2):
        cv2.copyTo(layers[rank], (count > 2 * rank).view(np.uint8), median)
    known = count > 0
    # JPEG would bleed the white of the unknown pixels into their neighbours.
    jpeg = cv2.imencode(".jpg", inpainted(median, ~known), JPEG)[1]
    return jpeg.tobytes(), cv2.imencode(".png", 255 * known.view(np.uint8))[1].tobytes()


def _sort(layers: list[Pixels]) -> None:
    """Each pixel across the layers, by odd-even transposition: far quicker than NumPy's sort."""
    spare = np.empty_like(layers[0])
    for turn in range(len(layers)):
        for at in range(turn % 2, len(layers) - 1, 2):
            one, other = layers[at], layers[at + 1]
            layers[at], spare = np.minimum(one, other, out=spare), one
            np.maximum(one, other, out=other)
