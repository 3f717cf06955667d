"""COCO JSON: a data set with its images and categories, or a bare list of results."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from vseg.errors import VsegError
from vseg.io.detections.frame_names import frames_of_ids, frames_of_names
from vseg.io.detections.table import BoxTable, corners_of, reading, unit_scores

MALFORMED = (AttributeError, KeyError, OverflowError, TypeError, ValueError)


def read_detections(path: Path, files: Sequence[Path], length: int | None) -> BoxTable:
    with reading(path):
        document = _load(path)
        try:
            # A crowd is a region of many objects.
            kept = [
                (number, entry)
                for number, entry in enumerate(document["annotations"], 1)
                if not entry.get("iscrowd")
            ]
            numbers = np.reshape([_box_and_score(*each) for each in kept], (-1, 5))
            images = {image["id"]: image for image in document.get("images") or _images(kept)}
            frames = dict(zip(images, _frames(list(images.values()), files, length), strict=True))
            for number, entry in kept:
                if entry["image_id"] not in images:
                    raise VsegError(f"annotation {number}: no image has its image_id")
            names = {each["id"]: each["name"] for each in document.get("categories") or ()}
            classes = [_class_name(entry, names) for _, entry in kept]
            owners = [images[entry["image_id"]] for _, entry in kept]
            sizes = np.array([(image.get("width"), image.get("height")) for image in owners], float)
            indices = np.array([frames[image["id"]] for image in owners], np.int64)
        except MALFORMED as error:
            raise VsegError(
                "expected COCO's `annotations`, with `images` that have an id and `categories` "
                "that have an id and a name; or a list of results"
            ) from error
    positions = [number for number, _ in kept]
    return BoxTable(
        indices,
        corners_of(numbers[:, :4]),
        unit_scores(numbers[:, 4]),
        classes if any(classes) else None,
        lambda row: f"{path}: annotation {positions[row]}",
        sizes if sizes.size and (sizes > 0).all() else None,
    )


def _load(path: Path) -> Any:
    try:
        document = json.loads(path.read_bytes())
    except json.JSONDecodeError as error:
        raise VsegError(f"line {error.lineno}: not valid JSON: {error.msg}") from error
    return {"annotations": document} if isinstance(document, list) else document


def _box_and_score(number: int, entry: dict[str, Any]) -> list[float]:
    try:
        left, top, width, height = entry["bbox"]
        score = entry.get("score", entry.get("confidence"))
        if isinstance(entry["image_id"], int | float | str) and isinstance(entry["bbox"], list):
            return [*map(float, (left, top, width, height, 1 if score is None else score))]
    except MALFORMED:
        pass
    raise VsegError(
        f"annotation {number}: expected an image_id, a bbox of four numbers and, if there is a "
        "score, a number"
    )


def _images(annotations: list[tuple[int, dict[str, Any]]]) -> list[dict[str, Any]]:
    """Results list no images, but some tools name the file in each result or in its id."""
    return [
        {"id": entry["image_id"], "file_name": entry.get("file_name")} for _, entry in annotations
    ]


def _frames(images: list[dict[str, Any]], files: Sequence[Path], length: int | None) -> list[int]:
    names = [image.get("file_name") or image["id"] for image in images]
    if all(isinstance(name, str) for name in names):
        return frames_of_names(names, files, length)
    return frames_of_ids([int(image["id"]) for image in images], files)


def _class_name(entry: dict[str, Any], names: dict[Any, Any]) -> str:
    category = entry.get("category_id")
    name = names.get(category, entry.get("category_name", category))
    return "" if name is None else str(name).strip()
