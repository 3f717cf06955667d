"""The models of SAM 2 that `--weights` names."""

from os import PathLike, fspath
from pathlib import Path

from vseg.networks.hub import Catalogue

SIZES = ("tiny", "small", "base-plus", "large")
MODELS = Catalogue(
    option="--weights",
    choices=f"{', '.join(SIZES)}, a SAM 2 model's name on the hub, or a folder",
    revisions={
        "facebook/sam2.1-hiera-tiny": "de431c4043854a71d8101e17995dfe596bf101a5",
        "facebook/sam2.1-hiera-small": "ee5bba1d82bb8749febdf90f45e84b687142ba03",
        "facebook/sam2.1-hiera-base-plus": "b7320756a13354e7530a63935656d35b2f91a290",
        "facebook/sam2.1-hiera-large": "665f8e2ad61cf5f53d65644ff27c8ee525124610",
    },
)


def model_name(weights: str | PathLike[str] | None) -> str:
    """The name on the hub, or the folder."""
    name = SIZES[0] if weights is None else weights
    return f"facebook/sam2.1-hiera-{name}" if name in SIZES else fspath(name)


def weights_folder(weights: str | PathLike[str] | None) -> Path:
    """The model's folder, which is downloaded if need be."""
    return MODELS.folder(model_name(weights))
