"""Giving each blob of a foreground mask to the mover that it continues."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import cv2
import numpy as np

from vseg.arrays import Labels, Mask
from vseg.engine import Region, count_overlaps, measure_regions
from vseg.objects.contest import share_out
from vseg.objects.mover import Mover
from vseg.objects.sighting import View
from vseg.windows import gap, window

LEAST_CLAIM = 0.1
"""A mover claims a blob in which this share of the blob, or of its own pixels, is carried."""
LIMB_SHARE = 0.25
"""A new blob below this share of a mover's area is a part of it..."""
LIMB_REACH = 0.15
"""...if it lies within this share of the mover's size."""
PARTING_REACH = 0.6
"""A part that drifts this share of the mover's size from its body is an object of its own."""
RIVAL_FRAMES = 12
"""For this long a hidden mover may claim a share of the blob that hides it."""


@dataclass(frozen=True, slots=True, eq=False)
class Linked:
    keys: Labels
    """The mover of each pixel."""
    touching: list[list[int]] = field(default_factory=list)
    """The movers of each blob that holds several."""
    parents: dict[int, int] = field(default_factory=dict)
    """For a new key, the mover from which it has parted."""


def link_blobs(
    mask: Mask, carried: Labels, movers: Mapping[int, Mover], view: View, new_keys: Iterator[int]
) -> Linked:
    """`carried` holds the previous frame's keys, moved along the flow."""
    blobs = np.asarray(cv2.connectedComponents(mask.view(np.uint8))[1], np.int32)
    regions = measure_regions(blobs)
    claims = _claims(blobs, regions, carried)
    linked = Linked(np.zeros_like(blobs))
    bodies: dict[int, list[Region]] = defaultdict(list)

    for blob, region in sorted(regions.items(), key=lambda item: -item[1].area):
        around = window(region.box)
        rivals = claims[blob] + _hidden_near(region, movers)
        if claims[blob] and len(rivals) > 1:
            owner = share_out(region.box, {key: movers[key] for key in rivals}, carried, view)
            np.copyto(linked.keys[around], owner, where=blobs[around] == blob)
            linked.touching.append(rivals)
            for key in claims[blob]:
                bodies[key].append(region)
            continue
        key = claims[blob][0] if claims[blob] else _body_near(region, bodies) or next(new_keys)
        if bodies[key] and not _within(region, bodies[key], PARTING_REACH):
            parent, key = key, next(new_keys)
            linked.parents[key] = parent
        bodies[key].append(region)
        np.copyto(linked.keys[around], key, where=blobs[around] == blob)
    return linked


def _claims(blobs: Labels, regions: Mapping[int, Region], carried: Labels) -> dict[int, list[int]]:
    areas = {key: region.area for key, region in measure_regions(carried).items()}
    claims = defaultdict(list)
    for (blob, key), count in count_overlaps(blobs, carried).items():
        if key and count >= LEAST_CLAIM * min(regions[blob].area, areas[key]):
            claims[blob].append(key)
    return claims


def _hidden_near(region: Region, movers: Mapping[int, Mover]) -> list[int]:
    return [
        key
        for key, mover in movers.items()
        if 1 < mover.unseen <= RIVAL_FRAMES
        and mover.strangers
        and gap(mover.expected_box, region.box) == 0
    ]


def _body_near(region: Region, bodies: Mapping[int, list[Region]]) -> int | None:
    for key, parts in bodies.items():
        if (
            parts
            and region.area < LIMB_SHARE * parts[0].area
            and _within(region, parts, LIMB_REACH)
        ):
            return key
    return None


def _within(region: Region, parts: list[Region], reach: float) -> bool:
    """`parts` starts with the largest."""
    return any(gap(region.box, part.box) <= reach * math.sqrt(parts[0].area) for part in parts)
