"""Trajectory files, told apart by their suffix."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from vseg.errors import VsegError
from vseg.io import atomic_path
from vseg.trajectories.formats import brox, csv_rows, matlab, npz
from vseg.trajectories.table import TrackTable

READERS: dict[str, Callable[[Path], TrackTable]] = {
    ".npz": npz.read,
    ".npy": npz.read,
    ".csv": csv_rows.read,
    ".tsv": csv_rows.read,
    ".txt": csv_rows.read,
    ".dat": brox.read,
    ".mat": matlab.read,
}
WRITERS: dict[str, Callable[[TrackTable, Path], None]] = {
    ".npz": npz.write,
    ".csv": csv_rows.write,
    ".dat": brox.write,
}


def read_tracks(path: Path) -> TrackTable:
    with reading(path):
        return READERS[_suffix(path, READERS)](path)


def write_tracks(tracks: TrackTable, path: Path, overwrite: bool) -> None:
    check_output(path, WRITERS, overwrite)
    with atomic_path(path) as partial:
        WRITERS[path.suffix.lower()](tracks, partial)


def check_output(path: Path, suffixes: Collection[str], overwrite: bool) -> None:
    """Refuse a file name before the work is done that would fill it."""
    with naming(path):
        _suffix(path, suffixes)
        if path.exists() and not overwrite:
            raise VsegError("the file exists; pass --overwrite (overwrite=True) to replace it")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Name `path` in whatever goes wrong while it is read."""
    with naming(path):
        try:
            if path.stat().st_size == 0:
                raise VsegError("the file is empty")
            yield
        except OSError as error:
            raise VsegError(f"cannot read: {error.strerror or error}") from error
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise VsegError(f"line {line} is not UTF-8 text; save the file as UTF-8") from error


@contextmanager
def naming(path: Path) -> Iterator[None]:
    try:
        yield
    except VsegError as error:
        raise VsegError(f"{path}: {error}") from error


def _suffix(path: Path, known: Collection[str]) -> str:
    if path.suffix.lower() not in known:
        raise VsegError(f"the name must end in {', '.join(known)}")
    return path.suffix.lower()
