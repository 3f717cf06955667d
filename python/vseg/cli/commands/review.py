"""`vseg review`."""

import threading
import time
from contextlib import closing, suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any

import typer

from vseg.cli import networks, options
from vseg.errors import VsegError


def command(
    target: Annotated[
        Path,
        typer.Argument(
            metavar="RUN_OR_INPUT",
            help="A folder that vseg wrote or, with -o, a video file or a folder of frames.",
        ),
    ],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="RUN", help="Start a run without objects there."),
    ] = None,
    input: options.MovedInput = None,
    first: options.First = None,
    last: options.Last = None,
    fps: options.Fps = None,
    port: Annotated[
        int, typer.Option(min=0, max=65535, show_default=False, help="Default: a free one.")
    ] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page in the default browser.")] = True,
    refine: networks.Refine = None,
    weights: networks.Weights = None,
    device: networks.Device = None,
    threads: options.Threads = None,
) -> None:
    """Check and correct a run in the browser. Edits are saved as they are made."""
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise VsegError("review needs FastAPI and uvicorn: pip install 'vseg[review]'")
    import webbrowser

    from vseg.cli.progress import with_progress
    from vseg.editing import edit
    from vseg.review.server import listen, serving

    if output is None and target.is_file():
        raise VsegError(f"{target}: not a run; to start one from a video, add -o RUN")
    reading = options.given(first=first, last=last, fps=fps)
    if output is None and reading:
        raise VsegError("--first, --last and --fps apply to a new run, with -o")
    with closing(listen(port)) as listener:
        if output is not None:
            _start_run(target, output, reading)
            target, input = output, target
        network = options.given(refine=refine, weights=weights, device=device)
        with edit(target, input=input, threads=threads, defer=True, **network) as editor:
            with serving(editor, listener) as guard, suppress(KeyboardInterrupt):
                print(f"Reviewing {target} at {guard.address}", flush=True)
                print("Edits are saved as they are made. Press Ctrl-C to stop.", flush=True)
                if browser:  # Some browsers hold the caller until they are closed.
                    arguments = [guard.launch_address]
                    threading.Thread(target=webbrowser.open, args=arguments, daemon=True).start()
                while True:
                    time.sleep(60)
            if editor.journal.anchors.due:
                print("The last edits are not followed to the end; review the run again to go on.")
            editor.close(watch=lambda frames: with_progress(frames, len(editor.frames), "overlay"))


def _start_run(input: Path, output: Path, reading: dict[str, Any]) -> None:
    """The same command a second time goes on with the run that it made."""
    from vseg.cli.progress import with_progress
    from vseg.editing import blank_run
    from vseg.io import open_source
    from vseg.runs import open_run
    from vseg.runs.edit_files import is_edited
    from vseg.runs.record import RECORD_FILE

    source = open_source(input, **reading)
    if (output / RECORD_FILE).exists():
        run = open_run(output)
        if not run.is_from(source):
            raise VsegError(f"{output} holds a run of other frames; choose another folder")
        if run.complete or run.command != "review" or is_edited(output):
            return
    elif output.is_dir() and any(output.iterdir()):
        raise VsegError(f"{output}: the folder is not empty; choose another")
    watch = partial(with_progress, total=source.length_hint, title="reading")
    blank_run(input, output, overwrite=True, watch=watch, **reading)
