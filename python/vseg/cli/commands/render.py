"""`vseg render`."""

import sys
from itertools import groupby
from pathlib import Path
from typing import Annotated, cast

import typer

from vseg.cli import options, parsing

MOST_LISTED = 20  # Runs of frames in doubt.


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
    from vseg.cli.saving import counted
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
            f"missing, small or unsure. Check {_ranges(doubts)}",
            file=sys.stderr,
        )


def _ranges(indices: list[int]) -> str:
    """For example "3-5, 9"."""
    groups = groupby(enumerate(indices), lambda each: each[1] - each[0])
    runs = [[index for _, index in group] for _, group in groups]
    texts = [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
    more = len(texts) - MOST_LISTED
    return ", ".join(texts[:MOST_LISTED]) + (f" and {more} more places" if more > 0 else "")
