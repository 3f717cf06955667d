"""Load a model of transformers, and run it on a device."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from transformers.utils import logging

from vseg.errors import VsegError


def device_named(name: str | None) -> torch.device:
    """The CPU, or the GPU that torch sees. None prefers the GPU."""
    gpu = torch.accelerator.current_accelerator(check_available=True)
    names = ["cpu"]
    if gpu is not None:
        names[:0] = gpu.type, *(f"{gpu.type}:{n}" for n in range(torch.accelerator.device_count()))
    if name is not None and name not in names:
        raise VsegError(f"torch sees no device {name!r}; --device takes {', '.join(names)}")
    return torch.device(name or names[0])


def load_pretrained(
    model_class: Any, folder: Path, kind: str, configure: Callable[[Any], None]
) -> Any:
    """The model in float32, whatever precision it was saved in.

    Args:
        kind: What messages call such a model.
        configure: Changes the folder's configuration before the model is built.
    """
    unusable = f"{folder}: the weights cannot be read as {kind}"
    try:
        with quiet():
            config = model_class.config_class.from_pretrained(folder)
            configure(config)
            model, report = model_class.from_pretrained(
                folder,
                config=config,
                dtype=torch.float32,
                use_safetensors=True,
                ignore_mismatched_sizes=True,
                output_loading_info=True,
            )
    except Exception as error:  # A foreign or damaged configuration fails in any number of ways.
        if _is_out_of_memory(error):
            raise
        cause = " ".join(str(error).split())
        raise VsegError(f"{unusable}; they are damaged or another model's ({cause})") from error
    if report["missing_keys"] or report["mismatched_keys"]:
        raise VsegError(f"{unusable}; they are another model's")
    return model.eval()


@contextmanager
def inference(threads: int, out_of_memory: str) -> Iterator[None]:
    """torch's threads belong to the process, so their number is put back."""
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        with torch.no_grad():
            yield
    except (MemoryError, RuntimeError) as error:
        if not _is_out_of_memory(error):
            raise
        raise VsegError(out_of_memory) from error
    finally:
        torch.set_num_threads(before)


@contextmanager
def quiet() -> Iterator[None]:
    """Reading from disk takes a moment, and its notes are about transformers' own settings."""
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()


def _is_out_of_memory(error: Exception) -> bool:
    # On a CPU, torch says it only in the text of a plain RuntimeError.
    exhausted = MemoryError | torch.OutOfMemoryError
    return isinstance(error, exhausted) or "allocate memory" in str(error)
