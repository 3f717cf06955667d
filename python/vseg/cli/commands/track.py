"""`vseg track`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from vseg.cli import options
from vseg.errors import DamagedInputError


def command(
    input: options.Input,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="A .npz, .csv or .dat file.")
    ],
    kind: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="dense (the default), sift, or lk for two-frame flow."),
    ] = None,
    spacing: Annotated[
        int | None, typer.Option(help="Pixels between points. Default: a 60th of the shorter side.")
    ] = None,
    first: options.First = 0,
    last: options.Last = None,
    fps: options.Fps = None,
    threads: options.Threads = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Follow points through a clip, and save their trajectories."""
    from vseg.cli.progress import with_progress
    from vseg.io import SourceFrame, open_source
    from vseg.trajectories.formats import WRITERS, check_output
    from vseg.trajectories.video import TrackOptions, track_frames

    settings = TrackOptions(**options.given(kind=kind, spacing=spacing, threads=threads))
    check_output(output, WRITERS, overwrite)
    source = open_source(input, first=first, last=last, fps=fps)
    damage: list[DamagedInputError] = []

    def frames() -> Iterator[SourceFrame]:
        try:
            yield from with_progress(source, source.length_hint, "track")
        except DamagedInputError as error:
            damage.append(error)

    tracks = track_frames(frames(), settings)
    tracks.write(output, overwrite=overwrite)
    if damage:
        raise DamagedInputError(f"{damage[0]}; {output} holds only the tracks up to there")
    print(f"{len(tracks)} tracks in {max(tracks.n_frames - source.first, 0)} frames: {output}")
