"""8-bit 4:2:0 pictures, the usual kind, which the core converts five times as fast as FFmpeg."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple, Self

import av
import numpy as np
from av.video.reformatter import Interpolation

from vseg._core.image import to_rgb, to_yuv
from vseg.arrays import Pixels

BT709, BT601, BT2020 = 1, 6, 9  # H.273's codes. The first is also that of primaries and a curve.
FORMATS = ("yuv420p", "yuvj420p")
LUMA_SHARES = {BT709: (0.2126, 0.0722), BT601: (0.299, 0.114), BT2020: (0.2627, 0.0593)}
"""Of red and blue, for each matrix."""
PROBE_SIDE = 16


class Coding(NamedTuple):
    red_share: float
    blue_share: float
    full_range: bool
    left_sited: bool


@dataclass(frozen=True, slots=True, eq=False)
class Planes:
    """A decoder's own samples, and what they mean."""

    samples: tuple[Pixels, Pixels, Pixels]
    """Rows may be longer than the picture is wide."""
    width: int
    coding: Coding

    @classmethod
    def of(cls, frame: av.VideoFrame, coding: Coding) -> Self:
        luma, blue, red = map(rows_of, frame.planes)
        return cls((luma, blue, red), frame.width, coding)

    def to_rgb(self) -> Pixels:
        return to_rgb(self.samples, self.width, self.coding)


def find_coding(frame: av.VideoFrame, convert: Callable[[av.VideoFrame], Pixels]) -> Coding | None:
    """The one with which the core gives exactly what `convert` does for this kind of frame.

    PyAV does not tell where chroma is sited, so each is tried on noise that has the frame's tags.
    """
    is_even = frame.width % 2 == frame.height % 2 == 0
    if frame.format.name not in FORMATS or not is_even or frame.height <= PROBE_SIDE:
        return None
    probe = frame.reformat(PROBE_SIDE, PROBE_SIDE, interpolation=Interpolation.POINT, threads=1)
    random = np.random.default_rng(0)
    for rows in map(rows_of, probe.planes):
        rows[:] = random.integers(64, 192, rows.shape)
    wanted, either = convert(probe), (False, True)
    codings = (
        Coding(*each, *flags) for each, *flags in product(LUMA_SHARES.values(), either, either)
    )
    return next((c for c in codings if np.array_equal(Planes.of(probe, c).to_rgb(), wanted)), None)


def yuv_frame(image: Pixels, matrix: int, original: Planes | None) -> av.VideoFrame:
    """In the limited range. Pixels that are as `original` shows them keep its very samples."""
    shares = LUMA_SHARES[matrix]
    is_alike = original is not None and original.coding == Coding(*shares, False, True)
    planes = to_yuv(image, shares, original.samples if original and is_alike else None)
    return av.VideoFrame.from_numpy_buffer(planes, "yuv420p")


def rows_of(plane: av.video.plane.VideoPlane) -> Pixels:
    return np.frombuffer(memoryview(plane), np.uint8).reshape(plane.height, -1)
