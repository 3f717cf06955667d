"""Write a file so that it is either whole or absent."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from vseg.errors import VsegError

PARTIAL_SUFFIX = ".vseg-part"


def partial_path(path: Path) -> Path:
    """Where `path` is kept while it is being written."""
    return path.with_name(f".{path.name}{PARTIAL_SUFFIX}")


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
