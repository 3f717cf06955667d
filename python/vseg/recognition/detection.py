"""Proposing which objects a picture shows, and roughly where."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from vseg.arrays import Field, Labels, Mask, Pixels
from vseg.recognition.crops import scaled
from vseg.recognition.evidence import STRIDE, Evidence
from vseg.recognition.features import Vectors, room_to_grow
from vseg.recognition.model import Model
from vseg.recognition.options import DetectionOptions, FindingConfig
from vseg.windows import window_around

PROPOSALS = 64
"""Middles that are tried in a region."""


@dataclass(frozen=True, eq=False)
class Detection:
    """One object in one picture. Maps and lengths have the working size."""

    label: int
    strength: float
    """Its support, over the usual least."""
    region: Mask
    log_odds: Callable[[], Field]
    """Made on demand, since most proposals repeat a better one."""
    middle: NDArray[np.float32]
    radius: float
    pooled: bool
    """Matches to all classes were counted, since look-alikes fail one another's ratio test."""

    @cached_property
    def around(self) -> tuple[slice, slice]:
        return window_around(self.region, 0)

    @cached_property
    def area(self) -> int:
        return int(np.count_nonzero(self.region))


def detect(model: Model, lab: Pixels, config: FindingConfig) -> list[Detection]:
    """The objects that a working image may show, best first."""
    options = config.detection
    scales = (
        (*options.scales, spare)
        if (spare := room_to_grow(lab)) > options.least_growth
        else options.scales
    )
    found: list[Detection] = []
    familiarity = None
    for scale in scales:
        evidence = Evidence(model, scaled(lab, scale), config.evidence, familiarity)
        familiarity = evidence.familiarity
        found += _proposals(model, evidence, lab, scale, options)
    # A pooled region may hold two objects that touch, so it yields to sure ones of a class.
    found.sort(key=lambda each: (each.pooled or each.strength < 1, -each.strength))
    kept: list[Detection] = []
    for each in found:
        if not any(_repeats(each, other, options) for other in kept):
            kept.append(each)
    return _joined(kept, options)


def _repeats(later: Detection, earlier: Detection, options: DetectionOptions) -> bool:
    area = later.area
    if later.pooled or later.label == earlier.label:
        area = min(area, earlier.area)
    shared = later.region[later.around] & earlier.region[later.around]
    return bool(np.count_nonzero(shared) >= options.most_overlap * area)


def _joined(parts: list[Detection], options: DetectionOptions) -> list[Detection]:
    objects: list[Detection] = []
    for part in parts:
        for number, body in enumerate(objects):
            near = np.hypot(*(part.middle - body.middle)) < options.same_object_reach * body.radius
            if near and part.label == body.label:
                objects[number] = replace(body, region=body.region | part.region)
                break
        else:
            objects.append(part)
    return objects


def _proposals(
    model: Model, evidence: Evidence, lab: Pixels, scale: float, options: DetectionOptions
) -> Iterator[Detection]:
    usual = float(np.interp(evidence.familiarity, (0, 1), options.least_support))
    counts = np.bincount(evidence.labels[evidence.labels > 0])
    classes = np.flatnonzero(counts >= options.least_matches).tolist()
    for wanted in [*classes, None] if len(model.names) > 1 else classes:
        votes = evidence.of_class(wanted)
        seeds = votes.log_odds > 0 if wanted is None else evidence.labels == wanted
        for inside in _regions(votes.log_odds, seeds, options):
            label = wanted or int(np.bincount(evidence.nearest[inside & seeds].clip(1)).argmax())
            radius = model.exemplars.radii[label]
            support, middle = _support(votes.middles[inside], votes.gains[inside], radius, options)
            strength = support / (usual * radius**0.25)  # More points agree by chance.
            strength *= options.pooled_share if wanted is None else 1
            if strength >= options.least_strength:
                yield Detection(
                    label,
                    strength,
                    region=_enlarged(inside.astype(np.float32), lab, scale) > 0.5,
                    log_odds=partial(_enlarged, votes.log_odds, lab, scale),
                    middle=middle / np.float32(scale),
                    radius=radius / scale,
                    pooled=wanted is None,
                )


def _regions(log_odds: Field, seeds: Mask, options: DetectionOptions) -> Iterator[Mask]:
    likely = cv2.GaussianBlur(log_odds, (0, 0), options.region_blur) > options.region_log_odds
    regions = cast(Labels, cv2.connectedComponents(likely.view(np.uint8))[1])
    for region in np.flatnonzero(np.bincount(regions[likely & seeds]) >= options.least_matches):
        yield regions == region


def _support(
    middles: Vectors, gains: Field, radius: float, options: DetectionOptions
) -> tuple[float, NDArray[np.float32]]:
    """The most gain of any matches that agree on the object's middle, and that middle."""
    proposals = middles[:: 1 + len(middles) // PROPOSALS]
    across, down = proposals.T[..., None] - middles.T[:, None]
    misses = np.sqrt(across**2 + down**2)
    agreeing = misses < options.agreement + options.agreement_share * radius
    supports = (agreeing * np.maximum(gains, 0)).sum(axis=1)
    return float(supports.max()), proposals[supports.argmax()]


def _enlarged(values: Field, lab: Pixels, scale: float) -> Field:
    """From the grid of a scaled copy of `lab` to its own pixels."""
    placing = STRIDE / scale * np.array([[1, 0, 0.5], [0, 1, 0.5]])
    size = lab.shape[1], lab.shape[0]
    return cast(Field, cv2.warpAffine(values, placing, size, borderMode=cv2.BORDER_REPLICATE))
