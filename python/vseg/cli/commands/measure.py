"""`vseg measure`."""

from collections import Counter
from typing import TYPE_CHECKING, Annotated

import typer

from vseg.cli import options, parsing
from vseg.cli.tables import print_table

if TYPE_CHECKING:
    from vseg.measuring import Measurement


def command(
    run: parsing.RunFolder,
    output: options.Output,
    line: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[NAME=]X1,Y1,X2,Y2",
            help="Count the crossings of this line, in pixels. May be repeated.",
        ),
    ] = None,
    zone: parsing.Zones = None,
    every: Annotated[
        str | None,
        typer.Option(metavar="15m", help="Also count and chart the crossings in such intervals."),
    ] = None,
    start_time: options.StartTime = None,
    scale: Annotated[
        float | None,
        typer.Option(help="The length of one pixel, such as 0.02 (metres), for real units."),
    ] = None,
    ground: Annotated[
        list[str] | None,
        typer.Option(
            metavar="X,Y=U,V",
            help="A pixel of the first frame and its place on the floor. Four or more give real "
            "units under perspective.",
        ),
    ] = None,
    anchor: Annotated[
        str | None,
        typer.Option(
            metavar="centre|foot",
            help="The point that stands for an object. Default: centre, or foot with --ground.",
        ),
    ] = None,
    min_rest: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="The shortest bout of rest to list.")
    ] = None,
    video: Annotated[
        bool, typer.Option("--video", help="Also write the footage, with running totals.")
    ] = False,
    ids: parsing.Ids = None,
    fixed_camera: Annotated[
        bool, typer.Option("--fixed-camera", help="Take the camera to be still.")
    ] = False,
    input: options.MovedInput = None,
    threads: options.Threads = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Measure paths and speeds, count line crossings, and time rests and the stays in zones."""
    from vseg.cli.progress import with_progress
    from vseg.cli.saving import counted
    from vseg.measuring import measure
    from vseg.runs import open_run

    lines, zones = parsing.parse_shapes(line, "--line"), parsing.parse_shapes(zone, "--zone")
    chosen = options.given(
        every=every,
        start_time=start_time,
        scale=scale,
        ground=parsing.parse_ground(ground),
        anchor=anchor,
        min_rest=min_rest,
        ids=parsing.parse_ids(ids),
        threads=threads,
    )
    saved = open_run(run)
    result = measure(
        saved,
        output,
        lines=lines,
        zones=zones,
        fixed_camera=fixed_camera,
        video=video,
        input=input,
        overwrite=overwrite,
        watch=lambda frames: with_progress(frames, len(saved), "measure"),
        **chosen,
    )
    _print_lines(result)
    if zones:
        _print_zones(result, list(zones))
    if result.rests:
        seconds = sum(bout.seconds for bout in result.rests)
        print(f"{counted(len(result.rests), 'bout')} of rest, {seconds:.1f} s in all")
    if result.ground:
        print(result.ground.describe_fit())
    if result.camera_moves:
        print(
            "The camera moves. Its turning is taken out of the speeds, but not the parallax of its "
            "travel; lines and zones stay in the picture."
        )
    print(f"Wrote the tables and pictures for {counted(len(result.objects), 'object')} to {output}")


def _print_lines(result: "Measurement") -> None:
    if result.counts:
        rows = [
            [name, sum(ways.values()), ", ".join(f"{count} {way}" for way, count in ways.items())]
            for name, ways in result.counts.items()
        ]
        print_table(["Line", "Crossings", "Directions"], rows)
    routes: Counter[tuple[str, str]] = Counter()
    for route in result.routes:
        routes[route.from_line, route.to_line] += route.count
    if taken := +routes:
        print_table(["From", "To", "Objects"], [[*ends, count] for ends, count in taken.items()])


def _print_zones(result: "Measurement", names: list[str]) -> None:
    rows = []
    for name in names:
        own = [stay for stay in result.zones if stay.zone == name]
        entries, seconds = sum(stay.entries for stay in own), sum(stay.seconds for stay in own)
        first = min((stay.first_time for stay in own), default=None)
        rows.append([name, entries, float(seconds), first])
    print_table(["Zone", "Entries", "Seconds", "First entered at"], rows, digits=1)
