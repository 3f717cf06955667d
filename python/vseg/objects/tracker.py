"""Following movers through a clip, and reporting those that prove to be objects."""

from collections import deque
from dataclasses import dataclass
from itertools import combinations, count

import numpy as np

from vseg.arrays import Field, Labels, Mask
from vseg.evidence import Observation, Transition
from vseg.masks import ObjectState, carry_labels
from vseg.objects.geometry import window
from vseg.objects.identity import returned
from vseg.objects.kinship import belongs, mark_strangers
from vseg.objects.linking import Linked, link_blobs
from vseg.objects.mover import Mover, Sighting
from vseg.objects.sighting import View
from vseg.objects.splitting import slipping_parts

PROVING_FRAMES = 6
"""A mover is an object once it has been seen for this long, look-ahead permitting..."""
LEAST_TRAVEL = 3.0
"""...and has got this many working pixels from its place, which swaying leaves do not."""
LEAST_SUPPORT = 0.0
MOVING_SPEED = 0.15
"""Working pixels a frame, above the frame's typical error."""
GRACE_FRAMES = 10
"""After this long, a mover that is no object is left to become background."""
MOST_LOST = 64
"""Objects that are remembered out of view."""


@dataclass(frozen=True, slots=True, eq=False)
class Labelled:
    """A frame's objects at the working size."""

    observation: Observation
    labels: Labels
    states: dict[int, ObjectState]


@dataclass(frozen=True, slots=True, eq=False)
class _Draft:
    """A frame whose keys can still be merged, split and dropped."""

    observation: Observation
    keys: Labels
    seen: dict[int, tuple[Sighting, bool]]
    """With whether the mover moves."""


