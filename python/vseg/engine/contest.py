"""Sharing out the pixels that several objects claim."""

import math
from collections.abc import Sequence
from statistics import fmean

import cv2
import numpy as np

from vseg.arrays import Field, Flow, Labels, Mask
from vseg.engine.extent import Extent
from vseg.engine.fields import blur, planes
from vseg.engine.moment import Moment
from vseg.engine.options import CONTEST, EXTENT
from vseg.engine.outline.outline import Outline
from vseg.engine.palette import BANDS, Bins, bands_at, colour_bins
from vseg.engine.track import Track
from vseg.engine.window import Window, overlapping
from vseg.windows import Box, window

ROUNDS = 2
"""Of placing the rivals. They hardly move after these."""
FARTHEST = 8
"""The most log-odds that lying outside an ellipse costs, so that a long limb can be won."""


def share_out(
    moment: Moment,
    box: Box,
    pixels: Mask,
    residents: Sequence[Track],
    others: Sequence[Track],
    carried: Labels,
) -> Labels:
    """Give each of the `pixels` in `box` to a track, and place the `residents` among them.

    This is EM on a mixture of ellipses. The part of an ellipse that a rival wins counts as hidden,
    not as missing, so an object that passes behind another keeps its course.
    """
    rivals = [*residents, *others]
    around, where = window(box), Window.of_box(box)
    x, y = where.coordinates(np.zeros(2), 1)
    bins, velocity = colour_bins(moment.small.lab[around]), moment.motion_at(around, past=True)[1]
    scores = [
        _affinity(track, (carried[around] == track.label).astype(np.float32), bins, velocity, y)
        for track in rivals
    ]
    for rounds_left in range(ROUNDS if residents else 0, -1, -1):
        distances = [track.extent.deviations(x, y) for track in rivals]
        winners = _best([score - _outside(d) for score, d in zip(scores, distances, strict=True)])
        for number, track in enumerate(residents if rounds_left else ()):
            won = pixels & (winners == number)
            _place(track, where, won | (pixels & (distances[number] < 1.8)))
            growth = np.count_nonzero(won) / (1.2 * track.extent.area)
            scores[number] -= CONTEST.growth_weight * math.log(max(growth, 1))
    _rescale(residents, int(np.count_nonzero(pixels)), np.minimum.reduce(distances) < 2)
    return np.array([track.label for track in rivals], np.int32).take(winners) * pixels


def settle(tracks: Sequence[Track]) -> None:
    """Where the outlines of tracks overlap, leave each sample to the one with the best claim."""
    outlines = [track.outline for track in tracks if track.outline is not None]
    for track in tracks:
        if track.outline is not None and track.extent.lost:
            _take_back(track.outline, track.extent, outlines)
    claims = [each.mask * (np.maximum(each.log_odds, 0) + 1) for each in outlines]
    windows = [each.view.window for each in outlines]
    for own, rival in overlapping(windows):
        outlines[own].mask &= claims[own] >= windows[own].resample(claims[rival], windows[rival])


def _take_back(lost: Outline, extent: Extent, others: Sequence[Outline]) -> None:
    """A look-alike that has swallowed an object lets go of it as they part."""
    for other in others:
        there = other.view.window
        fits = EXTENT.lost < there.area(other.shed) / extent.area < 1 / EXTENT.lost
        if other is not lost and fits and overlapping([lost.view.window, there]):
            extent.move(there.centroid(other.shed) - extent.centre)
            lost.take_shed(other)
            return


def _affinity(track: Track, carried: Field, bins: Bins, velocity: Flow, y: Field) -> Field:
    """The log-likelihood that each pixel is the track's, by its past, colour and motion."""
    extent = track.extent
    # Colours stray between bands as limbs move.
    shares = 0.7 * BANDS * track.palette + 0.3 * track.palette.sum(axis=0)
    bands = bands_at((y[:, :1] - float(extent.centre[1])) / math.sqrt(extent.spread[1, 1]))
    dx, dy = planes(velocity - extent.velocity.astype(np.float32))
    score = (
        np.log(blur(carried, 7) + CONTEST.stray_chance)
        + CONTEST.colour_weight * np.log(shares + CONTEST.rare_colour)[bands, bins]
        - CONTEST.velocity_weight * np.log(1 + dx * dx + dy * dy)
    )
    return blur(np.asarray(score, np.float32), 3)


def _outside(deviations: Field) -> Field:
    """The price of a pixel's distance from an ellipse."""
    beyond = np.minimum(CONTEST.edge_slope * (deviations - 2), FARTHEST + deviations)
    return np.asarray(np.maximum(beyond, 0) + np.log1p(np.exp(-np.abs(beyond))), np.float32)


def _best(scores: Sequence[Field]) -> Labels:
    winners, best = np.zeros(scores[0].shape, np.int32), scores[0]
    for number, score in enumerate(scores[1:], 1):
        np.copyto(winners, number, where=score > best)
        best = np.maximum(best, score)
    return winners


def _place(track: Track, where: Window, body: Mask) -> None:
    extent = track.extent
    if (share := cv2.countNonZero(body.view(np.uint8)) / extent.area) > 0.3:
        extent.move(min(share, 1) * (where.centroid(body) - extent.centre))


def _rescale(group: Sequence[Track], area: int, ellipses: Mask) -> None:
    """Members of a group cannot be measured, but they near or leave the camera together."""
    if group and ellipses.any():
        extents = [track.extent for track in group]
        fill = fmean(e.area / (4 * math.pi * math.sqrt(np.linalg.det(e.spread))) for e in extents)
        ratio = min(max(area / (fill * np.count_nonzero(ellipses)), 0.7), 1.4)
        for extent in extents:
            extent.scale(ratio**CONTEST.rescaling)
