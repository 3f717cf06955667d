"""What `--detect` and `--detector` say."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from os import PathLike, fspath
from typing import Any, TypeAlias

from vseg.arrays import Pixels
from vseg.errors import VsegError

DEFAULT_MODEL = "facebook/detr-resnet-50"
ALL, MOVING = "all", "moving"
"""Among the classes, these stand for every class and for movers of none."""

ClassesInput: TypeAlias = str | Iterable[str]
DetectorInput: TypeAlias = str | PathLike[str] | Callable[[Pixels], Any]


@dataclass(frozen=True, slots=True)
class Wanted:
    """The objects that the user asks for."""

    classes: tuple[str, ...]
    """In lower case and in order. Without any, every class is wanted."""
    movers: bool
    """What moves is wanted also if the detector has no name for it."""

    @classmethod
    def of(cls, detect: ClassesInput) -> "Wanted":
        """From "person,car" or ["person", "car"]."""
        given = detect.split(",") if isinstance(detect, str) else detect
        words = list(given) if isinstance(given, Iterable) else []
        names = {plain_name(word) for word in words if isinstance(word, str)} - {""}
        if not names or not all(isinstance(word, str) for word in words):
            raise VsegError(
                f"detect takes classes such as 'person,car', {ALL!r} or {MOVING!r}; not {detect!r}"
            )
        return cls(() if ALL in names else tuple(sorted(names - {MOVING})), MOVING in names)

    def __str__(self) -> str:
        return ",".join([*(self.classes or [ALL]), *[MOVING] * self.movers])

    def __contains__(self, name: str) -> bool:
        return not self.classes or plain_name(name) in self.classes


def plain_name(name: str) -> str:
    """`Traffic_light` is `traffic light`."""
    return " ".join(name.replace("_", " ").casefold().split())


def detector_name(detector: DetectorInput | None) -> str:
    """For `run.json` and for messages."""
    return "a function" if callable(detector) else fspath(detector or DEFAULT_MODEL)
