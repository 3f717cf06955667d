"""`vseg segment`."""

from pathlib import Path
from typing import Annotated

import typer

from vseg.cli import networks, options

Input = Annotated[
    str,
    typer.Argument(
        metavar="INPUT", help="A video, a folder of frames, rtsp://..., or - for standard input."
    ),
]
Detections = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE",
        help="A detector's boxes (MOT text, YOLO labels or COCO JSON) say what is one object.",
    ),
]
DebugVideo = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Also write a video of the tracks, groups and evidence."),
]


def command(
    context: typer.Context,
    input: Input,
    output: options.Output,
    overwrite: options.Overwrite = False,
    first: options.First = 0,
    last: options.Last = None,
    fps: options.Fps = None,
    count: options.Count = None,
    detect: networks.Detect = None,
    detector: networks.Detector = None,
    detections: Detections = None,
    sensitivity: options.Sensitivity = None,
    min_area: options.MinArea = None,
    resolution: options.Resolution = None,
    ignore: options.Ignore = None,
    names: options.Names = None,
    debug_video: DebugVideo = None,
    lookahead: options.Lookahead = None,
    refine: networks.Refine = None,
    weights: networks.Weights = None,
    device: networks.Device = None,
    preset: options.Preset = None,
    threads: options.Threads = None,
) -> None:
    """Find the moving objects in a video and cut them out."""
    from vseg.addresses import is_live
    from vseg.cli.saving import save_and_report
    from vseg.segmentation import segment

    input = options.with_login(context, input)
    chosen = options.given(
        fps=fps,
        count=count,
        detect=detect,
        detector=detector,
        detections=detections,
        sensitivity=sensitivity,
        min_area=min_area,
        resolution=resolution,
        ignore=ignore,
        names=names,
        debug_video=debug_video,
        lookahead="all" if lookahead is None and not is_live(input) else lookahead,
        refine=refine,
        weights=weights,
        device=device,
        preset=preset,
        threads=threads,
    )
    save_and_report(segment(input, first=first, last=last, **chosen), output, overwrite=overwrite)
