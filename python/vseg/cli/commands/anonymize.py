"""`vseg anonymize`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from vseg.cli import networks, options


def command(
    input: Annotated[
        Path,
        typer.Argument(metavar="INPUT", help="A video, a folder of frames, or a corrected run."),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The video to write.")
    ],
    detect: Annotated[
        str | None,
        typer.Option(
            metavar="CLASSES", help="What to hide beside people. 'person,car' adds all vehicles."
        ),
    ] = None,
    mute: Annotated[bool, typer.Option("--mute", help="Leave out the sound.")] = False,
    keep_run: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Keep the run there, to correct with vseg review."),
    ] = None,
    overwrite: options.Overwrite = False,
    first: options.First = 0,
    last: options.Last = None,
    fps: options.Fps = None,
    detector: networks.Detector = None,
    device: networks.Device = None,
    threads: options.Threads = None,
) -> None:
    """Blur every person, standing or moving, and drop the metadata. It needs the detect extra."""
    from vseg.anonymizing import anonymize
    from vseg.cli.progress import showing_progress
    from vseg.cli.saving import counted, listed_ranges

    chosen = options.given(
        detect=detect, detector=detector, keep_run=keep_run, fps=fps, device=device, threads=threads
    )
    with showing_progress():
        result = anonymize(
            input, output, mute=mute, first=first, last=last, overwrite=overwrite, **chosen
        )
    kept = "with its sound: voices can identify people, and --mute drops them"
    print(f"Wrote {result.path}, {kept if result.has_sound else 'without sound'}")
    if keep_run is not None:
        print(f"Kept the run in {keep_run}. Its overlay shows everyone: do not publish it")
    if not result.detected:
        print("warning: the detector found nobody, so only movers are covered", file=sys.stderr)
    if doubts := result.doubtful_frames:
        print(
            f"warning: someone is lost, and may show, in or next to {counted(len(doubts), 'frame')}"
            f". Check {listed_ranges(doubts)}",
            file=sys.stderr,
        )
