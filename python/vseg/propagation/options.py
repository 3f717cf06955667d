"""The options of `propagate`."""

from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias, get_args

from vseg.errors import VsegError
from vseg.frames import PresetName, preset_named
from vseg.models import Combined, Hierarchy, Objects, PropagationModel, Regions, model_named
from vseg.pipeline.config import Config
from vseg.pipeline.passes import PassOptions
from vseg.propagation.names import Names
from vseg.refinement import RefineOptions
from vseg.threads import thread_count

BuiltIn: TypeAlias = Combined | Objects | Regions | Hierarchy


@dataclass(frozen=True, slots=True, kw_only=True)
class PropagateOptions(RefineOptions):
    model: str | PropagationModel = "combined"
    """A name from `vseg.models.NAMED_MODELS`, or a model composed from `vseg.models`."""
    names: Names | None = None
    """Each object's `name`, by id. A list names the ids 1, 2 and so on."""
    preset: PresetName = "default"
    """"fast" gives up some accuracy for speed."""
    threads: int | None = None
    """The most threads to use; None is one for each CPU. The masks do not depend on it."""

    def __post_init__(self) -> None:
        RefineOptions.__post_init__(self)
        if not isinstance(self.chosen_model, PropagationModel) or isinstance(self.model, type):
            raise VsegError(f"model must be a name or a model of vseg.models, not {self.model!r}")
        preset_named(self.preset)
        thread_count(self.threads)

    @property
    def chosen_model(self) -> PropagationModel:
        return model_named(self.model) if isinstance(self.model, str) else self.model

    def passes(self, config: Config) -> PassOptions:
        model, preset = self.chosen_model, preset_named(self.preset)
        start = model.start
        # A user's model, even a subclass of one of these, need not take a config.
        if isinstance(model, BuiltIn) and type(model) in get_args(BuiltIn):
            start = partial(model.start, config=config)
        return PassOptions(start=start, config=config, preset=preset, threads=self.threads)

    def as_json(self) -> dict[str, Any]:
        model = self.model if isinstance(self.model, str) else repr(self.model)
        threads = None if self.threads is None else int(self.threads)
        return {"model": model, "preset": self.preset, "threads": threads, **self.network_json()}
