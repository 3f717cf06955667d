"""What the page is told about the run."""

import shlex
from collections.abc import Iterable
from dataclasses import asdict, astuple
from typing import Any

import cv2
import numpy as np

from vseg.arrays import Mask
from vseg.editing import Editor
from vseg.errors import VsegError
from vseg.exporting import FORMATS
from vseg.measuring.ground import Ground
from vseg.rendering import EFFECTS
from vseg.review.worker import Worker
from vseg.runs.overlay import COLOURS

JPEG_QUALITY = 92

Json = dict[str, Any]


def clip(editor: Editor) -> Json:
    """What never changes."""
    first, last = editor.frames[0], editor.frames[-1]
    return {
        "name": editor.path.resolve().name,
        "first": first,
        "last": last,
        "fps": (last - first) / ((editor.time(last) - editor.time(first)) or 1),
        "width": editor.size[0],
        "height": editor.size[1],
        "colours": [f"#{bytes(colour).hex()}" for colour in COLOURS],
        "clicks": editor.options.refine is not None,
        "formats": FORMATS,
        "effects": EFFECTS,
    }


def status(editor: Editor, worker: Worker) -> Json:
    """Cheap enough to ask for several times a second."""
    # The journal is read first: once it says that no pass is due, the revision is final.
    journal, progress, output = editor.journal, editor.progress, worker.output
    return {
        "revision": editor.revision,
        "undo": journal.done[-1].title if journal.done else None,
        "redo": journal.undone[-1].title if journal.undone else None,
        "following": bool(journal.anchors.due),
        "progress": progress and asdict(progress),
        "failure": worker.failure,
        "shapes": [asdict(shape) for shape in journal.shapes],
        "ground": [asdict(point) for point in journal.ground],
        "fit": _ground_fit(editor),
        "measure": measure_command(editor),
        "output": output
        and {
            "serial": output.serial,
            "name": output.name,
            "path": str(output.path),
            "state": output.state,
            "message": output.message,
            "done": output.frames_done,
        },
    }


def timeline(editor: Editor) -> Json:
    objects = [
        {
            "id": life.id,
            "name": life.name,
            "spans": _spans(life.frames),
            "anchors": life.anchors,
            "doubted": _spans(life.doubt),
        }
        for life in editor.lives().values()
    ]
    return {"objects": objects, "doubts": editor.doubts()}


def picture(editor: Editor, frame: int) -> bytes:
    image = cv2.cvtColor(editor.image(frame), cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes()


def masks(editor: Editor, frame: int) -> Json:
    labels, objects = editor.labels(frame), []
    for obj in editor.objects(frame):
        left, top, width, height = obj.box
        outline = _outline(labels[top : top + height, left : left + width] == obj.id, left, top)
        objects.append({"id": obj.id, "name": obj.name, "box": obj.box, "outline": outline})
    return {"time": editor.time(frame), "objects": objects}


def measure_command(editor: Editor) -> str:
    run = editor.path.absolute()
    words = ["vseg", "measure", str(run)]
    for shape in editor.journal.shapes:
        numbers = ",".join(f"{value:g}" for point in shape.points for value in point)
        words += ["--line" if len(shape.points) == 2 else "--zone", f"{shape.name}={numbers}"]
    for x, y, u, v in _placed_points(editor):
        words += ["--ground", f"{x:g},{y:g}={u:.15g},{v:.15g}"]
    return shlex.join([*words, "-o", str(run / "measures")])


def _placed_points(editor: Editor) -> list[tuple[float, ...]]:
    return [point for point in map(astuple, editor.journal.ground) if None not in point]


def _ground_fit(editor: Editor) -> Json:
    """What `vseg measure` would say of the ground points."""
    try:
        ground = Ground.fit(_placed_points(editor), editor.size[::-1])
    except VsegError as error:
        return {"message": str(error), "refused": True}
    return {"message": ground.describe_fit(), "refused": False}


def _outline(mask: Mask, left: int, top: int) -> str:
    """An SVG path along the pixels' edges, to be filled by the even-odd rule."""
    # At twice the size, each pixel of a contour lies in one corner of a true pixel.
    doubled = mask.view(np.uint8).repeat(2, 0).repeat(2, 1)
    contours, _ = cv2.findContours(doubled, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    corners = ((contour + 1) // 2 + (left, top) for contour in contours)
    return "".join(f"M{' '.join(map(str, each.ravel().tolist()))}Z" for each in corners)


def _spans(frames: Iterable[int]) -> list[list[int]]:
    """The first and the last of each stretch of consecutive frames."""
    spans: list[list[int]] = []
    for frame in frames:
        if spans and spans[-1][1] == frame - 1:
            spans[-1][1] = frame
        else:
            spans.append([frame, frame])
    return spans
