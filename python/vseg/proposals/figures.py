"""Parting a blob into upright figures that stand side by side, by a head on top of each."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from vseg.arrays import Mask
from vseg.windows import Box, tightened


@dataclass(frozen=True, slots=True, kw_only=True)
class FigureOptions:
    least_height: int = 16
    """Working pixels."""
    notch: float = 0.1
    waist: float = 0.15
    """Shares of their height by which the top edge dips, and the blob thins, between two."""
    least_bulk: float = 0.08
    most_bulk: float = 0.5
    """Of a figure's area over its height squared."""


def upright_figures(box: Box, mask: Mask, options: FigureOptions) -> list[tuple[Box, Mask]]:
    """The parts of a `mask` that fills `box`, from left to right."""
    height, width = mask.shape
    if height < options.least_height or 3 * width < height:
        return [(box, mask)]
    side, counts = 2 * (height // 32) + 1, mask.sum(axis=0)
    thickness, top = (
        np.convolve(each, np.full(side, 1 / side), "same")
        for each in (counts, height - mask.argmax(axis=0))
    )
    profile = thickness + top

    def clarity(left: int, seam: int, right: int) -> float:
        """Of a seam between two others. It holds at 1."""
        first, second = left + profile[left:seam].argmax(), seam + profile[seam:right].argmax()
        shorter, taller = sorted(thickness[[first, second]].tolist())
        dip = min(top[left:seam].max(), top[seam:right].max()) - top[first : second + 1].min()
        thinning = shorter - thickness[first : second + 1].min()
        bulk = min(counts[left:seam].sum(), counts[seam:right].sum()) / taller**2
        depth = min(dip / options.notch, thinning / options.waist) / shorter
        return float(min(depth, bulk / options.least_bulk))

    slope = np.diff(profile)
    seams = [0, *(np.flatnonzero((slope[:-1] < 0) & (slope[1:] >= 0)) + 1).tolist(), width]
    clarities = [clarity(*seams[at : at + 3]) for at in range(len(seams) - 2)]
    while clarities and min(clarities) < 1:
        weakest = clarities.index(min(clarities))
        del seams[weakest + 1], clarities[weakest]
        for at in {weakest - 1, weakest} & set(range(len(clarities))):
            clarities[at] = clarity(*seams[at : at + 3])
    columns = [counts[left:right] for left, right in pairwise(seams)]
    upright = [each.sum() < options.most_bulk * each.max() ** 2 for each in columns]
    between = (seam for seam, both in zip(seams[1:], pairwise(upright), strict=False) if all(both))
    return [
        tightened((box[0] + left, *box[1:]), mask[:, left:right])
        for left, right in pairwise([0, *between, width])
    ]
