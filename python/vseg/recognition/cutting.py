"""From detections to masks that follow the picture's edges, and look like their class."""

import math
from collections.abc import Mapping
from itertools import count

import cv2
import numpy as np

from vseg._core.engine import colour_odds
from vseg.arrays import Field, Labels, Mask, Pixels
from vseg.engine import label_objects, sigmoid
from vseg.frames import WorkingImage
from vseg.io.palette import VOID_ID
from vseg.recognition.crops import ObjectCrop, crop_object
from vseg.recognition.detection import Detection, detect
from vseg.recognition.model import Model
from vseg.recognition.options import CutOptions, FindingConfig


def find_objects(
    model: Model, image: WorkingImage, config: FindingConfig
) -> tuple[Labels, dict[int, tuple[str, float]]]:
    """The ids of a working image, and for each its name and the probability that it is right."""
    detections = dict(enumerate(detect(model, image.lab, config), 1))
    numbers = _cut_out(detections, image.lab, config.cut)
    presence = {
        number: _presence(model, each, image.rgb, numbers == number, config.cut)
        for number, each in detections.items()
    }
    accepted = {number: each for number, each in detections.items() if presence[number] > 0}
    if len(accepted) < len(detections):  # The others may have taken pixels from these.
        numbers = _cut_out(accepted, image.lab, config.cut)
    spare_ids = (id for id in count(len(model.names) + 1) if id != VOID_ID)
    labels, found = np.zeros_like(numbers), {}
    for number, each in accepted.items():
        labels[numbers == number] = id = next(spare_ids) if each.label in found else each.label
        found[id] = model.names[each.label - 1], 1 / (1 + math.exp(-presence[number]))
    return labels, found


def _presence(
    model: Model, detection: Detection, rgb: Pixels, mask: Mask, options: CutOptions
) -> float:
    """Patches alone take any object with the right outline; as a whole it must look right too."""
    if not mask.any():
        return -math.inf
    _, pieces = cv2.connectedComponents(mask.view(np.uint8))
    largest = pieces == np.bincount(pieces[mask].astype(np.int32)).argmax()
    crop = ObjectCrop.of(*crop_object(rgb, largest))
    similarity = model.classifier.similarity(crop, model.projection, detection.label)
    surplus = similarity - options.neutral_similarity
    return (
        options.strength_weight * math.log(detection.strength) + options.similarity_weight * surplus
    )


def _cut_out(detections: Mapping[int, Detection], lab: Pixels, options: CutOptions) -> Labels:
    distances = {
        label: cv2.distanceTransform((~each.region).view(np.uint8), cv2.DIST_L2, 3)
        for label, each in detections.items()
    }
    log_odds = {
        label: _with_colour(each.log_odds - options.remote_penalty * distances[label], lab, options)
        for label, each in detections.items()
    }
    labels = label_objects(log_odds, lab, options.smoothness)
    for label, distance in distances.items():
        own = labels == label
        _, pieces = cv2.connectedComponents(own.view(np.uint8))
        labels[own & ~np.isin(pieces, pieces[own & (distance <= options.part_reach)])] = 0
    return labels


def _with_colour(log_odds: Field, lab: Pixels, options: CutOptions) -> Field:
    """Patches blur the outline; the colours that they find in this very picture sharpen it."""
    belief = sigmoid(log_odds)
    colour = colour_odds(lab, belief, 1 - belief, options.colour_cell) + options.colour_bias
    colour = colour.clip(-options.most_colour, options.most_colour)
    return np.asarray(log_odds + colour, np.float32)
