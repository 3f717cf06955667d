"""Show HDR video (BT.2100) in 8-bit BT.709.

FFmpeg's scaler can do this too, but takes seconds to start, and either clips all that is brighter
than paper or shows paper as mid-grey.
"""

from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from vseg.arrays import Pixels

PQ, HLG = 16, 18  # FFmpeg's codes for the transfer curves.
BT2020_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]]
)
PQ_WHITE, HLG_WHITE = 203 / 10_000, 0.265  # Where BT.2408 puts white paper, as shares of the peak.
HLG_SYSTEM_GAMMA, DISPLAY_GAMMA = 1.2, 2.4
PEAK = 5.0  # Times the light of white paper: 1,000 nits. Anything brighter looks the same.
KNEE = 0.5  # Times the light of white paper. Darker tones stay, and the rest are compressed.
TOP = 65_535


def tone_map(signal: NDArray[np.uint16], transfer: int, *, wide_gamut: bool) -> Pixels:
    """(H, W, 3) RGB from the same in 16 bits of PQ or HLG."""
    to_light, to_display = _tables(transfer)
    light = to_light.take(signal)
    if wide_gamut:
        light = np.asarray(cv2.transform(light, BT2020_TO_BT709), np.uint16)
    return to_display.take(light)


@cache
def _tables(transfer: int) -> tuple[NDArray[np.uint16], Pixels]:
    ramp = np.linspace(0, 1, TOP + 1)
    light = _pq_light(ramp) / PQ_WHITE if transfer == PQ else _hlg_light(ramp) / HLG_WHITE
    shown = (ramp * PEAK) ** (HLG_SYSTEM_GAMMA if transfer == HLG else 1)
    excess = np.maximum(shown - KNEE, 0)
    shown = np.minimum(shown, KNEE) + excess / (1 + excess / (1 - KNEE))
    return (
        np.round(np.minimum(light / PEAK, 1) * TOP).astype(np.uint16),
        np.round(255 * shown ** (1 / DISPLAY_GAMMA)).astype(np.uint8),
    )


def _pq_light(signal: NDArray[np.float64]) -> NDArray[np.float64]:
    """The EOTF of SMPTE ST 2084."""
    power = signal ** (32 / 2523)
    return (np.maximum(power - 107 / 128, 0) / (2413 / 128 - 2392 / 128 * power)) ** (8192 / 1305)


def _hlg_light(signal: NDArray[np.float64]) -> NDArray[np.float64]:
    """The inverse OETF of ARIB STD-B67."""
    upper = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    return np.where(signal <= 0.5, signal**2 / 3, upper)
