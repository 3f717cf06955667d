"""Which tracks each proposal belongs to."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from vseg.arrays import Labels
from vseg.engine.palette import colour_similarity
from vseg.tracking.link_odds import Endpoint, best_links, link_odds
from vseg.tracking.options import AssociationOptions, TrackerConfig
from vseg.tracking.proposal import Kind, Proposal
from vseg.tracking.track import Track
from vseg.windows import gap, gaps, overlaps, window

MOSTLY = 0.7
"""A track with this share in one proposal has no say in another's, and with less than the rest of
it anywhere it counts as hidden."""


@dataclass(slots=True, eq=False)
class Claim:
    """A proposal, and the tracks among which its pixels are to be shared."""

    proposal: Proposal
    start: Endpoint
    residents: list[Track] = field(default_factory=list)
    """Those whose home it is. Without any, it may be something new."""
    neighbours: list[Track] = field(default_factory=list)
    """Those that reach into it, the one that reaches furthest first."""
    is_limb: bool = False
    """It has no residents, and is too small and too near its neighbour to be an object."""


def associate(
    tracks: Sequence[Track], claims: Sequence[Claim], carried: Labels, config: TrackerConfig
) -> None:
    """Fill the claims. `carried` holds the last frame's labels, moved along the flow.

    One assignment pairs tracks with proposals. A track that is left over has merged into the blob
    that it overlaps, and a blob that is left over has come off the track that overlaps it.
    """
    if not (tracks and claims):
        return
    options, proposals = config.association, [claim.proposal for claim in claims]
    shares = _shares(tracks, proposals, carried, options)
    odds = link_odds([each.end for each in tracks], [each.start for each in claims], config.link)
    odds += options.flow_weight * (shares - shares.max(axis=1, keepdims=True))
    odds -= options.weak_odds * np.array([max(1 - 2 * each.score, 0) for each in proposals])
    odds -= options.renaming_odds * _renamed(tracks, proposals)
    rows = {track.label: row for row, track in enumerate(tracks)}
    named = {rows[each.label]: at for at, each in enumerate(proposals) if each.label in rows}
    labels = {each.label for each in proposals}
    is_named = np.array([each.label is not None for each in proposals])
    odds[list(named)] = odds[:, is_named] = -np.inf
    homes = named | best_links(odds)

    taken = {*homes.values(), *np.flatnonzero(is_named).tolist()}
    shares[:, [each.kind is Kind.WHOLE for each in proposals]] = 0
    shares[np.outer([each.label in labels for each in tracks], is_named)] = 0
    for row, column in sorted(np.argwhere(shares).tolist(), key=lambda at: -shares[*at]):
        track, claim = tracks[row], claims[column]
        if row not in homes:
            alike = colour_similarity(track.palette, claim.proposal.seen.palette)
            if column in taken or alike > options.least_similarity:
                homes[row] = column
        elif column != homes[row] and not (column in taken and shares[row, homes[row]] > MOSTLY):
            claim.neighbours.append(track)
    for row, column in sorted(homes.items()):
        claims[column].residents.append(tracks[row])
        tracks[row].home = proposals[column]
    _attach_limbs(tracks, claims, options)
    _mark_contacts([each for each in tracks if each.kind is Kind.WHOLE and each.confirmed], options)


def _renamed(tracks: Sequence[Track], proposals: Sequence[Proposal]) -> NDArray[np.bool_]:
    """Whether each proposal has a class, and each track another."""
    renamed = np.zeros((len(tracks), len(proposals)), bool)
    for column, name in enumerate(each.name for each in proposals):
        for row, known in enumerate(each.identity.name for each in tracks if name):
            renamed[row, column] = known not in (None, name)
    return renamed


def _mark_contacts(boxed: Sequence[Track], options: AssociationOptions) -> None:
    """Where two objects of one class meet, a detector's box may hold either or both."""
    boxes = [each.home.box if each.home else each.extent.box for each in boxed]
    for row, column in np.argwhere(overlaps(boxes, boxes) > options.contact).tolist():
        one, other = boxed[row], boxed[column]
        one.crowded |= one is not other and one.identity.name == other.identity.name


def _shares(
    tracks: Sequence[Track],
    proposals: Sequence[Proposal],
    carried: Labels,
    options: AssociationOptions,
) -> NDArray[np.float64]:
    """The share of each track that lies in each proposal: by the flow, or else by its course."""
    labels = np.array([[each.label] for each in tracks])
    areas = np.array([[each.extent.area] for each in tracks])
    pixels = np.zeros((len(tracks), len(proposals)))
    for column, proposal in enumerate(proposals):
        pixels[:, column] = (carried[window(proposal.box)][proposal.mask] == labels).sum(axis=1)
    for row in np.flatnonzero(pixels.max(axis=1) < (1 - MOSTLY) * areas[:, 0]).tolist():
        extent, box = tracks[row].extent, tracks[row].extent.box
        for column, proposal in enumerate(proposals if tracks[row].confirmed else ()):
            if not gap(box, proposal.box):
                within = np.count_nonzero(proposal.mask & (extent.deviations(proposal.box) < 2))
                pixels[row, column] = max(pixels[row, column], within / 2)
    least = options.least_support * np.minimum([each.seen.area for each in proposals], areas)
    return np.where(pixels < least, 0, pixels / areas)


def _attach_limbs(
    tracks: Sequence[Track], claims: Sequence[Claim], options: AssociationOptions
) -> None:
    homes = {track: track.home.box for track in tracks if track.home is not None}
    loose = [each for each in claims if not each.residents and each.proposal.may_be_limb]
    if not (homes and loose):
        return
    bodies = list(homes)
    radii = gaps([each.proposal.box for each in loose], list(homes.values()))
    radii /= [each.extent.radius for each in bodies]
    for claim, distances in zip(loose, radii, strict=True):
        at = bodies.index(claim.neighbours[0]) if claim.neighbours else int(distances.argmin())
        is_small = claim.proposal.seen.area < options.limb_area * bodies[at].extent.area
        if is_small and distances[at] < options.limb_reach:
            claim.is_limb, claim.neighbours = True, claim.neighbours or [bodies[at]]
