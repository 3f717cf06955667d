"""The models that users choose by name."""

from vseg.errors import VsegError
from vseg.models.combined import Combined
from vseg.models.densities import Kernel, Mixture
from vseg.models.interface import Model
from vseg.models.objects import Objects
from vseg.models.regions import Hierarchy, Regions

NAMED_MODELS: dict[str, Model] = {
    "combined": Combined(),
    "kernel": Objects(density=Kernel()),
    "mixture": Objects(density=Mixture()),
    "regions": Regions(),
    "hierarchy": Hierarchy(),
}


def model_named(name: str) -> Model:
    if name not in NAMED_MODELS:
        raise VsegError(f"model must be one of {', '.join(NAMED_MODELS)}, not {name!r}")
    return NAMED_MODELS[name]
