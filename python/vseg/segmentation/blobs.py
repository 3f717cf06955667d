"""Giving each blob of a foreground mask to the tracks that it continues."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import TypeAlias

import numpy as np

from vseg._core.engine import Sighting, Track, share_out
from vseg._core.labelling import Region, connected_components, count_overlaps, measure_regions
from vseg.arrays import Labels, Mask
from vseg.engine.engine import Proposal
from vseg.engine.moment import Moment
from vseg.engine.options import CONTEST
from vseg.engine.palette import colour_similarity
from vseg.segmentation.tuning import BLOBS
from vseg.windows import gap, window

PieceNamer: TypeAlias = Callable[[int, Sequence[Region], Region], int]
"""From a label, the pieces that have it so far (the main one first) and a further piece, the label
for that piece. A piece that no track claims comes with the label 0."""


def assign_blobs(
    moment: Moment,
    mask: Mask,
    tracks: Mapping[int, Track],
    carried: Labels,
    name_piece: PieceNamer = lambda label, body, piece: label,
) -> Proposal:
    """`carried` holds the last frame's labels, moved along the flow."""
    claims = _Claims(moment, mask, tracks, carried)
    labels, contacts = np.zeros_like(carried), []
    bodies: dict[int, list[Region]] = defaultdict(list)
    for blob in sorted(claims.regions, key=lambda blob: not claims.residents[blob]):
        region, residents, rivals = (
            claims.regions[blob],
            claims.residents[blob],
            claims.rivals(blob),
        )
        around = window(region.box)
        pixels = claims.blobs[around] == blob
        if len(rivals) > 1:
            shared = share_out(
                moment,
                region.box,
                pixels,
                [tracks[label] for label in residents],
                [tracks[label] for label in rivals if label not in residents],
                carried,
                CONTEST,
            )
            np.copyto(labels[around], shared, where=pixels)
            contacts += [rivals] if residents else []
            for label in residents:
                bodies[label].append(region)
            continue
        label = rivals[0] if rivals else _body_near(region, bodies) or name_piece(0, (), region)
        if rivals and bodies[label]:
            label = name_piece(label, bodies[label], region)
        if label:
            bodies[label].append(region)
            np.copyto(labels[around], label, where=pixels)
    return Proposal(labels, contacts)


class _Claims:
    """Which tracks lay claim to each blob. Each resides in the one that holds most of it."""

    def __init__(
        self, moment: Moment, mask: Mask, tracks: Mapping[int, Track], carried: Labels
    ) -> None:
        self._moment, self._tracks = moment, tracks
        self.blobs = connected_components(mask)
        regions = measure_regions(self.blobs).items()
        self.regions = dict(sorted(regions, key=lambda item: -item[1].area))
        self._pixels: dict[int, dict[int, int]] = {label: {} for label in tracks}
        """By label and blob: how many speak for the claim."""

        areas = {label: region.area for label, region in measure_regions(carried).items()}
        for (blob, label), count in count_overlaps(self.blobs, carried).items():
            if blob and label in tracks:
                least = BLOBS.least_claim * min(self.regions[blob].area, areas[label])
                self._pixels[label] |= {blob: count} if count >= least else {}
        for label, track in tracks.items():
            if max(self._pixels[label].values(), default=0) < BLOBS.comparable * track.extent.area:
                self._claim_by_place(label, track)
        for blob in self.regions:
            if not self._is_claimed(blob):
                self._claim_beyond_occluder(blob)

        self.residents: dict[int, list[int]] = defaultdict(list)
        for label, counts in self._pixels.items():
            if counts:
                self.residents[max(counts, key=counts.__getitem__)].append(label)

    def rivals(self, blob: int) -> list[int]:
        """A track that is nearly whole elsewhere has no say in another's blob."""
        residents = self.residents[blob]
        return [
            label
            for label, counts in self._pixels.items()
            if blob in counts
            and (
                label in residents
                or not residents
                or max(counts.values()) < 0.7 * self._tracks[label].extent.area
            )
        ]

    def _claim_by_place(self, label: int, track: Track) -> None:
        """For a track that was hidden, or too quick for the flow."""
        extent, offers = track.extent, []
        box, reach = extent.box, 0 if self._pixels[label] else BLOBS.jump * extent.radius
        for blob, region in self.regions.items():
            if blob in self._pixels[label] or gap(box, region.box) > reach:
                continue
            taken = self._is_claimed(blob)
            pixels = self.blobs[window(region.box)] == blob
            within = int(np.count_nonzero(pixels & (extent.deviations(region.box) < 2)))
            overlaps = track.confirmed and within > 0.2 * min(extent.area, region.area)
            same_size = 0.5 < region.area / extent.area < 2
            if overlaps if taken else (overlaps or same_size) and self._resembles(track, blob):
                offers.append((within, -math.dist(region.centroid, extent.centre), blob))
        if offers:
            within, _, blob = max(offers)
            self._pixels[label][blob] = within

    def _claim_beyond_occluder(self, blob: int) -> None:
        """An object that has lost pixels to a pole owns what comes out just ahead of it."""
        region = self.regions[blob]
        for label, track in self._tracks.items():
            extent, shown = track.extent, sum(self._pixels[label].values())
            if track.confirmed and 0 < shown < extent.area - max(region.area / 2, extent.area / 10):
                is_ahead = np.dot(region.centroid - extent.centre, extent.velocity) > 0
                if is_ahead and gap(extent.box, region.box) < BLOBS.occluder * extent.radius:
                    self._pixels[label][blob] = 0
                    return

    def _is_claimed(self, blob: int) -> bool:
        return any(blob in counts for counts in self._pixels.values())

    def _resembles(self, track: Track, blob: int) -> bool:
        seen = Sighting.of_label(self._moment, self.blobs, blob, self.regions[blob].box)
        return colour_similarity(seen.palette, track.palette) > BLOBS.least_similarity


def _body_near(region: Region, bodies: Mapping[int, list[Region]]) -> int:
    for label, pieces in bodies.items():
        if pieces and region.area < BLOBS.comparable * pieces[0].area:
            reach = BLOBS.limb_reach * math.sqrt(pieces[0].area)
            if any(gap(region.box, piece.box) <= reach for piece in pieces):
                return label
    return 0
