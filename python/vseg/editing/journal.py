"""`edits/journal.json`: what an editor knows of a run beyond its masks and its table."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from vseg.errors import VsegError
from vseg.runs.edit_files import JOURNAL_FILE, JOURNAL_FORMAT

FORMAT_VERSION = 1


@dataclass(frozen=True, slots=True)
class Pass:
    """One object, to be followed one way from an anchor."""

    id: int
    frame: int
    step: int
    """1 is forward and -1 backward."""
    takes_from: tuple[int, ...]
    """The objects whose pixels it may take."""
    touches_up: bool
    """Whether the mask that the anchor replaced was on the same thing."""


@dataclass(frozen=True, slots=True)
class Anchors:
    """The frames in which the user has settled an object, and the passes still due from them."""

    frames: dict[int, frozenset[int]] = field(default_factory=dict)
    """By id."""
    due: tuple[Pass, ...] = ()

    def of(self, id: int) -> frozenset[int]:
        return self.frames.get(id, frozenset())

    def replaced(self, id: int, frames: frozenset[int] | None) -> Self:
        """With these as the anchors of `id`; None forgets the object."""
        others = {other: each for other, each in self.frames.items() if other != id}
        if frames is None:
            return type(self)(others, tuple(each for each in self.due if each.id != id))
        return replace(self, frames=others | {id: frames})

    def added(self, id: int, frame: int, passes: Iterable[Pass]) -> Self:
        """With an anchor that is new or drawn again, and these as the passes from it."""
        others = (each for each in self.due if (each.id, each.frame) != (id, frame))
        return replace(self.replaced(id, self.of(id) | {frame}), due=(*others, *passes))

    def moved(self, id: int, heir: int | None, first: int) -> Self:
        """With the anchors and passes of `id` from frame `first` on given to `heir`, or to none."""
        late = frozenset(frame for frame in self.of(id) if frame >= first)
        due = []
        for each in self.due:
            owner = heir if each.id == id and each.frame >= first else each.id
            due += [] if owner is None else [replace(each, id=owner)]
        left = replace(self.replaced(id, self.of(id) - late), due=tuple(due))
        return left if heir is None else left.replaced(heir, left.of(heir) | late)

    def beyond(self, start: Pass) -> int | None:
        """The anchor at which a pass ends."""
        ahead = (frame for frame in self.of(start.id) if (frame - start.frame) * start.step > 0)
        return min(ahead, key=lambda frame: frame * start.step, default=None)

    def as_json(self) -> dict[str, Any]:
        frames = {id: sorted(frames) for id, frames in self.frames.items()}
        return {"frames": frames, "due": [asdict(each) for each in self.due]}

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> Self:
        frames = {int(id): frozenset(map(int, each)) for id, each in values["frames"].items()}
        due = (Pass(**each | {"takes_from": tuple(each["takes_from"])}) for each in values["due"])
        return cls(frames, tuple(due))


@dataclass(frozen=True, slots=True)
class Edit:
    """One step of the history."""

    number: int
    """Names the folder that holds the other version of what it changed."""
    title: str


@dataclass(frozen=True, slots=True)
class Shape:
    """A line or a zone for `vseg measure`."""

    name: str
    points: tuple[tuple[float, float], ...]
    """Two make a line, and more a zone."""


@dataclass(frozen=True, slots=True)
class GroundPoint:
    """A pixel of the first frame and its place on the floor, for `vseg measure`."""

    x: float
    y: float
    u: float | None = None
    v: float | None = None
    """None until it has been given."""


@dataclass(frozen=True, slots=True)
class Journal:
    anchors: Anchors
    done: tuple[Edit, ...] = ()
    undone: tuple[Edit, ...] = ()
    shapes: tuple[Shape, ...] = ()
    overlay_is_stale: bool = False
    ground: tuple[GroundPoint, ...] = ()

    def write(self, folder: Path) -> None:
        values = asdict(self) | {"anchors": self.anchors.as_json()}
        path = folder / JOURNAL_FILE
        path.parent.mkdir(exist_ok=True)
        header = {"format": JOURNAL_FORMAT, "version": FORMAT_VERSION}
        path.write_text(json.dumps(header | values), "ascii")

    @classmethod
    def read(cls, folder: Path) -> Self:
        path = folder / JOURNAL_FILE
        try:
            values = json.loads(path.read_bytes())
            if values["version"] > FORMAT_VERSION:
                raise VsegError(f"{path}: a newer vseg edited this run; upgrade vseg to edit it")
            done, undone = (
                tuple(Edit(int(each["number"]), each["title"]) for each in values[key])
                for key in ("done", "undone")
            )
            shapes = tuple(
                Shape(each["name"], tuple((x, y) for x, y in each["points"]))
                for each in values["shapes"]
            )
            anchors = Anchors.from_json(values["anchors"])
            ground = tuple(GroundPoint(**each) for each in values.get("ground", ()))
            return cls(anchors, done, undone, shapes, values["overlay_is_stale"], ground)
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise VsegError(
                f"{path}: the file is damaged, or vseg did not write it; move it to go on from the "
                "masks as they are, without anchors and history"
            ) from error
