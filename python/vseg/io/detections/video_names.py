"""Tell from the names of labels which video they were made for."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

from vseg.errors import VsegError
from vseg.io.detections.frame_names import CONTAINERS, FRAME_NUMBER, frame_stem

# What tools put between a video's name and the frame's number, or in place of that name.
FRAME_WORDS = re.compile(rf"( ({CONTAINERS}))?( (frames?|images?|imgs?|im|f))?$")
NO_VIDEO = re.compile(r" (out|output|pic|picture|photo|thumb|labels?|det|pred|rgb|color)")


def video_of(name: str) -> str:
    """What a frame's file name has before the frame's number, or a video that is its folder."""
    folder = PureWindowsPath(name).parent
    if re.fullmatch(CONTAINERS, folder.suffix[1:].lower()):
        return folder.stem
    *before, _ = FRAME_NUMBER.split(frame_stem(name))
    return "".join(before).rstrip(" _-.")


def of_this_clip(videos: Sequence[str], files: Sequence[Path]) -> list[bool]:
    """Which labels are for the clip that is read from `files`, given the video that each names.

    Raises:
        VsegError: They name other videos only.
    """
    own = {files[0].stem} if len(files) == 1 else {video_of(path.name) for path in files}
    distinct = dict.fromkeys(videos)
    for spelling in (_words, _title):
        wanted = set(map(spelling, own))
        if matching := {video for video in distinct if spelling(video) in wanted}:
            return [video in matching for video in videos]
    others = [video for video in distinct if _title(video)]
    # Names that all differ hold hashes or times, as Label Studio's do.
    if others and not len(others) == len(videos) > 2:
        if len(files) == 1 or any(map(_title, own)):
            raise VsegError(
                f"the labels are for {others[0]!r}, not for {min(own)!r}; if that is the same "
                "footage, give both the same name"
            )
        if len(others) > 1:
            raise VsegError(
                f"the labels are for several videos, such as {others[0]!r} and {others[1]!r}; "
                "give only this clip's"
            )
    return [True] * len(videos)


def _words(video: str) -> str:
    """Each after a space, without the case and punctuation that tools change."""
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFC", video).casefold())
    return "".join(f" {word}" for word in words)


def _title(video: str) -> str:
    """Empty for a name that any video's frames might have."""
    title = FRAME_WORDS.sub("", _words(video))
    return "" if NO_VIDEO.fullmatch(title) else title
