"""The rules for an output folder: refuse one in use, and remove only what vseg wrote."""

from collections.abc import Iterable
from pathlib import Path

from vseg.errors import VsegError
from vseg.io.atomic import is_partial, writing
from vseg.io.png import is_signed


def check_vacant(folder: Path, *, overwrite: bool) -> None:
    """Refuse a path that is no folder, and one that holds anything unless `overwrite` is set."""
    with writing(folder):
        if folder.exists() and not folder.is_dir():
            raise VsegError(f"{folder}: it is a file, and the output needs a folder")
        if not overwrite and folder.exists() and any(folder.iterdir()):
            raise VsegError(f"{folder}: the folder is not empty; choose another or use --overwrite")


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
    own = {name for name, path in paths.items() if is_partial(path) or is_signed(path, kind)}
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
