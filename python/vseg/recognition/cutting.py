"""From detections to masks that follow the picture's edges, and look like their class."""

import math
from collections.abc import Mapping
from itertools import count
from typing import NamedTuple, Self

import cv2
import numpy as np

from vseg._core.engine import colour_odds
from vseg._core.labelling import measure_regions
from vseg.arrays import Field, Labels, Mask, Pixels
from vseg.engine import label_objects, sigmoid
from vseg.frames import WorkingImage
from vseg.io.palette import VOID_ID
from vseg.recognition.crops import ObjectCrop, crop_object
from vseg.recognition.detection import Detection, detect
from vseg.recognition.model import Model
from vseg.recognition.options import CutOptions, FindingConfig
from vseg.windows import window


def find_objects(
    model: Model, image: WorkingImage, config: FindingConfig
) -> tuple[Labels, dict[int, tuple[str, float]]]:
    """The ids of a working image, and for each its name and the probability that it is right."""
    detections = dict(enumerate(detect(model, image.lab, config), 1))
    claims = {number: _Claim.of(each, image.lab, config.cut) for number, each in detections.items()}
    numbers = _cut_out(claims, image.lab, config.cut)
    presence = {
        number: _presence(model, each, image.rgb, numbers == number, config.cut)
        for number, each in detections.items()
    }
    accepted = {number: each for number, each in detections.items() if presence[number] > 0}
    if len(accepted) < len(detections):  # The others may have taken pixels from these.
        numbers = _cut_out({number: claims[number] for number in accepted}, image.lab, config.cut)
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


class _Claim(NamedTuple):
    """What a detection says of each pixel."""

    log_odds: Field
    near: Mask

    @classmethod
    def of(cls, detection: Detection, lab: Pixels, options: CutOptions) -> Self:
        distance = cv2.distanceTransform((~detection.region).view(np.uint8), cv2.DIST_L2, 3)
        log_odds = detection.log_odds() - options.remote_penalty * distance
        return cls(_with_colour(log_odds, lab, options), distance <= options.part_reach)


def _cut_out(claims: Mapping[int, _Claim], lab: Pixels, options: CutOptions) -> Labels:
    log_odds = {label: claim.log_odds for label, claim in claims.items()}
    labels = label_objects(log_odds, lab, options.smoothness)
    for label, region in measure_regions(labels).items():
        around = window(region.box)
        own = labels[around] == label
        _, pieces = cv2.connectedComponents(own.view(np.uint8))
        labels[around][own & ~np.isin(pieces, pieces[own & claims[label].near[around]])] = 0
    return labels


def _with_colour(log_odds: Field, lab: Pixels, options: CutOptions) -> Field:
    """Patches blur the outline; the colours that they find in this very picture sharpen it."""
    belief = sigmoid(log_odds)
    colour = colour_odds(lab, belief, 1 - belief, options.colour_cell) + options.colour_bias
    colour = colour.clip(-options.most_colour, options.most_colour)
    return np.asarray(log_odds + colour, np.float32)
