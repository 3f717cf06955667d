"""Draw tracks in the colours of their groups."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from vseg.arrays import Pixels
from vseg.io import atomic_path
from vseg.runs.overlay import COLOURS
from vseg.trajectories.clustering.result import Clustering
from vseg.trajectories.table import UNASSIGNED, TrackTable

SIDE, MARGIN, LEGEND_WIDTH, LINE_HEIGHT = 1000, 16, 170, 20  # Pixels.
MAX_DRAWN = 3000  # Tracks. More would hide each other.
MAX_LISTED = 20  # Groups in the legend.
BACKDROP, OUTLIER_COLOUR = 24, (110, 110, 110)
SUBPIXEL_BITS = 4


def draw_groups(tracks: TrackTable, result: Clustering) -> Pixels:
    """An RGB picture of each track's path, with a dot at its start, and a legend."""
    low = tracks.points.min(axis=0)
    extent = (tracks.points.max(axis=0) - low).astype(float)
    scale = SIDE / (extent.max() or 1)
    labels, sizes = np.unique(result.labels, return_counts=True)
    listed = list(zip(labels.tolist(), sizes.tolist(), strict=True))[:MAX_LISTED]
    width, height = np.ceil(extent * scale).astype(int) + 2 * MARGIN
    height = max(height, LINE_HEIGHT * (len(listed) + 1))
    canvas = np.full((height, width + LEGEND_WIDTH, 3), BACKDROP, np.uint8)

    points = (((tracks.points - low) * scale + MARGIN) * 2**SUBPIXEL_BITS).astype(np.int32)
    paths = np.split(points, np.cumsum(tracks.lengths)[:-1])
    drawn = np.random.default_rng(0).permutation(np.flatnonzero(tracks.lengths))[:MAX_DRAWN]
    for index in sorted(drawn, key=lambda index: result.labels[index]):
        path, colour = paths[index], _colour(result.labels[index])
        cv2.polylines(canvas, [path], False, colour, 1, cv2.LINE_AA, SUBPIXEL_BITS)
        cv2.circle(
            canvas, path[0].tolist(), 2 << SUBPIXEL_BITS, colour, -1, cv2.LINE_AA, SUBPIXEL_BITS
        )
    for line, (label, size) in enumerate(listed, 1):
        text = f"{'none' if label == UNASSIGNED else f'group {label}'}: {size}"
        cv2.putText(
            canvas,
            text,
            (width, LINE_HEIGHT * line),
            cv2.FONT_HERSHEY_SIMPLEX,
            0.5,
            _colour(label),
            1,
            cv2.LINE_AA,
        )
    return canvas


def write_plot(tracks: TrackTable, result: Clustering, path: Path) -> None:
    with atomic_path(path) as partial:
        Image.fromarray(draw_groups(tracks, result)).save(partial, "PNG")


def _colour(label: int) -> tuple[int, int, int]:
    return OUTLIER_COLOUR if label == UNASSIGNED else COLOURS[label % len(COLOURS)]
