"""Read a saved run."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

from vseg.arrays import Labels
from vseg.errors import VsegError
from vseg.io import Input, Source, open_source
from vseg.io.fingerprint import fingerprint_files, fingerprint_image
from vseg.io.masks import read_mask
from vseg.results import Frame, VideoObject
from vseg.runs.object_table import read_objects
from vseg.runs.record import MASK_FOLDER, OBJECTS_FILE, OVERLAY_FILE, RECORD_FILE, Record


@dataclass(frozen=True, slots=True)
class SavedFrame:
    """One frame of a run: a `Frame` without its image."""

    index: int
    time: float
    stem: str
    file_name: str | None
    """The name of the input's image file; None for a frame of a video."""
    mask_path: Path
    objects: tuple[VideoObject, ...] = field(repr=False)

    @property
    def labels(self) -> Labels:
        """(H, W) object ids, read from the mask file at each access."""
        return read_mask(self.mask_path)


class Run:
    """A folder that `save` wrote. Iterating gives each `SavedFrame`, in order.

    >>> for frame in vseg.open_run("out"):
    ...     frame.labels, frame.objects
    """

    def __init__(self, path: Path, record: Record) -> None:
        self._record = record
        self.path = path
        self.command, self.options, self.fps = record.command, record.options, record.fps
        self.complete = record.complete
        """False if the run stopped before the end of its input."""
        self.error = record.error
        """Why it stopped, where that is known."""
        self.input = None if record.input is None else (path.resolve() / record.input).resolve()
        """Where the input should be; None if it was arrays."""

    def __repr__(self) -> str:
        return f"Run({str(self.path)!r}, frames={len(self)}, complete={self.complete})"

    def __len__(self) -> int:
        return self._record.frames

    def __iter__(self) -> Iterator[SavedFrame]:
        record, table = self._record, self.path / OBJECTS_FILE
        columns = zip(record.indices, record.times, record.stems, record.files, strict=True)
        with closing(read_objects(table)) as groups:
            group = next(groups, None) if record.frames else None
            for index, time, stem, file_name in columns:
                objects: tuple[VideoObject, ...] = ()
                if group is not None and group[0] == index:
                    objects, group = group[1], next(groups, None)
                mask_path = self.path / MASK_FOLDER / f"{stem}.png"
                yield SavedFrame(index, time, stem, file_name, mask_path, objects)
        if group is not None:
            raise VsegError(f"{table}: its rows are no longer in the order of the frames")

    def source(self, input: Input | None = None) -> Source:
        """Open the run's input, or `input` if it has moved, and check that it is the same."""
        record = self._record
        if input is None:
            if self.input is None:
                raise VsegError(f"{self.path} was made from arrays; give them again as the input")
            if not self.input.exists():
                raise VsegError(
                    f"{self.path}: its input {self.input} has moved; give its place with --input"
                )
            input = self.input
        source = open_source(input, first=record.first, last=record.last, stills=record.stills)
        if record.input is not None and not self.is_from(source):
            raise self._changed(source)
        return source

    def is_from(self, source: Source) -> bool:
        """Whether the run was made from these frames of these files, wherever they are now."""
        record = self._record
        same_range = (source.first, source.last) == (record.first, record.last)
        return same_range and fingerprint_files(source) == record.fingerprint

    def frames(self, input: Input | None = None) -> Iterator[Frame]:
        """The frames with their images, which come from `source(input)`."""
        return self._with_images(self.source(input))

    def files(self) -> list[Path]:
        """Every file of the run."""
        masks = [self.path / MASK_FOLDER / f"{stem}.png" for stem in self._record.stems]
        return [*(self.path / name for name in (RECORD_FILE, OBJECTS_FILE, OVERLAY_FILE)), *masks]

    def check_complete(self, alternative: str = "") -> None:
        """Refuse a run that stopped early. `alternative` ends the advice in the message."""
        if not self.complete:
            cause = self.error or "it was killed, or is still being written"
            raise VsegError(
                f"{self.path}: the run is incomplete ({cause}); run it again{alternative}"
            )

    def _with_images(self, source: Source) -> Iterator[Frame]:
        unchecked = self._record.input is None
        with closing(iter(source)) as originals:
            for saved in self:
                image = next((each.image for each in originals if each.index == saved.index), None)
                labels = saved.labels
                if image is None or image.shape[:2] != labels.shape:
                    raise self._changed(source)
                if unchecked and fingerprint_image(image) != self._record.fingerprint:
                    raise self._changed(source)
                unchecked = False
                yield Frame(saved.index, saved.time, saved.stem, image, labels, saved.objects)

    def _changed(self, source: Source) -> VsegError:
        return VsegError(
            f"{source.name} has changed since {self.path} was made from it, or is another clip; "
            "give the original with --input, or segment it again"
        )


def open_run(path: str | PathLike[str]) -> Run:
    """Open the folder that `save` or a command wrote.

    Raises:
        VsegError: It is no run, is damaged, or comes from a newer release.
    """
    return Run(Path(path), Record.read(Path(path)))
