"""The files that labelling tools put beside the boxes: the classes' names, and the skeleton."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from vseg.errors import VsegError
from vseg.io.detections.table import reading

NAME_LISTS = ("classes.txt", "labels.txt", "obj.names", "_darknet.labels")
DATASET_FILES = ("data.yaml", "dataset.yaml")


@dataclass(frozen=True, slots=True)
class Dataset:
    """What Ultralytics' YAML file says. Without a path, there is none."""

    path: Path | None = None
    names: dict[int, str] = field(default_factory=dict)
    key_point_values: int | None = None
    """How many values follow the box of a pose."""


def find_class_names(folders: Iterable[Path]) -> dict[int, str]:
    """By class number, from the first such file in the folders."""
    for path in _existing(folders, (*NAME_LISTS, *DATASET_FILES)):
        if path.name in DATASET_FILES:
            return _read_dataset(path).names
        with reading(path):
            return _named(enumerate(path.read_text("utf-8-sig").splitlines()))
    return {}


def find_dataset(folders: Iterable[Path]) -> Dataset:
    return next(map(_read_dataset, _existing(folders, DATASET_FILES)), Dataset())


def _existing(folders: Iterable[Path], names: Sequence[str]) -> Iterator[Path]:
    return filter(Path.is_file, (folder / name for folder in folders for name in names))


def _read_dataset(path: Path) -> Dataset:
    import yaml

    with reading(path):
        text = path.read_text("utf-8-sig")
        try:
            # This loader keeps every value as text, so that a class `no` does not become False.
            document = yaml.load(text, yaml.BaseLoader)
            names = document.get("names", [])
            pairs = enumerate(names) if isinstance(names, list) else names.items()
            count, width = map(int, document.get("kpt_shape") or (0, 0))
            return Dataset(path, _named(pairs), count * width or None)
        except (yaml.YAMLError, AttributeError, TypeError, ValueError) as error:
            raise VsegError(
                "expected YAML in which `names` lists the classes, and any `kpt_shape` two numbers"
            ) from error


def _named(pairs: Iterable[tuple[int | str, str]]) -> dict[int, str]:
    return {int(number): name.strip() for number, name in pairs if name.strip()}
