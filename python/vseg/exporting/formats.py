"""Choose a format, and put its files in place whole or not at all."""

import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from os import PathLike
from pathlib import Path

from PIL import Image

from vseg.errors import VsegError
from vseg.exporting import images, single_files
from vseg.exporting.selection import Selection, Watcher, image_name
from vseg.io import Input, folders
from vseg.io.atomic import partial_path, writing
from vseg.io.images import list_images
from vseg.io.interrupts import deferred_interrupt
from vseg.io.png import write_png
from vseg.runs import Run, open_run
from vseg.threads import serial_opencv

FOLDER_FORMATS: dict[str, Callable[[Selection], Iterator[Image.Image]]] = {
    "binary": images.binary,
    "davis": images.davis,
    "colmap": images.colmap,
    "rgba": images.rgba,
    "frames": images.frames,
}
FILE_FORMATS: dict[str, tuple[Callable[[Selection, Path], None], str]] = {
    "coco": (single_files.coco, "annotations.json"),
    "mot": (single_files.mot, "tracks.txt"),
    "prores": (single_files.prores, "cutout.mov"),
}
"""With the name that the file gets inside a folder."""
FORMATS = (*FOLDER_FORMATS, *FILE_FORMATS)
MARGIN_FORMATS = ("binary", "colmap")
EXPORT_KIND = "export"


def export(
    run: Run | str | PathLike[str],
    format: str,
    dest: str | PathLike[str],
    *,
    ids: Iterable[int] | None = None,
    moving_only: bool = False,
    margin: int = 0,
    input: Input | None = None,
    partial: bool = False,
    overwrite: bool = False,
    watch: Watcher = iter,
) -> Path:
    """Write a run in another tool's format, and return the folder or file written.

    Args:
        run: A run or its folder.
        format: "binary", "davis", "colmap", "rgba" or "frames", which write a folder of PNGs, or
            "coco", "mot" or "prores", which write one file.
        dest: The folder or file to write.
        ids: The objects to keep; by default all.
        moving_only: Keep an object only in the frames in which it moves.
        margin: Pixels by which "binary" and "colmap" grow the objects.
        input: The run's video or frames, if they have moved or were arrays. "rgba", "prores" and
            "frames" read them.
        partial: Accept a run that stopped early, and export the frames that it has.
        overwrite: Replace an earlier export.
        watch: Wraps the iteration over the frames, for a progress bar such as `tqdm`.

    Example:
        >>> vseg.export("out", "colmap", "masks", margin=8)
    """
    if format not in FORMATS:
        raise VsegError(f"there is no format {format!r}; choose from {', '.join(FORMATS)}")
    if margin and format not in MARGIN_FORMATS:
        raise VsegError(f"a margin applies to {' and '.join(MARGIN_FORMATS)}, not to {format}")
    run = run if isinstance(run, Run) else open_run(run)
    if not run.complete and not (partial and len(run)):
        run.check_complete(" or export the frames that it has with --partial" if len(run) else "")
    chosen = None if ids is None else frozenset(ids)
    selection = Selection(run, chosen, moving_only, margin, input, watch)
    with serial_opencv():
        if format in FOLDER_FORMATS:
            return _export_folder(selection, format, Path(dest), overwrite)
        return _export_file(selection, format, Path(dest), overwrite)


def _export_file(selection: Selection, format: str, dest: Path, overwrite: bool) -> Path:
    write, default_name = FILE_FORMATS[format]
    path = dest / default_name if dest.is_dir() else dest
    if path.exists():
        if not overwrite:
            raise VsegError(f"{path}: the file exists; choose another or use --overwrite")
        folders.check_spared([*selection.run.files(), *_input_files(selection)], [path])
    write(selection, path)
    return path


def _export_folder(selection: Selection, format: str, dest: Path, overwrite: bool) -> Path:
    """The images gather in a hidden folder, and move into place once all of them are written."""
    folders.check_vacant(dest, overwrite=overwrite)
    names = [f"{image_name(f) if format == 'colmap' else f.stem}.png" for f in selection.run]
    stale = folders.own_images(dest, EXPORT_KIND, names)
    folders.check_spared(_input_files(selection), stale)
    staging, created = partial_path(dest / "export"), not dest.exists()
    try:
        for name, image in zip(names, FOLDER_FORMATS[format](selection), strict=True):
            write_png(staging / name, image, EXPORT_KIND)
        with deferred_interrupt(), writing(dest):
            folders.remove(stale)
            for name in names:
                (staging / name).replace(dest / name)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
        if created:
            with suppress(OSError):  # Fails once the folder holds the export.
                dest.rmdir()
    return dest


def _input_files(selection: Selection) -> Iterator[Path]:
    for place in (selection.run.input, selection.input):
        if isinstance(place, str | PathLike):
            path = Path(place)
            yield from list_images(path) if path.is_dir() else [path]
