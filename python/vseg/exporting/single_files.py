"""The formats that hold a whole run in one file."""

import json
from pathlib import Path
from typing import Any

import numpy as np

import vseg
from vseg.errors import VsegError
from vseg.exporting.matte import cut_out
from vseg.exporting.selection import Selection, image_name
from vseg.io import atomic_path
from vseg.io.orientation import UPRIGHT, as_stored
from vseg.io.video_writer import ProResWriter
from vseg.results import UNNAMED

TURNED_ON_LOADING = (".tif", ".tiff")  # Pillow gives every other kind of photo as it is stored.


def mot(selection: Selection, path: Path) -> None:
    """MOTChallenge boxes. Frames and pixels count from 1."""
    with atomic_path(path) as partial, partial.open("w", encoding="ascii", newline="\n") as file:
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
    for frame, orientation in selection.frames_with_orientations():
        if image_name(frame).lower().endswith(TURNED_ON_LOADING):
            orientation = UPRIGHT
        labels = np.asfortranarray(as_stored(frame.labels, orientation))
        size = {"width": labels.shape[1], "height": labels.shape[0]}
        images.append({"id": frame.index + 1, "file_name": image_name(frame), **size})
        for obj in selection.objects(frame):
            code = rle.encode((labels == obj.id).view(np.uint8))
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
    with atomic_path(path) as partial:
        partial.write_text(json.dumps(document), "ascii")


def prores(selection: Selection, path: Path) -> None:
    """The cut-outs as ProRes 4444, with the input's own times and sound."""
    source = selection.run.source(selection.input)
    with ProResWriter(path, selection.run.fps, source=source) as video:
        shape = None
        for frame, image in selection.frames_with_images():
            if image.shape != (shape := shape or image.shape):
                raise VsegError(f"{selection.run.path} has frames of different sizes; use rgba")
            video.write(cut_out(image, selection.labels(frame) > 0), frame.time)
