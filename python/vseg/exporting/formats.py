"""Choose a format, and put its files in place whole or not at all."""

from collections.abc import Callable, Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias, get_args

from vseg.errors import VsegError
from vseg.exporting import dlc, images, single_files, yolo
from vseg.exporting.selection import Content, Selection, Watcher
from vseg.io import Input, folders
from vseg.io.atomic import writing
from vseg.io.images import list_images
from vseg.io.manifest import claimed_file, staged_folder
from vseg.io.png import write_png
from vseg.runs import Run, open_run
from vseg.threads import serial_opencv, thread_count
from vseg.workers import Workers

Format: TypeAlias = Literal[
    "binary", "davis", "colmap", "rgba", "frames", "yolo", "coco", "mot", "dlc", "prores"
]
FORMATS: tuple[Format, ...] = get_args(Format)


class FolderFormat(NamedTuple):
    """The files' names, and in the same order what makes each one."""

    names: Callable[[Selection], Iterable[str]]
    contents: Callable[[Selection], Iterable[Content]]


FOLDER_FORMATS = {
    "binary": FolderFormat(images.mask_names, images.binary),
    "davis": FolderFormat(images.mask_names, images.davis),
    "colmap": FolderFormat(images.colmap_names, images.colmap),
    "rgba": FolderFormat(images.mask_names, images.rgba),
    "frames": FolderFormat(images.frame_names, images.frames),
    "yolo": FolderFormat(yolo.names, yolo.contents),
}
FILE_FORMATS: dict[str, tuple[Callable[[Selection, Path], None], str]] = {
    "coco": (single_files.coco, "annotations.json"),
    "mot": (single_files.mot, "tracks.txt"),
    "dlc": (dlc.write, "poses.csv"),
    "prores": (single_files.prores, "cutout.mov"),
}
"""With the name that the file gets inside a folder."""
MARGIN_FORMATS = ("binary", "colmap")
STRIDE_FORMATS = ("frames", "yolo")
EXPORT_KIND = "export"


def export(
    run: Run | str | PathLike[str],
    format: Format,
    dest: str | PathLike[str],
    *,
    ids: Iterable[int] | None = None,
    moving_only: bool = False,
    margin: int = 0,
    stride: int = 1,
    input: Input | None = None,
    partial: bool = False,
    overwrite: bool = False,
    threads: int | None = None,
    watch: Watcher = iter,
) -> Path:
    """Write a run in another tool's format, and return the folder or file written.

    Args:
        run: A run or its folder.
        format: "binary", "davis", "colmap", "rgba", "frames" or "yolo", which write a folder, or
            "coco", "mot", "dlc" or "prores", which write one file.
        dest: The folder or file to write.
        ids: The objects to keep; by default all.
        moving_only: Keep an object only in the frames in which it moves.
        margin: Pixels by which "binary" and "colmap" grow the objects.
        stride: "frames" and "yolo" write the first frame, and then one in so many.
        input: The run's video or frames, if they have moved or were arrays. "rgba", "prores",
            "frames" and "yolo" read them.
        partial: Accept a run that stopped early, and export the frames that it has.
        overwrite: Replace an earlier export.
        threads: The most threads to use. None means one for each CPU.
        watch: Wraps the iteration over the frames, for a progress bar such as `tqdm`.

    Example:
        >>> vseg.export("out", "colmap", "masks", margin=8)
    """
    if format not in FORMATS:
        raise VsegError(f"there is no format {format!r}; choose from {', '.join(FORMATS)}")
    if margin and format not in MARGIN_FORMATS:
        raise VsegError(f"a margin applies to {' and '.join(MARGIN_FORMATS)}, not to {format}")
    if stride != 1 and format not in STRIDE_FORMATS:
        raise VsegError(f"a stride applies to {' and '.join(STRIDE_FORMATS)}, not to {format}")
    run = run if isinstance(run, Run) else open_run(run)
    if run.complete or not (partial and len(run)):
        run.check_complete(" or export the frames that it has with --partial" if len(run) else "")
    chosen = None if ids is None else frozenset(ids)
    with serial_opencv(), Workers(thread_count(threads)) as workers:
        selection = Selection(run, chosen, moving_only, margin, input, watch, stride, workers)
        path = folders.output_path(dest)
        if format in FOLDER_FORMATS:
            return _export_folder(selection, format, path, overwrite)
        return _export_file(selection, format, path, overwrite)


def _export_file(selection: Selection, format: str, dest: Path, overwrite: bool) -> Path:
    write, default_name = FILE_FORMATS[format]
    with writing(dest):
        path = dest / default_name if dest.is_dir() else dest
    with claimed_file(path, overwrite=overwrite, inputs=_files_read(selection)):
        write(selection, path)
    return path


def _export_folder(selection: Selection, format: str, dest: Path, overwrite: bool) -> Path:
    layout, inputs = FOLDER_FORMATS[format], _files_read(selection)
    names = list(layout.names(selection))
    targets = {folder.resolve() for folder in {(dest / name).parent for name in names}}
    for path in _input_paths(selection):
        if path.resolve() in targets:
            raise VsegError(f"{path}: the export would replace or add to the input's frames")
    with staged_folder(dest, EXPORT_KIND, names, overwrite=overwrite, inputs=inputs) as staging:

        def write(file: tuple[str, Content]) -> None:
            path, content = staging / file[0], file[1]()
            path.parent.mkdir(exist_ok=True)
            if isinstance(content, bytes):
                path.write_bytes(content)
            else:
                write_png(path, content, EXPORT_KIND)

        for _ in selection.workers.map(write, zip(names, layout.contents(selection), strict=True)):
            pass
    return dest


def _files_read(selection: Selection) -> Iterator[Path]:
    yield from selection.run.files()
    for path in _input_paths(selection):
        yield from list_images(path) if path.is_dir() else [path]


def _input_paths(selection: Selection) -> list[Path]:
    places = (selection.run.input, selection.input)
    return [Path(place) for place in places if isinstance(place, str | PathLike)]
