"""Where the weights come from: a folder, or the Hugging Face hub through its cache."""

from os import PathLike, fspath
from pathlib import Path

from vseg.errors import VsegError

SIZES = ("tiny", "small", "base-plus", "large")
FILES = ("config.json", "model.safetensors")
"""Data alone: no pickle and no code."""


def model_name(weights: str | PathLike[str] | None) -> str:
    """The name on the hub, or the folder."""
    name = SIZES[0] if weights is None else weights
    return f"facebook/sam2.1-hiera-{name}" if name in SIZES else fspath(name)


def weights_folder(weights: str | PathLike[str] | None) -> Path:
    """A folder that holds `FILES`, which are downloaded if need be."""
    name = model_name(weights)
    if not Path(name).is_dir():
        return _download(name)
    for file in FILES:
        if not Path(name, file).is_file():
            raise VsegError(f"{name}: a folder of weights must hold {file}")
    return Path(name)


def _download(name: str) -> Path:
    from huggingface_hub import errors, hf_hub_download

    choices = f"--weights takes {', '.join(SIZES)}, a SAM 2 model's name on the hub, or a folder"
    try:
        folders = [Path(hf_hub_download(name, file)).parent for file in FILES]
    except errors.HFValidationError as error:
        raise VsegError(f"{name}: no such folder; {choices}") from error
    except errors.LocalEntryNotFoundError as error:
        raise VsegError(
            f"{name}: cannot get it from the Hugging Face hub, and it is not in the cache; check "
            f"the name and the connection, or give --weights a folder with {' and '.join(FILES)}"
        ) from error
    except (errors.RepositoryNotFoundError, errors.EntryNotFoundError) as error:
        raise VsegError(f"{name}: the Hugging Face hub has no such weights; {choices}") from error
    except OSError as error:
        raise VsegError(f"{name}: the download failed, so try again: {error}") from error
    return folders[-1]
