"""`run.json`: what a run was made from, and how far it got."""

import json
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self

import vseg
from vseg.errors import VsegError
from vseg.io.atomic import atomic_path

FORMAT, FORMAT_VERSION = "vseg-run", 1
RECORD_FILE = "run.json"
MASK_FOLDER = "masks"
OVERLAY_FILE = "overlay.mp4"
OBJECTS_FILE = "objects.csv"


@dataclass
class Record:
    """The fields of `run.json`, which docs/output.md describes."""

    command: str | None
    options: dict[str, Any]
    fps: float
    input: str | None = None
    fingerprint: str | None = None
    first: int = 0
    last: int | None = None
    stills: bool = False
    complete: bool = False
    error: str | None = None
    frames: int = 0
    indices: list[int] = field(default_factory=list)
    times: list[float] = field(default_factory=list)
    stems: list[str] = field(default_factory=list)
    files: list[str | None] = field(default_factory=list)

    def add_frame(self, index: int, time: float, stem: str, file: str | None) -> None:
        self.indices.append(int(index))
        self.times.append(float(time))
        self.stems.append(stem)
        self.files.append(file)
        self.frames += 1

    def write(self, folder: Path) -> None:
        """One key a line, so that the long lists do not bury the rest."""
        header = {"format": FORMAT, "version": FORMAT_VERSION, "vseg": vseg.__version__}
        lines = [f'  "{key}": {json.dumps(value)}' for key, value in (header | vars(self)).items()]
        with atomic_path(folder / RECORD_FILE) as partial:
            partial.write_text("{\n" + ",\n".join(lines) + "\n}\n", "ascii")

    @classmethod
    def read(cls, folder: Path) -> Self:
        path = folder / RECORD_FILE
        try:
            values = json.loads(path.read_bytes())
            if values["format"] != FORMAT:
                raise ValueError
            if values["version"] > FORMAT_VERSION:
                raise VsegError(f"{path}: a newer vseg wrote this run; upgrade vseg to open it")
            record = cls(**{item.name: values[item.name] for item in fields(cls)})
            record._check()
        except (FileNotFoundError, NotADirectoryError):
            cause = f"not a run: it has no {RECORD_FILE}" if folder.exists() else "no such folder"
            raise VsegError(f"{folder}: {cause}") from None
        except OSError as error:
            raise VsegError(f"{path}: cannot read: {error.strerror}") from error
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise VsegError(f"{path}: the file is damaged, or vseg did not write it") from error
        return record

    def _check(self) -> None:
        """Exports name their files after these, so a stranger's run must not hold paths."""
        lengths = {len(self.indices), len(self.times), len(self.stems), len(self.files)}
        names = [*self.stems, *filter(None, self.files)]
        if lengths != {self.frames} or not all(map(is_file_name, names)):
            raise ValueError


def is_file_name(name: str) -> bool:
    """Whether `name` stays inside the folder that it is joined to."""
    return name not in ("", "..") and "\0" not in name and Path(name).name == name
