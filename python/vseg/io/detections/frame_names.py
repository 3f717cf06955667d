"""Find the frames that another tool's file names and image ids stand for."""

import re
from collections.abc import Sequence
from pathlib import Path

from vseg.errors import VsegError
from vseg.io.clip import numbered_stem
from vseg.io.detections.table import StatedLength
from vseg.io.images import IMAGE_SUFFIXES

FRAME_NUMBER = re.compile(r"[0-9]+(?=[^0-9]*$)")
CONTAINERS = "mp4|m4v|mov|mkv|webm|avi|wmv|flv|mpg|mpeg|ts|mts|m2ts|h264|gif"
ROBOFLOW_ENDING = re.compile(r"_[a-z]+\.rf\.\w+$", re.IGNORECASE)
ROBOFLOW_VIDEO_FRAME = re.compile(rf".+_({CONTAINERS})-\d+")
CVAT_VIDEO_FRAME = re.compile(r"frame_\d{6}")
ULTRALYTICS_VIDEO_FRAME = re.compile(r".+_[1-9]\d*")
# Labels that end this far before the clip does may count samples: a share of it, and frames.
UNLABELLED_SHARE, UNLABELLED_FRAMES = 0.1, 25


def frames_of_names(names: Sequence[str], files: Sequence[Path], length: int | None) -> list[int]:
    """The frame of each file name, for a clip that is read from `files`."""
    stems = [frame_stem(name).casefold() for name in names]
    if len(files) > 1:
        by_stem = {frame_stem(path.name).casefold(): index for index, path in enumerate(files)}
        if any(stem in by_stem for stem in stems):
            for name in (n for n, stem in zip(names, stems, strict=True) if stem not in by_stem):
                raise VsegError(f"{name} names no frame of the clip")
            return _distinct([by_stem[stem] for stem in stems], names)
    numbers = [_last_number(stem) for stem in stems]
    for name in (name for name, number in zip(names, numbers, strict=True) if number < 0):
        raise VsegError(f"{name} has neither a frame's name nor a frame's number")
    if (frames := _by_file_number(numbers, files)) is None:
        _refuse_samples(stems, numbers, length)
        start = _first_number(stems, numbers, length)
        frames = [number - start for number in numbers]
    return _distinct(frames, names)


def frames_of_ids(ids: Sequence[int], files: Sequence[Path]) -> list[int]:
    """Ids count from 1 unless one is 0, or are the numbers of image files that start later."""
    starts_later = all(_last_number(path.stem) > 0 for path in files)
    start = int(0 not in ids)
    return (starts_later and _by_file_number(ids, files)) or [id - start for id in ids]


def last_named(path: Path, names: Sequence[str], frames: Sequence[int]) -> StatedLength | None:
    """A name proves that its frame exists, even where that has no box."""
    if not frames:
        return None
    frame, name = max(zip(frames, names, strict=True))
    return StatedLength(frame + 1, f"{path}: {name}", exact=False)


def frame_stem(name: str) -> str:
    """Without the folders, the suffix and Roboflow's hash."""
    path = Path(name.replace("\\", "/"))
    stem = path.stem if path.suffix.lower() in (".txt", *IMAGE_SUFFIXES) else path.name
    return ROBOFLOW_ENDING.sub("", stem)


def _last_number(stem: str) -> int:
    """-1 if there is none."""
    return int(["-1", *re.findall(r"[0-9]{1,18}", stem)][-1])


def _by_file_number(numbers: Sequence[int], files: Sequence[Path]) -> list[int] | None:
    indices = {_last_number(path.stem): index for index, path in enumerate(files)}
    if len(indices) == len(files) > 1 and all(number in indices for number in numbers):
        return [indices[number] for number in numbers]
    return None


def _refuse_samples(stems: Sequence[str], numbers: Sequence[int], length: int | None) -> None:
    """Roboflow takes a video's frames at a chosen rate, and numbers only those."""
    if length is None or not _all_like(ROBOFLOW_VIDEO_FRAME, stems):
        return
    if length - max(numbers) > max(UNLABELLED_SHARE * length, UNLABELLED_FRAMES):
        raise VsegError(
            f"Roboflow's numbers end at {max(numbers)} and the clip has {length} frames, so they "
            "may count samples and not frames; use the exported images as the clip, or rename "
            "the labels by their frames, from frame_000000"
        )


def _first_number(stems: Sequence[str], numbers: Sequence[int], length: int | None) -> int:
    """Whether the names count from 0 or from 1. Frames without a box may have no file."""
    if 0 in numbers:
        return 0
    if length in numbers:
        return 1
    if _all_like(CVAT_VIDEO_FRAME, stems) or _all_like(ROBOFLOW_VIDEO_FRAME, stems):
        return 0
    if _all_like(ULTRALYTICS_VIDEO_FRAME, stems):
        return 1
    return int(1 in numbers and list(stems) != list(map(numbered_stem, numbers)))


def _all_like(pattern: re.Pattern[str], stems: Sequence[str]) -> bool:
    return all(map(pattern.fullmatch, stems))


def _distinct(frames: list[int], names: Sequence[str]) -> list[int]:
    seen: dict[int, str] = {}
    for frame, name in zip(frames, names, strict=True):
        if frame in seen:
            raise VsegError(f"{seen[frame]} and {name} name the same frame")
        seen[frame] = name
    return frames
