"""Where an object may be, which is more than where its mask is.

A mask misses thin parts, and now and then the whole object. Its cover adds the masks of the
frames nearby, moved to where the object is now, and a margin. Where it is lost, guesses stand in.
"""

import math
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from statistics import median
from typing import TypeAlias

import numpy as np

from vseg._core.rendering import grown
from vseg.arrays import Field, Mask
from vseg.rendering.ends import Guess, RunSighting
from vseg.results import VideoObject
from vseg.runs import Run
from vseg.windows import window
from vseg.workers import MOST_PENDING

Window: TypeAlias = tuple[slice, slice]
Piece: TypeAlias = tuple[Mask, tuple[int, int]]
"""A mask within its box, and the place of its top left corner."""
Tracks: TypeAlias = dict[int, tuple[RunSighting, ...]]
Likenesses: TypeAlias = dict[RunSighting, Callable[[], Mask]]
"""The masks that guesses use. Each is read once, and kept while it is in use."""

NEARBY_FRAMES = 3  # Either way, also beyond the ends of an object's life.
FRAMES_KEPT = 2 * NEARBY_FRAMES + MOST_PENDING  # Whose masks stay in memory.
EXTRA_SIZE = 0.15  # Of the frame's shorter side. A small mask is relatively less exact.
USUAL_FRAMES = 25  # Either way: those that say what area is usual for an object.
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

    def cover(
        self, id: int, pieces: Sequence[Piece], shape: tuple[int, ...], spread: float = 0
    ) -> "Cover | None":
        """Over the pieces, and `spread` pixels more than usual. None if they are out of view."""
        size = math.sqrt(max(np.count_nonzero(mask) for mask, _ in pieces))
        usual = self.share * (size + EXTRA_SIZE * min(shape))
        margin = usual if self.margin is None else self.margin
        feather = margin / 2 if self.feather is None else self.feather
        border = min(math.ceil(margin + spread + feather) + 1, max(shape))
        corners = np.array([corner for _, corner in pieces])
        ends = corners + [mask.shape[::-1] for mask, _ in pieces]
        (left, top), (right, bottom) = corners.min(axis=0) - border, ends.max(axis=0) + border
        union = np.zeros((bottom - top, right - left), bool)
        for mask, (x, y) in pieces:
            union[window((x - left, y - top, mask.shape[1], mask.shape[0]))] |= mask
        in_frame = union[window((-left, -top, shape[1], shape[0]))]
        if not in_frame.any():
            return None
        place = window((left, top, right - left, bottom - top))
        return Cover(id, place, grown(in_frame, margin + spread, feather), size)


@dataclass(frozen=True, slots=True, eq=False)
class Cover:
    """One object in one frame."""

    id: int
    window: Window
    opacity: Field
    """Within the window: 1 on the masks and their margin, then falling to 0."""
    size: float
    """The root of the area of its largest mask."""
    in_doubt: bool = False


def covers(
    run: Run, ids: frozenset[int] | None, reach: Reach, guesses: Iterable[Guess]
) -> Iterator[Callable[[], list[Cover]]]:
    """For each frame, what makes the covers of the objects `ids`, or of all, on any thread."""
    shape, masks_in = run[0].labels.shape, lru_cache(FRAMES_KEPT)(partial(_masks_in, run))
    guessed: defaultdict[int, list[Guess]] = defaultdict(list)
    for guess in guesses:
        guessed[guess.position].append(guess)

    def mask_of(sighting: RunSighting) -> Mask:
        return masks_in(sighting.position)[sighting.object.id]

    def make(position: int, tracks: Tracks, likenesses: Likenesses) -> list[Cover]:
        found = []
        for id, track in tracks.items():
            pieces = [
                _placed(mask_of(each), each, np.multiply(each.object.motion, frames))
                for each in track
                if abs(frames := position - each.position) <= NEARBY_FRAMES
            ]
            if pieces and (cover := reach.cover(id, pieces, shape)):
                found.append(replace(cover, in_doubt=_in_doubt(track, position, shape)))
        for guess in guessed.get(position, ()):
            obj, mask = guess.likeness.object, likenesses[guess.likeness]()
            piece = _placed(mask, guess.likeness, np.subtract(guess.centroid, obj.centroid))
            if cover := reach.cover(obj.id, [piece], shape, guess.spread):
                found.append(replace(cover, in_doubt=guess.in_doubt))
        return found

    likenesses: Likenesses = {}
    for position, tracks in enumerate(_tracks_around(run, ids)):
        wanted = (guess.likeness for guess in guessed.get(position, ()))
        likenesses = {
            each: likenesses.get(each) or cache(partial(mask_of, each)) for each in wanted
        }
        yield partial(make, position, tracks, likenesses)


def combined(found: Iterable[Cover], shape: tuple[int, ...]) -> Field:
    """The opacity of all covers over the whole frame."""
    opacity = np.zeros(shape[:2], np.float32)
    for cover in found:
        np.maximum(opacity[cover.window], cover.opacity, out=opacity[cover.window])
    return opacity


def _masks_in(run: Run, position: int) -> dict[int, Mask]:
    """By id, each within its box."""
    frame = run[position]
    labels = frame.labels
    return {obj.id: labels[window(obj.box)] == obj.id for obj in frame.objects}


def _placed(mask: Mask, sighting: RunSighting, shift: Iterable[float]) -> Piece:
    x, y = (round(a + b) for a, b in zip(sighting.object.box, shift, strict=False))
    return mask, (x, y)


def _tracks_around(run: Run, ids: frozenset[int] | None) -> Iterator[Tracks]:
    """For each frame, the sightings within `USUAL_FRAMES` of it, by id."""
    tracks: defaultdict[int, deque[RunSighting]] = defaultdict(deque)
    for position in range(-USUAL_FRAMES, len(run)):
        if (ahead := position + USUAL_FRAMES) < len(run):
            frame = run[ahead]
            for obj in frame.objects:
                if ids is None or obj.id in ids:
                    tracks[obj.id].append(RunSighting(ahead, frame.time, obj))
        for id, track in list(tracks.items()):
            if track[0].position < position - USUAL_FRAMES:
                track.popleft()
            if not track:
                del tracks[id]
        if position >= 0:
            yield {id: tuple(track) for id, track in tracks.items()}


def _in_doubt(track: Sequence[RunSighting], position: int, shape: tuple[int, ...]) -> bool:
    """An object that is cut off by the frame's edge has a reason to shrink or vanish."""
    nearest = min(track, key=lambda each: abs(each.position - position))
    if _at_edge(nearest.object, shape):
        return False
    usual = median(each.object.area for each in track)
    is_weak = nearest.object.area < SHRUNKEN * usual or nearest.object.confidence < LOW_CONFIDENCE
    return is_weak or nearest.position != position


def _at_edge(obj: VideoObject, shape: tuple[int, ...]) -> bool:
    left, top, width, height = obj.box
    return min(left, top, shape[1] - left - width, shape[0] - top - height) <= 0
