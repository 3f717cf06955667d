"""The formats that hold a whole run in one file."""

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

import vseg
from vseg.errors import VsegError
from vseg.exporting.selection import Selection, image_name
from vseg.frames.spool import PackedLabels
from vseg.io import atomic_path
from vseg.io.orientation import UPRIGHT, as_stored
from vseg.io.video_writer import Drawing, ProResWriter, share_threads
from vseg.results import UNNAMED
from vseg.runs import SavedFrame
from vseg.workers import Workers

TURNED_ON_LOADING = (".tif", ".tiff")  # Pillow gives every other kind of photo as it is stored.


def mot(selection: Selection, path: Path) -> None:
    """MOTChallenge boxes. Frames and pixels count from 1."""
    with (
        atomic_path(path) as unfinished,
        unfinished.open("w", encoding="ascii", newline="\n") as file,
    ):
        for frame in selection.frames():
            for obj in selection.objects(frame):
                left, top, width, height = obj.box
                box = (left + 1, top + 1, width, height)
                print(frame.index + 1, obj.id, *box, obj.confidence, -1, -1, -1, sep=",", file=file)


def coco(selection: Selection, path: Path) -> None:
    """COCO instances as compressed RLE, each with its object's id as `track_id`."""
    try:
        from pycocotools import mask as rle
    except ImportError as error:
        raise VsegError("the coco format needs pycocotools: pip install pycocotools") from error
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    categories: dict[str, int] = {}
    frames = selection.frames_with_orientations()
    for frame, columns in selection.workers.map(_by_columns, frames):
        width, height = columns.shape
        size = {"width": width, "height": height}
        images.append({"id": frame.index + 1, "file_name": image_name(frame), **size})
        for obj in selection.objects(frame):
            counts = {"size": [height, width], "counts": _alternating_runs(columns, obj.id)}
            code = rle.frPyObjects(counts, height, width)
            annotations.append(
                {
                    "id": len(annotations) + 1,
                    "image_id": frame.index + 1,
                    "category_id": categories.setdefault(obj.name or UNNAMED, len(categories) + 1),
                    "track_id": obj.id,
                    "segmentation": {"size": code["size"], "counts": code["counts"].decode()},
                    "bbox": [int(value) for value in rle.toBbox(code)],
                    "area": int(rle.area(code)),
                    "iscrowd": 0,
                    "score": obj.confidence,
                }
            )
    document = {
        "info": {"description": f"Written by vseg {vseg.__version__}"},
        "licenses": [],
        "categories": [{"id": id, "name": name} for name, id in categories.items()],
        "images": images,
        "annotations": annotations,
    }
    with atomic_path(path) as unfinished:
        unfinished.write_text(json.dumps(document), "ascii")


def prores(selection: Selection, path: Path) -> None:
    """The cut-outs as ProRes 4444, with the input's own times and sound."""
    run, (drawing, encoding) = selection.run, share_threads(selection.workers.threads)

    def drawings(workers: Workers) -> Iterator[Drawing]:
        shape = None
        for frame, image in replace(selection, workers=workers).frames_with_images():
            if image.shape != (shape := shape or image.shape):
                raise VsegError(f"{run.path} has frames of different sizes; use rgba")
            yield Drawing(frame.time, partial(selection.cut_out, frame, image))

    with (
        Workers(drawing) as workers,
        ProResWriter(path, run.fps, source=run.source(selection.input), threads=encoding) as video,
    ):
        video.write_all(drawings(workers), workers)


def _by_columns(oriented: tuple[SavedFrame, int]) -> tuple[SavedFrame, PackedLabels]:
    """The labels of the frame as its image will be loaded, transposed."""
    frame, orientation = oriented
    if image_name(frame).lower().endswith(TURNED_ON_LOADING):
        orientation = UPRIGHT
    columns = cv2.transpose(as_stored(frame.labels, orientation))
    return frame, PackedLabels.of(np.asarray(columns, np.int32))


def _alternating_runs(labels: PackedLabels, id: int) -> list[int]:
    """Their lengths: outside the object, inside it, and so on."""
    ends, own = labels.lengths.cumsum(), labels.values == id
    turns = np.column_stack([ends[own] - labels.lengths[own], ends[own]]).ravel()
    counts: list[int] = np.diff(turns, prepend=0, append=ends[-1]).tolist()
    return counts if counts[-1] else counts[:-1]
