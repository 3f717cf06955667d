"""What `learn` makes, and `find` and `segment` use."""

from dataclasses import dataclass, field, fields
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

from vseg.errors import VsegError
from vseg.recognition import model_file
from vseg.recognition.classifier import Classifier
from vseg.recognition.exemplars import Exemplars
from vseg.recognition.features import Projection


@dataclass(frozen=True, slots=True, eq=False)
class Model:
    """The appearance of some classes of objects. It never changes, so threads may share it."""

    names: tuple[str, ...]
    """Of the classes. `find` gives the first the id 1."""
    projection: Projection = field(repr=False)
    exemplars: Exemplars = field(repr=False)
    classifier: Classifier = field(repr=False)

    def save(self, path: str | PathLike[str], *, overwrite: bool = False) -> None:
        """Write one file for `open_model`. `overwrite` replaces a model, and no other file."""
        model_file.check_destination(Path(path), overwrite=overwrite)
        parts = (self.projection, self.exemplars, self.classifier)
        arrays = {each.name: getattr(part, each.name) for part in parts for each in fields(part)}
        model_file.write(Path(path), self.names, arrays)


ModelInput: TypeAlias = Model | str | PathLike[str]
"""A model, or its file."""


def open_model(path: str | PathLike[str]) -> Model:
    """Read the file that `Model.save` or `vseg learn` wrote. It need not be trusted.

    Raises:
        VsegError: It is no model, is damaged, or comes from a newer release.
    """
    if not isinstance(path, str | PathLike):
        raise VsegError(f"expected a model or the path of one, not {type(path).__name__}")
    names, arrays = model_file.read(Path(path))

    def part(kind: type) -> Any:
        return kind(*(arrays[each.name].copy() for each in fields(kind)))

    return Model(names, part(Projection), part(Exemplars), part(Classifier))


def as_model(model: ModelInput) -> Model:
    return model if isinstance(model, Model) else open_model(model)
