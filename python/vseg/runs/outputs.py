"""Tell a run's own `objects.csv` and `overlay.mp4` from other files of those names."""

import csv
from pathlib import Path

from vseg.errors import VsegError
from vseg.io.fingerprint import fingerprint_file
from vseg.runs.object_table import HEADER
from vseg.runs.record import OBJECTS_FILE, OVERLAY_FILE, RECORD_FILE, Record

OUTPUT_FILES = (OBJECTS_FILE, OVERLAY_FILE)
OVERLAY_SETTINGS = (b" subme=0 ", b" threads=1 ", b" crf=24.0 ")  # As x264 notes them in the video.


def note_outputs(record: Record, folder: Path) -> None:
    """Put the sizes and fingerprints of the outputs that are in `folder` into the record."""
    for name in OUTPUT_FILES:
        if (path := folder / name).exists():
            record.outputs[name] = (path.stat().st_size, fingerprint_file(path))


def reseal(folder: Path, staging: Path) -> None:
    """Write to `staging` the record that fits the outputs there, which will replace the run's."""
    if any((staging / name).exists() for name in OUTPUT_FILES):
        record = Record.read(staging if (staging / RECORD_FILE).exists() else folder)
        if (table := staging / OBJECTS_FILE).exists():
            with table.open(encoding="utf-8", newline="") as file:
                record.rows = sum(1 for _ in csv.reader(file)) - 1
        note_outputs(record, staging)
        record.write(staging)


def is_own(path: Path, record: Record) -> bool:
    """Whether the file is as vseg wrote it, or is what damage left of that."""
    if path.is_symlink() or not path.is_file():
        return False
    size, noted = path.stat().st_size, record.outputs.get(path.name)
    if size == 0 or (noted and fingerprint_file(path) == noted[1]):
        return True
    if path.name == OVERLAY_FILE:
        return not noted and _has_overlay_settings(path)
    with path.open("rb") as file:
        return HEADER.startswith(file.read(len(HEADER))) and (not noted or size < noted[0])


def _has_overlay_settings(path: Path) -> bool:
    """For the runs of 0.1.0, and one that was killed just before it noted its outputs."""
    from vseg.io.packets import open_video

    try:
        with open_video(path) as (container, stream):
            first = bytes(next(container.demux(stream)))
    except VsegError:
        return False
    return all(setting in first for setting in OVERLAY_SETTINGS)
