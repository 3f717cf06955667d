"""One way in for video files, frame folders and arrays."""

from collections.abc import Generator, Iterable
from contextlib import closing
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

from numpy.typing import NDArray

from vseg.errors import DamagedInputError, VsegError
from vseg.io.clip import Clip, SourceFrame, numbered_stem
from vseg.io.frame_arrays import ArrayClip
from vseg.io.image_clips import FileClip, PageClip, page_count
from vseg.io.images import IMAGE_SUFFIXES, list_images

Input: TypeAlias = str | PathLike[str] | Iterable[NDArray[Any]]
"""A video file, an image file, a folder of frames, or (H, W, 3) uint8 RGB arrays."""


class Source:
    """The frames `first` to `last` of an input. One with a path can be iterated many times."""

    def __init__(
        self, clip: Clip, path: Path | None, first: int, last: int | None, stills: bool
    ) -> None:
        self.clip = clip
        self.path = path
        """The file or folder; None for arrays."""
        self.first, self.last, self.stills = first, last, stills
        self.name = "the input" if path is None else str(path)
        """What messages call the input."""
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

    def file_name(self, index: int) -> str | None:
        """The name of a frame's own image file, if it has one."""
        return self.files[index].name if isinstance(self.clip, FileClip) else None

    def expected_stems(self) -> Iterable[str]:
        """The stems that the frames will have, as far as `length_hint` is right."""
        indices = range(self.first, self.first + (self.length_hint or 0))
        if isinstance(self.clip, FileClip):
            return self.clip.stems[indices.start : indices.stop]
        return map(numbered_stem, indices)

    def __iter__(self) -> Generator[SourceFrame, None, None]:
        count, shape = 0, None
        try:
            with closing(self.clip.frames(self.first)) as frames:
                for frame in frames:
                    shape = shape or frame.image.shape
                    if frame.image.shape != shape and not self.stills:
                        raise VsegError(self._size_change(frame, shape))
                    count += 1
                    yield frame
                    if frame.index == self.last:
                        break
        except VsegError as error:
            if count == 0:
                raise
            raise DamagedInputError(f"{error} (after frame {self.first + count - 1})") from error
        self._check_length(count)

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


def open_source(
    input: Input, *, first: int = 0, last: int | None = None, stills: bool = False
) -> Source:
    """Open an input for reading. Frames are decoded on the thread that iterates.

    Args:
        input: A video file, an image file, a folder of frames, or an iterable of RGB arrays.
        first: Index of the first frame to read, from 0.
        last: Index of the last frame to read, included; None reads to the end.
        stills: The frames are unrelated pictures: they may differ in size, and one is enough.
            A lone array then counts as one picture.

    Raises:
        VsegError: The input cannot be read. If that shows only after some frames, iteration
            raises `DamagedInputError`.
    """
    _check_range(first, last, stills)
    first, last = int(first), None if last is None else int(last)
    if isinstance(input, str | PathLike):
        if input == "":
            raise VsegError("the input's path is empty")
        path = Path(input)
        return Source(_open_path(path, stills), path, first, last, stills)
    if isinstance(input, Iterable) and not isinstance(input, bytes):
        return Source(ArrayClip(input, stills=stills), None, first, last, stills)
    raise VsegError(f"the input must be a path or arrays, not {type(input).__name__}")


def _check_range(first: int, last: int | None, stills: bool) -> None:
    for name, index in (("first", first), ("last", 0 if last is None else last)):
        if not isinstance(index, Integral) or index < 0:
            raise VsegError(f"{name} must be a frame index of 0 or more, not {index!r}")
    if last is not None and last < first:
        raise VsegError(f"last ({last}) comes before first ({first})")
    if last == first and not stills:
        raise VsegError("first and last select a single frame; motion needs two or more")


def _open_path(path: Path, stills: bool) -> Clip:
    try:
        size = path.stat().st_size
    except FileNotFoundError:
        raise VsegError(f"{path}: no such file or folder") from None
    except OSError as error:
        raise VsegError(f"{path}: cannot read: {error.strerror}") from error
    if path.is_dir():
        if not (files := list_images(path)):
            raise VsegError(f"{path}: the folder holds no images")
        return FileClip(files, related=not stills)
    if not path.is_file():
        raise VsegError(f"{path}: not a regular file; push a live source into vseg.Segmenter")
    if size == 0:
        raise VsegError(f"{path}: the file is empty")
    if path.suffix.lower() in IMAGE_SUFFIXES:
        pages = page_count(path)
        return PageClip(path, pages) if pages > 1 else FileClip([path], related=False)
    from vseg.io.video import VideoClip  # FFmpeg is slow to load.

    return VideoClip(path)