class ObjectTracker:
    """Reports each frame `delay` frames late, and uses those to correct it.

    A mover has a key from its first blob on, and an id once it is reported.
    """

    def __init__(self, delay: int, least_area: float, sensitivity: float) -> None:
        self._delay = delay
        self._least_area = least_area
        self._sensitivity = sensitivity
        self._new_keys, self._new_ids = count(1), count(1)
        self._movers: dict[int, Mover] = {}
        self._drafts: deque[_Draft] = deque()
        self._keys: Labels | None = None
        self._shot_frames = 0

    def carry_into(self, observation: Observation) -> tuple[Labels, dict[int, Mover]]:
        """The last frame's keys, moved into this one, and the proven movers among them."""
        if observation.before is None or self._keys is None:
            return np.zeros(observation.step.image.shape, np.int32), {}
        proven = {k: m for k, m in self._movers.items() if not m.unseen and self._is_proven(m)}
        return carry_labels(self._keys, observation.before.link.backward), proven

    def push(
        self, observation: Observation, carried: Labels, mask: Mask, belief: Field
    ) -> list[Labelled]:
        """Take a frame's foreground, with the keys from `carry_into`."""
        self._shot_frames += 1
        if observation.before is not None:
            self._predict(observation.before)
        view = View(observation, belief)
        linked = link_blobs(mask, carried, self._movers, view, self._new_keys)
        keys = self._keys = linked.keys
        if observation.before is not None:
            for key, side in slipping_parts(keys, observation.before.paths):
                linked.parents[part := next(self._new_keys)] = key
                keys[side & (keys == key)] = part

        self._drafts.append(_Draft(observation, keys, self._update_movers(view, linked)))
        for part, parent in linked.parents.items():
            self._split(part, parent)
        mark_strangers({k: m for k, m in self._movers.items() if not m.unseen and self._is_proven(m)})
        for group in linked.touching:
            self._merge_parts(group)

        if observation.after is None:
            return self._end_shot()
        return [self._report()] if len(self._drafts) > self._delay else []

    def covered(self) -> Mask:
        """The last frame's foreground, less what has long failed to prove itself."""
        covered = self._keys > 0
        for key, mover in self._movers.items():
            if not mover.unseen and mover.frames > GRACE_FRAMES and not self._is_proven(mover):
                around = window(mover.last.box)
                covered[around] &= self._keys[around] != key
        return covered

    def _end_shot(self) -> list[Labelled]:
        reports = [self._report() for _ in range(len(self._drafts))]
        self._movers, self._shot_frames = {}, 0
        return reports

    def _predict(self, transition: Transition) -> None:
        for mover in self._movers.values():
            mover.unseen += 1
            mover.centre = transition.background.moved(tuple(mover.centre)) + mover.velocity
        lost = [key for key, mover in self._movers.items() if mover.unseen > self._delay + 2]
        lost.sort(key=lambda key: (self._movers[key].id is None, self._movers[key].unseen))
        for rank, key in enumerate(lost):
            if rank >= MOST_LOST or self._movers[key].id is None:
                del self._movers[key]

    def _update_movers(self, view: View, linked: Linked) -> dict[int, tuple[Sighting, bool]]:
        keys, crowded = linked.keys, {key for group in linked.touching for key in group}
        sightings = view.sightings(keys)
        before = view.observation.before
        error = 2 * float(np.median(view.motion[2][::8, ::8]))
        for key, seen in sightings.items():
            if key in self._movers:
                self._movers[key].update(seen, alone=key not in crowded)
            else:
                self._movers[key] = Mover.born(seen)
            if before is None or not before.repeats:
                self._movers[key].moving = seen.speed > MOVING_SPEED + error
        # A sliver too thin to measure has no mover.
        for key in set(np.unique(keys[keys > 0]).tolist()) - sightings.keys():
            keys[keys == key] = 0
        return {key: (seen, self._movers[key].moving) for key, seen in sightings.items()}

    def _is_proven(self, mover: Mover) -> bool:
        frames = min(PROVING_FRAMES, max(self._delay, 2), self._shot_frames)
        return mover.id is not None or (
            mover.frames >= frames
            and mover.travel * self._sensitivity >= LEAST_TRAVEL
            and mover.support >= LEAST_SUPPORT
            and mover.full_area >= self._least_area
        )

    def _merge_parts(self, touching: list[int]) -> None:
        for first, second in combinations(touching, 2):
            if {first, second} <= self._drafts[-1].seen.keys():
                body, part = sorted((first, second), key=lambda key: -self._movers[key].full_area)
                if body not in self._movers[part].strangers and belongs(self._movers[part], self._movers[body]):
                    self._merge(part, body)

    def _merge(self, part_key: int, body_key: int) -> None:
        part, body = self._movers.pop(part_key), self._movers[body_key]
        body.id = body.id or part.id
        body.frames, body.travel = max(body.frames, part.frames), max(body.travel, part.travel)
        for draft in self._drafts:
            if part_key in draft.seen:
                draft.seen.setdefault(body_key, draft.seen[part_key])
                del draft.seen[part_key]
                draft.keys[draft.keys == part_key] = body_key

    def _split(self, part_key: int, parent_key: int) -> None:
        """Give a part that has just left its parent its pixels in the earlier drafts too."""
        if not {part_key, parent_key} <= self._drafts[-1].seen.keys():
            return
        part, parent = self._movers[part_key], self._movers[parent_key]
        part.parted = True
        parent.velocity, parent.palette = parent.last.velocity, parent.last.palette
        parent.full_area = parent.last.area
        later = self._drafts[-1]
        for draft in list(self._drafts)[-2::-1]:
            assert draft.observation.after is not None
            carried = carry_labels(later.keys, draft.observation.after.link.forward)
            taken = (carried == part_key) & (draft.keys == parent_key)
            if not taken.any():
                break
            draft.keys[taken], draft.seen[part_key] = part_key, later.seen[part_key]
            part.frames += 1
            later = draft

    def _report(self) -> Labelled:
        draft = self._drafts.popleft()
        states, ids = {}, {}
        for key, (seen, moving) in draft.seen.items():
            mover = self._movers[key]
            if self._is_proven(mover):
                ids[key] = mover.id = mover.id or self._id_for(mover)
                states[mover.id] = ObjectState((seen.flow[0], seen.flow[1]), moving, seen.support)
        labels = np.zeros_like(draft.keys)
        for key, id in ids.items():
            np.copyto(labels, id, where=draft.keys == key)
        return Labelled(draft.observation, labels, states)

    def _id_for(self, newcomer: Mover) -> int:
        lost = [mover for mover in self._movers.values() if mover.id is not None and mover.unseen]
        if (earlier := returned(newcomer, lost)) is not None and earlier.id is not None:
            id, earlier.id = earlier.id, None
            return id
        return next(id for id in self._new_ids if id != 255)
