"""One frame with one of its objects changed. The rows of the others stay as they are."""

from dataclasses import replace

import numpy as np

from vseg.arrays import Labels, Mask
from vseg.editing.saving import Change
from vseg.engine import measure_regions
from vseg.results import VideoObject
from vseg.runs import SavedFrame


def find_object(frame: SavedFrame, id: int) -> VideoObject | None:
    return next((obj for obj in frame.objects if obj.id == id), None)


def with_mask(frame: SavedFrame, labels: Labels, obj: VideoObject, mask: Mask) -> Change:
    """Give `obj` exactly these pixels, whoever had them."""
    touched = {obj.id, *np.unique(labels[mask]).tolist()}
    labels = np.where(mask, np.int32(obj.id), labels * (labels != obj.id))
    regions = measure_regions(labels)
    objects = []
    for id, each in sorted(({other.id: other for other in frame.objects} | {obj.id: obj}).items()):
        if id not in touched:
            objects.append(each)
        elif region := regions.get(id):
            objects.append(
                replace(each, box=region.box, area=region.area, centroid=region.centroid)
            )
    return Change(frame.index, tuple(objects), labels)


def with_id(
    frame: SavedFrame, labels: Labels, id: int, heir: int | None, name: str | None
) -> Change:
    """Give the pixels of `id` to `heir`, which may have some already, or to the background."""
    others = tuple(obj for obj in frame.objects if obj.id != id)
    if heir is None:
        return Change(frame.index, others, labels * (labels != id))
    parts = [obj for obj in (find_object(frame, heir), find_object(frame, id)) if obj]
    values = [[*part.motion, part.confidence] for part in parts]
    x, y, confidence = np.average(values, 0, [part.area for part in parts]).tolist()
    obj = replace(parts[0], id=heir, motion=(x, y), confidence=confidence)
    obj = replace(obj, moving=any(part.moving for part in parts))
    if parts[0].id != heir:
        obj = replace(obj, name=name, score=None)
    return with_mask(frame, labels, obj, (labels == id) | (labels == heir))


def with_name(frame: SavedFrame, id: int, name: str | None) -> Change:
    objects = (replace(o, name=name, score=None) if o.id == id else o for o in frame.objects)
    return Change(frame.index, tuple(objects))
