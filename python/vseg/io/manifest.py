"""Hidden manifests of names and hashes, so that overwriting replaces only what vseg wrote."""

import hashlib
import json
import os
import shutil
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from vseg.errors import VsegError
from vseg.io import folders
from vseg.io.atomic import hidden_beside, partial_path, writing
from vseg.io.interrupts import deferred_interrupt
from vseg.io.png import is_signed


@contextmanager
def claimed_file(path: Path, *, overwrite: bool, inputs: Iterable[Path]) -> Iterator[None]:
    """Check that the block may write `path`, and record afterwards that vseg did."""
    manifest = hidden_beside(path, ".vseg")
    with writing(path):
        if path.is_dir():
            raise VsegError(f"{path}: it is a folder, and the output needs a file's name")
        if path.exists():
            folders.check_spared(inputs, [path])
            if not overwrite:
                raise VsegError(f"{path}: the file exists; choose another or use --overwrite")
            _check_room(path.parent, [path.name], _unchanged_files(manifest))
    yield
    with writing(path):
        manifest.write_text(json.dumps({path.name: _digest(path)}), "ascii")


@contextmanager
def staged_folder(
    folder: Path, kind: str, names: Iterable[str], *, overwrite: bool, inputs: Iterable[Path]
) -> Iterator[Path]:
    """Give a hidden folder whose files move into `folder` if the block ends without an error.

    They replace the earlier results of this `kind`, but no file that was changed since. `names`
    are the files that are known in advance, so that one in the way is refused before the work.
    PNGs that `write_png` signed as `kind` need no manifest, so a folder of them holds nothing else.
    """
    manifest, staging = _manifest(folder, kind), partial_path(folder / kind)
    with folders.locked(folder), writing(folder):
        stale = _replaceable(folder, kind, names, overwrite, inputs)
        shutil.rmtree(staging, ignore_errors=True)  # What a killed process left.
        process = os.getpid()
        try:
            staging.mkdir()
            yield staging
            _move_in(staging, manifest, kind, stale)
        finally:
            if os.getpid() == process:  # A forked child leaves its parent's files alone.
                shutil.rmtree(staging, ignore_errors=True)


@contextmanager
def growing_folder(
    folder: Path, kind: str, names: Iterable[str], *, overwrite: bool
) -> Iterator[Callable[[Path], None]]:
    """As `staged_folder`, for results that appear one by one. The earlier ones go at once.

    It gives a function that records a file as vseg's, again after each change.
    """
    manifest, lock = _manifest(folder, kind), threading.Lock()

    def record(path: Path) -> None:
        # The JSON grows in place, and of two entries with one name the later counts.
        with lock, writing(manifest), manifest.open("rb+") as file:
            is_first = file.seek(-1, os.SEEK_END) == 1
            entry = json.dumps({path.name: _digest(path)})[1:]
            file.write((entry if is_first else f",\n{entry}").encode())

    with folders.locked(folder):
        with writing(folder):
            folders.remove(_replaceable(folder, kind, names, overwrite, ()))
            manifest.write_text("{}")
        yield record


def own_files(folder: Path, kind: str) -> set[Path]:
    """Those in `folder` that vseg wrote as `kind`, and that are unchanged."""
    return _unchanged_files(_manifest(folder, kind))


def _manifest(folder: Path, kind: str) -> Path:
    return folder / f".vseg-{kind}.json"


def _replaceable(
    folder: Path, kind: str, names: Iterable[str], overwrite: bool, inputs: Iterable[Path]
) -> set[Path]:
    folders.check_vacant(folder, overwrite=overwrite)
    stale = own_files(folder, kind) | {p for p in folder.iterdir() if is_signed(p, kind)}
    folders.check_spared(inputs, stale)
    _check_room(folder, names, stale)
    return stale


def _move_in(staging: Path, manifest: Path, kind: str, stale: set[Path]) -> None:
    folder = manifest.parent
    files = {p.relative_to(staging).as_posix(): p for p in staging.rglob("*") if p.is_file()}
    digests = {
        name: _digest(path)
        for name, path in sorted(files.items())
        if path.parent != staging or not is_signed(path, kind)
    }
    _check_room(folder, files, stale)
    for subfolder in {(folder / name).parent for name in files}:
        subfolder.mkdir(parents=True, exist_ok=True)
    with deferred_interrupt():
        folders.remove([*stale, manifest])
        if digests:
            manifest.write_text(json.dumps(digests, indent=0), "ascii")
        for name, path in files.items():
            shutil.move(path, folder / name)
    for emptied in {path.parent for path in stale} - {folder}:
        with suppress(OSError):
            emptied.rmdir()


def _check_room(folder: Path, names: Iterable[str], stale: set[Path]) -> None:
    for name in names:
        if folder / name not in stale:
            folders.check_absent(folder / name)


def _unchanged_files(manifest: Path) -> set[Path]:
    try:
        digests = {Path(name): digest for name, digest in json.loads(manifest.read_bytes()).items()}
    except (FileNotFoundError, AttributeError, ValueError):
        return set()
    inside = {
        manifest.parent / name: digest
        for name, digest in digests.items()
        if not name.anchor and ".." not in name.parts
    }
    return {
        path
        for path, digest in inside.items()
        if path.is_file() and not path.is_symlink() and _digest(path) == digest
    }


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
