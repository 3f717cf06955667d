"""Dense SIFT and colour descriptors, reduced to the features that a model stores."""

import math
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from vseg._core.recognition import FEATURE_LENGTH, describe, project
from vseg.arrays import Pixels
from vseg.frames import Preset, WorkingImage, to_working_size

Vectors: TypeAlias = NDArray[np.float32]
"""(N, length): one row for each point."""

PixelIndices: TypeAlias = NDArray[np.int32]
"""(N, 2) x and y."""

WORKING_SIZE = Preset(working_area=427 * 240)
"""Stored features were taken at this area, so it stays when the presets of `segment` change."""


@dataclass(frozen=True, slots=True, eq=False)
class Projection:
    """The principal components of a model's descriptors."""

    mean: NDArray[np.float32]
    basis: NDArray[np.float32]

    @classmethod
    def fit(cls, descriptors: Vectors) -> Self:
        mean = descriptors.mean(axis=0)
        centred = descriptors - mean
        _, axes = np.linalg.eigh((centred.T @ centred).astype(np.float64))
        return cls(mean, np.ascontiguousarray(axes[:, ::-1][:, :FEATURE_LENGTH], np.float32))

    def reduce(self, descriptors: Vectors) -> Vectors:
        return project(descriptors - self.mean, self.basis)

    def features(self, lab: Pixels, points: PixelIndices) -> Vectors:
        descriptors = describe(lab, points)
        descriptors -= self.mean
        return project(descriptors, self.basis)


def working_image(image: Pixels) -> WorkingImage:
    return to_working_size(image, WORKING_SIZE)


def room_to_grow(image: Pixels) -> float:
    """The factor, up to 2, by which a working image can be enlarged within the working area."""
    return min(math.sqrt(WORKING_SIZE.working_area / (image.shape[0] * image.shape[1])), 2.0)


def tile_centres(shape: tuple[int, ...], stride: int) -> NDArray[np.int32]:
    """(rows, columns, 2) x and y of the middles of the squares that tile an image."""
    x, y = (np.arange(stride // 2, side, stride, dtype=np.int32) for side in (shape[1], shape[0]))
    return np.dstack(np.meshgrid(x, y))
