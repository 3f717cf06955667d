"""Load a model of transformers, and run it on a device."""

import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig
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


def fastest_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware multiplies in it. Emulated, it is slower than float32."""
    if device.type == "cuda":
        has_bfloat16 = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        has_bfloat16 = device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16")
    return torch.bfloat16 if has_bfloat16 else torch.float32


def load_pretrained(
    model_class: Any, folder: Path, kind: str, configure: Callable[[Any], dict[str, str] | None]
) -> Any:
    """The model in float32, whatever precision it was saved in.

    Args:
        kind: What messages call such a model.
        configure: Changes the folder's configuration before the model is built. It may return
            patterns in the names of the stored weights, each with its replacement.
    """
    with reading(folder, kind):
        config_class = getattr(model_class, "config_class", AutoConfig)
        config = config_class.from_pretrained(folder, trust_remote_code=False)
        model, report = model_class.from_pretrained(
            folder,
            key_mapping=configure(config),
            config=config,
            dtype=torch.float32,
            use_safetensors=True,
            trust_remote_code=False,
            ignore_mismatched_sizes=True,
            output_loading_info=True,
        )
        if unfilled := len(report["missing_keys"]) + len(report["mismatched_keys"]):
            raise ValueError(f"{unfilled} tensors are missing or misshapen")
    return model.eval()


@contextmanager
def reading(folder: Path, kind: str) -> Iterator[None]:
    """Whatever transformers raises over the folder's files becomes one line."""
    try:
        with quiet():
            yield
    except Exception as error:  # A foreign or damaged configuration fails in any number of ways.
        if _is_out_of_memory(error):
            raise
        cause = textwrap.shorten(str(error), 200)
        raise VsegError(
            f"{folder}: the weights cannot be read as {kind}; they are damaged or another "
            f"model's ({cause})"
        ) from error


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
