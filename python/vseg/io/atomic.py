"""Write a file so that it is either whole or absent."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from vseg.errors import VsegError

PARTIAL_SUFFIX = ".vseg-part"
LONGEST_FILE_NAME = 255  # Bytes, on all common file systems.


def hidden_beside(path: Path, suffix: str) -> Path:
    """A hidden companion of `path`. A hash stands for a name that leaves no room for the suffix."""
    name = os.fsencode(path.name)
    fits = len(name) + len(suffix) < LONGEST_FILE_NAME
    return path.with_name(f".{path.name if fits else hashlib.sha256(name).hexdigest()}{suffix}")


def partial_path(path: Path) -> Path:
    """Where `path` is kept while it is being written."""
    return hidden_beside(path, PARTIAL_SUFFIX)


def is_partial(path: Path) -> bool:
    """Whether `path` is a file or folder that is being written, or that a killed process left."""
    return path.suffix == PARTIAL_SUFFIX and path.name.startswith(".")


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn the system's refusal to write `path`, such as a full disk, into a `VsegError`."""
    try:
        yield
    except OSError as error:
        raise VsegError(f"{path}: cannot write: {error.strerror or error}") from error


def flush(paths: Iterable[Path]) -> None:
    """Wait until these files, and the names in these folders, are on the disk."""
    for path in paths:
        if not path.is_dir():
            with path.open("rb+") as file:
                os.fsync(file.fileno())
            continue
        with suppress(OSError):  # Windows and some network drives cannot flush a folder.
            descriptor = os.open(path, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Give a temporary path to write to, which replaces `path` if the block ends without error."""
    with writing(path):
        if path.is_dir():
            raise VsegError(f"{path}: cannot write: it is a folder")
        path.parent.mkdir(parents=True, exist_ok=True)
        partial, process = partial_path(path), os.getpid()
        try:
            yield partial
            partial.replace(path)
        except BaseException:
            if os.getpid() == process:  # A forked child that exits comes this way too.
                with suppress(OSError):
                    partial.unlink()
            raise
