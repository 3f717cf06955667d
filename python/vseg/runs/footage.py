"""The kind of run that has times and paths."""

from os import PathLike

from vseg.errors import VsegError
from vseg.runs.reading import Run, open_run


def open_footage_run(run: Run | str | PathLike[str]) -> Run:
    """Open a run if need be, and refuse one that is incomplete or was made from still pictures."""
    run = run if isinstance(run, Run) else open_run(run)
    run.check_complete()
    if run[0].shape is None:
        raise VsegError(
            f"{run.path} was made from unrelated pictures, and this needs a video's run"
        )
    return run
