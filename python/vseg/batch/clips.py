"""Which clips the inputs of a batch stand for, and what their runs are called."""

from collections import Counter
from pathlib import Path

from natsort import natsorted

from vseg.errors import VsegError
from vseg.io.images import list_images
from vseg.io.video_files import are_thumbnails, list_videos
from vseg.runs.record import RECORD_FILE

DETECTION_SUFFIXES = (".txt", ".csv", ".json", "")


def clips_in(path: Path, out: Path) -> list[Path]:
    """The videos and frame folders in a folder, unless it is a frame folder itself."""
    if not path.is_dir():
        return [path]
    videos = list_videos(path)
    if not videos and len(list_images(path)) > 1:
        return [path]
    clips = [*videos]
    for folder in path.glob("[!.]*"):
        if folder.is_dir() and folder.resolve() != out and not (folder / RECORD_FILE).exists():
            has_frames = not are_thumbnails(list_images(folder), videos)
            clips += list_videos(folder) or ([folder] if has_frames else [])
    return natsorted(clips, key=str) or [path]


def detections_for(clip: Path, name: str, folder: Path) -> Path:
    """The one file or label folder in `folder` that has the name of the clip's run."""
    if not folder.is_dir():
        raise VsegError(f"{folder}: give a folder that has the detections of each clip")
    options = [folder / f"{name}{suffix}" for suffix in DETECTION_SUFFIXES]
    found = [path for path in options if path.exists() and path != clip]
    if len(found) != 1:
        count = "several" if found else "no"
        listed = ", ".join(path.name for path in found or options)
        raise VsegError(f"{folder} has {count} detections for {clip.name}; give one of {listed}")
    return found[0]


def run_names(clips: list[Path]) -> list[str]:
    """Each clip's stem or, where two share it, as much of its path as tells them apart."""
    names = [clip.name if clip.is_dir() else clip.stem for clip in clips]
    for depth in range(1, max((len(clip.parts) for clip in clips), default=0)):
        uses = Counter(map(str.casefold, names))
        names = [
            "-".join(clip.parts[1:][-depth:]) if uses[name.casefold()] > 1 else name
            for clip, name in zip(clips, names, strict=True)
        ]
    for name, count in Counter(map(str.casefold, names)).items():
        if count > 1:
            raise VsegError(f"two clips would both be written to {name}; rename one")
    return names
