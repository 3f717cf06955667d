"""`vseg find`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from vseg.cli import options


def command(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A file that vseg learn wrote.")],
    input: Annotated[
        Path, typer.Argument(metavar="INPUT", help="An image, a folder of images or a video.")
    ],
    output: options.Output,
    overwrite: options.Overwrite = False,
    first: options.First = 0,
    last: options.Last = None,
    threads: options.Threads = None,
) -> None:
    """Cut learned objects out of pictures, whether they move or not."""
    from vseg.cli.saving import counted, save_and_report
    from vseg.recognition import find

    results = find(model, input, first=first, last=last, threads=threads)
    run = save_and_report(results, output, overwrite=overwrite)
    found = Counter(name for frame in run for name in dict.fromkeys(o.name for o in frame.objects))
    for name, count in found.most_common():
        print(f"{name}: {counted(count, 'frame')}")
