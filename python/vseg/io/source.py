"""One way in for video files, frame folders and arrays."""

from collections.abc import Generator, Iterable
from contextlib import closing
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias, TypeGuard

from numpy.typing import NDArray

from vseg.addresses import is_address, is_live, without_login
from vseg.arrays import Labels
from vseg.errors import DamagedInputError, VsegError
from vseg.io.clip import Clip, Encoded, Prefetch, SourceFrame, Span, Video, in_turn, numbered_stem
from vseg.io.frame_arrays import ArrayClip
from vseg.io.image_clips import FileClip, open_image_file
from vseg.io.images import IMAGE_SUFFIXES, list_images
from vseg.io.orientation import UPRIGHT
from vseg.io.positions import Position, frame_range
from vseg.io.previews import Thinning, shrunk
from vseg.io.video_files import are_thumbnails, list_videos

Input: TypeAlias = str | PathLike[str] | Iterable[NDArray[Any]]
"""A video file, an image file, a folder of frames, or (H, W, 3) uint8 RGB arrays."""


class Source:
    """The frames `first` to `last` of an input. One with a path can be iterated many times."""

    def __init__(
        self,
        clip: Clip,
        path: Path | None,
        first: int,
        last: int | None,
        *,
        stills: bool,
        bgr: bool,
    ) -> None:
        self.clip = clip
        self.path = path
        """The file or folder; None for arrays."""
        self.first, self.last, self.stills, self.bgr = first, last, stills, bgr
        self.name = "the input" if path is None else str(path)
        """What messages call the input."""
        self.is_live = False
        self.fps = clip.fps
        self.files = clip.files
        """Every file that the frames come from."""

    @property
    def length_hint(self) -> int | None:
        """How many frames to expect. A video's header may be wrong about it."""
        end = self.clip.length_hint
        if end is None:
            return None
        return max(0, (end if self.last is None else min(end, self.last + 1)) - self.first)

    @property
    def shape(self) -> tuple[int, ...]:
        """The height and width of the frames. Unless the clip knows them, one is read."""
        if (known := getattr(self.clip, "shape", None)) is not None:
            return tuple(known)
        with closing(iter(self)) as frames:
            return next(frames).image.shape[:2]

    def file_name(self, index: int) -> str | None:
        """The name of a frame's own image file, if it has one."""
        return self.files[index].name if isinstance(self.clip, FileClip) else None

    def orientation(self, index: int) -> int:
        """EXIF's code for how a frame's own image file stores it; 1 if it has none."""
        return self.clip.orientation(index) if isinstance(self.clip, FileClip) else UPRIGHT

    def fit_mask(self, labels: Labels) -> Labels:
        """Stretch a mask that was drawn on a video's stored, non-square pixels. Others stay."""
        return self.clip.fit_mask(labels) if isinstance(self.clip, Video) else labels

    def expected_stems(self) -> Iterable[str]:
        """The stems that the frames will have, as far as `length_hint` is right."""
        indices = range(self.first, self.first + (self.length_hint or 0))
        if isinstance(self.clip, FileClip):
            return self.clip.stems[indices.start : indices.stop]
        return map(numbered_stem, indices)

    def __iter__(self) -> Generator[SourceFrame, None, None]:
        return self.frames()

    def frames(self, prefetch: Prefetch = in_turn) -> Generator[SourceFrame, None, None]:
        """All of them, which must be enough to show motion."""
        self._check_length((yield from self.frames_from(self.first, prefetch=prefetch)))

    def frames_from(
        self, index: int, *, planes: bool = False, prefetch: Prefetch = in_turn
    ) -> Generator[SourceFrame, None, int]:
        """The frames from `index` to `last`. It seeks, and may run on several threads at once.

        A video is decoded by way of `prefetch`, and converted by the caller.
        """
        clip, first = self.clip, max(index, self.first)
        if isinstance(clip, Video):
            return self._checked(clip.frames_ahead(first, prefetch, planes=planes))
        return self._checked(clip.frames(first))

    def frames_during(self, spans: Iterable[Span]) -> Generator[SourceFrame, None, None]:
        """The frames in spans of time that are in order and apart, in one pass over the input."""
        clip = self.clip
        frames = clip.frames_during(spans) if isinstance(clip, Video) else _during(clip, spans)
        with closing(self._checked(frames)) as checked:
            yield from (frame for frame in checked if frame.index >= self.first)

    def previews(
        self, *, rate: float, area: int, threads: int = 1
    ) -> Generator[SourceFrame, None, None]:
        """At most `rate` frames a second, of at most `area` pixels: far cheaper for a video."""
        wanted = Thinning(rate)
        if isinstance(self.clip, Encoded):
            frames = self.clip.previews(self.first, wanted, area, threads)
        else:
            frames = (shrunk(each, area) for each in self.frames_from(0) if wanted(each.time))
        if not (yield from self._checked(frames)):
            self._check_length(0)

    def _checked(
        self, frames: Generator[SourceFrame, None, None]
    ) -> Generator[SourceFrame, None, int]:
        """The frames up to `last`, all of one size. Returns their number."""
        count, index, shape = 0, 0, None
        try:
            with closing(frames):
                for frame in frames:
                    if self.last is not None and frame.index > self.last:
                        break
                    shape = shape or frame.image.shape
                    if frame.image.shape != shape and not self.stills:
                        raise VsegError(self._size_change(frame, shape))
                    count, index = count + 1, frame.index
                    yield frame
                    if index == self.last:
                        break
        except DamagedInputError:
            raise
        except VsegError as error:
            if count == 0:
                raise
            raise DamagedInputError(f"{error} (after frame {index})") from error
        return count

    def _check_length(self, count: int) -> None:
        scope = f" from frame {self.first} on" if self.first else ""
        if count == 0:
            raise VsegError(f"{self.name} has no frames{scope}")
        if count == 1 and not self.stills:
            raise VsegError(f"{self.name} has a single frame{scope}; motion needs two or more")

    def _size_change(self, frame: SourceFrame, shape: tuple[int, ...]) -> str:
        height, width = frame.image.shape[:2]
        name = self.file_name(frame.index) or f"frame {frame.index}"
        return (
            f"{self.name} has frames of different sizes: {name} is {width}x{height}, "
            f"and those before it are {shape[1]}x{shape[0]}"
        )


