"""Find the clips of a result and a truth folder, and pair their frames."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from natsort import natsorted

from vseg.arrays import Labels
from vseg.errors import VsegError
from vseg.evaluation.frame_scores import VOID
from vseg.io import MaskReader
from vseg.io.images import list_images, open_image
from vseg.runs import open_run
from vseg.runs.record import RECORD_FILE

DAVIS_TRUTH, DAVIS_UNSUPERVISED_TRUTH = "Annotations", "Annotations_unsupervised"
DAVIS_SIZES = ("480p", "Full-Resolution", "1080p", "")
DAVIS_SPLITS = "ImageSets/20*/*.txt"
CDNET_TRUTH, CDNET_RANGE = "groundtruth", "temporalROI.txt"
CDNET_MOVING, CDNET_LEFT_OUT = 255, (85, 170)  # Grey levels; the rest is background or shadow.


@dataclass(frozen=True)
class ClipFiles:
    """One result mask for each true mask."""

    name: str
    result_files: Sequence[Path]
    truth_files: Sequence[Path]
    cdnet: bool
    """Whether the truth has CDnet's layout."""
    void: int = VOID
    """The label that DAVIS's void pixels get."""

    def results(self) -> Iterator[Labels]:
        return map(MaskReader().read, self.result_files)

    def truths(self, *, cdnet: bool = False) -> Iterator[Labels]:
        read = read_cdnet_truth if cdnet or self.cdnet else MaskReader(void=self.void).read
        return map(read, self.truth_files)


def read_cdnet_truth(path: Path) -> Labels:
    """1 where something moves, and `VOID` where CDnet does not score."""
    with open_image(path) as image:
        grey = np.asarray(image.convert("L"))
    return np.where(np.isin(grey, CDNET_LEFT_OUT), VOID, grey == CDNET_MOVING).astype(np.int32)


def pair_clips(
    result: Path, root: Path, *, unsupervised: bool = False
) -> tuple[list[ClipFiles], list[str]]:
    """One clip, or each clip in the folder `result` with the truth of the same name in `root`.

    Also gives the names of the true clips that such a folder lacks. `unsupervised` prefers the
    truth that DAVIS made for methods that get no help.
    """
    for folder in (result, root):
        if not folder.is_dir():
            raise VsegError(f"{folder}: not a folder, which this rule needs")
    kinds = (DAVIS_UNSUPERVISED_TRUTH, DAVIS_TRUTH) if unsupervised else (DAVIS_TRUTH,)
    places = (root / kind / size for kind in kinds for size in DAVIS_SIZES)
    truth = next(filter(Path.is_dir, places), root)
    if _is_clip(result):
        named = truth / result.resolve().name
        return [_pair(result, named if named.is_dir() and not _is_clip(truth) else truth)], []
    if not (names := _clip_names(result)):
        raise VsegError(f"{result}: the folder holds no run and no masks")
    for name in names:
        if not (truth / name).is_dir():
            raise VsegError(f"{truth} has no truth for the clip {name}")
    split = _split(root, set(names))
    due = [name for name in _clip_names(truth) if split is None or name in split]
    clips = [_pair(result / name, truth / name) for name in names]
    return clips, [name for name in due if name not in names]


def _clip_names(folder: Path) -> list[str]:
    return natsorted(path.name for path in folder.glob("[!.]*") if path.is_dir() and _is_clip(path))


def _split(root: Path, clips: set[str]) -> set[str] | None:
    """The shortest of DAVIS's lists of clips that holds these; the rest of its root is not due."""
    lists = (set(path.read_text("utf-8", "replace").split()) for path in root.glob(DAVIS_SPLITS))
    return min((names for names in lists if clips <= names), key=len, default=None)


def _is_clip(folder: Path) -> bool:
    marked = (folder / RECORD_FILE).exists() or (folder / CDNET_TRUTH).is_dir()
    return marked or bool(list_images(folder))


def _pair(result: Path, truth: Path) -> ClipFiles:
    cdnet = (truth / CDNET_TRUTH).is_dir()
    truths = _cdnet_files(truth) if cdnet else _mask_files(truth)
    results = _matched(_mask_files(result), truths, result)
    name = (truth if result.name == "masks" else result).resolve().name
    return ClipFiles(name, results, truths, cdnet or truth.name == CDNET_TRUTH)


def _mask_files(folder: Path) -> list[Path]:
    if (folder / RECORD_FILE).exists():
        run = open_run(folder)
        run.check_complete()
        return [frame.mask_path for frame in run]
    if not (files := list_images(folder)):
        raise VsegError(f"{folder}: the folder holds no masks")
    return files


def _cdnet_files(clip: Path) -> list[Path]:
    files = _mask_files(clip / CDNET_TRUTH)
    if not (clip / CDNET_RANGE).exists():
        return files
    try:
        first, last = map(int, (clip / CDNET_RANGE).read_text("utf-8-sig").split())
    except ValueError as error:
        raise VsegError(f"{clip / CDNET_RANGE}: expected a first and a last frame") from error
    return [file for file in files if _number(file) in range(first, last + 1)]


def _matched(results: list[Path], truths: list[Path], folder: Path) -> list[Path]:
    """By name, else by the number in the name, else in order if there are equally many."""
    for key in (_stem, _number):
        by_key = {key(path): path for path in results}
        if len(by_key) == len(results) and all(key(path) in by_key for path in truths):
            return [by_key[key(path)] for path in truths]
    # A result that starts later covers another part of the clip.
    if len(results) == len(truths) and _number(results[0]) in (None, 0, 1):
        return results
    known = {*map(_stem, results), *map(_number, results)} - {None}
    missing = next((t for t in truths if not {_stem(t), _number(t)} & known), truths[0])
    raise VsegError(f"{folder} has no mask for {missing}")


def _stem(path: Path) -> str:
    return path.stem


def _number(path: Path) -> int | None:
    numbers = re.findall(r"[0-9]+", path.stem)
    return int(numbers[-1]) if numbers else None
