"""One contest for the pixels: among the tracks that claim a proposal, and among outlines."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

import numpy as np

from vseg._core.engine import ContestOptions, redetect, settle, share_out
from vseg.arrays import Field, Labels
from vseg.engine.moment import Moment
from vseg.tracking.association import Claim
from vseg.tracking.track import Track
from vseg.windows import window

OutlineHints: TypeAlias = Callable[[Track], tuple[Field | None, Field | None]]
"""Log-odds at the working size: to add to an outline's own, and to replace those of its looks."""


def share_proposals(
    moment: Moment, claims: Iterable[Claim], carried: Labels, options: ContestOptions
) -> Labels:
    """Paint each proposal with the labels of the tracks that win its pixels."""
    labels = np.zeros(moment.image.shape[:2], np.int32)
    painted: dict[int, Track] = {}
    for claim in claims:
        box, mask, canvas = (
            claim.proposal.box,
            claim.proposal.mask,
            labels[window(claim.proposal.box)],
        )
        residents, others = claim.residents, claim.neighbours
        if not (residents or others):
            continue
        held = canvas[mask]
        if held.any():  # Boxes overlap, and only what they share is contested.
            contested = mask & (canvas > 0)
            rivals = [*residents, *others, *(painted[each] for each in np.unique(held[held > 0]))]
            np.copyto(
                canvas,
                share_out(moment, box, contested, (), rivals, carried, options),
                where=contested,
            )
            mask = mask & ~contested
        if len(rivals := residents + others) > 1:
            shared = share_out(moment, box, mask, residents, others, carried, options)
            np.copyto(canvas, shared, where=mask)
            for track in rivals if residents else ():
                track.crowded = True
        else:
            np.copyto(canvas, rivals[0].label, where=mask)
        painted |= {track.label: track for track in rivals}
    return labels


def cut_outlines(
    moment: Moment, tracks: Sequence[Track], labels: Labels, hints: OutlineHints
) -> dict[int, float]:
    """Let the tracks that have an outline cut themselves out, in place of what `labels` gave them.

    Returns the confidence for each of their labels. Tracks that share one count by their areas.
    """
    outlined = [track for track in tracks if track.outline is not None]
    redetect(moment, tracks)
    moment.workers.share(lambda track: track.cut(moment, *hints(track)), outlined)
    settle(outlined)
    moment.workers.share(lambda track: track.learn_from_outline(moment, track.crowded), outlined)
    for track in outlined:
        if track.home is not None:
            labels[labels == track.label] = 0
    sums: dict[int, float] = defaultdict(float)
    areas: dict[int, float] = defaultdict(float)
    for track in tracks:
        if track.outline is not None:
            track.outline.paint(labels, track.label)
            sums[track.label] += track.extent.area * track.outline.confidence
            areas[track.label] += track.extent.area
    return {label: min(sums[label] / area, 1) for label, area in areas.items()}
