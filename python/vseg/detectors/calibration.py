"""DETR's scores on the scale of other detectors', where 0.2 is weak and 0.5 is sure."""

import numpy as np
from numpy.typing import NDArray

SURE_ODDS = 10.0
"""DETR is trained with a tenth of the weight on "no object", so it overstates the odds as much."""
LARGE = 0.022
"""Of the image: a large object of COCO. Smaller ones need higher odds, in proportion."""


def calibrated(
    scores: NDArray[np.float32], boxes: NDArray[np.float32], image_area: int
) -> NDArray[np.float32]:
    areas = (boxes[:, 2:] - boxes[:, :2]).prod(axis=1).clip(1).astype(float)
    odds = SURE_ODDS * np.maximum(LARGE * image_area / areas, 1)
    pairs = zip(scores, odds / (odds + 1), strict=True)
    mapped = [np.interp(score, (0, 0.5, sure, 1), (0, 0.2, 0.5, 1)) for score, sure in pairs]
    return np.array(mapped, np.float32)
