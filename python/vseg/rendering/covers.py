"""Where an object may be, which is more than where its mask is.

A mask misses thin parts, and now and then the whole object. Its cover adds the masks of the
frames nearby, moved to where the object is now, and a margin.
"""

import math
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import median
from typing import TypeAlias

import cv2
import numpy as np

from vseg.arrays import Field, Mask
from vseg.results import VideoObject
from vseg.runs import SavedFrame
from vseg.windows import window

Window: TypeAlias = tuple[slice, slice]

LONGEST_GAP = 1.0  # Seconds for which a lost object is covered, if it comes back.
NEARBY_FRAMES = 3  # Either way, also beyond the ends of an object's life.
EXTRA_SIZE = 0.15  # Of the frame's shorter side. A small mask is relatively less exact.
SHRUNKEN = 0.5  # Of its usual area nearby. A smaller mask has probably lost a part.
LOW_CONFIDENCE = 0.3


@dataclass(frozen=True, slots=True)
class Reach:
    """How far a cover extends beyond the masks, in pixels."""

    margin: float | None
    """None makes it a share of the object's size."""
    feather: float | None
    """A soft edge outside the margin. None makes it half as wide as the margin."""
    share: float
    """Of the root of the object's area."""


@dataclass(frozen=True, slots=True, eq=False)
class Cover:
    """One object in one frame."""

    id: int
    window: Window
    opacity: Field
    """Within the window: 1 on the masks and their margin, then falling to 0."""
    in_doubt: bool


@dataclass(frozen=True, slots=True, eq=False)
class _Sighting:
    index: int
    object: VideoObject
    mask: Mask
    """Within the object's box."""


def covers(
    frames: Iterable[SavedFrame], fps: float, ids: frozenset[int] | None, reach: Reach
) -> Iterator[list[Cover]]:
    """The covers of the objects `ids`, or of all, for each frame."""
    span = max(math.ceil(LONGEST_GAP * fps), NEARBY_FRAMES)
    tracks: defaultdict[int, deque[_Sighting]] = defaultdict(deque)
    waiting: deque[int] = deque()

    def release() -> list[Cover]:
        index = waiting.popleft()
        for id, track in list(tracks.items()):
            while track and track[0].index < index - span:
                track.popleft()
            if not track:
                del tracks[id]
        found = (_cover(track, index, span, shape, reach) for track in tracks.values())
        return [cover for cover in found if cover]

    for frame in frames:
        labels = frame.labels
        shape = labels.shape
        for obj in frame.objects:
            if ids is None or obj.id in ids:
                tracks[obj.id].append(
                    _Sighting(frame.index, obj, labels[window(obj.box)] == obj.id)
                )
        waiting.append(frame.index)
        if len(waiting) > span:
            yield release()
    while waiting:
        yield release()


def combined(found: Iterable[Cover], shape: tuple[int, ...]) -> Field:
    """The opacity of all covers over the whole frame."""
    opacity = np.zeros(shape[:2], np.float32)
    for cover in found:
        np.maximum(opacity[cover.window], cover.opacity, out=opacity[cover.window])
    return opacity


def grown(mask: Mask, margin: float, feather: float) -> Field:
    """1 within `margin` pixels of the mask, falling to 0 over `feather` more."""
    distance = cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)
    return np.asarray(np.clip((margin + feather + 1 - distance) / (feather + 1), 0, 1), np.float32)


def _cover(
    track: Sequence[_Sighting], index: int, span: int, shape: tuple[int, ...], reach: Reach
) -> Cover | None:
    placed = list(_placed_masks(track, index, span))
    if not placed:
        return None
    size = math.sqrt(max(sighting.object.area for sighting, _ in placed))
    margin = (
        reach.share * (size + EXTRA_SIZE * min(shape)) if reach.margin is None else reach.margin
    )
    feather = margin / 2 if reach.feather is None else reach.feather
    border = min(math.ceil(margin + feather) + 1, max(shape))
    corners = np.array([corner for _, corner in placed])
    ends = corners + [sighting.mask.shape[::-1] for sighting, _ in placed]
    (left, top), (right, bottom) = corners.min(axis=0) - border, ends.max(axis=0) + border
    union = np.zeros((bottom - top, right - left), bool)
    for sighting, (x, y) in placed:
        union[window((x - left, y - top, *sighting.object.box[2:]))] |= sighting.mask
    in_frame = union[window((-left, -top, shape[1], shape[0]))]
    if not in_frame.any():
        return None
    place = window((left, top, right - left, bottom - top))
    opacity = grown(in_frame, margin, feather)
    return Cover(track[0].object.id, place, opacity, _in_doubt(track, index, shape))


def _placed_masks(
    track: Sequence[_Sighting], index: int, span: int
) -> Iterator[tuple[_Sighting, tuple[int, int]]]:
    """The sightings that speak for this frame, each with the place of its top left corner."""

    def moved(sighting: _Sighting, shift: Iterable[float]) -> tuple[_Sighting, tuple[int, int]]:
        x, y = (round(a + b) for a, b in zip(sighting.object.box, shift, strict=False))
        return sighting, (x, y)

    for each in track:
        if abs(index - each.index) <= NEARBY_FRAMES:
            yield moved(each, np.multiply(each.object.motion, index - each.index))
    before, after = _neighbours(track, index)
    if before and after and 1 < after.index - before.index <= span + 1:
        way = np.subtract(after.object.centroid, before.object.centroid)
        for each in (before, after):
            yield moved(each, way * (index - each.index) / (after.index - before.index))


def _neighbours(
    track: Sequence[_Sighting], index: int
) -> tuple[_Sighting | None, _Sighting | None]:
    """The last sighting up to this frame, and the first from it on."""
    before = next((each for each in reversed(track) if each.index <= index), None)
    return before, next((each for each in track if each.index >= index), None)


def _in_doubt(track: Sequence[_Sighting], index: int, shape: tuple[int, ...]) -> bool:
    """An object that is cut off by the frame's edge has a reason to shrink or vanish."""
    before, after = _neighbours(track, index)
    nearest = [each.object for each in (before, after) if each]
    if all(_at_edge(obj, shape) for obj in nearest):
        return False
    if before is not after:
        return True
    usual = median(each.object.area for each in track)
    return nearest[0].area < SHRUNKEN * usual or nearest[0].confidence < LOW_CONFIDENCE


def _at_edge(obj: VideoObject, shape: tuple[int, ...]) -> bool:
    left, top, width, height = obj.box
    return min(left, top, shape[1] - left - width, shape[0] - top - height) <= 0
