"""Follow objects with the network, on as few frames as their changes allow."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, Self

import numpy as np

from vseg.arrays import Mask, Pixels
from vseg.frames.spool import Spool
from vseg.refinement.crops import (
    MARGIN,
    Corners,
    Crop,
    crop_around,
    is_cut_off,
    mask_corners,
    origin_of,
)
from vseg.refinement.network import Embedding, MaskPrediction, Network
from vseg.refinement.tracks import Masklet, StoredMask

STRIDE = 8  # Frames between the looks that are always taken.
LEAST_GAP = 2  # Frames. A shorter gap is not halved.
FIRST_STEP = 4  # Frames.
TOLERATED_CHANGE = 1.5  # Frames times the share of the outline that changed over them.
RECENT = 4  # Memories beside the key frame's. With 2, a turning dog shrinks to its head.
SURE = 0.6  # The quality under which a look is in doubt.
AREA_JUMP = 2.0  # The ratio of areas between two looks above which the second is in doubt.
GIVEN = np.float32(16)  # The log-odds of a key mask, which no answer of the network outbids.


def regular_frames(span: range) -> list[int]:
    """The frames of a span at which every object is sought."""
    return sorted({span[0], *range(span.start + -span.start % STRIDE, span.stop, STRIDE), span[-1]})


class NetworkFollower:
    """Runs the network on the frames that `images` gives, and keeps its findings on disk."""

    def __init__(self, network: Network, images: Callable[[int], Pixels]) -> None:
        self.network, self.images = network, images
        self._spool: Spool[Any] = Spool()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._spool.close()

    def start(self, id: int, index: int, mask: Mask, span: range) -> Masklet:
        """Learn an object from its mask in a key frame."""
        crop = crop_around(mask_corners(mask), mask.shape)
        features = self.network.encode(self.images(index)[crop])
        outline = MaskPrediction(np.where(mask[crop], GIVEN, -GIVEN), 1.0)
        return Masklet(id, index, span, {index: self._sighting(crop, features, outline)})

    def follow(self, track: Masklet, frames: Iterable[int]) -> Iterator[int]:
        """Go from the key frame through `frames`, and yield each once it is reached."""
        step = FIRST_STEP
        for start, end in pairwise([track.key, *frames]):
            step = self._advance(track, start, end, step)
            yield end

    def _advance(self, track: Masklet, start: int, end: int, step: int) -> int:
        """Follow from `start` to `end`, which may be earlier, in steps of about `step` frames.

        A step that ends in doubt is taken again in halves. Returns the step to go on with.
        """
        last, gap = track.looks[start], abs(end - start)
        divisible = last is not None and gap > LEAST_GAP
        if not divisible or gap <= step:
            found = self._look(track, end)
            if not (last and divisible and _in_doubt(found, last)):
                track.looks[end] = found
                if found and not last:
                    self._advance(track, end, start, FIRST_STEP)  # When did it come back?
                    return FIRST_STEP
                return _next_step(step, gap, _change(last, found))
            step = (gap + 1) // 2
        middle = (start + end) // 2
        return self._advance(track, middle, end, self._advance(track, start, middle, step))

    def fill(self, tracks: Sequence[Masklet], frames: Iterable[int]) -> list[int]:
        """Find all objects at the frames where most needed a look. Returns the frames in order."""
        chosen = sorted(frames)
        gaps = list(pairwise(chosen))
        while gaps:
            start, end = gaps.pop()
            middle = (start + end) // 2
            present = [
                track
                for track in tracks
                if middle in track.span and any(map(track.looks.get, (start, middle, end)))
            ]
            missing = [track for track in present if middle not in track.looks]
            if middle > start and present and len(missing) <= len(present) / 2:
                for track in missing:
                    track.looks[middle] = self._look(track, middle)
                chosen.append(middle)
                gaps += [(start, middle), (middle, end)]
        return sorted(chosen)

    def _look(self, track: Masklet, index: int) -> StoredMask | None:
        image, key = self.images(index), track.looks[track.key]
        assert key is not None
        nearest = track.nearest(index, RECENT)
        memories = key.memory(), [seen.memory() for _, seen in nearest if seen is not key]
        # The longer it has been out of sight, the further it may have gone.
        missed = max(abs(index - nearest[0][0]) / STRIDE, 1)
        crop = crop_around(_expected_box(nearest[:2], index), image.shape, MARGIN * missed**3)
        features = self.network.encode(image[crop])
        outline = self.network.follow(features, *memories)
        if outline.mask.any():
            box = mask_corners(outline.mask) + origin_of(crop)
            if missed > 1 or is_cut_off(box, crop, image.shape):
                crop = crop_around(box, image.shape)
                features = self.network.encode(image[crop])
                outline = self.network.follow(features, *memories)
        if not outline.mask.any() or (missed > 1 and outline.quality < SURE):
            return None
        return self._sighting(crop, features, outline)

    def _sighting(self, crop: Crop, features: Embedding, outline: MaskPrediction) -> StoredMask:
        memory = self.network.remember(features, outline)
        return StoredMask(crop, outline, memory, self._spool)


def _expected_box(nearest: Sequence[tuple[int, StoredMask]], index: int) -> Corners:
    """Where steady motion takes the object, widened by half the way as that is a guess."""
    (near, seen), (far, other) = nearest[0], nearest[-1]
    if near == far:
        return seen.box
    share = (index - near) / (far - near)
    if share > 0:
        return (1 - share) * seen.box + share * other.box
    shift = max(share, -1) * (other.box - seen.box).mean(axis=0)
    return np.asarray(seen.box + shift + np.abs(shift) * np.array([[-0.5], [0.5]]))


def _next_step(step: int, gap: int, change: float) -> int:
    """What the engine loses between two looks grows with their gap and with the change."""
    if change * gap > TOLERATED_CHANGE:
        return max(gap // 2, LEAST_GAP)
    # Twice the gap brings about 1.5 times the change.
    return max(step, 2 * gap) if 1.5 * change * 2 * gap < TOLERATED_CHANGE else step


def _in_doubt(found: StoredMask | None, last: StoredMask) -> bool:
    if found is None or found.quality < min(SURE, last.quality - 0.1):
        return True
    return not 1 / AREA_JUMP < found.area / last.area < AREA_JUMP


def _change(first: StoredMask | None, second: StoredMask | None) -> float:
    """1 less the overlap of two outlines that are laid centre on centre."""
    if first is None or second is None:
        return 1.0
    mask = second.log_odds() > 0
    places = np.argwhere(first.log_odds() > 0)
    places += np.round(np.argwhere(mask).mean(axis=0) - places.mean(axis=0)).astype(int)
    rows, columns = places[((places >= 0) & (places < mask.shape)).all(axis=1)].T
    both = int(np.count_nonzero(mask[rows, columns]))
    return 1 - both / (first.area + second.area - both)
