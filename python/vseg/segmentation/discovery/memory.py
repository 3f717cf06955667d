"""What has been an object is likely to be one still, above all while it rests."""

from collections.abc import Mapping

import cv2
import numpy as np

from vseg.arrays import Field, Labels
from vseg.engine import measure_regions
from vseg.segmentation.discovery.candidate import Candidate
from vseg.windows import window

SURE_TRAVEL = 10.0
"""Working pixels. An object that has never got this far earns no trust: it may only sway."""
CARRIED_ODDS = 1.0
"""Log-odds in favour of the pixels that flow carries from such an object."""

RESTING_ODDS = 3.0
"""Log-odds of those pixels, whatever motion says, while it rests..."""
LEAST_ACTIVE_FRAMES = 8
"""...if it has clearly moved for this long."""
RESTING_SPEED = (0.25, 0.6)
"""Working pixels a frame. It rests fully below the first, and not at all above the second."""


def with_memory(log_odds: Field, carried: Labels, candidates: Mapping[int, Candidate]) -> Field:
    """Raise `log_odds` on the `candidates` that `carried` holds."""
    raised = log_odds.copy()
    for key, region in measure_regions(carried).items():
        if key in candidates and candidates[key].travel > SURE_TRAVEL:
            around = window(region.box, margin=1)
            # A soft rim lets the cut follow motion that is too slight to move the labels.
            inside = cv2.blur((carried[around] == key).astype(np.float32), (3, 3))
            shortfall = np.maximum(RESTING_ODDS - raised[around], 0)
            raised[around] += inside * (CARRIED_ODDS + _rest(candidates[key]) * shortfall)
    return raised


def _rest(candidate: Candidate) -> float:
    if candidate.active_frames < LEAST_ACTIVE_FRAMES:
        return 0.0
    return float(np.interp(candidate.speed, RESTING_SPEED, (1, 0)))
