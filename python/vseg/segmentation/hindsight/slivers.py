"""Telling objects from what only stirs, flickers or skirts the frame's edge."""

import math
from collections.abc import Sequence
from dataclasses import astuple

import numpy as np

from vseg.segmentation.hindsight.tracklets import Identity, Tally
from vseg.segmentation.tuning import BOXES, SLIVERS


def are_substantial(identities: Sequence[Identity], shot_frames: int) -> list[bool]:
    """An identity must go far, or else last and be of some size beside the shot's other objects."""
    if not identities:
        return []
    frames, cropped, radii = np.array([astuple(_tally(each)) for each in identities]).T
    radii /= frames
    by_size = np.argsort(radii)
    masses = np.cumsum((radii**2 * frames)[by_size])
    # As a share of the area of the object that the median foreground pixel belongs to.
    size = (radii / radii[by_size[np.searchsorted(masses, masses[-1] / 2)]]) ** 2
    lives = frames / _shortest(shot_frames)

    stays = ((lives >= 2) & (size > SLIVERS.slight)) | ((lives >= 1) & (size > SLIVERS.major))
    stays &= (cropped < SLIVERS.skirting * frames) | (size == 1)
    is_slight = size < SLIVERS.slight
    doubts = np.sum([lives < 1, is_slight & (lives < 2), is_slight & (lives < SLIVERS.lasting)], 0)
    goes = np.array([_reach(each) for each in identities]) > SLIVERS.stirring * radii * 2.0**doubts
    return list(stays | goes)


def are_detected_often(identities: Sequence[Identity], shot_frames: int) -> list[bool]:
    return [_is_detected_often(each, shot_frames) for each in identities]


def _is_detected_often(identity: Identity, shot_frames: int) -> bool:
    lives = {each.life for each in identity}
    span = sum(life.last + 1 - life.first for life in lives)
    detections = sum(life.tally.frames for life in lives)
    return span >= _shortest(shot_frames) and detections > BOXES.detected * span


def _shortest(shot_frames: int) -> int:
    return min(SLIVERS.shortest_life, shot_frames // 4 + 1)


def _tally(identity: Identity) -> Tally:
    """Time in a crowd counts too, for a label that no other identity shares."""
    parts = dict.fromkeys(
        each.life if set(each.life.tracklets) <= set(identity) else each for each in identity
    )
    return Tally(*map(sum, zip(*(astuple(part.tally) for part in parts), strict=True)))


def _reach(identity: Identity) -> float:
    """How far it has got against the background."""
    start = identity[0].start
    ends = (each.end for each in identity)
    ways = [math.dist(end.camera.seen_from(start.camera, end.centre), start.centre) for end in ends]
    return max(*ways, *(each.life.reach for each in identity if each is each.life.tracklets[0]), 0)