def _during(clip: Clip, spans: Iterable[Span]) -> Generator[SourceFrame, None, None]:
    for start, end in spans:
        with closing(clip.frames(clip.count_before(start))) as frames:
            for frame in frames:
                if frame.time >= end:
                    break
                yield frame


def is_file(frames: Iterable[SourceFrame]) -> TypeGuard[Source]:
    """Whether the frames can be read again, and by any thread."""
    return isinstance(frames, Source) and frames.path is not None


def open_source(
    input: Input,
    *,
    first: Position = 0,
    last: Position | None = None,
    fps: float | None = None,
    bgr: bool = False,
    stills: bool = False,
) -> Source:
    """Open an input for reading. Frames are decoded on the thread that iterates.

    Args:
        input: A video file, an image file, a folder of frames, or an iterable of RGB arrays.
        first: The first frame to read: its index from 0, or a time such as "1:30".
        last: The last frame to read, included; None reads to the end.
        fps: Frames a second, for input that has no times of its own. By default 25.
        bgr: The arrays are in OpenCV's order. The frames that come out are RGB all the same.
        stills: The frames are unrelated pictures: they may differ in size, and one is enough.
            A lone array then counts as one picture.

    Raises:
        VsegError: The input cannot be read. If that shows only after some frames, iteration
            raises `DamagedInputError`.
    """
    clip: Clip
    if isinstance(input, str | PathLike):
        if input == "":
            raise VsegError("the input's path is empty")
        path = Path(input)
        if is_live(input) or (is_address(input) and not path.exists()):
            raise VsegError(
                f"{without_login(str(input))}: this needs a file; "
                "events and segment also take rtsp://, a pipe, and - for standard input"
            )
        clip = _open_path(path, fps, stills)
        if fps is not None and clip.has_times:
            raise VsegError(f"{path} has times of its own; fps is for frames and bare streams")
        if bgr:
            raise VsegError(f"{path}: a file's colours are read rightly; bgr is for arrays")
    elif isinstance(input, Iterable) and not isinstance(input, bytes):
        path, clip = None, ArrayClip(input, fps, stills=stills, bgr=bgr)
    else:
        raise VsegError(f"the input must be a path or arrays, not {type(input).__name__}")
    first, last = frame_range(clip, first, last)
    if last == first and not stills:
        raise VsegError("first and last select a single frame; motion needs two or more")
    return Source(clip, path, first, last, stills=stills, bgr=bool(bgr))


def _open_path(path: Path, fps: float | None, stills: bool) -> Clip:
    try:
        size = path.stat().st_size
    except FileNotFoundError:
        name = without_login(str(path)) if ":/" in str(path) else path  # An address, made absolute.
        raise VsegError(f"{name}: no such file or folder") from None
    except OSError as error:
        raise VsegError(f"{path}: cannot read: {error.strerror}") from error
    if path.is_dir():
        if not (files := list_images(path)):
            raise VsegError(f"{path}: the folder holds no images")
        if not stills and are_thumbnails(files, list_videos(path)):
            raise VsegError(f"{path}: the folder holds videos and their thumbnails; name one video")
        return FileClip(files, fps, related=not stills)
    if not path.is_file():
        raise VsegError(f"{path}: not a regular file; push a live source into vseg.Segmenter")
    if size == 0:
        raise VsegError(f"{path}: the file is empty")
    if path.suffix.lower() in IMAGE_SUFFIXES:
        return open_image_file(path, fps)
    from vseg.io.video import VideoClip  # FFmpeg is slow to load.

    return VideoClip(path, fps)
