"""The rules for an output folder: refuse one in use, and remove only what vseg wrote."""

import errno
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from vseg.errors import VsegError
from vseg.io.atomic import PARTIAL_SUFFIX, is_partial, writing
from vseg.io.png import is_signed

if TYPE_CHECKING:
    from filelock import BaseFileLock

LOCK_FILE = f".lock{PARTIAL_SUFFIX}"
MARKER_FILE = f".writer{PARTIAL_SUFFIX}"  # Stands in for the lock where the system has none.
NO_LOCKS = (errno.ENOLCK, errno.ENOTSUP, errno.EOPNOTSUPP, errno.EINVAL)
STALE_MARKER_WAIT = (
    0.2  # Seconds. filelock clears a stale marker in one try, and locks in the next.
)


def output_path(path: str | os.PathLike[str]) -> Path:
    """Refuse the empty path, which would mean the current folder."""
    if not os.fspath(path):
        raise VsegError("the output's path is empty")
    return Path(path)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Be the only writer to a folder, which is created for the block if need be.

    The system frees the lock of a process that is killed. The block may end on another thread.
    """
    check_vacant(folder, overwrite=True)
    path, process = folder / LOCK_FILE, os.getpid()
    with writing(folder):
        created = [each for each in (folder, *folder.parents) if not each.exists()]
        folder.mkdir(parents=True, exist_ok=True)
        lock = _acquired_lock(folder)
    try:
        yield
    finally:
        if os.getpid() == process:
            # While it is held, or a rival's lock could go. Windows refuses, and does it on release.
            with suppress(OSError):
                path.unlink()
            lock.release()
            with suppress(OSError):  # Fails for a folder that holds anything.
                for each in created:
                    each.rmdir()


def _acquired_lock(folder: Path) -> "BaseFileLock":
    from filelock import FileLock, SoftFileLock, Timeout

    lock: BaseFileLock = FileLock(folder / LOCK_FILE, thread_local=False)
    advice = ""
    try:
        try:
            lock.acquire(timeout=0)
        except OSError as error:
            if error.errno not in NO_LOCKS:
                raise
            # The marker names its process, so only one that was killed on another machine stays.
            lock = SoftFileLock(folder / MARKER_FILE, thread_local=False)
            advice = f"; if none is, remove {MARKER_FILE} from it"
            lock.acquire(timeout=STALE_MARKER_WAIT)
    except Timeout:
        raise VsegError(f"{folder}: another vseg is writing to this folder{advice}") from None
    return lock


def check_vacant(folder: Path, *, overwrite: bool) -> None:
    """Refuse a path that is no folder, and without `overwrite` one with more than leftovers."""
    with writing(folder):
        if folder.exists() and not folder.is_dir():
            raise VsegError(f"{folder}: it is a file, and the output needs a folder")
        if not overwrite and folder.exists() and not all(map(_is_leftover, folder.iterdir())):
            raise VsegError(f"{folder}: the folder is not empty; choose another or use --overwrite")


def _is_leftover(path: Path) -> bool:
    """What a killed process leaves, and the hidden manifests that `rm *` does."""
    return is_partial(path) or path.match(".vseg-*.json") or path.match(".*.vseg")


def check_absent(path: Path) -> None:
    """Refuse to replace a file that is not known to be vseg's."""
    if path.exists() or path.is_symlink():
        raise VsegError(f"{path}: vseg did not write this file and will not replace it; move it")


def own_images(folder: Path, kind: str, names: Iterable[str]) -> list[Path]:
    """What vseg wrote in `folder` as `kind`. Refuses if any other file has one of `names`."""
    if not folder.exists():
        return []
    with writing(folder):
        paths = {path.name: path for path in folder.iterdir()}
    own = {
        name
        for name, path in paths.items()
        if (is_partial(path) and path.is_file() and name not in (LOCK_FILE, MARKER_FILE))
        or is_signed(path, kind)
    }
    if len(own) < len(paths):
        for name in names:
            if name not in own:
                check_absent(folder / name)
    return [paths[name] for name in own]


def check_spared(inputs: Iterable[Path], doomed: Iterable[Path]) -> None:
    """Refuse to remove or replace the files that are being read."""
    targets = {path.resolve() for path in doomed}
    for path in inputs if targets else ():
        if path.resolve() in targets:
            raise VsegError(f"{path}: the output would replace this input; choose another place")


def remove(paths: Iterable[Path]) -> None:
    """Remove files, some of which may be gone already."""
    for path in paths:
        with writing(path):
            path.unlink(missing_ok=True)
