"""The models that users choose by name."""

from dataclasses import replace

from vseg.errors import VsegError
from vseg.models.combined import Combined
from vseg.models.decision import Decision
from vseg.models.densities import Kernel, Mixture
from vseg.models.interface import PropagationModel
from vseg.models.objects import Objects
from vseg.models.regions import Hierarchy, Regions

_THESIS: dict[str, Objects | Regions | Hierarchy] = {
    "kernel": Objects(density=Kernel()),
    "mixture": Objects(density=Mixture()),
    "regions": Regions(),
    "hierarchy": Hierarchy(),
}
NAMED_MODELS: dict[str, PropagationModel] = {
    "combined": Combined(),
    **_THESIS,
    **{f"{name}-map": replace(model, decision=Decision()) for name, model in _THESIS.items()},
}


def model_named(name: str) -> PropagationModel:
    if name not in NAMED_MODELS:
        raise VsegError(f"model must be one of {', '.join(NAMED_MODELS)}, not {name!r}")
    return NAMED_MODELS[name]
