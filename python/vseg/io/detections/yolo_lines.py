"""What the numbers after the class mean in YOLO's lines.

A line holds a box, a polygon, or a box and key points; then perhaps a score; then perhaps a track's
id. Nothing marks which, so all lines of the clip decide together.
"""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from vseg.errors import VsegError
from vseg.io.detections.dataset_files import Dataset

Row: TypeAlias = list[float]

BOX_VALUES = 4
TAIL_VALUES = 2  # A score and an id.
COCO_POSE_VALUES = BOX_VALUES + 17 * 3
VISIBILITIES = (0, 1, 2)  # Not labelled, hidden, seen.
ZIGZAG = 0.3  # Of a path's extent: a median step that no outline of over 25 vertices has.
KEY_POINT_REACH = 0.75  # Box sizes from the centre: a little beyond the box's edge.
LEAST_SHARE_IN_REACH = 0.8  # Of key points; a network puts those that it cannot see anywhere.
CENTRED = 0.25  # Sizes of the key points' extent by which its middle may miss the box's centre.
POLYGON_SHARE, POSE_SHARE = 0.2, 0.5  # Of lines that make no sense as polygons. Between is doubt.


def corners_and_scores(rows: Sequence[Row], dataset: Dataset) -> NDArray[np.float64]:
    """(N, 5). A missing score is NaN."""
    if not rows:
        return np.empty((0, 5))
    pose_size = _pose_size(rows, dataset)
    sizes = [pose_size] * len(rows) if pose_size else _shape_sizes(rows)
    corners = [
        _corners(row[: BOX_VALUES if pose_size else size])
        for row, size in zip(rows, sizes, strict=True)
    ]
    tails = [row[size:] for row, size in zip(rows, sizes, strict=True)]
    firsts = np.array([tail[0] if tail else np.nan for tail in tails])
    # A whole number alone is an id, though in a file with scores a 0 is one of those.
    is_score = (firsts % 1 > 0) | [len(tail) == TAIL_VALUES for tail in tails]
    is_score |= (firsts == 0) & is_score.any()
    return np.column_stack([corners, np.where(is_score, firsts, np.nan)])


def _corners(shape: Row) -> tuple[float, float, float, float]:
    if len(shape) == BOX_VALUES:
        x, y, width, height = shape
        return x - width / 2, y - height / 2, x + width / 2, y + height / 2
    return min(shape[::2]), min(shape[1::2]), max(shape[::2]), max(shape[1::2])


def _shape_sizes(rows: Sequence[Row]) -> list[int]:
    """How many values of each row are its box or polygon.

    A last pair that ends in 0 or 1 may be a score and an id, or a vertex on the frame's edge.
    """
    tails = [_tail_size(row) for row in rows]
    scored = {
        tail == TAIL_VALUES or (tail == 1 and not row[-1].is_integer())
        for row, tail in zip(rows, tails, strict=True)
        if tail is not None and (tail, row[-1]) != (1, 1)
    }
    doubtful = [row for row, tail in zip(rows, tails, strict=True) if tail is None]
    if len(scored) != 1:
        scored = {2 * sum(map(_ends_in_vertex, doubtful)) <= len(doubtful)}
    otherwise = TAIL_VALUES if scored.pop() else 0
    return [
        len(row) - (otherwise if tail is None else tail)
        for row, tail in zip(rows, tails, strict=True)
    ]


def _tail_size(row: Row) -> int | None:
    """None if the row alone does not tell."""
    if len(row) % 2:
        return 1
    if len(row) == BOX_VALUES or not row[-1].is_integer():
        return 0
    return None if row[-1] in (0, 1) else TAIL_VALUES


def _ends_in_vertex(row: Row) -> bool:
    """A polygon that reaches the frame's edge runs along it."""
    *before, x, y = row
    return y in before[1::2] and min(before[::2]) <= x <= max(before[::2])


def _pose_size(rows: Sequence[Row], dataset: Dataset) -> int | None:
    """How many values of every row are a box and its key points; None if the rows have none."""
    least, most = min(map(len, rows)), max(map(len, rows))
    if dataset.key_point_values is not None:
        size = BOX_VALUES + dataset.key_point_values
        if least < size or most > size + TAIL_VALUES:
            raise VsegError(
                f"by the kpt_shape in {dataset.path}, {size} values follow the class; "
                f"a line has {least if least < size else most}"
            )
        return size
    if most > least + 1 or least < BOX_VALUES + 4:  # Only an id may come and go.
        return None
    values = np.array([row[:least] for row in rows])
    size = least - (least - BOX_VALUES) % 3
    thirds = values[:, BOX_VALUES + 2 : size : 3]
    if thirds.shape[1] > 1 and np.isin(thirds, VISIBILITIES).all() and thirds.any():
        return size
    if size == COCO_POSE_VALUES and _zigzags(values[:, : size - 1].reshape(len(rows), -1, 2)):
        return size
    return _pose_size_by_geometry(values, dataset)


def _zigzags(paths: NDArray[np.float64]) -> bool:
    steps = np.abs(np.diff(paths, axis=1)).max(axis=2)
    return bool(np.median(steps) > ZIGZAG * np.median(np.ptp(paths, axis=1).max(axis=1)))


def _pose_size_by_geometry(values: NDArray[np.float64], dataset: Dataset) -> int | None:
    """Key points, of two or three values each, lie in the box and make no sense as a polygon."""
    boxes, length = values[:, None, :BOX_VALUES], values.shape[1]
    readings = []
    for width in (3, 2):
        size = length - (length - BOX_VALUES) % width
        xs, ys = values[:, size - 2 : size].T
        if width == 2 and xs.any() and not (ys % 1).any():  # Scores and ids.
            size -= TAIL_VALUES
        if (count := (size - BOX_VALUES) // width) > 1:
            points = _key_points(boxes, values[:, BOX_VALUES:size].reshape(-1, count, width))
            near = np.abs(points - boxes[..., :2]) <= KEY_POINT_REACH * boxes[..., 2:]
            readings.append((near.all(axis=2).mean(), size, points))
    in_reach, size, points = max(readings, key=lambda each: each[0], default=(0, 0, boxes))
    if in_reach < LEAST_SHARE_IN_REACH:
        return None
    share = _unlike_polygons(values[:, : size - size % 2], points).mean()
    if POLYGON_SHARE < share < POSE_SHARE and dataset.path is None:
        raise VsegError(
            "the lines may be polygons, or boxes with key points; put the model's data.yaml "
            "beside them, whose kpt_shape tells"
        )
    return size if share >= POSE_SHARE else None


def _key_points(boxes: NDArray[np.float64], values: NDArray[np.float64]) -> NDArray[np.float64]:
    """(N, K, 2), with the box's centre for a point that is left out or marked as unseen."""
    unseen = (values[..., :2] == 0).all(axis=2) | (values[..., 2:] == 0).any(axis=2)
    return np.where(unseen[..., None], boxes[..., :2], values[..., :2])


def _unlike_polygons(values: NDArray[np.float64], points: NDArray[np.float64]) -> NDArray[np.bool_]:
    """As a polygon, a pose starts in its own middle, or has a spike out to the box's size."""
    vertices = values.reshape(len(values), -1, 2)
    centres, lows, highs = vertices[:, 0], points.min(axis=1), points.max(axis=1)
    centred = np.abs((lows + highs) / 2 - centres) <= CENTRED * (highs - lows)
    extents = np.maximum(highs, centres) - np.minimum(lows, centres)
    spiked = np.ptp(vertices, axis=1).max(axis=1) > 2 * extents.max(axis=1)
    return np.asarray(centred.all(axis=1) | spiked)
