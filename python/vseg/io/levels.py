"""Map samples of more than 8 bits to 8, with one scale for a whole clip."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from vseg.arrays import Pixels

Samples: TypeAlias = NDArray[Any]
"""(H, W) grey or (H, W, 3) RGB, of any integer or float type."""

SENSOR_DEPTHS = (8, 10, 12, 14, 16, 24, 32)  # Bits that cameras put into a wider sample.
PROBES = 8  # Frames, spread over the clip, that choose the scale. The first alone may be dark.
BAND = (0.1, 99.9)  # Percentiles that bound the values in use, without dead and hot pixels.
NARROW = 0.25  # Share of the range. Thermal and scientific cameras use less.
HEADROOM = 0.15  # Share of the band that is added at each end, for frames that were not probed.
BAND_SAMPLES = 100_000  # From each probed frame.


@dataclass(frozen=True, slots=True)
class Levels:
    """The sample values that are shown as black and as white."""

    black: float
    white: float

    @classmethod
    def of(cls, frames: Iterable[Samples]) -> Self:
        """The smallest usual range that holds the frames, or the narrow band that grey ones use."""
        low = high = 0.0
        floats, greys = False, []
        for frame in frames:
            low, high = min(low, float(frame.min())), max(high, float(frame.max()))
            floats |= frame.dtype.kind == "f"
            if frame.ndim == 2:
                greys.append(frame.ravel()[:: frame.size // BAND_SAMPLES | 1].astype(float))
        black, white = usual_range(low, high, floats=floats)
        band = _narrow_band(np.concatenate(greys), white - black) if greys else None
        return cls(*band or (black, white))

    def apply(self, samples: Samples) -> Pixels:
        """(H, W, 3) RGB."""
        scaled = (samples.astype(np.float32) - self.black) * (255 / (self.white - self.black))
        pixels: Pixels = scaled.round().clip(0, 255).astype(np.uint8, order="C")
        return pixels if pixels.ndim == 3 else np.dstack([pixels] * 3)


def usual_range(low: float, high: float, *, floats: bool = False) -> tuple[float, float]:
    """The smallest range of a usual bit depth, signed if need be, that holds `low` to `high`."""
    if floats and high < 2 and low > -2:  # Renderers overshoot 0 and 1 a little.
        return (0.0 if low > -NARROW else -1.0), 1.0
    for bits in SENSOR_DEPTHS:
        black = -(2.0 ** (bits - 1)) if low < 0 else 0.0
        if black <= low and high < black + 2**bits:
            return black, black + 2**bits - 1
    return low, high


def probe_positions(count: int) -> list[int]:
    """Which of `count` frames choose the scale."""
    return sorted({(count - 1) * step // (PROBES - 1) for step in range(PROBES)})


def _narrow_band(values: NDArray[np.float64], full: float) -> tuple[float, float] | None:
    """None where stretching would bring out nothing, as in 8-bit data that was only widened."""
    low, high = map(float, np.percentile(values, BAND))
    width = high - low
    distinct = len(np.unique(values[(low <= values) & (values <= high)]))
    if width >= NARROW * full or distinct <= 2 * (255 * width / full + 1):
        return None
    # More than one grey level for each of the sensor's steps would only magnify its noise.
    half = max(width * (1 + 2 * HEADROOM), 255 * width / (distinct - 1)) / 2
    return (low + high) / 2 - half, (low + high) / 2 + half
