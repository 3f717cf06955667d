"""The names of class numbers, from the files that labelling tools put beside the boxes."""

from collections.abc import Iterable
from pathlib import Path

from vseg.errors import VsegError
from vseg.io.detections.table import reading

NAME_LISTS = ("classes.txt", "labels.txt", "obj.names")
DATASET_FILES = ("data.yaml", "dataset.yaml")


def find_class_names(folders: Iterable[Path]) -> dict[int, str]:
    """By class number, from the first such file in the folders."""
    for path in (folder / name for folder in folders for name in (*NAME_LISTS, *DATASET_FILES)):
        if path.is_file():
            with reading(path):
                text = path.read_text("utf-8-sig")
                names = enumerate(text.splitlines()) if path.name in NAME_LISTS else _in_yaml(text)
                return {number: name.strip() for number, name in names if name.strip()}
    return {}


def _in_yaml(text: str) -> list[tuple[int, str]]:
    import yaml

    try:
        # This loader keeps every value as text, so that a class `no` does not become False.
        names = yaml.load(text, yaml.BaseLoader)["names"]
        pairs = enumerate(names) if isinstance(names, list) else names.items()
        return [(int(number), str(name)) for number, name in pairs]
    except (yaml.YAMLError, AttributeError, KeyError, TypeError, ValueError) as error:
        raise VsegError("expected YAML in which `names` lists the classes") from error
