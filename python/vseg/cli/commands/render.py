"""`vseg render`."""

import sys
from pathlib import Path
from typing import Annotated, cast

import typer

from vseg.cli import options, parsing


def command(
    run: parsing.RunFolder,
    effect: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="blur, pixelate, remove, background, matte or trails (a video); plate (an image).",
        ),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The video or image to write.")
    ],
    ids: parsing.Ids = None,
    margin: Annotated[
        float | None,
        typer.Option(help="Pixels by which objects grow. Effects that hide them choose one."),
    ] = None,
    feather: Annotated[
        float | None, typer.Option(help="Pixels of soft edge outside the margin.")
    ] = None,
    invert: Annotated[
        bool, typer.Option("--invert", help="Swap the objects and the rest of the picture.")
    ] = False,
    background: Annotated[
        str | None,
        typer.Option(metavar="COLOUR|FILE", help="A colour, image or video. Default: green."),
    ] = None,
    input: options.MovedInput = None,
    overwrite: options.Overwrite = False,
    threads: options.Threads = None,
) -> None:
    """Write a finished video: blur or remove the objects, or change their background."""
    from vseg.cli.progress import showing_progress
    from vseg.cli.saving import counted, listed_ranges
    from vseg.progress import tracked
    from vseg.rendering import Effect, render
    from vseg.runs import open_run

    chosen = parsing.parse_ids(ids)
    saved = open_run(run)
    with showing_progress():
        result = render(
            saved,
            cast(Effect, effect),
            output,
            ids=chosen,
            margin=margin,
            feather=feather,
            invert=invert,
            background=background,
            input=input,
            overwrite=overwrite,
            threads=threads,
            watch=lambda frames: tracked(frames, effect, len(saved)),
        )
    print(f"Wrote {result.path}")
    if doubts := result.doubtful_frames:
        print(
            f"warning: an object may show in {counted(len(doubts), 'frame')}, where its mask is "
            f"missing, small or unsure. Check {listed_ranges(doubts)}",
            file=sys.stderr,
        )
