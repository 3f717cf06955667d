"""Checks of a model's settings."""

from collections.abc import Sequence
from numbers import Integral, Real

from vseg.errors import VsegError


def check_choice(name: str, value: object, choices: Sequence[str]) -> None:
    if value not in choices:
        raise VsegError(f"{name} must be one of {', '.join(choices)}, not {value!r}")


def check_kind(name: str, value: object, *kinds: type) -> None:
    if not isinstance(value, kinds):
        raise VsegError(f"{name} must be {' or '.join(k.__name__ for k in kinds)}, not {value!r}")


def check_number(name: str, value: object, low: float, high: float, *, whole: bool = False) -> None:
    if not isinstance(value, Integral if whole else Real) or not low <= value <= high:  # type: ignore[operator]
        kind = "a whole number" if whole else "a number"
        raise VsegError(f"{name} must be {kind} from {low:g} to {high:g}, not {value!r}")
