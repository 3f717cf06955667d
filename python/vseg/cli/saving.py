"""Save results as the commands do: with a progress bar, and a summary at the end."""

import time
from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from vseg.cli.progress import with_progress
from vseg.errors import DamagedInputError
from vseg.frames.diagnosis import InputDiagnosis
from vseg.results import Frame, Results
from vseg.runs import Run, save

MOST_LISTED = 20  # Runs of frames in doubt.


def save_and_report(results: Results, out: Path, *, overwrite: bool) -> Run:
    """Save the results and print the summary. A command may print further lines after it."""
    ids: set[int] = set()
    started, diagnosis = False, InputDiagnosis()

    def watched() -> Generator[Frame, None, None]:
        nonlocal started
        bar = with_progress(results, results.source.length_hint, results.command)
        with closing(bar):
            for frame in bar:
                started = True
                ids.update(obj.id for obj in frame.objects)
                if not ids:
                    diagnosis.add(frame.image)
                yield frame

    start = time.perf_counter()
    try:
        with closing(results):
            run = save(replace(results, frames=watched()), out, overwrite=overwrite)
    except DamagedInputError as error:
        if not started:
            raise
        raise DamagedInputError(f"{error}; the frames before it are in {out}") from error
    seconds = time.perf_counter() - start
    print(
        f"{counted(len(ids), 'object')} in {counted(len(run), 'frame')}, "
        f"{seconds:.1f} s ({len(run) / seconds:.1f} frames/s)"
    )
    if not ids and diagnosis.cause:
        print(diagnosis.cause)
    print(f"Wrote masks/, overlay.mp4, objects.csv and run.json to {out}")
    return run


def counted(count: int, noun: str) -> str:
    """For example "1 frame" or "2 frames"."""
    return f"{count} {noun}{'' if count == 1 else 's'}"


def listed_ranges(indices: list[int]) -> str:
    """For example "3-5, 9"."""
    groups = groupby(enumerate(indices), lambda each: each[1] - each[0])
    runs = [[index for _, index in group] for _, group in groups]
    texts = [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
    more = len(texts) - MOST_LISTED
    return ", ".join(texts[:MOST_LISTED]) + (f" and {more} more places" if more > 0 else "")
