"""`propagate` with a network, which follows the objects of the key frames on a few more."""

from collections.abc import Generator, Mapping
from contextlib import closing
from functools import partial
from heapq import merge
from itertools import chain

from vseg.arrays import Labels
from vseg.frames.store import FrameStore
from vseg.pipeline.passes import PassOptions, follow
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
    """After Ctrl-C or a failure, the frames that the network has reached still come."""
    shots = find_shots(store, options)
    with NetworkFollower(network, lambda index: store[index].image) as follower:
        tracks: list[Masklet] = []
        frames: list[int] = []
        stop = None
        try:
            for shot in shots:
                marked = {index: key for index, key in keys.items() if index in shot}
                regular, earlier = sorted({*regular_frames(shot), *marked}), len(tracks)
                for index, key in marked.items():
                    labels = _key_labels(store, index, key, network, options)
                    started = [
                        follower.start(id, index, labels == id, _span(id, index, marked, shot))
                        for id in sorted(key.ids)
                        if (labels == id).any()
                    ]
                    tracks += started
                    _follow_both_ways(follower, started, regular)
                frames += follower.fill(tracks[earlier:], regular)
        except (Exception, KeyboardInterrupt) as error:
            if not tracks:
                raise
            stop, frames = error, sorted({*frames, *_reached_by_all(tracks)})
            store.rewind()
        yield from solve_between(store, tracks, frames, options)
    if failure := stop or store.damage:
        raise failure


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


def _follow_both_ways(follower: NetworkFollower, tracks: list[Masklet], frames: list[int]) -> None:
    """The objects go side by side, so that a stop leaves frames that have them all."""
    later = {track: [i for i in frames if track.key < i < track.span.stop] for track in tracks}
    earlier = {track: [i for i in frames if track.span.start <= i < track.key] for track in tracks}
    steps = chain(
        merge(*(follower.follow(track, later[track]) for track in tracks)),
        merge(*(follower.follow(track, earlier[track][::-1]) for track in tracks), reverse=True),
    )
    total = sum(map(len, [*later.values(), *earlier.values()]))
    for _ in tracked(steps, "outlining objects", total):
        pass


def _reached_by_all(tracks: list[Masklet]) -> set[int]:
    """The frames in which every object that may be there has been sought."""
    sought = {index for track in tracks for index in track.looks}
    return {i for i in sought if all(i in track.looks for track in tracks if i in track.span)}
