"""Replace several files of a run, all or none, even if the process is killed on the way.

The new files gather in a hidden folder. Renaming that folder commits them; whoever then opens the
run moves those that are left into place.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from vseg.errors import VsegError
from vseg.io.atomic import partial_path, writing
from vseg.io.interrupts import deferred_interrupt
from vseg.runs.outputs import reseal

COMMITTED_FOLDER = ".vseg-rewrite"
EDITS_FOLDER = "edits"
JOURNAL_FILE = f"{EDITS_FOLDER}/journal.json"


@contextmanager
def rewriting(folder: Path) -> Iterator[Path]:
    """Give an empty folder, whose files replace those of the same names in the run."""
    committed = folder / COMMITTED_FOLDER
    staging = partial_path(committed)
    finish_rewrite(folder)
    with writing(folder):
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir()
        try:
            yield staging
            reseal(folder, staging)
            for path in _files(staging):
                _destination(folder, path.relative_to(staging))
            with deferred_interrupt():
                staging.rename(committed)
                finish_rewrite(folder)
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def finish_rewrite(folder: Path) -> None:
    """Put committed files into place. A reader may do so while the writer does."""
    committed = folder / COMMITTED_FOLDER
    if committed.is_symlink() or not committed.is_dir():
        return
    with writing(folder):
        for path in _files(committed):
            with suppress(FileNotFoundError):
                path.replace(_destination(folder, path.relative_to(committed)))
    # Only empty folders go: the writer may have committed again by now.
    for parent, _, _ in os.walk(committed, topdown=False):
        with suppress(OSError):
            Path(parent).rmdir()


def discard_edits(folder: Path) -> None:
    """Remove the anchors and the history of a run that is being replaced."""
    finish_rewrite(folder)
    if (folder / JOURNAL_FILE).is_file():
        with writing(folder / EDITS_FOLDER):
            shutil.rmtree(folder / EDITS_FOLDER)


def _files(folder: Path) -> list[Path]:
    return [Path(parent, name) for parent, _, names in os.walk(folder) for name in names]


def _destination(folder: Path, name: Path) -> Path:
    path = folder / name
    if not path.parent.resolve().is_relative_to(folder.resolve()):
        raise VsegError(f"{path.parent}: cannot write: it is a link to a place outside the run")
    path.parent.mkdir(parents=True, exist_ok=True)
    return path
