"""Random surfaces with detail at every scale, so that flow and features have a hold."""

import colorsys
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from vseg.arrays import Field, Pixels

GROUND_COLOURS = np.array([(52, 84, 66), (88, 122, 78), (140, 146, 100), (176, 164, 136)])
AREA_PER_STONE = 1500  # Pixels.
AREA_PER_PATCH = 220  # Pixels.
GRAIN = 11.0  # Standard deviation of the fine texture, in grey levels.


def ground(side: int, rng: np.random.Generator) -> Pixels:
    """A square of stony meadow that tiles the plane."""
    height = _noise((side, side), 2.0, rng)
    stops = np.linspace(-2, 2, len(GROUND_COLOURS))
    channels = [np.interp(height, stops, channel) for channel in GROUND_COLOURS.T]
    image = np.dstack(channels).astype(np.uint8)
    for _ in range(side**2 // AREA_PER_STONE):
        _spot(image, rng.uniform(60, 190) + rng.uniform(-8, 8, 3), (2, 7), rng)
    return _grainy(image, rng)


def paint(width: int, height: int, hue: float, rng: np.random.Generator) -> Pixels:
    """A patchy coat of one hue, from 0 to 1."""

    def shade(value: float) -> Field:
        colour = colorsys.hsv_to_rgb((hue + rng.uniform(-0.03, 0.03)) % 1, 0.7, value)
        return np.array(colour, np.float32) * 255

    image = np.full((height, width, 3), shade(0.8), np.uint8)
    for _ in range(width * height // AREA_PER_PATCH):
        _spot(image, shade(rng.uniform(0.4, 1)), (2, 8), rng)
    return _grainy(image, rng)


def _spot(
    image: Pixels, colour: NDArray[Any], radii: tuple[int, int], rng: np.random.Generator
) -> None:
    centre = rng.integers(image.shape[1::-1]).tolist()
    axes = rng.integers(*radii, size=2).tolist()
    cv2.ellipse(image, centre, axes, rng.uniform(0, 180), 0, 360, colour.tolist(), -1, cv2.LINE_AA)


def _grainy(image: Pixels, rng: np.random.Generator) -> Pixels:
    grain = GRAIN * _noise((image.shape[0], image.shape[1]), 0.8, rng)
    return np.clip(image + grain[..., None], 0, 255).astype(np.uint8)


def _noise(shape: tuple[int, int], falloff: float, rng: np.random.Generator) -> Field:
    """Periodic noise of unit variance whose amplitude falls as frequency to the `-falloff`."""
    frequency = np.hypot(np.fft.fftfreq(shape[0])[:, None], np.fft.rfftfreq(shape[1]))
    spectrum = np.fft.rfft2(rng.standard_normal(shape)) / (frequency + 0.01) ** falloff
    noise = np.fft.irfft2(spectrum, shape)
    return np.asarray((noise - noise.mean()) / noise.std(), np.float32)
