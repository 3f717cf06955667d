"""The measures of the real clips in `scenes/`, from 0 to 100. docs/methods.md defines them."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from statistics import fmean

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.ndimage import find_objects

from vseg.arrays import Labels
from vseg.evaluation import VOID, Overlaps, box_iou, score_identities
from vseg.evaluation.identity_scores import MATCH_IOU, best_pairs
from vseg.io.detections.table import corners_of
from vseg.io.palette import VOID_ID
from vseg.windows import window

Scores = dict[str, float]
Boxes = dict[int, tuple[int, int, int, int]]
"""The corners of each reported id."""
Comparison = Callable[[np.ndarray, Labels, Boxes], Overlaps]
PixelCounts = Counter[tuple[int, int]]
"""One frame's scored pixels, by true and reported id."""

POINT_REACH = 5  # Pixels from a true point within which a mask counts as on it.


def score(folder: Path, results: Iterable[Labels], *, prompted: bool = False) -> Scores:
    """Score the labels of frames 0, 1, 2 and so on. They may end before the clip does.

    `prompted` leaves out frame 0, and the objects that are not in it.
    """
    for name, overlaps in (("boxes.csv", _box_overlaps), ("points.csv", _point_overlaps)):
        if (folder / name).exists():
            return _identity_scores(
                np.loadtxt(folder / name, delimiter=",", skiprows=1), results, overlaps
            )
    return _mask_scores(folder, results, prompted)


def score_boxes(folder: Path, results: Iterable[Boxes]) -> Scores:
    """Score a tracker that gives boxes alone."""
    truth = np.loadtxt(folder / "boxes.csv", delimiter=",", skiprows=1)
    frames = (_box_overlaps(truth[truth[:, 0] == i], None, each) for i, each in enumerate(results))
    return {"IDF1": 100 * score_identities(frames).idf1}


def read_truth(folder: Path, index: int) -> Labels | None:
    """None for a frame that is not scored."""
    path = folder / "masks" / f"{index:05}.png"
    if not path.exists():
        return None
    with Image.open(path) as image:
        ids = np.array(image, np.int32)
    return np.where(ids == VOID_ID, VOID, ids)


def _mask_scores(folder: Path, results: Iterable[Labels], prompted: bool) -> Scores:
    frames, ids = [], set()
    for index, labels in enumerate(results):
        ids.update(_boxes(labels))
        if (truth := read_truth(folder, index)) is not None:
            frames.append(_count_pixels(truth, labels))
    objects = {true for frame in (frames[:1] if prompted else frames) for true, _ in frame} - {0}
    true_ids, reported = [0, *sorted(objects)], [0, *sorted(ids)]
    counts = np.array(
        [[[frame[true, id] for id in reported] for true in true_ids] for frame in frames[prompted:]]
    )
    shared = counts[:, 1:, 1:].sum(axis=(1, 2))
    union = counts.sum(axis=(1, 2)) - counts[:, 0, 0]
    return {
        "J": 100
        * fmean(part / whole if whole else 1 for part, whole in zip(shared, union, strict=True)),
        "F": float(200 * shared.sum() / max(shared.sum() + union.sum(), 1)),
        "id_J": 100 * _matched_jaccard(counts),
        "ids": len(ids),
        "true": len(objects),
    }


def _count_pixels(truth: Labels, labels: Labels) -> PixelCounts:
    width = int(labels.max()) + 1
    counts = np.bincount((truth * width + labels)[truth != VOID])
    return Counter({divmod(int(pair), width): int(counts[pair]) for pair in np.flatnonzero(counts)})


def _matched_jaccard(counts: NDArray[np.int64]) -> float:
    """From pixel counts by frame, true id and reported id, with the background first."""
    shared = counts[:, 1:, 1:]
    true_areas, areas = counts[:, 1:].sum(axis=2), counts[:, :, 1:].sum(axis=1)
    union = true_areas[:, :, None] + areas[:, None] - shared
    means = (shared / union.clip(1)).sum(axis=0) / np.count_nonzero(union, axis=0).clip(1)
    return float(means[best_pairs(means)].sum() / max(len(means), 1))


def _identity_scores(truth: np.ndarray, results: Iterable[Labels], overlaps: Comparison) -> Scores:
    ids: set[int] = set()

    def frames() -> Iterator[Overlaps]:
        for index, labels in enumerate(results):
            ids.update(boxes := _boxes(labels))
            yield overlaps(truth[truth[:, 0] == index], labels, boxes)

    identities = score_identities(frames())
    return {"IDF1": 100 * identities.idf1, "ids": len(ids), "true": identities.objects}


def _box_overlaps(rows: np.ndarray, labels: Labels | None, boxes: Boxes) -> Overlaps:
    """A box that matches only true boxes which are not scored counts neither way."""
    iou = box_iou(corners_of(rows[:, 2:6]), list(boxes.values()))
    close, scored = iou >= MATCH_IOU, rows[:, 6] > 0
    excused = close.any(axis=0) & ~close[scored].any(axis=0)
    overlaps = Overlaps(rows[:, 1].astype(np.int64), np.array(list(boxes), np.int64), iou)
    return overlaps.without(~scored, excused)


def _point_overlaps(rows: np.ndarray, labels: Labels, boxes: Boxes) -> Overlaps:
    ids, whole = np.array(list(boxes), np.int64), rows.round().astype(np.int64)
    hits = [np.isin(ids, labels[window((x, y, 1, 1), POINT_REACH)]) for x, y in whole[:, 2:]]
    return Overlaps(whole[:, 1], ids, np.reshape(hits, (len(rows), len(ids))).astype(float))


def _boxes(labels: Labels) -> Boxes:
    places = ((id, place) for id, place in enumerate(find_objects(labels), 1) if place)
    return {id: (x.start, y.start, x.stop, y.stop) for id, (y, x) in places}
