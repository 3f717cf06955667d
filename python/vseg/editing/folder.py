"""The two jobs that pass over a whole run: making an empty one, and drawing its overlay anew."""

from collections.abc import Generator
from functools import partial
from os import PathLike
from typing import Any

import numpy as np

from vseg.exporting.selection import Watcher
from vseg.io import Input, open_source
from vseg.io.video_writer import Drawing, VideoWriter
from vseg.results import Frame, Results
from vseg.runs import Run, draw_overlay, save
from vseg.runs.outputs import is_own
from vseg.runs.record import OVERLAY_FILE, Record
from vseg.runs.rewriting import rewriting
from vseg.threads import serial_opencv, thread_count
from vseg.workers import Workers


def blank_run(
    input: Input,
    out: str | PathLike[str],
    *,
    overwrite: bool = False,
    watch: Watcher = iter,
    **reading: Any,
) -> Run:
    """Save a run without objects, to which an editor can add them.

    `reading` are the options of `open_source`, such as `first`, `last` and `fps`.
    """
    source = open_source(input, **reading)

    def frames() -> Generator[Frame, None, None]:
        for frame in watch(source):
            labels = np.zeros(frame.image.shape[:2], np.int32)
            yield Frame(frame.index, frame.time, frame.stem, frame.image, labels, ())

    return save(Results(frames(), source, "review", {}), out, overwrite=overwrite)


def redraw_overlay(run: Run, input: Input | None, watch: Watcher) -> None:
    """A file of that name that vseg did not write stays."""
    path = run.path / OVERLAY_FILE
    if path.exists() and not is_own(path, Record.read(run.path)):
        return
    with (
        serial_opencv(),
        Workers(thread_count(None)) as workers,
        rewriting(run.path) as staging,
        VideoWriter(staging / OVERLAY_FILE, run.fps, source=run.source(input)) as overlay,
    ):
        frames = watch(run.frames(input))
        overlay.write_all((Drawing(f.time, partial(draw_overlay, f)) for f in frames), workers)
