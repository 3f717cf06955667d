"""`propagate` with a network, which follows the objects of the key frames on a few more."""

from collections.abc import Generator, Mapping
from contextlib import closing
from functools import partial
from itertools import chain

from vseg.arrays import Labels
from vseg.engine.passes import PassOptions, follow
from vseg.frames.store import FrameStore
from vseg.progress import tracked
from vseg.propagation.keys import KeyFrame
from vseg.refinement import Network
from vseg.refinement.anchors import find_shots, solve_between
from vseg.refinement.following import NetworkFollower, regular_frames
from vseg.refinement.tracks import Masklet
from vseg.results import Frame


def refined_frames(
    store: FrameStore, keys: Mapping[int, KeyFrame], network: Network, options: PassOptions
) -> Generator[Frame, None, None]:
    shots = find_shots(store, options)
    with NetworkFollower(network, lambda index: store[index].image) as follower:
        tracks, frames = [], []
        for shot in shots:
            marked = {index: key for index, key in keys.items() if index in shot}
            regular = sorted({*regular_frames(shot), *marked})
            found = []
            for index, key in marked.items():
                labels = _key_labels(store, index, key, network, options)
                for id in sorted(id for id in key.ids if (labels == id).any()):
                    span = _span(id, index, marked, shot)
                    found.append(follower.start(id, index, labels == id, span))
                    _follow_both_ways(follower, found[-1], regular)
            frames += follower.fill(found, regular)
            tracks += found
        yield from solve_between(store, tracks, frames, options)
    if store.damage is not None:
        raise store.damage


def _key_labels(
    store: FrameStore, index: int, key: KeyFrame, network: Network, options: PassOptions
) -> Labels:
    """The engine reads a prompt with the motion to a neighbouring frame."""
    other = index + 1 if store.reach(index + 1) > index else index - 1
    anchors = {index: partial(key.labels, network=network)}
    with closing(follow([store[index], store[other]], anchors, options)) as frames:
        return next(frames).labels


def _span(id: int, index: int, keys: Mapping[int, KeyFrame], shot: range) -> range:
    """An object reaches up to the key frames on both sides, or half way to one that marks it."""
    before = max((other for other in keys if other < index), default=shot.start - 1)
    after = min((other for other in keys if other > index), default=shot.stop)
    if before in keys and id in keys[before].ids:
        before = (before + index) // 2
    if after in keys and id in keys[after].ids:
        after = (index + after) // 2 + 1
    return range(before + 1, after)


def _follow_both_ways(follower: NetworkFollower, track: Masklet, frames: list[int]) -> None:
    earlier = [index for index in reversed(frames) if track.span.start <= index < track.key]
    later = [index for index in frames if track.key < index < track.span.stop]
    steps = chain(follower.follow(track, later), follower.follow(track, earlier))
    for _ in tracked(steps, f"outlining object {track.id}", len(earlier) + len(later)):
        pass
