"""Anchors for `propagate`: the network follows the objects of the user's key frames."""

from collections.abc import Mapping

from vseg.arrays import Labels
from vseg.engine import measure_regions
from vseg.refinement.anchors import Anchors
from vseg.refinement.following import Follower, regular_frames


def anchors_from_keys(follower: Follower, keys: Mapping[int, Labels], shot: range) -> Anchors:
    """An object reaches up to the key frames on both sides, or half way to one that marks it."""
    ids = {index: measure_regions(keys[index]).keys() for index in sorted(keys)}
    frames = sorted({*regular_frames(shot), *ids})
    bounds = [shot.start - 1, *ids, shot.stop]
    tracks = []
    for before, key, after in zip(bounds, bounds[1:], bounds[2:], strict=False):
        labels = keys[key]
        for id in ids[key]:
            start = (before + key) // 2 if id in ids.get(before, ()) else before
            stop = (key + after) // 2 + 1 if id in ids.get(after, ()) else after
            track = follower.start(id, key, labels == id, range(start + 1, stop))
            reached = [index for index in frames if index in track.span]
            at = reached.index(key)
            for way in (reached[at + 1 :], reached[:at][::-1]):
                for _ in follower.follow(track, way):
                    pass
            tracks.append(track)
    return Anchors(tracks, follower.fill(tracks, frames), labels.shape)
