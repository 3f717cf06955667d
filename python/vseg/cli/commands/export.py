"""`vseg export`."""

from pathlib import Path
from typing import Annotated, cast

import typer

from vseg.cli import options, parsing


def command(
    run: parsing.RunFolder,
    format: Annotated[
        str,
        typer.Option(
            "--format",
            "-f",
            metavar="NAME",
            help="binary, davis, colmap, rgba, frames or yolo (a folder); "
            "coco, mot, dlc or prores (a file).",
        ),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DEST", help="The folder or file to write.")
    ],
    ids: parsing.Ids = None,
    moving_only: Annotated[
        bool, typer.Option("--moving-only", help="Keep an object only while it moves.")
    ] = False,
    margin: Annotated[
        int, typer.Option(help="Pixels by which binary and colmap grow the objects.")
    ] = 0,
    stride: Annotated[
        int, typer.Option(metavar="N", help="frames and yolo write one frame in N.")
    ] = 1,
    input: options.MovedInput = None,
    partial: Annotated[
        bool, typer.Option("--partial", help="Accept a run that stopped early.")
    ] = False,
    overwrite: options.Overwrite = False,
    threads: options.Threads = None,
) -> None:
    """Write a run in another tool's format."""
    from vseg.cli.progress import with_progress
    from vseg.cli.saving import counted
    from vseg.exporting import Format, export
    from vseg.runs import open_run

    chosen = parsing.parse_ids(ids)
    saved = open_run(run)
    count = len(range(0, len(saved), max(stride, 1)))
    written = export(
        saved,
        cast(Format, format),
        output,
        ids=chosen,
        moving_only=moving_only,
        margin=margin,
        stride=stride,
        input=input,
        partial=partial,
        overwrite=overwrite,
        threads=threads,
        watch=lambda frames: with_progress(frames, count, format),
    )
    print(f"Wrote {counted(count, 'frame')} as {format} to {written}")
