"""`vseg.track`: from a clip to its motion data."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, get_args

from vseg.errors import VsegError
from vseg.io import Input, Position, SourceFrame, open_source
from vseg.threads import serial_opencv, thread_count
from vseg.trajectories import checks
from vseg.trajectories.tracking.dense import dense_tracks
from vseg.trajectories.tracking.sparse import lk_tracks, sift_tracks
from vseg.trajectories.tracks import Tracks

Kind = Literal["dense", "sift", "lk"]


@dataclass(frozen=True, kw_only=True)
class TrackOptions:
    kind: Kind = "dense"
    """Long tracks on a grid, sparse SIFT tracks, or Lucas-Kanade vectors of two frames each."""
    spacing: int | None = None
    """Pixels between the points of the grid. By default, a 60th of the shorter side."""
    threads: int | None = None
    """The most threads to use. By default, one for each CPU."""

    def __post_init__(self) -> None:
        if self.kind not in get_args(Kind):
            raise VsegError(f"kind must be one of {', '.join(get_args(Kind))}, not {self.kind!r}")
        if self.spacing is not None:
            checks.count(self.spacing, "spacing")
            if self.kind == "sift":
                raise VsegError("spacing does not apply to SIFT tracks, which lie on no grid")
        thread_count(self.threads)


def track(
    input: Input,
    *,
    first: Position = 0,
    last: Position | None = None,
    fps: float | None = None,
    bgr: bool = False,
    **options: Any,
) -> Tracks:
    """Follow points through a clip.

    Args:
        input: A video file, a folder of frames, or an iterable of RGB arrays.
        first: The first frame to read, by index or time. Frames keep their index in the input.
        last: The last frame to read, included.
        fps: Frames a second of an input that does not say, for those times.
        bgr: The arrays are in OpenCV's order of colours.
        **options: The fields of `TrackOptions`.

    Returns:
        Tracks in the input's pixels, each seen in two frames or more.

    Example:
        >>> vseg.track("clip.mp4", kind="sift").write("tracks.npz")  # doctest: +SKIP
    """
    settings = TrackOptions(**options)
    return track_frames(open_source(input, first=first, last=last, fps=fps, bgr=bgr), settings)


def track_frames(frames: Iterable[SourceFrame], options: TrackOptions) -> Tracks:
    with serial_opencv():
        if options.kind == "dense":
            table = dense_tracks(frames, options.spacing, thread_count(options.threads))
        elif options.kind == "sift":
            table = sift_tracks(frames)
        else:
            table = lk_tracks(frames, options.spacing)
    return Tracks(**vars(table))
