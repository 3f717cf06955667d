"""A YOLO segmentation data set: images, one polygon for each object, and the classes' names."""

from collections.abc import Iterator

from PIL import Image

from vseg.exporting.polygons import polygon
from vseg.exporting.selection import Selection
from vseg.results import UNNAMED
from vseg.runs import SavedFrame

DATASET_FILE = "data.yaml"
# Pixels. A vertex this far into its pixel stays there, whether a reader rounds or truncates.
VERTEX_OFFSET = 0.25


def names(selection: Selection) -> Iterator[str]:
    for frame in selection:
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


def _label_file(selection: Selection, frame: SavedFrame, classes: dict[str, int]) -> bytes:
    """Adds the names that are new to `classes`."""
    labels, lines = frame.labels, []
    for obj in selection.objects(frame):
        if (mask := labels == obj.id).any():
            points = (polygon(mask) + VERTEX_OFFSET) / labels.shape[::-1]
            number = classes.setdefault(obj.name or UNNAMED, len(classes))
            lines.append(" ".join([str(number), *(f"{value:.6f}" for value in points.flat)]) + "\n")
    return "".join(lines).encode()
