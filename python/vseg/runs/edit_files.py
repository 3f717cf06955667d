"""Tell an editor's files in `edits/` from those that the user keeps there."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from vseg.io import folders
from vseg.io.atomic import writing
from vseg.runs.record import MASK_FOLDER, MASK_KIND, OBJECTS_FILE

EDITS_FOLDER = "edits"
JOURNAL_FILE = f"{EDITS_FOLDER}/journal.json"
JOURNAL_FORMAT = "vseg-edits"
HISTORY_FOLDER = f"{EDITS_FOLDER}/history"
STEP_FILE = "step.json"


def is_edited(folder: Path) -> bool:
    """Whether the run holds work that was done by hand: corrections, names, lines or zones."""
    return (folder / JOURNAL_FILE).exists()


def discard_edits(folder: Path) -> None:
    """Remove the anchors and the history of a run that is being replaced."""
    if _is_own(folder / JOURNAL_FILE, folder, f'{{"format": "{JOURNAL_FORMAT}"'):
        folders.remove([folder / JOURNAL_FILE])
        discard_steps(folder)
        _remove_if_empty(folder / HISTORY_FOLDER, folder / EDITS_FOLDER)


def discard_steps(folder: Path, kept: Collection[int] = ()) -> None:
    """Remove the steps of the history, but for those with these numbers."""
    for number in step_numbers(folder) - {*kept}:
        step = folder / HISTORY_FOLDER / str(number)
        if _is_own(step / STEP_FILE, folder, '{"frames": ['):
            masks = step / MASK_FOLDER
            images = [] if masks.is_symlink() else folders.own_images(masks, MASK_KIND, ())
            folders.remove([*images, step / OBJECTS_FILE, step / STEP_FILE])
            _remove_if_empty(masks, step)


def step_numbers(folder: Path) -> set[int]:
    """The numbers that are taken in the history's folder, by whomever."""
    return {int(path.name) for path in (folder / HISTORY_FOLDER).glob("*") if path.name.isdecimal()}


def _is_own(path: Path, run: Path, opening: str) -> bool:
    with writing(path):
        if not path.is_file() or not path.resolve().is_relative_to(run.resolve()):
            return False
        with path.open("rb") as file:
            return file.read(len(opening)) == opening.encode()


def _remove_if_empty(*paths: Path) -> None:
    for path in paths:
        with suppress(OSError):
            path.rmdir()
