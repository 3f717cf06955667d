"""The packages that networks need, and that the base install lacks."""

from importlib.util import find_spec

from vseg.errors import VsegError


def require_extra(extra: str, purpose: str) -> None:
    if not all(map(find_spec, ("torch", "transformers"))):
        raise VsegError(f"{purpose} needs the {extra} extra: pip install torch transformers")
