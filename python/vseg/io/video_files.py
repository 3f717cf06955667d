"""The videos in a folder, and the thumbnails that cameras save with them."""

from collections.abc import Iterable
from pathlib import Path

VIDEO_SUFFIXES = frozenset(
    {".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".wmv", ".asf", ".flv", ".ogv", ".3gp"}
    | {".mpg", ".mpeg", ".vob", ".ts", ".mts", ".m2ts", ".mxf", ".dv", ".y4m", ".h264", ".gif"}
    | {".264", ".265", ".h265", ".hevc", ".dav", ".mjpeg"}
)


def list_videos(folder: Path) -> list[Path]:
    """Known by their suffixes, and without hidden files."""
    paths = folder.glob("[!.]*")
    return [path for path in paths if path.suffix.lower() in VIDEO_SUFFIXES and not path.is_dir()]


def are_thumbnails(images: Iterable[Path], videos: Iterable[Path]) -> bool:
    """Whether each image is named after a video, as `clip.jpg` or `clip.mp4.jpg`."""
    names = {name for video in videos for name in (video.stem, video.name)}
    return all(image.stem in names for image in images)
