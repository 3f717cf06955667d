"""A run whose frames can be rewritten, with a history that is kept beside it.

A step of the history holds the other version of each frame that it changed: the earlier one while
it is done, the later one while it is undone. Undo and redo are the same swap.
"""

import json
import shutil
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

from vseg.arrays import Labels
from vseg.editing.journal import Anchors, Edit, Journal
from vseg.errors import VsegError
from vseg.io.interrupts import deferred_interrupt
from vseg.io.png import label_image, write_png
from vseg.results import VideoObject
from vseg.runs import Run, SavedFrame, object_table
from vseg.runs.edit_files import (
    EDITS_FOLDER,
    HISTORY_FOLDER,
    STEP_FILE,
    discard_steps,
    is_edited,
    step_numbers,
)
from vseg.runs.record import MASK_FOLDER, MASK_KIND, OBJECTS_FILE
from vseg.runs.rewriting import rewriting

HISTORY_LENGTH = 100  # Edits that can be undone.

Frames: TypeAlias = Mapping[int, SavedFrame]


@dataclass(frozen=True, slots=True, eq=False)
class Change:
    """The new state of one frame."""

    index: int
    objects: tuple[VideoObject, ...]
    labels: Labels | None = None
    """None leaves the mask as it is."""


class EditedRun:
    """One thread writes. Others may read `frames` and `journal`, which are replaced whole."""

    def __init__(self, run: Run) -> None:
        self._folder = run.path
        _check_rewritable(run)
        self.frames: Frames = {frame.index: frame for frame in run}
        self._rows = {i: object_table.format_rows(frame) for i, frame in self.frames.items()}
        self.revision = 0
        """Counts the changes since the run was opened."""
        self.journal = self._first_journal(run)

    def labels(self, index: int) -> Labels:
        frame = self.frames[index]
        if not frame.mask_path.resolve().is_relative_to(self._folder.resolve()):
            raise VsegError(f"{frame.mask_path}: it is a link to a file outside the run")
        return frame.labels

    @deferred_interrupt()
    def commit(self, changes: Iterable[Change], anchors: Anchors, title: str | None = None) -> None:
        """Save a new step of the history or, without a title, more of the last one."""
        journal = replace(self.journal, anchors=anchors)
        if title is not None:
            listed = {edit.number for edit in journal.done + journal.undone}
            discard_steps(self._folder, kept=listed)
            number = max(listed | step_numbers(self._folder), default=0) + 1
            done = (*journal.done, Edit(number, title))[-HISTORY_LENGTH:]
            journal = replace(journal, done=done, undone=())
        step = self._step_folder(journal.done[-1]) if journal.done else None
        kept: dict[int, SavedFrame] = {}
        kept_anchors = self.journal.anchors
        if step and title is None:
            kept, kept_anchors = self._read_step(step)
        changed = {}
        with rewriting(self._folder) as staging:
            for change in changes:
                frame = self.frames[change.index]
                changed[frame.index] = replace(frame, objects=change.objects)
                if step and frame.index not in kept:
                    kept[frame.index] = frame
                    _copy(frame.mask_path, _mask(staging / step, frame))
                if change.labels is not None:
                    write_png(_mask(staging, frame), label_image(change.labels), MASK_KIND)
            if step:
                _write_step(staging / step, kept, kept_anchors)
            rows = self._write(staging, changed, journal)
        self._adopt(changed, rows, journal)

    def undo(self) -> None:
        if not self.journal.done:
            raise VsegError("there is nothing to undo")
        *done, edit = self.journal.done
        self._swap(edit, tuple(done), (*self.journal.undone, edit))

    def redo(self) -> None:
        if not self.journal.undone:
            raise VsegError("there is nothing to redo")
        *undone, edit = self.journal.undone
        self._swap(edit, (*self.journal.done, edit), tuple(undone))

    @deferred_interrupt()
    def note(self, journal: Journal) -> None:
        """Save a journal that goes with the frames as they are."""
        with rewriting(self._folder) as staging:
            journal.write(staging)
        self.journal = journal

    @deferred_interrupt()
    def _swap(self, edit: Edit, done: tuple[Edit, ...], undone: tuple[Edit, ...]) -> None:
        step = self._step_folder(edit)
        changed, anchors = self._read_step(step)
        journal = replace(self.journal, anchors=anchors, done=done, undone=undone)
        with rewriting(self._folder) as staging:
            for frame in changed.values():
                _copy(_mask(self._folder / step, frame), _mask(staging, frame))
                _copy(frame.mask_path, _mask(staging / step, frame))
            _write_step(staging / step, {i: self.frames[i] for i in changed}, self.journal.anchors)
            rows = self._write(staging, changed, journal)
        self._adopt(changed, rows, journal)

    def _write(self, staging: Path, changed: Frames, journal: Journal) -> dict[int, bytes]:
        rows = self._rows | {i: object_table.format_rows(frame) for i, frame in changed.items()}
        (staging / OBJECTS_FILE).write_bytes(object_table.HEADER + b"".join(rows.values()))
        replace(journal, overlay_is_stale=True).write(staging)
        return rows

    def _adopt(self, changed: Frames, rows: dict[int, bytes], journal: Journal) -> None:
        self.frames, self._rows = {**self.frames, **changed}, rows
        self.revision += 1
        self.journal = replace(journal, overlay_is_stale=True)

    def _first_journal(self, run: Run) -> Journal:
        """Without one, the key frames of `propagate` are anchors of every object."""
        if is_edited(self._folder):
            return Journal.read(self._folder)
        for path in (self._folder / EDITS_FOLDER, self._folder / HISTORY_FOLDER):
            if path.is_file():
                raise VsegError(f"{path}: vseg did not write this and needs the name; move it")
        key_frames = frozenset(run.options.get("key_frames", ())) & frozenset(self.frames)
        ids = {obj.id for frame in self.frames.values() for obj in frame.objects}
        return Journal(Anchors(dict.fromkeys(ids, key_frames)))

    def _step_folder(self, edit: Edit) -> Path:
        return Path(HISTORY_FOLDER, str(edit.number))

    def _read_step(self, step: Path) -> tuple[dict[int, SavedFrame], Anchors]:
        folder = self._folder / step
        try:
            values = json.loads((folder / STEP_FILE).read_bytes())
            objects = dict(object_table.read_objects(folder / OBJECTS_FILE))
            frames = [replace(self.frames[i], objects=objects.get(i, ())) for i in values["frames"]]
            return {frame.index: frame for frame in frames}, Anchors.from_json(values["anchors"])
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise VsegError(f"{folder}: this step of the history is damaged") from error


def _check_rewritable(run: Run) -> None:
    table = run.path / OBJECTS_FILE
    if len(run) < 2 or not table.exists():  # It was killed before it had put its table in place.
        run.check_complete()
    with object_table.open_table(table) as opened:
        opened.file.seek(0)
        if opened.file.readline().count(b",") > object_table.HEADER.count(b","):
            raise VsegError(f"{table}: an edit would drop the columns that were added; remove them")


def _mask(folder: Path, frame: SavedFrame) -> Path:
    return folder / MASK_FOLDER / frame.mask_path.name


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target, follow_symlinks=False)


def _write_step(folder: Path, frames: Frames, anchors: Anchors) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    rows = b"".join(map(object_table.format_rows, frames.values()))
    (folder / OBJECTS_FILE).write_bytes(object_table.HEADER + rows)
    values = {"frames": list(frames), "anchors": anchors.as_json()}
    (folder / STEP_FILE).write_text(json.dumps(values), "ascii")
