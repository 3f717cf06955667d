"""The names of live sources, and how to speak of one without giving its password away."""

import re
from os import PathLike, fspath
from pathlib import Path
from typing import TypeGuard

STANDARD_INPUT = "-"
STALL_TIMEOUT = 5.0  # Seconds without a picture, after which a camera counts as lost.
CAMERA = re.compile(r"rtsps?://", re.IGNORECASE)
ADDRESS = re.compile(r"[a-z][a-z\d+]+:/", re.IGNORECASE)  # A Path folds the two slashes into one.
LOGIN = re.compile(r"(:/+).*@", re.DOTALL)
# Some cameras take the login in the path or the query.
SECRET = re.compile(r"((?:pass\w*|pwd|pas|token|key|secret|auth)=).*", re.IGNORECASE | re.DOTALL)


def is_live(input: object) -> TypeGuard[str | PathLike[str]]:
    """Whether the input is a camera's address, standard input or a named pipe."""
    if isinstance(input, str) and (input == STANDARD_INPUT or CAMERA.match(input)):
        return True
    try:
        return isinstance(input, str | PathLike) and Path(input).is_fifo()
    except OSError:
        return False


def is_address(input: str | PathLike[str]) -> bool:
    return bool(ADDRESS.match(fspath(input)))


def without_login(address: str) -> str:
    """For example "rtsp://camera/1" for "rtsp://admin:secret@camera/1"."""
    login, secret = LOGIN.search(address), SECRET.search(address)
    if login and secret and secret.start() < login.end():  # The password may lie on either side.
        return f"{address[: login.end(1)]}..."
    return SECRET.sub(r"\1...", LOGIN.sub(r"\1", address))
