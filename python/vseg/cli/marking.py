"""The options with which `vseg propagate` marks and names objects, and their reading."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from vseg.errors import VsegError

if TYPE_CHECKING:
    from vseg.propagation import Key


def _repeated(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help)


Words = list[str] | None
Mask = Annotated[Words, _repeated("[FRAME:]FILE", "The mask of all wanted objects in a frame.")]
Box = Annotated[
    Words,
    _repeated(
        "[FRAME:]X,Y,W,H",
        "A tight box around an object. A frame's boxes get the ids 1, 2 and so on.",
    ),
]
BoxXyxy = Annotated[Words, _repeated("[FRAME:]X1,Y1,X2,Y2", "The same, given as two corners.")]
Click = Annotated[
    Words, _repeated("[FRAME:]X,Y", "A point on an object, with ids as for boxes. Needs --refine.")
]
Scribbles = Annotated[
    Words, _repeated("[FRAME:]FILE", "Strokes on the objects, one colour for each.")
]
Background = Annotated[
    Words, _repeated("[FRAME:]FILE", "With --scribbles: strokes on what stays out.")
]
Name = Annotated[
    Words, _repeated("[ID=]NAME", "An object's name. Without ID, the names go to 1, 2 and so on.")
]


def read_marks(
    first: int,
    *,
    mask: Words,
    box: Words,
    box_xyxy: Words,
    click: Words,
    scribbles: Words,
    background: Words,
) -> "dict[int, Key]":
    """The key frames by index. A mark without a frame is in the frame `first`."""
    from vseg.propagation import Boxes, Clicks, Scribbles

    given: list[tuple[int, Key]] = [*_files(mask, first).items()]
    for words, option, meaning, kind in (
        (box, "--box", "left,top,width,height", Boxes),
        (box_xyxy, "--box-xyxy", "left,top,right,bottom", Boxes.from_xyxy),
        (click, "--click", "x,y", Clicks),
    ):
        by_frame: dict[int, list[list[float]]] = {}
        for index, text in (_split(each, first) for each in words or ()):
            by_frame.setdefault(index, []).append(_numbers(text, option, meaning))
        given += [(index, kind(each)) for index, each in by_frame.items()]
    outside = _files(background, first)
    for index, file in _files(scribbles, first).items():
        given.append((index, Scribbles(file, outside.pop(index, None))))
    keys: dict[int, Key] = {}
    for index, key in given:
        if keys.setdefault(index, key) is not key:
            raise VsegError(
                f"frame {index} takes only one of --mask, --box, --box-xyxy, --click "
                "and --scribbles"
            )
    if outside:
        raise VsegError(f"--background needs --scribbles for the same frame, {min(outside)}")
    if not keys:
        raise VsegError("mark the objects with --mask, --box, --click or --scribbles")
    return keys


def parse_names(words: Words) -> dict[int, str] | None:
    names: dict[int, str] = {}
    for position, word in enumerate(words or (), 1):
        match = re.fullmatch(r"(\d+)=(.*)", word, re.DOTALL)
        id, name = (int(match[1]), match[2]) if match else (position, word)
        if names.setdefault(id, name) != name:
            raise VsegError(f"object {id} has two names, {names[id]!r} and {name!r}")
    return names or None


def _files(words: Words, first: int) -> dict[int, Path]:
    files: dict[int, Path] = {}
    for index, name in (_split(each, first) for each in words or ()):
        if index in files:
            raise VsegError(
                f"frame {index} has two files, {files[index]} and {name}; "
                "give FRAME:FILE, with all of a frame's objects in one file"
            )
        files[index] = Path(name)
    return files


def _split(word: str, first: int) -> tuple[int, str]:
    match = re.fullmatch(r"(-?\d+):(.+)", word)
    return (int(match[1]), match[2]) if match else (first, word)


def _numbers(text: str, option: str, meaning: str) -> list[float]:
    try:
        return [float(each) for each, _ in zip(text.split(","), meaning.split(","), strict=True)]
    except ValueError:
        raise VsegError(f"{option} takes {meaning} in pixels, not {text!r}") from None
