"""COCO JSON: a data set with its images and categories, or a bare list of results."""

import json
import warnings
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from math import cos, radians, sin
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np

from vseg.errors import VsegError
from vseg.io.detections.frame_names import frames_of_ids, frames_of_names, last_named
from vseg.io.detections.table import BoxTable, reading, unit_scores
from vseg.io.detections.video_names import of_this_clip, video_of

MALFORMED = (AttributeError, KeyError, OverflowError, TypeError, ValueError)
CROWD_MEMBERS = 2  # Single objects in a flagged mask's box that show it to be their crowd.


@dataclass(frozen=True, slots=True)
class _Annotation:
    number: int
    """Its position in the file, from 1."""
    corners: tuple[float, float, float, float]
    score: float
    entry: dict[str, Any]

    @property
    def group(self) -> tuple[Any, Any]:
        return self.entry["image_id"], self.entry.get("category_id")

    @property
    def flagged(self) -> bool:
        return self.entry.get("iscrowd") in (1, "1")

    def encloses(self, other: "_Annotation") -> bool:
        (x0, y0, x1, y1), (left, top, right, bottom) = self.corners, other.corners
        return x0 <= left and y0 <= top and right <= x1 and bottom <= y1


def read_detections(path: Path, files: Sequence[Path], length: int | None) -> BoxTable:
    with reading(path):
        document = _load(path)
        try:
            annotations = [_annotation(*each) for each in enumerate(document["annotations"], 1)]
            images = _images(document, annotations)
            names, frames = _frames(images, document.get("videos") or (), files, length)
            own = [each for each in annotations if each.entry["image_id"] in frames]
            kept = _without_crowds(own, path)
            categories = {each["id"]: each["name"] for each in document.get("categories") or ()}
            classes = [_class_name(each.entry, categories) for each in kept]
            owners = [images[each.entry["image_id"]] for each in kept]
            sizes = np.array([(image.get("width"), image.get("height")) for image in owners], float)
            indices = np.array([frames[image["id"]] for image in owners], np.int64)
        except MALFORMED as error:
            raise VsegError(
                "expected COCO's `annotations`, with `images` that have an id and `categories` "
                "that have an id and a name; or a list of results"
            ) from error
    positions = [each.number for each in kept]
    return BoxTable(
        indices,
        np.reshape([each.corners for each in kept], (-1, 4)),
        unit_scores(np.array([each.score for each in kept])),
        classes if any(classes) else None,
        lambda row: f"{path}: annotation {positions[row]}",
        sizes if sizes.size and (sizes > 0).all() else None,
        last_named(path, names, list(frames.values())),
    )


def _load(path: Path) -> Any:
    try:
        document = json.loads(path.read_bytes())
    except json.JSONDecodeError as error:
        raise VsegError(f"line {error.lineno}: not valid JSON: {error.msg}") from error
    return {"annotations": document} if isinstance(document, list) else document


def _annotation(number: int, entry: dict[str, Any]) -> _Annotation:
    try:
        left, top, width, height = map(float, entry["bbox"])
        score = entry.get("score", entry.get("confidence"))
        if isinstance(entry["image_id"], int | float | str) and isinstance(entry["bbox"], list):
            # CVAT gives a rotated box as it was before it was turned about its centre.
            attributes = entry.get("attributes")
            degrees = attributes.get("rotation") if isinstance(attributes, dict) else None
            angle = radians(degrees) if isinstance(degrees, int | float) else 0
            along, across = abs(cos(angle)), abs(sin(angle))
            dx = (width * along + height * across - width) / 2
            dy = (height * along + width * across - height) / 2
            corners = left - dx, top - dy, left + width + dx, top + height + dy
            return _Annotation(number, corners, float("nan" if score is None else score), entry)
    except MALFORMED:
        pass
    raise VsegError(
        f"annotation {number}: expected an image_id, a bbox of four numbers and, if there is a "
        "score, a number"
    )


def _images(document: dict[str, Any], annotations: list[_Annotation]) -> dict[Any, dict[str, Any]]:
    """By id. Results list no images, but some tools name the file in each result or in its id."""
    listed = document.get("images") or [
        {"id": each.entry["image_id"], "file_name": each.entry.get("file_name")}
        for each in annotations
    ]
    images = {image["id"]: image for image in listed}
    for each in (each for each in annotations if each.entry["image_id"] not in images):
        raise VsegError(f"annotation {each.number}: no image has its image_id")
    return images


def _frames(
    images: dict[Any, dict[str, Any]],
    videos: Sequence[dict[str, Any]],
    files: Sequence[Path],
    length: int | None,
) -> tuple[list[str], dict[Any, int]]:
    """The names of this clip's images, and their frames by id."""
    names = [image.get("file_name") or id for id, image in images.items()]
    if not all(isinstance(name, str) for name in names):
        frames = frames_of_ids(list(map(int, images)), files)
        return [f"image {id}" for id in images], dict(zip(images, frames, strict=True))
    titles = {
        video["id"]: PureWindowsPath(str(video.get("name") or video.get("file_name") or "")).name
        for video in videos
    }
    made_for = [
        titles.get(image.get("video_id")) or video_of(name)
        for image, name in zip(images.values(), names, strict=True)
    ]
    own = of_this_clip(made_for, files)
    names = list(compress(names, own))
    frames = frames_of_names(names, files, length)
    return names, dict(zip(compress(images, own), frames, strict=True))


def _without_crowds(annotations: list[_Annotation], path: Path) -> list[_Annotation]:
    """CVAT and supervision flag every mask that they store as RLE, so there it proves nothing."""
    singles = defaultdict(list)
    for each in (each for each in annotations if not each.flagged):
        singles[each.group].append(each)
    crowds = {
        each.number
        for each in annotations
        if each.flagged
        and (
            not isinstance(each.entry.get("segmentation"), dict)
            or sum(map(each.encloses, singles[each.group])) >= CROWD_MEMBERS
        )
    }
    if crowds:
        warnings.warn(
            f"{path}: annotations that are crowds are left out ({len(crowds)}, from annotation "
            f"{min(crowds)} on); set iscrowd to 0 on any that is one object",
            stacklevel=2,
        )
    return [each for each in annotations if each.number not in crowds]


def _class_name(entry: dict[str, Any], names: dict[Any, Any]) -> str:
    category = entry.get("category_id")
    name = names.get(category, entry.get("category_name", category))
    return "" if name is None else str(name).strip()
