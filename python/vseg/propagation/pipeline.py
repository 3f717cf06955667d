"""`propagate`: a backward pass from the last key frame, then a forward pass from the first."""

from bisect import bisect
from collections.abc import Generator, Iterator, Mapping
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from vseg.errors import DamagedInputError, VsegError
from vseg.io import Input, Source, SourceFrame, open_source
from vseg.propagation.following import follow
from vseg.propagation.keys import KeyFrame, read_keys
from vseg.propagation.marks import Key
from vseg.propagation.merging import merge
from vseg.propagation.options import PropagateOptions
from vseg.propagation.spool import Spool
from vseg.results import Frame, Results

Keys = Mapping[int, KeyFrame]


def propagate(
    input: Input,
    keys: Mapping[int, Key],
    *,
    first: int = 0,
    last: int | None = None,
    **options: Any,
) -> Results:
    """Follow the objects marked in key frames through all frames, whether they move or not.

    Args:
        input: A video file, a folder of frames, or an iterable of (H, W, 3) uint8 RGB arrays.
        keys: By frame index from 0: a mask (a file, an image or an array), `Boxes` or
            `Scribbles`. Each marks every object that is wanted in its frame.
        first: Index of the first frame to read.
        last: Index of the last frame to read, included; None reads to the end.
        **options: See `PropagateOptions`.

    Returns:
        A stream of frames in their order. The first comes once the last key frame has been read
        and followed backward.

    Raises:
        VsegError: The input, a key frame or an option is unusable. A mask of another size and a
            key frame past the end show when the stream starts.

    Example:
        >>> for frame in vseg.propagate("clip.mp4", {0: "first.png", 80: labels}):
        ...     frame.labels, frame.objects
    """
    settings = PropagateOptions(**options)
    source = open_source(input, first=first, last=last)
    key_frames = read_keys(keys, source)
    passes = _forward_only if max(key_frames) == source.first else _both_ways
    recorded = {**settings.as_json(), "key_frames": list(key_frames)}
    return Results(passes(source, key_frames, settings), source, "propagate", recorded)


def _forward_only(
    source: Source, keys: Keys, options: PropagateOptions
) -> Generator[Frame, None, None]:
    with closing(_read(source, keys)) as frames:
        yield from follow(frames, keys, options)


def _both_ways(
    source: Source, keys: Keys, options: PropagateOptions
) -> Generator[Frame, None, None]:
    with TemporaryDirectory(prefix="vseg-") as folder, closing(_read(source, keys)) as stream:
        spool = Spool(Path(folder), source.first, keep_originals=source.path is None)
        damage = _fill(spool, stream, keys, source)
        indices = [index for index in keys if index in spool.indices]
        if indices[-1] > source.first:
            for result in follow(spool.backward(indices[-1]), keys, options, backward=True):
                spool.keep_result(result)

        if source.path is not None:
            stream.close()
        with closing(_replay(source, spool, stream, damage)) as frames:
            # The frame before the first key frame goes on too: the key frame may be the last.
            early = max(indices[0] - source.first - 1, 0)
            yield from map(spool.result, islice(frames, early))
            for result in follow(frames, keys, options):
                later = bisect(indices, result.index)
                if result.index in keys or later == len(indices):
                    yield result
                elif later == 0:
                    yield spool.result(result)
                else:
                    yield merge(result, spool.result(result), indices[later - 1], indices[later])


def _read(source: Source, keys: Keys) -> Generator[SourceFrame, None, None]:
    with closing(iter(source)) as frames:
        frame = next(frames)
        for key in keys.values():
            key.check_size(*frame.image.shape[:2])
        yield from chain([frame], frames)


def _fill(
    spool: Spool, frames: Iterator[SourceFrame], keys: Keys, source: Source
) -> DamagedInputError | None:
    """Spool up to the last key frame. Damage on the way is returned if a key frame precedes it."""
    try:
        for frame in islice(frames, max(keys) - source.first + 1):
            spool.add(frame)
    except DamagedInputError as damage:
        if min(keys) not in spool.indices:
            raise
        return damage
    if missing := [index for index in keys if index not in spool.indices]:
        raise VsegError(
            f"key frame {missing[0]} is past the end of {source.name}, "
            f"whose last frame is {spool.indices[-1]}"
        )
    return None


def _replay(
    source: Source, spool: Spool, rest: Iterator[SourceFrame], damage: Exception | None
) -> Generator[SourceFrame, None, None]:
    """All frames again: a file is read anew, and arrays may come only once."""
    yield from chain(spool.originals(), rest) if source.path is None else source
    if damage is not None:
        raise damage
