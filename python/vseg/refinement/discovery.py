"""Anchors for `segment`: motion or a detector says what to follow, and from which frame."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median

import numpy as np

from vseg.arrays import Labels, Mask
from vseg.engine import connected_components, measure_regions
from vseg.engine.fields import grow
from vseg.progress import tracked
from vseg.refinement.box_seeds import BoxSeeds
from vseg.refinement.crops import crop_around, is_at_edge, mask_corners
from vseg.refinement.following import STRIDE, NetworkFollower, regular_frames
from vseg.refinement.seeds import LEAST_QUALITY, Seed, completed, seed_in
from vseg.refinement.tracks import Masklet

CANDIDATES = 3  # Frames in which an object's seed is sought...
CONVINCING = 0.8  # ...unless one has this merit.
FRINGE = 0.05  # Of the root of a moving object's area: how far it bleeds past the true outline.
LEAST_LEFTOVER = 0.2  # Of all that is outlined or moves nearby. Less is a foot or a shadow.
SUPPORTED = 0.3  # The share of a sighting that must move for motion to bear it out.
PATIENCE = 4  # Regular frames without that, after which a track ends.
PROVEN = 2  # Regular frames with it, after which a track may rest while the network is sure of it.
DUPLICATE = 0.6  # The share of a sighting that an earlier track holds if they are one object.
SMALL = 0.01  # Of the frame. The network confuses such objects, and a plate cuts them out as well.
STILL_SHARE, STILL_CHANGE = 0.7, 6  # A fixed camera's pixels that stay within so many levels.


@dataclass(slots=True)
class Findings:
    tracks: list[Masklet] = field(default_factory=list)
    origins: dict[int, int] = field(default_factory=dict)
    """For each track's id, that of the moving object in which it was found."""
    dismissed: set[int] = field(default_factory=set)
    """Moving objects that are a part or the fringe of a track, or background."""


