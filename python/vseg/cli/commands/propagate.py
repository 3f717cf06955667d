"""`vseg propagate`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from vseg.cli import options
from vseg.errors import VsegError

if TYPE_CHECKING:
    from vseg.propagation import Key


def command(
    input: options.Input,
    output: options.Output,
    mask: Annotated[
        list[str] | None,
        typer.Option(metavar="[FRAME:]FILE", help="The mask of all wanted objects in a frame."),
    ] = None,
    box: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[FRAME:]X,Y,W,H",
            help="A tight box around an object. A frame's boxes get the ids 1, 2 and so on.",
        ),
    ] = None,
    scribbles: Annotated[
        list[str] | None,
        typer.Option(metavar="[FRAME:]FILE", help="Strokes on the objects, one colour for each."),
    ] = None,
    background: Annotated[
        list[str] | None,
        typer.Option(metavar="[FRAME:]FILE", help="With --scribbles: strokes on what stays out."),
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="'combined' (the default, and the most accurate), or from Thirde's thesis: "
            "'kernel', 'mixture', 'regions' or 'hierarchy'.",
        ),
    ] = None,
    preset: options.Preset = None,
    first: options.First = 0,
    last: options.Last = None,
    threads: options.Threads = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Follow the objects that you mark in key frames through the whole clip.

    FRAME counts from 0 and defaults to the first frame. Repeat an option for more key frames.
    """
    from vseg.cli.saving import save_and_report
    from vseg.propagation import propagate, suggest_key_frames

    keys = _keys(mask or [], box or [], scribbles or [], background or [], first)
    chosen = options.given(model=model, preset=preset, threads=threads)
    results = propagate(input, keys, first=first, last=last, **chosen)
    run = save_and_report(results, output, overwrite=overwrite)
    if suggested := suggest_key_frames(run, keys):
        print("Another key frame would help most at frame", ", then ".join(map(str, suggested)))
    else:
        print("No frame looks in need of another key frame")


def _keys(
    masks: list[str], boxes: list[str], scribbles: list[str], backgrounds: list[str], first: int
) -> "dict[int, Key]":
    from vseg.propagation import Boxes, Scribbles

    boxes_by_frame: dict[int, list[list[float]]] = {}
    for index, text in (_split(each, first) for each in boxes):
        boxes_by_frame.setdefault(index, []).append(_box(text))
    outside = _files(backgrounds, first)
    given: list[tuple[int, Key]] = [*_files(masks, first).items()]
    given += [(index, Boxes(each)) for index, each in boxes_by_frame.items()]
    for index, file in _files(scribbles, first).items():
        given.append((index, Scribbles(file, outside.pop(index, None))))
    keys: dict[int, Key] = {}
    for index, key in given:
        if keys.setdefault(index, key) is not key:
            raise VsegError(f"frame {index} takes only one of --mask, --box and --scribbles")
    if outside:
        raise VsegError(f"--background needs --scribbles for the same frame, {min(outside)}")
    if not keys:
        raise VsegError("mark the objects with --mask, --box or --scribbles")
    return keys


def _files(arguments: list[str], first: int) -> dict[int, Path]:
    files: dict[int, Path] = {}
    for index, name in (_split(each, first) for each in arguments):
        if index in files:
            raise VsegError(
                f"frame {index} has two files, {files[index]} and {name}; "
                "give FRAME:FILE, with all of a frame's objects in one file"
            )
        files[index] = Path(name)
    return files


def _split(argument: str, first: int) -> tuple[int, str]:
    match = re.fullmatch(r"(-?\d+):(.+)", argument)
    return (int(match[1]), match[2]) if match else (first, argument)


def _box(text: str) -> list[float]:
    try:
        left, top, width, height = map(float, text.split(","))
    except ValueError:
        raise VsegError(f"--box takes left,top,width,height in pixels, not {text!r}") from None
    return [left, top, width, height]
