"""`vseg events`."""

from operator import length_hint
from pathlib import Path
from typing import Annotated

import typer

from vseg.cli import options, parsing


def command(
    footage: Annotated[
        Path, typer.Argument(metavar="INPUT_OR_RUN", help="A video, a folder of frames, or a run.")
    ],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="OUT", help="The folder to write to."),
    ] = None,
    min_length: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Drop shorter events.")
    ] = None,
    gap: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="A shorter pause ends no event.")
    ] = None,
    before: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="How early each clip starts.")
    ] = None,
    after: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="How long each clip goes on.")
    ] = None,
    zone: parsing.Zones = None,
    scan_only: Annotated[
        bool, typer.Option("--scan-only", help="List the events, and write events.csv at most.")
    ] = False,
    join: Annotated[
        bool, typer.Option("--join", help="Also write the clips as one video.")
    ] = False,
    sensitivity: options.Sensitivity = None,
    min_area: options.MinArea = None,
    first: options.First = 0,
    last: options.Last = None,
    fps: options.Fps = None,
    input: options.MovedInput = None,
    overwrite: options.Overwrite = False,
    threads: options.Threads = None,
) -> None:
    """Find when something moved, and cut a clip of each event."""
    if output is None and not scan_only:
        raise typer.BadParameter("give a folder, or use --scan-only", param_hint="--output")
    from vseg.cli.progress import with_progress
    from vseg.cli.saving import counted
    from vseg.cli.tables import print_table
    from vseg.io.clock import clock_time
    from vseg.scanning import Event, events

    chosen = options.given(
        min_length=min_length,
        gap=gap,
        before=before,
        after=after,
        sensitivity=sensitivity,
        min_area=min_area,
        threads=threads,
    )
    found: list[Event] = []
    try:
        events(
            footage,
            output,
            first=first,
            last=last,
            fps=fps,
            input=input,
            overwrite=overwrite,
            watch=lambda frames: with_progress(frames, length_hint(frames) or None, "events"),
            on_event=found.append,
            zones=parsing.parse_shapes(zone, "--zone"),
            scan_only=scan_only,
            join=join,
            **chosen,
        )
    finally:
        if found:
            rows = [[e.event, clock_time(e.start), clock_time(e.end), e.objects] for e in found]
            print_table(["Event", "Start", "End", "Objects"], rows)
    print(f"Found {counted(len(found), 'event')}" + (f", written to {output}" if output else ""))
