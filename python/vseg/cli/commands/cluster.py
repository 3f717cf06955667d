"""`vseg cluster`."""

from pathlib import Path
from typing import Annotated

import typer

from vseg.cli import options
from vseg.errors import VsegError


def command(
    path: Annotated[
        Path, typer.Argument(metavar="TRACKS", help="A .npz, .npy, .csv, .dat or .mat file.")
    ],
    output: Annotated[
        Path,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="A .csv of labels, or a .npz or .dat of the tracks with their labels.",
        ),
    ],
    n_motions: Annotated[
        int | None,
        typer.Option(help="The number of groups, with the background. Default: find it."),
    ] = None,
    method: Annotated[
        str | None, typer.Option(metavar="NAME", help="rigid (the default), aem or aem+.")
    ] = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="PNG", help="Also draw the groups in this file.")
    ] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Label each trajectory with the motion that it follows."""
    from vseg.exporting.group_plot import write_plot
    from vseg.trajectories.clustering import ClusterOptions, cluster
    from vseg.trajectories.formats import WRITERS, check_output, naming
    from vseg.trajectories.label_files import write_labels
    from vseg.trajectories.table import UNASSIGNED
    from vseg.trajectories.tracks import Tracks

    settings = options.given(n_motions=n_motions, method=method)
    ClusterOptions(**settings)
    tracks = Tracks.read(path)
    if output.exists() and output.samefile(path):
        raise VsegError(f"{output}: the labels would replace the tracks; choose another file")
    check_output(output, WRITERS, overwrite)
    if plot is not None:
        check_output(plot, [".png"], overwrite)
    with naming(path):
        result = cluster(tracks, **settings)
    write_labels(tracks, result, output)
    if plot is not None:
        write_plot(tracks, result, plot)
    motions = "1 motion" if result.n_motions == 1 else f"{result.n_motions} motions"
    left = (result.labels == UNASSIGNED).sum()
    print(f"{motions} in {len(tracks)} tracks, {left} unassigned: {output}")
