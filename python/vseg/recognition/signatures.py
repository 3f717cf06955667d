"""One vector for a crop: its sparse codes, pooled (Zhao 2019, section 8.4), and its colours."""

import numpy as np
from numpy.typing import NDArray

from vseg._core.recognition import sparse_codes
from vseg.recognition.crops import ObjectCrop
from vseg.recognition.features import Vectors

# Stored models hold signatures, so a change to any of these needs a new model format.
ATOMS = 512
ATOMS_IN_CODE = 2
QUADRANT_WEIGHT = 0.5
"""Against the whole object. Quadrants change with the pose, and finer cells still more."""
LIGHTNESS_EDGES = tuple(range(32, 256, 32))
CHROMA_EDGES = tuple(128 + edge for edge in (-28, -12, -4, 4, 12, 24, 40))
"""Of the colour histogram's bins, in 8-bit Lab. They are narrow near grey."""
COLOUR_BINS = (len(LIGHTNESS_EDGES) + 1, len(CHROMA_EDGES) + 1, len(CHROMA_EDGES) + 1)
SIGNATURE_LENGTH = 5 * 2 * ATOMS + int(np.prod(COLOUR_BINS))


def signature(crop: ObjectCrop, features: Vectors, atoms: Vectors) -> NDArray[np.float32]:
    """Of unit length, so that the product of two is their similarity, from 0 to 1."""
    codes = sparse_codes(features, atoms, ATOMS_IN_CODE)
    return _unit(np.concatenate([_unit(_pooled(codes, crop)), _unit(_colours(crop))]))


def _pooled(codes: Vectors, crop: ObjectCrop) -> NDArray[np.float32]:
    """The largest code of each sign in the whole object and in each quadrant of its box."""
    points = crop.points
    quadrants = (2 * points > points.min(axis=0) + points.max(axis=0)) @ (1, 2)
    parts = [codes[quadrants == each] for each in range(4)]
    peaks = np.array(
        [(each.max(axis=0, initial=0), -each.min(axis=0, initial=0)) for each in parts]
    )
    return np.concatenate([peaks.max(axis=0), QUADRANT_WEIGHT * peaks], axis=None)


def _colours(crop: ObjectCrop) -> NDArray[np.float32]:
    colours = crop.lab[crop.points[:, 1], crop.points[:, 0]].T
    bins = tuple(map(np.digitize, colours, (LIGHTNESS_EDGES, CHROMA_EDGES, CHROMA_EDGES)))
    counts = np.zeros(COLOUR_BINS, np.float32)
    np.add.at(counts, bins, 1)
    return np.sqrt(counts.ravel())


def _unit(vector: NDArray[np.float32]) -> NDArray[np.float32]:
    return vector / np.float32(np.sqrt(np.square(vector).sum()) or 1)
