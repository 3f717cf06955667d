"""`vseg propagate`."""

import sys
import warnings
from typing import Annotated

import typer

from vseg.cli import marking, networks, options

MOST_TROUBLES = 10


def command(
    input: options.Input,
    output: options.Output,
    mask: marking.Mask = None,
    box: marking.Box = None,
    box_xyxy: marking.BoxXyxy = None,
    click: marking.Click = None,
    scribbles: marking.Scribbles = None,
    background: marking.Background = None,
    name: marking.Name = None,
    model: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="'combined' (the default, and the most accurate), or from Thirde's thesis: "
            "'kernel', 'mixture', 'regions' or 'hierarchy', which with '-map' added use the "
            "plain MAP rule.",
        ),
    ] = None,
    refine: networks.Refine = None,
    weights: networks.Weights = None,
    device: networks.Device = None,
    preset: options.Preset = None,
    first: options.First = 0,
    last: options.Last = None,
    fps: options.Fps = None,
    threads: options.Threads = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Follow the objects that you mark in key frames through the whole clip.

    FRAME counts from 0 and defaults to the first frame. Repeat an option for more key frames.
    """
    from vseg.cli.saving import save_and_report
    from vseg.io import open_source
    from vseg.propagation import PromptWarning, find_trouble, propagate, suggest_key_frames

    keys = marking.read_marks(
        open_source(input, first=first, fps=fps).first,
        mask=mask,
        box=box,
        box_xyxy=box_xyxy,
        click=click,
        scribbles=scribbles,
        background=background,
    )
    chosen = options.given(
        fps=fps,
        names=marking.parse_names(name),
        model=model,
        refine=refine,
        weights=weights,
        device=device,
        preset=preset,
        threads=threads,
    )
    results = propagate(input, keys, first=first, last=last, **chosen)
    with warnings.catch_warnings(record=True) as notes:
        warnings.simplefilter("always", PromptWarning)
        run = save_and_report(results, output, overwrite=overwrite)
    for note in dict.fromkeys(str(each.message) for each in notes):
        print("warning:", note, file=sys.stderr)
    troubles = find_trouble(run, keys)
    for trouble in troubles[:MOST_TROUBLES]:
        print(trouble)
    if len(troubles) > MOST_TROUBLES:
        print(f"...and {len(troubles) - MOST_TROUBLES} more")
    if suggested := suggest_key_frames(run, keys):
        print("Another key frame would help most at frame", ", then ".join(map(str, suggested)))
    elif not notes and not troubles:
        print("No frame looks in need of another key frame")
