"""What a class may be called."""

import unicodedata

from vseg.errors import VsegError

UNKNOWN = "unknown"
LONGEST_NAME = 200
"""Characters."""


def check_name(name: object) -> str:
    """Names reach terminals and tables, also from a stranger's model, so they are plain text."""
    if not isinstance(name, str) or not name.strip() or len(name) > LONGEST_NAME:
        raise VsegError(f"a name must be text of 1 to {LONGEST_NAME} characters, not {name!r}")
    if printable(name) != name:
        raise VsegError(f"the name {name!r} holds a control character; take it out")
    if name.strip().casefold() == UNKNOWN:
        raise VsegError(f"{name!r} is kept for objects that match no class; choose another name")
    return name.strip()


def printable(text: str) -> str:
    return "".join("?" if unicodedata.category(each) in ("Cc", "Cs") else each for each in text)
