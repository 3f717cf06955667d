"""`vseg batch`."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from vseg.cli import networks, options
from vseg.cli.tables import print_table
from vseg.errors import VsegError


def command(
    inputs: Annotated[
        list[Path],
        typer.Argument(metavar="INPUT...", help="Videos, frame folders, or folders of those."),
    ],
    output: options.Output,
    scheduler: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="A Dask scheduler. Default: this machine alone."),
    ] = None,
    lookahead: options.Lookahead = "all",
    count: options.Count = None,
    detect: networks.Detect = None,
    detector: networks.Detector = None,
    detections: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Boxes for each clip: NAME.txt, NAME.json or NAME/."),
    ] = None,
    fps: options.Fps = None,
    sensitivity: options.Sensitivity = None,
    min_area: options.MinArea = None,
    resolution: options.Resolution = None,
    ignore: options.Ignore = None,
    refine: networks.Refine = None,
    weights: networks.Weights = None,
    device: networks.Device = None,
    preset: options.Preset = None,
    threads: Annotated[
        int | None,
        typer.Option(help="The most threads to use; with --scheduler, for each clip (default 1)."),
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Segment every clip again, finished or not.")
    ] = False,
) -> None:
    """Segment many clips, on one machine or a Dask cluster."""
    from vseg.batch import plan_jobs, run_jobs
    from vseg.cli.progress import with_progress

    jobs = plan_jobs(inputs, output, detections=detections)
    settings = options.given(
        lookahead=lookahead,
        count=count,
        detect=detect,
        detector=_for_workers(detector),
        fps=fps,
        sensitivity=sensitivity,
        min_area=min_area,
        resolution=resolution,
        ignore=ignore and ignore.absolute(),
        refine=refine,
        weights=_for_workers(weights),
        device=device,
        preset=preset,
    )
    running = run_jobs(jobs, scheduler=scheduler, threads=threads, overwrite=overwrite, **settings)
    with closing(running):
        ended = {each.job: each for each in with_progress(running, len(jobs), "batch", "clips")}
    outcomes = [ended[job] for job in jobs]
    print_table(
        ["clip", "status", "frames", "objects", "seconds", "error"],
        [[o.job.out.name, o.status, o.frames, o.objects, o.seconds, o.error] for o in outcomes],
        digits=1,
    )
    if failed := sum(outcome.status == "failed" for outcome in outcomes):
        raise VsegError(f"{failed} of {len(jobs)} clips failed")


def _for_workers(model: str | None) -> Path | str | None:
    """They may start in another folder."""
    return Path(model).absolute() if model and Path(model).is_dir() else model
