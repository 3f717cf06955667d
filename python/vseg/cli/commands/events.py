"""`vseg events`."""

from pathlib import Path
from typing import Annotated

import typer

from vseg.addresses import is_live
from vseg.cli import networks, options, parsing
from vseg.errors import VsegError


def command(
    context: typer.Context,
    inputs: Annotated[
        list[str],
        typer.Argument(
            metavar="INPUT...",
            help="Videos or folders of them, a folder of frames, a run, "
            "rtsp://..., or - for standard input.",
        ),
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
    json: Annotated[
        bool, typer.Option("--json", help="Print a line of JSON as each event starts and ends.")
    ] = False,
    stop_after: Annotated[
        int | None, typer.Option(metavar="N", help="End each input's scan after so many events.")
    ] = None,
    start_time: options.StartTime = None,
    ignore: options.Ignore = None,
    detect: Annotated[
        str | None,
        typer.Option(
            metavar="CLASSES",
            help="Only these make an event: 'person,car', or 'all'. It needs the detect extra.",
        ),
    ] = None,
    detector: networks.Detector = None,
    device: networks.Device = None,
    sensitivity: options.Sensitivity = None,
    min_area: options.MinArea = None,
    first: options.First = 0,
    last: options.Last = None,
    fps: options.Fps = None,
    input: options.MovedInput = None,
    timeout: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", help="A camera that is silent for so long is lost."),
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler, for many recordings.")
    ] = None,
    overwrite: options.Overwrite = False,
    threads: options.Threads = None,
) -> None:
    """Find when something moved, in recordings or live, and cut a clip of each event."""
    if output is None and not (scan_only or json):
        raise typer.BadParameter(
            "give a folder, or use --scan-only or --json", param_hint="--output"
        )
    from vseg.cli.event_reports import report_live, report_recorded

    chosen = options.given(
        min_length=min_length,
        gap=gap,
        before=before,
        after=after,
        zones=parsing.parse_shapes(zone, "--zone"),
        scan_only=scan_only,
        join=join,
        stop_after=stop_after,
        start_time=start_time,
        ignore=ignore,
        detect=detect,
        detector=detector,
        device=device,
        sensitivity=sensitivity,
        min_area=min_area,
        fps=fps,
        timeout=timeout,
        overwrite=overwrite,
        threads=threads,
    )
    recorded = options.given(first=first or None, last=last, input=input, scheduler=scheduler)
    if len(inputs) > 1 or not is_live(inputs[0]):
        footage = inputs if len(inputs) > 1 else inputs[0]
        report_recorded(footage, output, chosen | recorded, as_json=json)
    elif recorded:
        raise VsegError(f"--{next(iter(recorded))} does not apply to a live source")
    else:
        report_live(options.with_login(context, inputs[0]), output, chosen, as_json=json)
