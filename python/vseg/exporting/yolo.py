"""A YOLO segmentation data set: images, one polygon for each object, and the classes' names."""

from collections.abc import Iterator
from functools import partial

from vseg._core.labelling import measure_regions
from vseg.exporting.polygons import polygon
from vseg.exporting.selection import Content, Selection
from vseg.results import UNNAMED, VideoObject
from vseg.runs import SavedFrame
from vseg.windows import window

DATASET_FILE = "data.yaml"
# Pixels. A vertex this far into its pixel stays there, whether a reader rounds or truncates.
VERTEX_OFFSET = 0.25


def names(selection: Selection) -> Iterator[str]:
    for frame in selection:
        yield f"labels/{frame.stem}.txt"
        if selection.has_input:
            yield f"images/{frame.stem}.png"
    yield DATASET_FILE


def contents(selection: Selection) -> Iterator[Content]:
    import yaml

    names = (_class_of(obj) for frame in selection for obj in selection.objects(frame))
    listed = list(dict.fromkeys(names)) or [UNNAMED]
    if selection.has_input:
        for frame, image in selection.frames_with_images():
            yield partial(_label_file, selection, frame, listed)
            yield image.view
    else:
        yield from (partial(_label_file, selection, frame, listed) for frame in selection.frames())
    dataset = {"train": "images", "val": "images", "nc": len(listed), "names": listed}
    yield lambda: yaml.safe_dump(dataset, encoding="ascii", sort_keys=False)


def _class_of(obj: VideoObject) -> str:
    return obj.name or UNNAMED


def _label_file(selection: Selection, frame: SavedFrame, classes: list[str]) -> bytes:
    labels, lines = frame.labels, []
    regions = measure_regions(labels)  # A mask that was painted over may differ from the table.
    for obj in selection.objects(frame):
        if obj.id in regions:
            box = regions[obj.id].box
            mask = labels[window(box)] == obj.id
            points = (polygon(mask) + box[:2] + VERTEX_OFFSET) / labels.shape[::-1]
            values = (f"{value:.6f}" for value in points.ravel().tolist())
            lines.append(" ".join([str(classes.index(_class_of(obj))), *values]) + "\n")
    return "".join(lines).encode()
