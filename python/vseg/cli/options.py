"""Arguments and options that several commands share.

An option that defaults to None takes its value from the library, where each default is written
once: pass it on through `given`.
"""

from pathlib import Path
from typing import Annotated, Any

import typer


def _position(text: str) -> int | str:
    """`open_source` reads the times, and refuses what is neither."""
    return int(text) if str(text).isdecimal() else text


Input = Annotated[Path, typer.Argument(metavar="INPUT", help="A video file or a folder of frames.")]
Output = Annotated[
    Path, typer.Option("--output", "-o", metavar="OUT", help="The folder to write to.")
]
Overwrite = Annotated[
    bool,
    typer.Option("--overwrite", help="Replace what vseg wrote there before. Other files stay."),
]
MovedInput = Annotated[
    Path | None, typer.Option("--input", help="The run's video or frame folder, if it has moved.")
]
First = Annotated[
    Any,
    typer.Option(
        parser=_position,
        metavar="FRAME|TIME",
        help="The first frame to read: its index from 0, or a time such as 1:30 or 90s.",
    ),
]
Last = Annotated[
    Any,
    typer.Option(parser=_position, metavar="FRAME|TIME", help="The last frame to read, included."),
]
Fps = Annotated[
    float | None,
    typer.Option(help="Frames a second of a folder, TIFF stack or bare stream. Default: 25."),
]
StartTime = Annotated[
    str | None,
    typer.Option(metavar="TIME", help="When the recording began, as in 2025-06-01T21:30:00."),
]
Threads = Annotated[
    int | None, typer.Option(help="The most threads to use. Default: one for each CPU.")
]

Lookahead = Annotated[
    Any,
    typer.Option(
        parser=_position,
        metavar="all|FRAMES",
        help="How far to see ahead before deciding on a frame. 'all' is the whole shot.",
    ),
]
Count = Annotated[
    int | None, typer.Option(help="For an arena: the same so many objects are there throughout.")
]
Sensitivity = Annotated[
    float | None, typer.Option(help="Higher finds fainter motion, and more false objects.")
]
MinArea = Annotated[int | None, typer.Option(help="The smallest object to report, in pixels.")]
Resolution = Annotated[
    int | None, typer.Option(metavar="HEIGHT", help="The height at which frames are analysed.")
]
Ignore = Annotated[
    Path | None,
    typer.Option(metavar="MASK", help="A mask image of the region in which to find nothing."),
]
Names = Annotated[
    Path | None, typer.Option(metavar="MODEL", help="Name the objects with a model from learn.")
]
Preset = Annotated[
    str | None, typer.Option(metavar="NAME", help="'fast' gives up some accuracy for speed.")
]


def given(**options: Any) -> dict[str, Any]:
    """The options that the user set."""
    return {name: value for name, value in options.items() if value is not None}


def with_login(context: typer.Context, word: str) -> str:
    """The argument as it was typed. `main` keeps passwords from the parser, which quotes words."""
    return str((context.obj or {}).get(word, word))
