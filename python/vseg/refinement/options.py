"""The options that `segment` and `propagate` share for refinement."""

from dataclasses import dataclass
from os import PathLike
from typing import Literal, TypeAlias, get_args

from vseg.errors import VsegError
from vseg.refinement.weights import model_name

NetworkName: TypeAlias = Literal["sam2"]


@dataclass(frozen=True, slots=True, kw_only=True)
class RefineOptions:
    refine: NetworkName | None = None
    """A pretrained network that outlines the objects on a few frames. It needs the `sam` extra."""
    weights: str | PathLike[str] | None = None
    """A size, such as "small", a name on the Hugging Face hub, or a folder. None is "tiny"."""
    device: str | None = None
    """torch's name for where the network runs, such as "cpu". None is a GPU if torch sees one."""

    def __post_init__(self) -> None:
        if self.refine is None:
            if self.weights is not None or not (self.device is None or self.has_network):
                raise VsegError("weights and device are the network's: add --refine sam2")
        elif self.refine not in get_args(NetworkName):
            raise VsegError(f"refine must be 'sam2', not {self.refine!r}")
        if not isinstance(self.weights, str | PathLike | None):
            raise VsegError(f"weights must be a name or a folder, not {self.weights!r}")

    @property
    def has_network(self) -> bool:
        return self.refine is not None

    def network_json(self) -> dict[str, str | None]:
        """For `run.json`, with the model's full name."""
        weights = None if self.refine is None else model_name(self.weights)
        return {"refine": self.refine, "weights": weights, "device": self.device}
