"""From detections to masks that follow the picture's edges."""

from collections.abc import Sequence

import cv2
import numpy as np

from vseg.arrays import Field, Labels, Pixels
from vseg.masks import ColourGrid, label_objects
from vseg.recognition.detection import Detection

# Log-odds, tuned on the DAVIS clips.
COLOUR_WEIGHT, COLOUR_BIAS, MOST_COLOUR = 1.0, 0.5, 4.0
SMOOTHNESS = 10.0
REMOTE_PENALTY = 0.1
"""For each working pixel from the detected regions."""
COLOUR_CELL = 48
"""Working pixels."""
PART_REACH = 10
"""Working pixels. A piece of a mask that is further from the detected regions is something else."""


def cut_out(detections: Sequence[Detection], lab: Pixels) -> Labels:
    """Labels on the working image `lab`."""
    distances = {
        each.label: cv2.distanceTransform((~each.regions).view(np.uint8), cv2.DIST_L2, 3)
        for each in detections
    }
    log_odds = {
        each.label: _with_colour(each.log_odds - REMOTE_PENALTY * distances[each.label], lab)
        for each in detections
    }
    labels = label_objects(log_odds, lab, SMOOTHNESS)
    for label, distance in distances.items():
        own = labels == label
        _, pieces = cv2.connectedComponents(own.view(np.uint8))
        labels[own & ~np.isin(pieces, pieces[own & (distance <= PART_REACH)])] = 0
    return labels


def _with_colour(log_odds: Field, lab: Pixels) -> Field:
    """Patches blur the outline; the colours that they find in this very picture sharpen it."""
    belief = np.asarray(1 / (1 + np.exp(-log_odds)), np.float32)
    grid = ColourGrid(lab.shape[0], lab.shape[1], COLOUR_CELL)
    grid.learn(lab, belief, 1 - belief)
    colour = np.clip(grid.log_odds(lab, 0.5, 1) + COLOUR_BIAS, -MOST_COLOUR, MOST_COLOUR)
    return np.asarray(log_odds + COLOUR_WEIGHT * colour, np.float32)
