"""A YOLO segmentation data set: images, one polygon for each object, and the classes' names."""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from vseg.arrays import Mask
from vseg.exporting.selection import Selection
from vseg.results import UNNAMED
from vseg.runs import SavedFrame

DATASET_FILE = "data.yaml"
# Pixels. A vertex this far into its pixel stays there, whether a reader rounds or truncates.
VERTEX_OFFSET = 0.25
LEAST_VERTICES = 3  # A line with fewer would be read as a box.


def names(selection: Selection) -> Iterator[str]:
    for frame in selection.run:
        yield f"labels/{frame.stem}.txt"
        if selection.has_input:
            yield f"images/{frame.stem}.png"
    yield DATASET_FILE


def contents(selection: Selection) -> Iterator[Image.Image | bytes]:
    import yaml

    classes: dict[str, int] = {}
    if selection.has_input:
        for frame, image in selection.frames_with_images():
            yield _label_file(selection, frame, classes)
            yield Image.fromarray(image)
    else:
        yield from (_label_file(selection, frame, classes) for frame in selection.frames())
    listed = list(classes) or [UNNAMED]
    dataset = {"train": "images", "val": "images", "nc": len(listed), "names": listed}
    yield yaml.safe_dump(dataset, encoding="ascii", sort_keys=False)


def polygon(mask: Mask) -> NDArray[np.int32]:
    """(N, 2) x and y of one closed path along the edges of all the mask's parts and holes.

    YOLO has one path for each object, so each further edge is reached by a bridge without width,
    from the nearest point of the path so far.
    """
    from scipy.spatial import KDTree

    contours, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    path, *rings = sorted((each.reshape(-1, 2) for each in contours), key=len, reverse=True)
    for ring in rings:
        distances, nearest = KDTree(path).query(ring)
        entry = int(np.argmin(distances))
        fork = np.asarray(nearest)[entry]
        path = np.vstack([path[: fork + 1], ring[entry:], ring[: entry + 1], path[fork:]])
    steps = np.roll(path, -1, axis=0) - path
    corners = path[(steps != np.roll(steps, 1, axis=0)).any(axis=1)]
    return np.asarray(
        corners if len(corners) >= LEAST_VERTICES else np.tile(path, (3, 1)), np.int32
    )


def _label_file(selection: Selection, frame: SavedFrame, classes: dict[str, int]) -> bytes:
    """Adds the names that are new to `classes`."""
    labels, lines = frame.labels, []
    for obj in selection.objects(frame):
        if (mask := labels == obj.id).any():
            points = (polygon(mask) + VERTEX_OFFSET) / labels.shape[::-1]
            number = classes.setdefault(obj.name or UNNAMED, len(classes))
            lines.append(" ".join([str(number), *(f"{value:.6f}" for value in points.flat)]) + "\n")
    return "".join(lines).encode()
