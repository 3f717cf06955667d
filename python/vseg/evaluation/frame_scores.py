"""Measures of one frame's segmentation, each from 0 to 1."""

import math
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from vseg.arrays import Mask
from vseg.errors import VsegError
from vseg.windows import window_around

VOID = -1
"""The label of truth pixels that are left out of a score."""

BOUNDARY_TOLERANCE = 0.008  # Share of the image diagonal, as in DAVIS.
EDGE_SIGMA = 5.0  # Pixels; the width of the edge region in Thirde (2007), section 3.4.3.
EDGE_REACH = 21  # Pixels; just past the Gaussian's kernel, which ends at four sigmas.

LabelArray: TypeAlias = NDArray[Any]
"""(H, W) ids of any integer type, or a boolean mask."""


def check_shapes(result: LabelArray, truth: LabelArray) -> None:
    """Refuse arrays that NumPy would broadcast into a meaningless score."""
    if truth.ndim != 2 or result.shape != truth.shape:
        raise VsegError(
            f"a result and its truth must have one shape (H, W), not {result.shape} "
            f"and {truth.shape}"
        )


def merged(result: LabelArray, truth: LabelArray) -> tuple[Mask, Mask]:
    """All objects as one mask, for the result and for the truth, without the void pixels."""
    check_shapes(result, truth)
    return (result > 0) & (truth >= 0), truth > 0


def jaccard(result: LabelArray, truth: LabelArray) -> float:
    """DAVIS's J: intersection over union of all objects as one; 1 if both are empty."""
    found, wanted = merged(result, truth)
    union = np.count_nonzero(found | wanted)
    return float(np.count_nonzero(found & wanted) / union) if union else 1.0


def boundary_f(result: LabelArray, truth: LabelArray) -> float:
    """DAVIS's F: the harmonic mean of the precision and recall of the boundary."""
    found, wanted = map(_boundary, merged(result, truth))
    if not (found.any() and wanted.any()):
        return float(found.any() == wanted.any())
    radius = math.ceil(BOUNDARY_TOLERANCE * math.hypot(*truth.shape))
    precision, recall = _share_near(found, wanted, radius), _share_near(wanted, found, radius)
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


def sqd(result: LabelArray, truth: LabelArray) -> float:
    """Thirde's spatial quality of density: the share of pixels that have their true label."""
    check_shapes(result, truth)
    scored = truth >= 0
    return float(np.mean(result[scored] == truth[scored])) if scored.any() else 1.0


def sqed(result: LabelArray, truth: LabelArray) -> float:
    """Thirde's spatial quality of edge density: `sqd` weighted towards the true boundaries.

    The background counts as an object, so that spilling over an edge costs as much as falling
    short of it. The frame's border is no boundary, and a truth without any gives `sqd`.
    """
    check_shapes(result, truth)
    neighbours = np.ones((3, 3), np.uint8)
    edges = cv2.morphologyEx(truth.astype(np.float32), cv2.MORPH_GRADIENT, neighbours) > 0
    window = window_around(edges, EDGE_REACH)
    total = wrong = 0.0
    for label in np.unique(truth[edges & (truth >= 0)]):
        region = truth[window] == label
        boundary = (region & edges[window]).astype(np.float32)
        weights = cv2.GaussianBlur(boundary, (0, 0), EDGE_SIGMA)
        total += weights[region].sum(dtype=np.float64)
        wrong += weights[region & (result[window] != label)].sum(dtype=np.float64)
    return float(1 - wrong / total) if total else sqd(result, truth)


def _boundary(mask: Mask) -> Mask:
    """Pixels that differ from their right, lower or lower-right neighbour."""
    padded = np.pad(mask, ((0, 1), (0, 1)), mode="edge")
    boundary: Mask = (mask ^ padded[:-1, 1:]) | (mask ^ padded[1:, :-1]) | (mask ^ padded[1:, 1:])
    return boundary


def _share_near(points: Mask, targets: Mask, radius: int) -> float:
    """The share of `points` that lie within `radius` of a target."""
    window = window_around(points, radius)
    offsets = np.arange(-radius, radius + 1)
    disk = offsets[:, None] ** 2 + offsets**2 <= radius**2
    reach = cv2.dilate(targets[window].astype(np.uint8), disk.view(np.uint8))
    return float(reach[points[window]].mean())
