"""Which objects of which runs form a class, and what it is called."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

from vseg.errors import VsegError
from vseg.recognition.names import LONGEST_NAME, check_name, printable

if TYPE_CHECKING:
    from vseg.runs import Run

RunNames: TypeAlias = str | Mapping[int, str] | None
"""One name for all the objects of a run, names by object id, or none."""

BACKGROUND = 0
"""The label of the background. Classes count from 1."""
MOST_CLASSES = 100
"""It bounds the model, since a longer clip has more objects."""


@dataclass(frozen=True, slots=True)
class Occurrence:
    """One object in one frame of one run."""

    run: int
    frame: int
    id: int
    area: int


def gather_classes(
    runs: Sequence[Run], names: Sequence[RunNames], *, only_named: bool = False
) -> tuple[dict[str, list[Occurrence]], int]:
    """The observations of each class, and how many unnamed objects there was no room for."""
    classes: dict[str, list[Occurrence]] = defaultdict(list)
    named = set()
    for number, (run, title, given) in enumerate(zip(runs, _titles(runs), names, strict=True)):
        objects = _objects(run, number)
        chosen = _names_by_id(run, given, sorted(objects))
        named |= set(chosen.values())
        for id in sorted(chosen if only_named else objects):
            classes[chosen.get(id, f"{title}:{id}")] += objects[id]
    if not classes:
        raise VsegError("only named objects are to be learned, and none has a name")
    if len(named) > MOST_CLASSES:
        raise VsegError(f"a model holds {MOST_CLASSES} classes at most, not {len(named)} names")
    ranked = sorted(classes, key=lambda name: (name not in named, -len(classes[name])))
    kept = set(ranked[:MOST_CLASSES])
    return {name: seen for name, seen in classes.items() if name in kept}, len(classes) - len(kept)


def _objects(run: Run, number: int) -> dict[int, list[Occurrence]]:
    objects = defaultdict(list)
    for frame in run:
        for obj in frame.objects:
            objects[obj.id].append(Occurrence(number, frame.index, obj.id, max(obj.area, 1)))
    if not objects:
        raise VsegError(
            f"{run.path}: the run has no objects to learn; leave it out, segment it with a higher "
            "--sensitivity, or mark the object with vseg propagate"
        )
    return objects


def _names_by_id(run: Run, given: RunNames, ids: list[int]) -> dict[int, str]:
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        return dict.fromkeys(ids, check_name(given))
    for id in given:
        if id not in ids:
            raise VsegError(f"{run.path}: it has no object {id!r}; see the ids in its objects.csv")
    return {id: check_name(name) for id, name in given.items()}


def _titles(runs: Sequence[Run]) -> list[str]:
    """The runs' folder names, numbered where they collide, so that no classes merge by chance."""
    folders = [printable(run.path.resolve().name)[: LONGEST_NAME // 2] for run in runs]
    uses = Counter(folders)
    return [f"{name}/{n}" if uses[name] > 1 else name for n, name in enumerate(folders, 1)]
