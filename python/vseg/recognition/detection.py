"""Proposing which objects a picture shows, and roughly where."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from vseg.arrays import Field, Labels, Mask, Pixels
from vseg.recognition.evidence import STRIDE, Evidence
from vseg.recognition.features import Vectors, room_to_grow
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
"""A region is proposed with this share of that support; its look must then tell."""
POOLED_SHARE = 0.6
"""Of the support that counts when all classes may match, as some always do by chance."""
MOST_OVERLAP = 0.5
"""A region that lies further than this within a better one is a second opinion on it."""
SAME_OBJECT_REACH = 1.5
"""Regions of a class whose middles lie within this many of its radii are parts of one object."""


@dataclass(frozen=True, slots=True, eq=False)
class Detection:
    """One object in one picture. Maps and lengths have the working size."""

    label: int
    strength: float
    """Its support, over the usual least."""
    region: Mask
    log_odds: Field
    middle: NDArray[np.float32]
    radius: float
    pooled: bool
    """Matches to all classes were counted, since look-alikes fail one another's ratio test."""


def detect(model: Model, lab: Pixels) -> list[Detection]:
    """The objects that a working image may show, best first."""
    scales = (*SCALES, spare) if (spare := room_to_grow(lab)) > LEAST_GROWTH else SCALES
    found: list[Detection] = []
    familiarity = None
    for scale in scales:
        evidence = Evidence(model, scaled(lab, scale), familiarity)
        familiarity = evidence.familiarity
        found += _proposals(model, evidence, lab, scale)
    # A pooled region may hold two objects that touch, so it yields to sure ones of a class.
    found.sort(key=lambda each: (each.pooled or each.strength < 1, -each.strength))
    kept: list[Detection] = []
    for each in found:
        if not any(_repeats(each, other) for other in kept):
            kept.append(each)
    return _joined(kept)


def _repeats(later: Detection, earlier: Detection) -> bool:
    area = np.count_nonzero(later.region)
    if later.pooled or later.label == earlier.label:
        area = min(area, np.count_nonzero(earlier.region))
    return bool(np.count_nonzero(later.region & earlier.region) >= MOST_OVERLAP * area)


def _joined(parts: list[Detection]) -> list[Detection]:
    objects: list[Detection] = []
    for part in parts:
        for number, body in enumerate(objects):
            near = np.hypot(*(part.middle - body.middle)) < SAME_OBJECT_REACH * body.radius
            if near and part.label == body.label:
                objects[number] = replace(body, region=body.region | part.region)
                break
        else:
            objects.append(part)
    return objects


def _proposals(model: Model, evidence: Evidence, lab: Pixels, scale: float) -> Iterator[Detection]:
    usual = float(np.interp(evidence.familiarity, (0, 1), (LEAST_SUPPORT, LEAST_KNOWN_SUPPORT)))
    counts = np.bincount(evidence.labels[evidence.labels > 0])
    classes = np.flatnonzero(counts >= LEAST_MATCHES).tolist()
    for wanted in [*classes, None] if len(model.names) > 1 else classes:
        votes = evidence.of_class(wanted)
        seeds = votes.log_odds > 0 if wanted is None else evidence.labels == wanted
        for inside in _regions(votes.log_odds, seeds):
            label = wanted or int(np.bincount(evidence.nearest[inside & seeds].clip(1)).argmax())
            radius = model.exemplars.radii[label]
            support, middle = _support(votes.middles[inside], votes.gains[inside], radius)
            strength = support / (usual * (radius / REFERENCE_RADIUS) ** RADIUS_POWER)
            strength *= POOLED_SHARE if wanted is None else 1
            if strength >= LEAST_STRENGTH:
                yield Detection(
                    label,
                    strength,
                    region=_enlarged(inside.astype(np.float32), lab, scale) > 0.5,
                    log_odds=_enlarged(votes.log_odds, lab, scale),
                    middle=middle / np.float32(scale),
                    radius=radius / scale,
                    pooled=wanted is None,
                )


def _regions(log_odds: Field, seeds: Mask) -> Iterator[Mask]:
    likely = cv2.GaussianBlur(log_odds, (0, 0), REGION_BLUR) > REGION_LOG_ODDS
    regions = cast(Labels, cv2.connectedComponents(likely.view(np.uint8))[1])
    for region in np.flatnonzero(np.bincount(regions[likely & seeds]) >= LEAST_MATCHES):
        yield regions == region


def _support(middles: Vectors, gains: Field, radius: float) -> tuple[float, NDArray[np.float32]]:
    """The most gain of any matches that agree on the object's middle, and that middle."""
    proposals = middles[:: 1 + len(middles) // PROPOSALS]
    misses = np.linalg.norm(proposals[:, None] - middles, axis=2)
    agreeing = misses < AGREEMENT + AGREEMENT_SHARE * radius
    supports = (agreeing * np.maximum(gains, 0)).sum(axis=1)
    return float(supports.max()), proposals[supports.argmax()]


def _enlarged(values: Field, lab: Pixels, scale: float) -> Field:
    """From the grid of a scaled copy of `lab` to its own pixels."""
    placing = STRIDE / scale * np.array([[1, 0, 0.5], [0, 1, 0.5]])
    size = lab.shape[1], lab.shape[0]
    return cast(Field, cv2.warpAffine(values, placing, size, borderMode=cv2.BORDER_REPLICATE))
