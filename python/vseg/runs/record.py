"""`run.json`: what a run was made from, and how far it got."""

import json
import math
from contextlib import suppress
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, NamedTuple, Self

import vseg
from vseg.errors import VsegError
from vseg.io.atomic import atomic_path, partial_path
from vseg.io.orientation import STEPS

FORMAT, FORMAT_VERSION = "vseg-run", 1
RECORD_FILE = "run.json"
MASK_FOLDER = "masks"
MASK_KIND = "mask"  # What its PNGs are signed as.
OVERLAY_FILE = "overlay.mp4"
OBJECTS_FILE = "objects.csv"
ADDED_KEYS = ("bgr", "own_times", "rows", "orientations", "outputs")  # Those that 0.1.0 left out.
MAX_SECONDS = 1e10  # Three centuries, which leaves room for times counted from 1970.


class Entry(NamedTuple):
    """What the record holds about one frame."""

    number: int
    time: float
    stem: str
    file: str | None
    orientation: int
    rows: int


@dataclass
class Record:
    """The fields of `run.json`, which docs/reference.md describes."""

    command: str | None
    options: dict[str, Any]
    fps: float
    input: str | None = None
    fingerprint: str | None = None
    first: int = 0
    last: int | None = None
    stills: bool = False
    bgr: bool = False
    own_times: bool = True
    complete: bool = False
    error: str | None = None
    frames: int = 0
    rows: int | None = 0
    outputs: dict[str, tuple[int, str]] = field(default_factory=dict)
    indices: list[int] = field(default_factory=list)
    times: list[float] = field(default_factory=list)
    stems: list[str] = field(default_factory=list)
    files: list[str | None] = field(default_factory=list)
    orientations: list[int] | None = field(default_factory=list)

    def add(self, entry: Entry) -> None:
        assert self.rows is not None and self.orientations is not None
        self.indices.append(entry.number)
        self.times.append(entry.time)
        self.stems.append(entry.stem)
        self.files.append(entry.file)
        self.orientations.append(entry.orientation)
        self.rows += entry.rows
        self.frames += 1

    def write(self, folder: Path) -> None:
        """One key a line, so that the long lists do not bury the rest."""
        header = {"format": FORMAT, "version": FORMAT_VERSION, "vseg": vseg.__version__}
        lines = [f'  "{key}": {json.dumps(value)}' for key, value in (header | vars(self)).items()]
        with atomic_path(folder / RECORD_FILE) as partial:
            partial.write_text("{\n" + ",\n".join(lines) + "\n}\n", "ascii")

    @classmethod
    def read(cls, folder: Path) -> Self:
        """The record, with the frames of the journal if its writer never got to list them."""
        path = folder / RECORD_FILE
        try:
            values = json.loads(path.read_bytes())
            if values["format"] != FORMAT:
                raise ValueError
            if values["version"] > FORMAT_VERSION:
                raise VsegError(f"{path}: a newer vseg wrote this run; upgrade vseg to open it")
            values = {"rows": None, "orientations": None} | values
            names = [f.name for f in fields(cls) if f.name in values or f.name not in ADDED_KEYS]
            record = cls(**{name: values[name] for name in names})
            record._check()
            if not record.complete and record.rows == record.frames == 0:
                record._replay(journal_path(folder))
                record._check()
        except (FileNotFoundError, NotADirectoryError):
            cause = f"not a run: it has no {RECORD_FILE}" if folder.exists() else "no such folder"
            raise VsegError(f"{folder}: {cause}") from None
        except OSError as error:
            raise VsegError(f"{path}: cannot read: {error.strerror}") from error
        except (ValueError, KeyError, TypeError, RecursionError, OverflowError) as error:
            raise VsegError(f"{path}: the file is damaged, or vseg did not write it") from error
        return record

    def _replay(self, journal: Path) -> None:
        # A line that the end of the writer cut short is no JSON.
        with suppress(FileNotFoundError, ValueError), journal.open("rb") as lines:
            for line in lines:
                self.add(Entry(*json.loads(line)))

    def _check(self) -> None:
        """Exports name their files after these, so a stranger's run must not hold paths."""
        columns: list[list[Any]] = [self.indices, self.times, self.stems, self.files]
        columns += [] if self.orientations is None else [self.orientations]
        sound = (
            _are(list, *columns)
            and _are(dict, self.options, self.outputs)
            and _are(bool, self.stills, self.bgr, self.own_times, self.complete)
            and _are(str | None, self.command, self.input, self.fingerprint, self.error)
            and _are(int, self.first, self.frames, *self.indices)
            and _are(int | None, self.last, self.rows)
            and _are(str | None, *self.files)
            and all(len(column) == self.frames for column in columns)
            and 0 < self.fps < math.inf
            and "\0" not in (self.input or "")
            and all(abs(time) < MAX_SECONDS for time in self.times)
            and all(each in STEPS for each in self.orientations or ())
            and all(_are(int, size) and _are(str, sum) for size, sum in self.outputs.values())
            and all(map(is_file_name, [*self.stems, *filter(None, self.files)]))
        )
        if not sound:
            raise ValueError


def journal_path(folder: Path) -> Path:
    """While a run is written, this gains an `Entry` in JSON for each frame that is whole."""
    return partial_path(folder / "frames.jsonl")


def is_file_name(name: str) -> bool:
    """Whether `name` stays inside the folder that it is joined to."""
    return name not in ("", "..") and "\0" not in name and Path(name).name == name


def _are(kind: Any, *values: object) -> bool:
    return all(isinstance(value, kind) for value in values)
