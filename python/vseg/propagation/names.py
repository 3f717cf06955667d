"""Names for the objects that the user has marked."""

from collections.abc import Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from typing import TypeAlias

from vseg.errors import VsegError
from vseg.propagation.marks import by_id
from vseg.results import Frame

Names: TypeAlias = Sequence[str] | Mapping[int, str]


def read_names(names: Names | None, ids: set[int]) -> dict[int, str]:
    """By id, each of which must be among the `ids` of the key frames."""
    given = {} if names is None else by_id(names, "names")
    for id, name in given.items():
        if not isinstance(name, str) or not name.strip():
            raise VsegError(f"the name of object {id} must be some text, not {name!r}")
        if id not in ids:
            marked = ", ".join(map(str, sorted(ids)))
            raise VsegError(f"{name!r} names object {id}, but the key frames mark only {marked}")
    return given


def with_names(
    frames: Generator[Frame, None, None], names: Mapping[int, str]
) -> Generator[Frame, None, None]:
    with closing(frames):
        for frame in frames:
            objects = (replace(obj, name=names.get(obj.id)) for obj in frame.objects)
            yield replace(frame, objects=tuple(objects))
