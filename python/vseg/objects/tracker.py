"""Following movers through a clip, and reporting those that prove to be objects."""

from dataclasses import replace
from itertools import combinations, count

import numpy as np

from vseg.arrays import Field, Labels, Mask
from vseg.engine import ObjectState, carry_labels
from vseg.io.palette import VOID_ID
from vseg.motion import Observation, Transition
from vseg.objects.drafts import Drafts, Labelled
from vseg.objects.identity import returned
from vseg.objects.kinship import belongs, mark_strangers
from vseg.objects.linking import Linked, link_blobs
from vseg.objects.mover import Mover
from vseg.objects.sighting import View
from vseg.objects.splitting import slipping_parts
from vseg.windows import window

PROVING_FRAMES = 6
"""A mover is an object once it has been seen for this long, look-ahead permitting..."""
LEAST_TRAVEL = 3.0
"""...and has got this many working pixels from its place, which swaying leaves do not."""
MOVING_SPEED = 0.15
"""Working pixels a frame, above twice the frame's median error."""
GRACE_FRAMES = 10
"""After this long, a mover that is no object is left to become background."""
MOST_LOST = 64
"""Objects that are remembered out of view."""


class ObjectTracker:
    """Reports each frame `delay` frames late, and uses those to correct it.

    A mover has a key from its first blob on, and an id once it is reported.
    For each frame: `carry_into`, then `follow`.
    """

    def __init__(self, delay: int, least_area: float) -> None:
        self._delay = delay
        self._least_area = least_area
        self._new_keys = count(1)
        self._new_ids = (id for id in count(1) if id != VOID_ID)
        self._movers: dict[int, Mover] = {}
        self._drafts = Drafts()
        self._keys: Labels = np.zeros((0, 0), np.int32)
        self._shot_frames = 0

    def carry_into(self, observation: Observation) -> tuple[Labels, dict[int, Mover]]:
        """The last frame's keys, moved into this one, and the proven movers among them."""
        if observation.before is None:
            self._movers, self._shot_frames = {}, 0
            return np.zeros(observation.step.image.shape, np.int32), {}
        return carry_labels(self._keys, observation.before.link.backward), self._proven_in_view()

    def follow(
        self, observation: Observation, carried: Labels, mask: Mask, belief: Field
    ) -> list[Labelled]:
        """Take a frame's foreground, and return the frames that are now final."""
        self._shot_frames += 1
        if observation.before is not None:
            self._predict(observation.before)
        view = View(observation, belief)
        linked = self._link(view, mask, carried)
        self._keys = linked.keys
        self._drafts.append(Labelled(observation, belief, linked.keys, self._update(view, linked)))
        for part, parent in linked.parents.items():
            self._split(part, parent)
        mark_strangers(self._proven_in_view())
        for touching in linked.touching:
            self._merge_parts(touching)

        held = 0 if observation.after is None else self._delay
        return [self._report(self._drafts.popleft()) for _ in range(len(self._drafts) - held)]

    def covered(self) -> Mask:
        """The last frame's foreground, less what has long failed to prove itself."""
        covered = self._keys > 0
        for key, mover in self._movers.items():
            if not mover.unseen and mover.frames > GRACE_FRAMES and not self._is_proven(mover):
                around = window(mover.last.box)
                covered[around] &= self._keys[around] != key
        return covered

    def _predict(self, transition: Transition) -> None:
        for mover in self._movers.values():
            mover.age += 1
            mover.unseen += 1
            mover.centre = transition.background.moved(tuple(mover.centre)) + mover.velocity
        lost = [key for key, mover in self._movers.items() if mover.unseen > self._delay + 2]
        lost.sort(key=lambda key: (self._movers[key].id is None, self._movers[key].unseen))
        for rank, key in enumerate(lost):
            if rank >= MOST_LOST or self._movers[key].id is None:
                del self._movers[key]

    def _link(self, view: View, mask: Mask, carried: Labels) -> Linked:
        linked = link_blobs(mask, carried, self._movers, view, self._new_keys)
        if view.observation.before is not None:
            paths = view.observation.before.paths
            for key, pixels in slipping_parts(linked.keys, paths, view.bins):
                part = next(self._new_keys)
                linked.parents[part] = key
                linked.keys[pixels] = part
        return linked

    def _update(self, view: View, linked: Linked) -> dict[int, ObjectState]:
        crowded = {key for touching in linked.touching for key in touching}
        repeats = view.observation.before is not None and view.observation.before.repeats
        moving_speed = MOVING_SPEED + 2 * float(np.median(view.motion[2][::8, ::8]))
        states = {}
        for key, seen in view.sightings(linked.keys).items():
            if key in self._movers:
                if self._movers[key].has_shed(seen):
                    linked.keys[linked.keys == key] = 0
                    continue
                self._movers[key].update(seen, alone=key not in crowded)
            mover = self._movers.setdefault(key, Mover.born(seen))
            if mover.frames == PROVING_FRAMES:
                self._vouch_for(mover)
            mover.moving = seen.speed > moving_speed or (repeats and mover.moving)
            states[key] = ObjectState((seen.flow[0], seen.flow[1]), mover.moving, seen.support)
        return states

    def _vouch_for(self, newcomer: Mover) -> None:
        """An object that rests while it is hidden shows no motion when it is uncovered."""
        if not self._is_proven(newcomer) and (earlier := returned(newcomer, self._known())):
            newcomer.travel, newcomer.active_frames = earlier.travel, earlier.active_frames

    def _known(self) -> list[Mover]:
        return [mover for mover in self._movers.values() if mover.id is not None]

    def _is_proven(self, mover: Mover) -> bool:
        frames = min(PROVING_FRAMES, max(self._delay, 2), self._shot_frames)
        return mover.id is not None or (
            mover.frames >= frames
            and mover.travel >= LEAST_TRAVEL
            and mover.full_area >= self._least_area
        )

    def _proven_in_view(self) -> dict[int, Mover]:
        in_view = ((key, mover) for key, mover in self._movers.items() if not mover.unseen)
        return {key: mover for key, mover in in_view if self._is_proven(mover)}

    def _merge_parts(self, touching: list[int]) -> None:
        for pair in combinations(touching, 2):
            if set(pair) <= self._drafts[-1].states.keys():
                part_key, body_key = sorted(pair, key=lambda key: self._movers[key].full_area)
                part, body = self._movers[part_key], self._movers[body_key]
                if belongs(part, body, strangers=body_key in part.strangers):
                    body.absorb(self._movers.pop(part_key))
                    self._drafts.merge(part_key, body_key)

    def _split(self, part_key: int, parent_key: int) -> None:
        if {part_key, parent_key} <= self._drafts[-1].states.keys():
            part = self._movers[part_key]
            part.parted = True
            part.age = part.frames = 1 + self._drafts.split(part_key, parent_key)
            self._vouch_for(part)
            self._movers[parent_key].start_afresh()

    def _report(self, draft: Labelled) -> Labelled:
        labels, states = np.zeros_like(draft.labels), {}
        for key, state in draft.states.items():
            if self._is_proven(mover := self._movers[key]):
                mover.id = mover.id or self._id_for(mover)
                states[mover.id] = state
                np.copyto(labels, mover.id, where=draft.labels == key)
        return replace(draft, labels=labels, states=states)

    def _id_for(self, newcomer: Mover) -> int:
        if (earlier := returned(newcomer, self._known())) is not None and earlier.id is not None:
            id, earlier.id = earlier.id, None
            return id
        return next(self._new_ids)
