"""DeepLabCut's CSV for several animals."""

import csv
from itertools import product
from pathlib import Path

from vseg.exporting.selection import Selection
from vseg.io import atomic_path
from vseg.runs.bodies import Body

LEVELS = ("scorer", "individuals", "bodyparts", "coords")
BODY_PARTS, COORDS = ("centre", "end_a", "end_b"), ("x", "y", "likelihood")


def write(selection: Selection, path: Path) -> None:
    """A row for each frame. The cells of an animal that is not seen are empty."""
    names = {obj.id: obj.name for frame in selection for obj in selection.objects(frame)}
    ids = sorted(names)
    # A name follows the id, so it starts no formula. Readers take the header line by line.
    individuals = ["_".join([f"id{id}", *(names[id] or "").split()]) for id in ids]
    header = zip(LEVELS, *product(["vseg"], individuals, BODY_PARTS, COORDS), strict=True)
    unseen = [None] * len(BODY_PARTS) * len(COORDS)
    latest: dict[int, Body] = {}
    with (
        atomic_path(path) as partial,
        partial.open("w", encoding="utf-8", errors="replace", newline="") as file,
    ):
        table = csv.writer(file, lineterminator="\n")
        table.writerows(header)
        for frame, bodies in selection.frames_with_bodies():
            cells = {}
            for obj, found in bodies.items():
                body = latest[obj.id] = found.facing_as(latest.get(obj.id, found))
                points = (point.round(2).tolist() for point in (body.centre, *body.ends))
                cells[obj.id] = [cell for x, y in points for cell in (x, y, obj.confidence)]
            table.writerow([frame.index, *(cell for id in ids for cell in cells.get(id, unseen))])
