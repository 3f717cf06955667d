"""`vseg measure`."""

from typing import Annotated

import typer

from vseg.cli import options, parsing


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
    scale: Annotated[
        float | None,
        typer.Option(help="The length of one pixel, such as 0.02 (metres), for real units."),
    ] = None,
    anchor: Annotated[
        str | None,
        typer.Option(metavar="centre|foot", help="The point that stands for an object."),
    ] = None,
    ids: parsing.Ids = None,
    fixed_camera: Annotated[
        bool, typer.Option("--fixed-camera", help="Take the camera to be still.")
    ] = False,
    input: options.MovedInput = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Measure paths and speeds, count line crossings, and time the stays in zones."""
    from vseg.cli.progress import with_progress
    from vseg.cli.saving import counted
    from vseg.cli.tables import print_table
    from vseg.measuring import measure
    from vseg.runs import open_run

    lines, zones = parsing.parse_shapes(line, "--line"), parsing.parse_shapes(zone, "--zone")
    chosen = options.given(scale=scale, anchor=anchor, ids=parsing.parse_ids(ids))
    saved = open_run(run)
    result = measure(
        saved,
        output,
        lines=lines,
        zones=zones,
        fixed_camera=fixed_camera,
        input=input,
        overwrite=overwrite,
        watch=lambda frames: with_progress(frames, len(saved), "measure"),
        **chosen,
    )
    if lines:
        rows = [
            [name, sum(ways.values()), ", ".join(f"{count} {way}" for way, count in ways.items())]
            for name, ways in result.counts.items()
        ]
        print_table(["Line", "Crossings", "Directions"], rows)
    if zones:
        stays = {name: [stay for stay in result.zones if stay.zone == name] for name in zones}
        rows = [
            [name, sum(stay.entries for stay in own), float(sum(stay.seconds for stay in own))]
            for name, own in stays.items()
        ]
        print_table(["Zone", "Entries", "Seconds"], rows, digits=1)
    if result.camera_moves:
        print(
            "The camera moves. Its turning is taken out of the speeds, but not the parallax of its "
            "travel; lines and zones stay in the picture."
        )
    print(f"Wrote the tables and pictures for {counted(len(result.objects), 'object')} to {output}")
