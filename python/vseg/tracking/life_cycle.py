"""When a track is confirmed as an object, and when it ends."""

from collections import deque
from collections.abc import Sequence
from statistics import fmean

import numpy as np

from vseg.arrays import Mask
from vseg.tracking.link_odds import link_odds
from vseg.tracking.options import LifeCycleOptions, TrackerConfig
from vseg.tracking.proposal import Kind
from vseg.tracking.track import EVIDENCE_RATE, Track
from vseg.tracking.tracklets import Tracklet

MOST_LOST = 64
"""Objects that are remembered out of view."""


class LifeCycle:
    """A track is tentative, then confirmed, and at last lost, until a new one continues it."""

    def __init__(self, config: TrackerConfig, delay: int, count: int | None) -> None:
        """Frames are reported `delay` frames late. There are at most `count` objects."""
        self._options, self._link, self._count = config.life_cycle, config.link, count
        self._proving_frames = min(self._options.proving_frames, max(delay, 2))
        # With no frames to wait, a sway has not yet been seen to go back.
        self._least_travel = self._options.least_travel * (1 if delay else 2)
        self.lost: deque[Track] = deque(maxlen=max(MOST_LOST, count or 0))

    def advance(self, tracks: list[Track], frame: int, *, time_lapse: bool) -> None:
        """Confirm the tracks that have proved themselves, and remove those that have ended."""
        for track in [each for each in tracks if self._has_ended(each)]:
            tracks.remove(track)
            if heirs := [each for each in tracks if each.part_of and each.body is track]:
                max(heirs, key=lambda each: each.extent.area).absorb(track)
            elif track.confirmed:
                self.lost.append(track)
        tentative = (each for each in tracks if not (each.confirmed or each.unseen or each.part_of))
        for track in sorted(tentative, key=lambda each: -each.extent.area):
            self._confirm(track, tracks, self._is_proven(track, frame, time_lapse))

    def _has_ended(self, track: Track) -> bool:
        is_cut_out = track.crowded or track.outline is not None
        absent = max(track.unseen, track.misses, track.extent.frames_lost * is_cut_out)
        has_left = track.unseen and track.last.cropped and track.outline is None
        return absent > (self._options.patience if track.confirmed and not has_left else 1)

    def _is_proven(self, track: Track, frame: int, time_lapse: bool) -> bool:
        options, has_lasted = self._options, track.frames >= min(self._proving_frames, frame + 1)
        if track.kind is Kind.WHOLE:
            return not track.misses and 2 * track.frames >= min(self._proving_frames, frame + 1)
        if track.kind is Kind.SPECK:
            least = 2 * self._least_travel + max(track.last.box[2:])
            goes = abs(track.way) > max(least, options.steadiness * track.swerves)
            return goes and track.frames >= options.proving_frames
        has_moved = has_lasted and track.travel >= self._least_travel
        return (has_moved or time_lapse) and track.extent.area >= options.least_area

    def _confirm(self, track: Track, tracks: list[Track], is_proven: bool) -> None:
        """What continues a lost object need not move: it may have rested while it was hidden."""
        if not is_proven and track.frames != self._options.proving_frames:
            return
        objects = [*self.lost, *(each for each in tracks if each.confirmed)]
        must = is_proven and len(objects) == self._count
        odds = link_odds([each.end for each in objects], [track.start], self._link, gated=not must)
        if odds.size and odds.max() > (-float("inf") if must else 0):
            earlier = objects[odds.argmax()]
            earlier.identity.votes += track.identity.votes
            track.confirmed, track.identity = True, earlier.identity
            track.travel = max(track.travel, earlier.travel)
            track.active_frames += earlier.active_frames
            (self.lost if earlier in self.lost else tracks).remove(earlier)
        else:
            track.confirmed = is_proven and not must


def substantial(
    chains: Sequence[list[Tracklet]], options: LifeCycleOptions
) -> list[list[Tracklet]]:
    """Of a whole shot's objects, those that do more than stir or flicker beside the others."""
    if not chains:
        return []
    first, last, areas, reaches = np.array([_summary(each) for each in chains]).T
    together = np.minimum.outer(last, last) - np.maximum.outer(first, first)
    together = np.maximum(together, np.eye(len(chains)))
    is_slight = areas < options.slight * (together @ areas**2) / (together @ areas)
    is_brief = last - first < min(options.brief_frames, max(last - first) / 2)
    needed = options.brief_reach * is_brief + options.slight_reach * is_slight
    stays = (reaches >= needed * np.sqrt(areas)) & _were_plain(chains, together > 0, options)
    return [
        chain
        for chain, is_object in zip(chains, stays, strict=True)
        if is_object or chain[0].identity or chain[0].track.kind is Kind.WHOLE
    ]


def _were_plain(
    chains: Sequence[list[Tracklet]], together: Mask, options: LifeCycleOptions
) -> Mask:
    """Water and near scenery move too, but never as clearly as a solid object beside them does."""
    evidence = np.array([max(each.track.best_evidence for each in chain) for chain in chains])
    best = np.where(together, evidence, 0).max(axis=1)
    # The running mean starts at 0, and a shot of a few frames ends before it has risen.
    risen = 1 - (1 - EVIDENCE_RATE) ** max(chain[-1].end.frame + 1 for chain in chains)
    needed = np.minimum(risen * options.plain_evidence, best - options.plain_evidence)
    is_speck = np.array([chain[0].track.kind is Kind.SPECK for chain in chains])
    return np.asarray((evidence >= needed) | is_speck)


def _summary(chain: list[Tracklet]) -> tuple[int, int, float, float]:
    """When an object starts and stops, its area, and how far it gets."""
    start, ends = chain[0].track.start, [chain[-1].track.end, *(each.end for each in chain)]
    area = fmean(end.area for each in chain for end in (each.start, each.end))
    reach = max(abs(each.place - start.place) for each in ends)
    return start.frame, ends[0].frame + 1, area, reach
