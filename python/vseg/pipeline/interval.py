"""Solving an interval of frames, given anchors in it."""

from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from itertools import islice, pairwise
from typing import TypeAlias

import numpy as np

from vseg.engine.finishing import ObjectState, finish_frame
from vseg.frames.spool import PackedLabels, Spool
from vseg.frames.store import FrameStore
from vseg.io import SourceFrame
from vseg.pipeline.passes import Anchor, PassOptions, follow
from vseg.progress import tracked
from vseg.results import Frame, VideoObject

_Results: TypeAlias = Spool[tuple[PackedLabels, tuple[VideoObject, ...]]]


def solve_interval(
    store: FrameStore,
    anchors: Mapping[int, Anchor],
    options: PassOptions,
    *,
    first: int,
    last: int | None = None,
) -> Generator[Frame, None, None]:
    """The frames `first` to `last` (two or more; None is the clip's end), in order.

    Each anchor is followed both ways as far as the next, and is fetched only when it is needed.
    There must be one at least. If damage hides an anchor, the frames before it are still delivered.
    """

    def follow_from(anchor: int, frames: Iterable[SourceFrame]) -> Generator[Frame, None, None]:
        return follow(frames, {anchor: anchors[anchor]}, options, from_file=store.from_file)

    indices = sorted(anchors)
    if first < indices[0]:
        with _backward(store, anchors, options, indices[0], first) as results:
            for frame in islice(store.onward(first, keep=True), indices[0] - first):
                yield _restored(results, frame)
    for earlier, later in pairwise(indices):
        if store.reach(later) < later:
            indices = indices[: indices.index(later)]
            break
        with _backward(store, anchors, options, later, earlier) as results:
            frames = islice(store.onward(earlier, keep=True), later + 1 - earlier)
            with closing(follow_from(earlier, frames)) as forward:
                yield next(forward)
                for result in islice(forward, later - earlier - 1):
                    yield merge(result, _restored(results, result), earlier, later)

    # The frame before the last anchor comes along, since a pass needs two and that may be the end.
    final = indices[-1]
    start = max(final - 1, first)
    frames = islice(store.onward(start), None if last is None else last + 1 - start)
    with closing(follow_from(final, frames)) as forward:
        yield from islice(forward, final - start, None)


def merge(forward: Frame, backward: Frame, earlier_anchor: int, later_anchor: int) -> Frame:
    """Take each object from the pass that is surer of it and has come the shorter way."""
    progress = (forward.index - earlier_anchor) / (later_anchor - earlier_anchor)
    offers = [
        (nearness * obj.confidence**2, obj, result)
        for nearness, result in ((1 - progress, forward), (progress, backward))
        for obj in result.objects
    ]
    chosen: dict[int, VideoObject] = {}
    labels = np.zeros_like(forward.labels)
    for _, obj, result in sorted(offers, key=lambda offer: -offer[0]):
        if obj.id not in chosen:
            chosen[obj.id] = obj
            labels[(result.labels == obj.id) & (labels == 0)] = obj.id
    states = {id: ObjectState(o.motion, o.moving, o.confidence) for id, o in chosen.items()}
    source = SourceFrame(forward.index, forward.time, forward.stem, forward.image)
    return finish_frame(source, forward.image, labels, states)


@contextmanager
def _backward(
    store: FrameStore, anchors: Mapping[int, Anchor], options: PassOptions, anchor: int, first: int
) -> Iterator[_Results]:
    """The results of following one anchor back to the frame `first`."""
    results: _Results = Spool()
    frames = follow(
        store.backward(anchor, first),
        {anchor: anchors[anchor]},
        options,
        backward=True,
        from_file=store.from_file,
    )
    with results, closing(frames):
        for frame in tracked(frames, "following back", anchor + 1 - first):
            results[frame.index] = PackedLabels.of(frame.labels), frame.objects
        yield results


def _restored(results: _Results, frame: SourceFrame | Frame) -> Frame:
    labels, objects = results[frame.index]
    return Frame(frame.index, frame.time, frame.stem, frame.image, labels.unpacked(), objects)
