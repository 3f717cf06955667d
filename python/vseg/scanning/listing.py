"""Which recordings the inputs of `events` stand for, and which other files lie among them."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from natsort import natsorted, ns

from vseg.io.images import IMAGE_SUFFIXES
from vseg.io.manifest import own_files
from vseg.io.video_files import VIDEO_SUFFIXES
from vseg.runs.record import RECORD_FILE
from vseg.scanning.clips import KIND

SIDECAR_SUFFIXES = frozenset(
    {".thm", ".lrv", ".lrf", ".xml", ".xmp", ".srt", ".txt", ".json", ".csv", ".log", ".ini"}
    | {".aae", ".wav", ".db"}
)


@dataclass(frozen=True, slots=True)
class ScannedFile:
    """A row of `files.csv`."""

    file: str
    status: Literal["scanned", "damaged", "failed", "passed over", "waiting"] = "waiting"
    events: int | None = None
    """It is 0 only if the whole of a sound recording was seen."""
    error: str | None = None


def list_files(inputs: Sequence[Path]) -> list[ScannedFile]:
    """In natural order, and each once. The recordings are those that are waiting."""
    rows = [
        row for path in inputs for row in (_in_folder(path) if path.is_dir() else [_named(path)])
    ]
    once = {os.path.realpath(row.file): row for row in reversed(rows)}
    return natsorted(once.values(), key=lambda row: row.file, alg=ns.PATH | ns.IGNORECASE)


def _named(path: Path) -> ScannedFile:
    """A shell's wildcard names photos and sidecars too."""
    others = (IMAGE_SUFFIXES | SIDECAR_SUFFIXES) - VIDEO_SUFFIXES
    is_other = path.suffix.lower() in others and path.exists()
    return ScannedFile(str(path), "passed over" if is_other else "waiting")


def _in_folder(folder: Path) -> list[ScannedFile]:
    """Its videos at any depth. Without any, each folder of images is a clip."""
    unreadable: list[OSError] = []
    files = list(_files_under(folder, unreadable))
    failed = [ScannedFile(str(each.filename), "failed", None, each.strerror) for each in unreadable]
    videos = {path for path in files if path.suffix.lower() in VIDEO_SUFFIXES - IMAGE_SUFFIXES}
    if videos:
        rows = [ScannedFile(str(p), "waiting" if p in videos else "passed over") for p in files]
        return rows + failed
    clips = {path.parent for path in files if path.suffix.lower() in IMAGE_SUFFIXES}
    clips = clips if clips and folder not in clips else {folder}
    return [ScannedFile(str(each)) for each in clips] + failed


def _files_under(folder: Path, errors: list[OSError]) -> Iterator[Path]:
    """Without hidden files, runs and the results of earlier scans."""
    for name, folders, files in os.walk(folder, onerror=errors.append):
        here, is_run = Path(name), RECORD_FILE in files
        folders[:] = [each for each in folders if each[0] != "." and not is_run]
        if not is_run:
            yield from {here / each for each in files if each[0] != "."} - own_files(here, KIND)
