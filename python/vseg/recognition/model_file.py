"""The model file, which docs/reference.md describes.

It holds a line with the format, a line of JSON, plain arrays and a digest. The arrays' types are
fixed here and their sizes are checked against the file's, so a stranger's file can neither run
code nor claim memory.
"""

import hashlib
import json
import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from vseg._core.recognition import DESCRIPTOR_LENGTH, FEATURE_LENGTH
from vseg.errors import VsegError
from vseg.io import atomic_path, folders
from vseg.io.atomic import writing
from vseg.recognition.classes import MOST_CLASSES
from vseg.recognition.names import check_name
from vseg.recognition.signatures import ATOMS, SIGNATURE_LENGTH

Arrays: TypeAlias = Mapping[str, NDArray[Any]]

MAGIC, FORMAT_VERSION = b"vseg-model ", 1
LARGEST_FILE = 32 << 20
"""Bytes. The largest model that `learn` can make has 25 MB."""
LARGEST_VALUE, LARGEST_OFFSET = 50, 60_000
"""Far above any that `learn` stores, and small enough that no arithmetic overflows."""
DIGEST_SIZE = hashlib.sha256().digest_size


def _layout(classes: int, exemplars: int, portraits: int) -> dict[str, tuple[str, tuple[int, ...]]]:
    return {
        "mean": ("<f4", (DESCRIPTOR_LENGTH,)),
        "basis": ("<f4", (DESCRIPTOR_LENGTH, FEATURE_LENGTH)),
        "atoms": ("<f4", (ATOMS, FEATURE_LENGTH)),
        "weights": ("<f4", (classes, SIGNATURE_LENGTH)),
        "biases": ("<f4", (classes,)),
        "gallery": ("u1", (portraits, SIGNATURE_LENGTH)),
        "features": ("<f2", (exemplars, FEATURE_LENGTH)),
        "offsets": ("<f2", (exemplars, 2)),
        "gallery_labels": ("u1", (portraits,)),
        "labels": ("u1", (exemplars,)),
    }


def check_destination(path: Path, *, overwrite: bool) -> None:
    """Refuse to replace anything but a model, and that only with `overwrite`."""
    with writing(path):
        if path.is_dir():
            raise VsegError(f"{path}: it is a folder, and a model is one file; give a file's name")
        if not (path.is_file() and _head(path, len(MAGIC)) == MAGIC):
            folders.check_absent(path)
        elif not overwrite:
            raise VsegError(f"{path}: the model exists; choose another name or use --overwrite")


def write(path: Path, names: Sequence[str], arrays: Arrays) -> None:
    counts = {"exemplars": len(arrays["labels"]), "portraits": len(arrays["gallery_labels"])}
    header = json.dumps({"names": names, **counts}).encode()
    parts = [b"%s%d\n%s\n" % (MAGIC, FORMAT_VERSION, header)]
    for name, (dtype, _) in _layout(len(names), **counts).items():
        parts.append(arrays[name].astype(dtype).tobytes())
    content = b"".join(parts)
    with atomic_path(path) as partial:
        partial.write_bytes(content + hashlib.sha256(content).digest())


def read(path: Path) -> tuple[tuple[str, ...], Arrays]:
    try:
        if not path.is_file():
            cause = "not a model file" if path.exists() else "no such file"
            raise VsegError(f"{path}: {cause}; make a model with vseg learn")
        content = _head(path, LARGEST_FILE)
    except OSError as error:
        raise VsegError(f"{path}: cannot read: {error.strerror}") from error
    if not (version := re.match(MAGIC + rb"(\d{1,9})", content)):
        raise VsegError(f"{path}: not a vseg model, or a damaged one; make one with vseg learn")
    if int(version[1]) > FORMAT_VERSION:
        raise VsegError(f"{path}: a newer vseg wrote this model; upgrade vseg to open it")
    try:
        return _parse(content)
    except (VsegError, ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
        raise VsegError(
            f"{path}: the model is damaged; copy it again, or learn it again"
        ) from error


def _head(path: Path, size: int) -> bytes:
    with path.open("rb") as file:
        return file.read(size)


def _parse(content: bytes) -> tuple[tuple[str, ...], Arrays]:
    content, digest = content[:-DIGEST_SIZE], content[-DIGEST_SIZE:]
    _require(hashlib.sha256(content).digest() == digest, "the digest differs")
    _, line, body = content.split(b"\n", 2)
    header = json.loads(line)
    _require(isinstance(header["names"], list), "the names are no list")
    names, counts = (
        tuple(map(check_name, header["names"])),
        (header["exemplars"], header["portraits"]),
    )
    _require(len(names) <= MOST_CLASSES, "too many classes")
    _require(all(isinstance(count, int) and count > 0 for count in counts), "a count is wrong")
    limits = {"offsets": LARGEST_OFFSET, "gallery": 255}
    limits["labels"] = limits["gallery_labels"] = len(names)
    arrays, start = {}, 0
    for name, (dtype, shape) in _layout(len(names), *counts).items():
        array = arrays[name] = np.frombuffer(body, dtype, math.prod(shape), start).reshape(shape)
        start += array.nbytes
        limit = limits.get(name, LARGEST_VALUE)
        _require(bool((np.abs(array) <= limit).all()), f"{name} is out of range")
    _require(start == len(body), "the counts do not match the size")
    _require(arrays["labels"].any() and arrays["gallery_labels"].all(), "a class is missing")
    return names, arrays


def _require(condition: object, fault: str) -> None:
    if not condition:
        raise ValueError(fault)
