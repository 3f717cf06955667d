"""`propagate`: the engine, with key frames as its anchors."""

from collections.abc import Collection, Generator, Mapping
from typing import Any

from vseg.errors import VsegError
from vseg.frames.store import FrameStore
from vseg.io import Input, Position, Source, open_source
from vseg.pipeline.config import Config
from vseg.pipeline.interval import solve_interval
from vseg.pipeline.passes import PassOptions
from vseg.propagation.keys import KeyFrame, read_keys
from vseg.propagation.marks import Key
from vseg.propagation.names import read_names, with_names
from vseg.propagation.options import PropagateOptions
from vseg.propagation.refined import refined_frames
from vseg.refinement import Network, load_network
from vseg.results import Frame, Results


def propagate(
    input: Input,
    keys: Mapping[int, Key],
    *,
    first: Position = 0,
    last: Position | None = None,
    fps: float | None = None,
    bgr: bool = False,
    config: Config | None = None,
    **options: Any,
) -> Results:
    """Follow the objects marked in key frames through all frames, whether they move or not.

    Args:
        input: A video file, a folder of frames, or an iterable of (H, W, 3) uint8 RGB arrays.
        keys: By frame index from 0: a mask (a file, an image or an array), `Boxes`,
            `Scribbles` or `Clicks`. Each marks every object that is wanted in its frame.
        first: The first frame to read: its index from 0, or a time such as "1:30".
        last: The last frame to read, included; None reads to the end.
        fps: Frames a second, for arrays and folders. The default is 25.
        bgr: The arrays are in OpenCV's order of channels.
        config: The tuned numbers, for experiments. Its fields may change in any release.
        **options: See `PropagateOptions`.

    Returns:
        A stream of frames in their order. A frame comes once the next key frame, if there is
        one, has been followed back to it.

    Raises:
        VsegError: The input, a key frame or an option is unusable. A mask of another size and a
            key frame past the end show when the stream starts.

    Example:
        >>> for frame in vseg.propagate("clip.mp4", {0: "first.png", 80: labels}):
        ...     frame.labels, frame.objects
    """
    settings = PropagateOptions(**options)
    source = open_source(input, first=first, last=last, fps=fps, bgr=bgr)
    key_frames = read_keys(keys, source, refined=settings.refine is not None)
    names = read_names(settings.names, {id for key in key_frames.values() for id in key.ids})
    network = None if settings.refine is None else load_network(settings, settings.threads)
    recorded = {**settings.as_json(), "key_frames": list(key_frames)}
    frames = _frames(source, key_frames, network, settings.passes(config or Config()))
    return Results(with_names(frames, names) if names else frames, source, "propagate", recorded)


def _frames(
    source: Source, keys: Mapping[int, KeyFrame], network: Network | None, options: PassOptions
) -> Generator[Frame, None, None]:
    with FrameStore(source, source.first) as store:
        height, width = store[source.first].image.shape[:2]
        for key in keys.values():
            key.check_size(height, width)
        if (last := store.reach(max(keys))) < max(keys):
            _check_reached(store, keys, last, source.name)
        if network is None:
            anchors = {index: key.labels for index, key in keys.items()}
            yield from solve_interval(store, anchors, options, first=source.first)
        else:
            yield from refined_frames(store, keys, network, options)


def _check_reached(store: FrameStore, keys: Collection[int], last: int, name: str) -> None:
    """Damage is let be for now if a key frame comes before it."""
    if store.damage is None:
        missing = min(index for index in keys if index > last)
        raise VsegError(
            f"key frame {missing} is past the end of {name}, whose last frame is {last}"
        )
    if last < min(keys):
        raise store.damage
