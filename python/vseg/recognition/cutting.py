"""From detections to masks that follow the picture's edges, and look like their class."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from vseg.arrays import Field, Labels, Mask, Pixels
from vseg.flow import WorkingImage
from vseg.masks import ColourGrid, label_objects
from vseg.recognition.detection import Detection, detect
from vseg.recognition.model import Model
from vseg.recognition.portraits import Portrait, close_up

# Log-odds, tuned on the DAVIS clips.
COLOUR_WEIGHT, COLOUR_BIAS, MOST_COLOUR = 1.0, 0.5, 4.0
STRENGTH_WEIGHT, LIKENESS_WEIGHT, NEUTRAL_LIKENESS = 3.5, 11.0, 0.54
SMOOTHNESS = 16.0
REMOTE_PENALTY = 0.1
"""For each working pixel from the detected regions."""
COLOUR_CELL = 48
"""Working pixels."""
PART_REACH = 10
"""Working pixels. A piece of a mask that is further from the detected regions is something else."""


def find_objects(model: Model, image: WorkingImage) -> tuple[Labels, dict[int, float]]:
    """The labels of a working image, and the probability that each class in them is right."""
    detections = detect(model, image.lab)
    labels, scores = _cut_out(detections, image.lab), {}
    for each in detections:
        mask = labels == each.label
        if mask.any() and (log_odds := _presence(model, each, image.rgb, mask)) > 0:
            scores[each.label] = 1 / (1 + math.exp(-log_odds))
        else:
            labels[mask] = 0
    return labels, scores


def _presence(model: Model, detection: Detection, rgb: Pixels, mask: Mask) -> float:
    """Patches alone take any object with the right outline; as a whole it must look right too."""
    _, pieces = cv2.connectedComponents(mask.view(np.uint8))
    largest = pieces == np.bincount(pieces[mask].astype(np.int32)).argmax()
    _, likeness = model.classifier.judge(Portrait.of(*close_up(rgb, largest)), model.projection)
    surplus = float(likeness[detection.label - 1]) - NEUTRAL_LIKENESS
    return STRENGTH_WEIGHT * math.log(detection.strength) + LIKENESS_WEIGHT * surplus


def _cut_out(detections: Sequence[Detection], lab: Pixels) -> Labels:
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
