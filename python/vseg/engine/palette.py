"""Comparing the colours of objects."""

import numpy as np

from vseg.arrays import Palette


def similarity(first: Palette, second: Palette) -> float:
    """Bhattacharyya's coefficient: 1 for equal palettes, 0 for ones with no colour in common."""
    return float(np.sqrt(first * second).sum())


def colour_similarity(first: Palette, second: Palette) -> float:
    """The same wherever the colours lie, for comparing a part with the whole."""
    return similarity(first.sum(axis=0), second.sum(axis=0))
