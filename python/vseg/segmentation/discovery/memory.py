"""What has been an object is likely to be one still, above all while it rests."""

from collections.abc import Mapping

import cv2
import numpy as np

from vseg.arrays import Field, Labels
from vseg.engine import measure_regions
from vseg.segmentation.discovery.candidate import Candidate
from vseg.segmentation.tuning import MEMORY
from vseg.windows import window


def with_memory(log_odds: Field, carried: Labels, candidates: Mapping[int, Candidate]) -> Field:
    """Raise `log_odds` on the `candidates` that `carried` holds."""
    raised = log_odds.copy()
    for key, region in measure_regions(carried).items():
        if key in candidates and candidates[key].travel > MEMORY.sure_travel:
            around = window(region.box, margin=1)
            # A soft rim lets the cut follow motion that is too slight to move the labels.
            inside = cv2.blur((carried[around] == key).astype(np.float32), (3, 3))
            shortfall = np.maximum(MEMORY.resting_odds - raised[around], 0)
            raised[around] += inside * (MEMORY.carried_odds + _rest(candidates[key]) * shortfall)
    return raised


def _rest(candidate: Candidate) -> float:
    if candidate.active_frames < MEMORY.least_active_frames:
        return 0.0
    return float(np.interp(candidate.speed, MEMORY.resting_speed, (1, 0)))
