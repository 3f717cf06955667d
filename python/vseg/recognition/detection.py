"""Proposing which classes a picture shows, and roughly where."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from vseg.arrays import Field, Labels, Mask, Pixels
from vseg.recognition.evidence import STRIDE, Evidence
from vseg.recognition.features import room_to_grow
from vseg.recognition.model import Model
from vseg.recognition.portraits import scaled

SCALES = (1.0, 0.6)
"""At which a picture is searched. The second finds objects that are nearer than they were."""
LEAST_GROWTH = 1.25
"""A picture that is this much smaller than the working size is searched enlarged too."""
LEAST_MATCHES = 3
"""That pass the ratio test, in a region that is to be weighed."""
REGION_BLUR, REGION_LOG_ODDS = 1.2, -0.5
"""Regions are the points whose log-odds, blurred by so many points, exceed this."""
AGREEMENT, AGREEMENT_SHARE = 3.0, 0.25
"""Matches agree on the middle within these working pixels plus this share of the radius."""
PROPOSALS = 64
"""Middles that are tried in a region."""
LEAST_SUPPORT, LEAST_KNOWN_SUPPORT = 22.0, 8.0
"""In a new scene and in a known one, for an object of `REFERENCE_RADIUS` working pixels."""
REFERENCE_RADIUS, RADIUS_POWER = 33.0, 0.25
"""A larger object has more points that can agree by chance."""
LEAST_STRENGTH = 0.45
"""A class's best region is proposed with this share of that support; its look must then tell."""
MOST_OVERLAP = 0.5
"""A region that lies further than this within a better one is a second opinion on it."""


@dataclass(frozen=True, slots=True, eq=False)
class Detection:
    """One class in one picture. The maps have the working size."""

    label: int
    strength: float
    """The support of its best region, over the usual least."""
    regions: Mask
    log_odds: Field


def detect(model: Model, lab: Pixels) -> list[Detection]:
    """The classes that a working image may show, best first."""
    scales = {*SCALES, spare} if (spare := room_to_grow(lab)) > LEAST_GROWTH else SCALES
    found = [each for scale in sorted(scales) for each in _detect_at(model, lab, scale)]
    kept: dict[int, Detection] = {}
    taken = np.zeros(lab.shape[:2], np.bool_)
    for each in sorted(found, key=lambda each: -each.strength):
        if each.label not in kept and taken[each.regions].mean() < MOST_OVERLAP:
            kept[each.label] = each
            taken |= each.regions
    return list(kept.values())


def _detect_at(model: Model, lab: Pixels, scale: float) -> Iterator[Detection]:
    image = scaled(lab, scale)
    evidence = Evidence(model, image)
    counts = np.bincount(evidence.labels[evidence.labels > 0])
    for label in np.flatnonzero(counts >= LEAST_MATCHES).tolist():
        log_odds, gains, middles = evidence.of_class(label)
        likely = cv2.GaussianBlur(log_odds, (0, 0), REGION_BLUR) > REGION_LOG_ODDS
        count, regions = cast(tuple[int, Labels], cv2.connectedComponents(likely.view(np.uint8)))
        matches = np.bincount(regions[likely & (evidence.labels == label)], minlength=count)
        radius = model.exemplars.radii[label]
        least = np.interp(evidence.familiarity, (0, 1), (LEAST_SUPPORT, LEAST_KNOWN_SUPPORT))
        least *= (radius / REFERENCE_RADIUS) ** RADIUS_POWER
        strengths = np.zeros(count, np.float32)
        for region in np.flatnonzero(matches >= LEAST_MATCHES):
            inside = regions == region
            strengths[region] = _support(middles[inside], gains[inside], radius) / least
        if (best := float(strengths.max())) >= LEAST_STRENGTH:
            kept = (strengths >= min(best, 1)).astype(np.float32)
            accepted = _enlarged(kept[regions], image, lab) > 0.5
            yield Detection(label, best, accepted, _enlarged(log_odds, image, lab))


def _support(middles: NDArray[np.float32], gains: NDArray[np.float32], radius: float) -> float:
    """The summed gain of the most matches that agree on where the object's middle is."""
    proposals = middles[:: 1 + len(middles) // PROPOSALS]
    misses = np.linalg.norm(proposals[:, None] - middles, axis=2)
    agreeing = misses < AGREEMENT + AGREEMENT_SHARE * radius
    return float((agreeing * np.maximum(gains, 0)).sum(axis=1).max())


def _enlarged(values: Field, image: Pixels, lab: Pixels) -> Field:
    """From the grid of `image` to the pixels of `lab`, of which it is a scaled copy."""
    across, down = (STRIDE * lab.shape[axis] / image.shape[axis] for axis in (1, 0))
    placing = np.array([[across, 0, across / 2], [0, down, down / 2]])
    size = lab.shape[1], lab.shape[0]
    return cast(Field, cv2.warpAffine(values, placing, size, borderMode=cv2.BORDER_REPLICATE))
