"""Replace several files of a run, all or none, even if the process or the power fails on the way.

The new files gather in a hidden folder, and are flushed to the disk. Renaming that folder commits
them; whoever then opens the run moves those that are left into place.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from vseg.errors import VsegError
from vseg.io.atomic import flush, partial_path, writing
from vseg.io.interrupts import deferred_interrupt
from vseg.runs.outputs import reseal

COMMITTED_FOLDER = ".vseg-rewrite"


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
            flush(path for path in [*staging.rglob("*"), staging] if not path.is_symlink())
            with deferred_interrupt():
                staging.rename(committed)
                flush([folder])
                finish_rewrite(folder)
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def finish_rewrite(folder: Path) -> None:
    """Put committed files into place. A reader may do so while the writer does."""
    committed = folder / COMMITTED_FOLDER
    if not os.path.isdir(committed) or committed.is_symlink():  # noqa: PTH112 - It never raises.
        return
    with writing(folder):
        names = [path.relative_to(committed) for path in _files(committed)]
        for name in names:
            with suppress(FileNotFoundError):
                (committed / name).replace(_destination(folder, name))
        flush({folder / parent for name in names for parent in name.parents})
    # Only empty folders go: the writer may have committed again by now.
    for parent, _, _ in os.walk(committed, topdown=False):
        with suppress(OSError):
            Path(parent).rmdir()


def _files(folder: Path) -> list[Path]:
    return [Path(parent, name) for parent, _, names in os.walk(folder) for name in names]


def _destination(folder: Path, name: Path) -> Path:
    path = folder / name
    if not path.parent.resolve().is_relative_to(folder.resolve()):
        raise VsegError(f"{path.parent}: cannot write: it is a link to a place outside the run")
    path.parent.mkdir(parents=True, exist_ok=True)
    return path