class MoverSearch:
    """Follows the largest motion that no track explains, until none is left."""

    def __init__(
        self,
        follower: NetworkFollower,
        motion: Callable[[int], Labels],
        shot: range,
        new_ids: Iterator[int] | None,
        boxes: BoxSeeds | None = None,
    ) -> None:
        """Without `new_ids`, motion's ids are final, and the network only outlines them."""
        self._boxes = boxes or BoxSeeds()
        self._follower, self._motion, self._shot, self._new_ids = follower, motion, shot, new_ids
        self._frames, self._shape = regular_frames(shot), motion(shot.start).shape
        self.found = Findings()
        """Holds only whole tracks, so it is of use after an interruption too."""
        self._unexplained: dict[int, dict[int, int]] = defaultdict(dict)
        """Areas, by id and frame."""
        self._tried: set[tuple[int, int]] = set()

    def run(self) -> Findings:
        self._survey(self._frames)
        self._leave_small_objects()
        seen, kept = set(self._unexplained), set()
        for id in tracked(self._largest_unexplained(), "outlining objects", None):
            seed = self._best_seed(id)
            if seed and (track := self._follow(id, seed)):
                kept.add(id)
                self.found.origins[track.id] = id
                self.found.tracks.append(track)
                self._tried.update((id, index) for index in self._settled_by(track))
                self._survey(index for index in self._frames if track.looks.get(index))
                continue
            areas = self._unexplained.pop(id)
            self._tried.update((id, index) for index in areas)
            # With no good outline the network has no say, unless this clings to what it outlined.
            if id in self._boxes.names or (
                not seed and sum(self._clings(id, index) for index in areas) <= len(areas) / 2
            ):
                kept.add(id)
        if self._new_ids is not None:
            self.found.dismissed = seen - kept
        return self.found

    def _leave_small_objects(self) -> None:
        """Those before a fixed camera, and those that rest, keep their own masks."""
        most_area = SMALL * self._shape[0] * self._shape[1]
        small = [
            id
            for id, areas in self._unexplained.items()
            if areas and median(areas.values()) < most_area
        ]
        is_fixed = bool(small) and self._camera_is_fixed()
        for id in small:
            if is_fixed or self._boxes.rests(id):
                self._unexplained.pop(id)
                self._tried.update((id, index) for index in self._frames)

    def _camera_is_fixed(self) -> bool:
        samples = (self._follower.images(index)[::8, ::8].astype(int) for index in self._frames)
        shares = [np.mean(abs(one - other) < STILL_CHANGE) for one, other in pairwise(samples)]
        return bool(shares) and median(map(float, shares)) > STILL_SHARE

    def _settled_by(self, track: Masklet) -> Iterable[int]:
        """The frames that need no second track for the same object. A box holds only one."""
        is_boxed = self.found.origins[track.id] in self._boxes.names
        return track.span if is_boxed else [track.key]

    def _largest_unexplained(self) -> Iterator[int]:
        while any(self._unexplained.values()):
            yield max(self._unexplained, key=lambda id: sum(self._unexplained[id].values()))

    def _survey(self, frames: Iterable[int]) -> None:
        for index in frames:
            labels, taken = self._motion(index), self._taken(index)
            outlined = {track.id for track in self.found.tracks if track.looks.get(index)}
            for id in measure_regions(labels):
                self._unexplained[id].pop(index, None)
                if (id, index) in self._tried or (self._new_ids is None and id in outlined):
                    continue
                near = crop_around(mask_corners(labels == id), self._shape)
                moving = labels[near] == id
                if id in self._boxes.names:  # Only one of its own class can account for it.
                    if self._taken(index, like=id)[near][moving].mean() < DUPLICATE:
                        self._unexplained[id][index] = int(np.count_nonzero(moving))
                    continue
                area = int(np.count_nonzero(_leftover(moving, taken[near])))
                if area >= LEAST_LEFTOVER * np.count_nonzero(moving | taken[near]):
                    self._unexplained[id][index] = area

    def _taken(self, index: int, like: int | None = None) -> Mask:
        """What the tracks hold; if the object `like` has a class, only those of that class."""
        taken, names = np.zeros(self._shape, bool), self._boxes.names
        for track in self.found.tracks:
            is_alike = like not in names or names.get(self.found.origins[track.id]) == names[like]
            if is_alike and (seen := track.looks.get(index)):
                taken[seen.crop] |= seen.log_odds() > 0
        return taken

    def _clings(self, id: int, index: int) -> bool:
        moving = self._motion(index) == id
        return bool((grow(moving, _fringe(moving)) & self._taken(index)).any())

    def _best_seed(self, id: int) -> Seed | None:
        if len(self._unexplained[id]) < 2:
            return None
        network, seeds = self._follower.network, []
        if id in self._boxes.names:
            return self._boxes.seed(id, self._lacks_track(id), self._follower, self._motion)
        for index in _steadiest_frames(self._unexplained[id]):
            image, taken = self._follower.images(index), self._taken(index)
            moving = _leftover(self._motion(index) == id, taken)
            if seed := seed_in(network, image, index, moving, taken, self._new_ids is not None):
                seeds.append(seed)
                if seed.merit > CONVINCING:
                    break
        best = max(seeds, key=lambda seed: (seed.parted, seed.merit), default=None)
        if best is None or best.parted or self._new_ids is None:
            return best
        return completed(network, self._follower.images(best.index), best, self._taken(best.index))

    def _lacks_track(self, id: int) -> list[int]:
        """The frames next to those regular ones in which the object is unexplained."""
        own = [track for track in self.found.tracks if self.found.origins[track.id] == id]
        return [
            index
            for regular in self._unexplained[id]
            for index in range(regular - STRIDE // 2, regular + STRIDE // 2 + 1)
            if index in self._shot and not any(index in track.span for track in own)
        ]

    def _follow(self, id: int, seed: Seed) -> Masklet | None:
        """None if motion bears the seed out in no other frame."""
        track = self._follower.start(id, seed.index, seed.mask, self._shot)
        moved: set[int] = set()
        first = self._reach(track, [i for i in self._frames[::-1] if i < seed.index], moved)
        last = self._reach(track, [i for i in self._frames if i > seed.index], moved)
        if first == last:
            return None
        before, after = bisect_left(self._frames, first) - 1, bisect_right(self._frames, last)
        track.span = range(
            self._frames[before] + 1 if before >= 0 else first,
            self._frames[after] if after < len(self._frames) else last + 1,
        )
        track.looks = {index: seen for index, seen in track.looks.items() if index in track.span}
        namesakes = (other for other in self.found.tracks if other.id == id)
        if self._new_ids is not None and any(map(track.coincides_with, namesakes)):
            track.id = next(self._new_ids)
        return track

    def _reach(self, track: Masklet, frames: Sequence[int], moved: set[int]) -> int:
        """Follow for as long as the track is borne out. Returns the last frame to keep.

        `moved` gathers the frames in which it is borne out by motion.
        """
        confirmed, last = track.key, track.looks[track.key]
        for index in self._follower.follow(track, frames):
            seen = track.looks[index]
            if seen is None and last and is_at_edge(last.box, self._shape):
                return confirmed  # It has left. Seeking it would only find a look-alike.
            last = seen
            if seen:
                mask, labels = seen.mask(self._shape), self._motion(index)
                moving = labels == track.id if self._new_ids is None else labels > 0
                if np.count_nonzero(mask & self._taken(index, track.id)) > DUPLICATE * seen.area:
                    track.looks[index] = None
                elif np.count_nonzero(mask & moving) > SUPPORTED * seen.area:
                    confirmed = index
                    moved.add(index)
                elif self._new_ids is None:
                    track.looks[index] = None if (labels == track.id).any() else seen
                elif len(moved) >= PROVEN and seen.quality >= LEAST_QUALITY:
                    confirmed = index
            if abs(index - confirmed) >= PATIENCE * STRIDE:
                return confirmed
        # Motion is least sure at a shot's ends, so a track that gets there is believed.
        return frames[-1] if frames and confirmed != track.key else confirmed


def _fringe(moving: Mask) -> int:
    return max(round(FRINGE * int(np.count_nonzero(moving)) ** 0.5), 1)


def _leftover(moving: Mask, taken: Mask) -> Mask:
    """The largest piece of a moving object that is not the fringe of what is `taken`."""
    reach = _fringe(moving)
    left = moving & ~grow(taken, reach)
    parts = connected_components(grow(left, reach))[left]
    piece: Mask = np.zeros_like(left)
    piece[left] = parts == np.bincount(parts, minlength=1).argmax()
    return piece


def _steadiest_frames(areas: dict[int, int]) -> list[int]:
    """A frame from each stretch of an object's life: its area is steady there, and ample."""
    frames = sorted(areas)
    sizes = np.log([areas[index] for index in frames])
    jitter = np.abs(np.diff(np.pad(sizes, 1, mode="reflect"), 2))
    doubt = jitter + np.abs(sizes - np.quantile(sizes, 0.7))
    stretches = np.array_split(np.arange(len(frames)), min(CANDIDATES, len(frames)))
    chosen = [stretch[doubt[stretch].argmin()] for stretch in stretches]
    return [frames[at] for at in sorted(chosen, key=lambda at: float(doubt[at]))]
