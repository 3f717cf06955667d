"""Hidden manifests of names and hashes, so that overwriting replaces only what vseg wrote."""

import hashlib
import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp

from vseg.errors import VsegError
from vseg.io import folders
from vseg.io.atomic import PARTIAL_SUFFIX, writing
from vseg.io.interrupts import deferred_interrupt


@contextmanager
def claimed_file(path: Path, *, overwrite: bool, inputs: Iterable[Path]) -> Iterator[None]:
    """Check that the block may write `path`, and record afterwards that vseg did."""
    manifest = path.with_name(f".{path.name}.vseg")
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
    """
    folders.check_vacant(folder, overwrite=overwrite)
    manifest, created = folder / f".vseg-{kind}.json", not folder.exists()
    with writing(folder):
        stale = _unchanged_files(manifest)
        folders.check_spared(inputs, stale)
        _check_room(folder, names, stale)
        folder.mkdir(parents=True, exist_ok=True)
        staging = Path(mkdtemp(PARTIAL_SUFFIX, f".{kind}-", folder))
    try:
        with writing(folder):
            yield staging
            digests = {path.name: _digest(path) for path in sorted(staging.iterdir())}
            _check_room(folder, digests, stale)
            with deferred_interrupt():
                folders.remove(stale)
                manifest.write_text(json.dumps(digests, indent=0), "ascii")
                for name in digests:
                    (staging / name).replace(folder / name)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
        if created:
            with suppress(OSError):  # Fails once the folder holds the results.
                folder.rmdir()


def _check_room(folder: Path, names: Iterable[str], stale: set[Path]) -> None:
    for name in names:
        if folder / name not in stale:
            folders.check_absent(folder / name)


def _unchanged_files(manifest: Path) -> set[Path]:
    try:
        digests = dict(json.loads(manifest.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return set()
    listed = (path for path in manifest.parent.iterdir() if path.name in digests)
    return {path for path in listed if path.is_file() and _digest(path) == digests[path.name]}


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
