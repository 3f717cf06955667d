"""MOTChallenge's files, and its rule for which boxes count."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from natsort import natsorted
from numpy.typing import NDArray

from vseg.errors import VsegError
from vseg.evaluation.identity_scores import (
    MATCH_IOU,
    ROUNDING,
    IdentityScore,
    Overlaps,
    best_pairs,
    box_iou,
    score_identities,
)
from vseg.io.detections.dataset_files import find_class_names
from vseg.io.detections.mot import MotFile, class_number, read_mot
from vseg.io.detections.table import corners_of
from vseg.runs import open_run
from vseg.runs.record import RECORD_FILE

TRUTH_PLACES = ("gt/gt.txt", "gt.txt")
PEDESTRIAN = 1
# Riders, people who never move, lookalikes and reflections: finding one is neither right nor wrong.
DISTRACTORS = (2, 7, 8, 12)
MOT20_DISTRACTORS = (*DISTRACTORS, 6)  # Also prams and carts.


@dataclass(frozen=True)
class MotClip:
    """A run or a file of tracks, and the file of its truth."""

    name: str
    result: Path
    truth: Path

    def score(self) -> IdentityScore:
        truth = _read_tracks(self.truth)
        if self.result.is_dir():
            result = _run_boxes(self.result, truth)
        else:
            result = _Boxes.of(_read_tracks(self.result))
        score = score_identities(_overlaps(result, _Boxes.of(truth), *self._roles(truth)))
        if not score.objects:
            raise VsegError(f"{self.truth}: the truth holds no object that is scored")
        return score

    def _roles(self, truth: MotFile) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """Which true boxes are scored, and which are distractors."""
        scored = truth.table.scores != 0
        # A list of names beside the truth means that its classes are not the benchmark's.
        if truth.table.classes is None or find_class_names([self.truth.parent]):
            return scored, np.zeros_like(scored)
        classes = np.array([class_number(each) or PEDESTRIAN for each in truth.table.classes])
        distractors = MOT20_DISTRACTORS if self.name.startswith("MOT20") else DISTRACTORS
        return scored & (classes == PEDESTRIAN), np.isin(classes, distractors)


def holds_truth(path: Path) -> bool:
    """Whether `path` is a sequence's folder, or a folder of those."""
    return any(_truth_file(folder) for folder in (path, *path.glob("*")))


def pair_sequences(result: Path, truth: Path) -> tuple[list[MotClip], list[str]]:
    """The results with their truths, and the names of the true sequences that have no result."""
    if file := truth if truth.is_file() else _truth_file(truth):
        folder = file.resolve().parent
        name = (folder.parent if folder.name == "gt" else folder).name
        name = name if file.stem == "gt" else file.stem
        named = (path for path in (result / name, result / f"{name}.txt") if _is_result(path))
        return [MotClip(name, next(named, result), file)], []
    truths = {path.name: file for path in truth.iterdir() if (file := _truth_file(path))}
    entries = [result] if _is_result(result) else natsorted(result.glob("[!.]*"), key=str)
    results = {_name(path): path for path in entries if _is_result(path)}
    if not results:
        raise VsegError(f"{result}: the folder holds no run and no MOT text")
    for name in (name for name in results if name not in truths):
        raise VsegError(f"{truth} has no truth for the clip {name}")
    missing = [] if _is_result(result) else natsorted(truths.keys() - results.keys())
    return [MotClip(name, path, truths[name]) for name, path in results.items()], missing


def _truth_file(folder: Path) -> Path | None:
    return next((folder / place for place in TRUTH_PLACES if (folder / place).is_file()), None)


def _is_result(path: Path) -> bool:
    return path.suffix.lower() == ".txt" if path.is_file() else (path / RECORD_FILE).exists()


def _name(result: Path) -> str:
    return result.stem if result.is_file() else result.resolve().name


@dataclass(frozen=True)
class _Boxes:
    frames: NDArray[np.int64]
    ids: NDArray[np.int64]
    corners: NDArray[np.float64]

    @staticmethod
    def of(file: MotFile) -> "_Boxes":
        return _Boxes(file.table.frames, file.ids, file.table.corners)

    def rows_by_frame(self, frames: NDArray[np.int64]) -> list[NDArray[np.intp]]:
        order = np.argsort(self.frames, kind="stable")
        return np.split(order, np.searchsorted(self.frames[order], frames[1:]))


def _read_tracks(path: Path) -> MotFile:
    file = read_mot(path)
    repeated = np.ones(len(file.ids), bool)
    repeated[np.unique(np.c_[file.table.frames, file.ids], axis=0, return_index=True)[1]] = False
    file.table.refuse(repeated, "its frame has this id already; tracks need an id for each object")
    return file


def _run_boxes(folder: Path, truth: MotFile) -> _Boxes:
    run = open_run(folder)
    run.check_complete()
    covered = [frame.index for frame in run]
    truth.table.refuse(~np.isin(truth.table.frames, covered), f"{folder} does not have this frame")
    rows = np.reshape([(f.index, obj.id, *obj.box) for f in run for obj in f.objects], (-1, 6))
    frames, ids = rows[:, :2].astype(np.int64).T
    return _Boxes(frames, ids, corners_of(rows[:, 2:].astype(float)))


def _overlaps(
    result: _Boxes, truth: _Boxes, scored: NDArray[np.bool_], distractors: NDArray[np.bool_]
) -> Iterator[Overlaps]:
    frames = np.union1d(result.frames, truth.frames)
    for true, found in zip(truth.rows_by_frame(frames), result.rows_by_frame(frames), strict=True):
        iou = box_iou(truth.corners[true], result.corners[found])
        close = np.where(iou >= MATCH_IOU - ROUNDING, iou, 0)
        rows, columns = best_pairs(close)
        excused = np.zeros(len(found), bool)
        excused[columns] = (close[rows, columns] > 0) & distractors[true[rows]]
        yield Overlaps(truth.ids[true], result.ids[found], iou).without(~scored[true], excused)
