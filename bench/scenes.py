"""Accuracy on the real clips of `scenes/` or another root, with the defaults of vseg's commands.

python -m bench.scenes subjects people/TUD-Campus
python -m bench.scenes instances --prompt box --set refine=sam2
python -m bench.scenes assorted faint --root validation
"""

import argparse
import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from scipy.ndimage import distance_transform_edt, find_objects

import vseg
from bench.datasets import data_folder
from bench.report import print_table
from bench.scene_scores import Scores, read_truth, score
from vseg import propagation

MEASURES = {
    "subjects": ("J", "id_J", "ids", "true"),
    "instances": ("J", "id_J", "ids", "true"),
    "people": ("IDF1", "ids", "true"),
    "animals": ("IDF1", "ids", "true"),
    "fixed": ("F",),
    "restless": ("F",),
    "assorted": ("J",),
    "faint": ("F",),
}
DEFAULT_ROOT = Path("scenes")
PROMPTS = ("mask", "box", "click")
SEGMENT_COMMAND_DEFAULTS: dict[str, Any] = {"lookahead": "all"}
"""Where `vseg segment` differs from `vseg.segment`."""


@dataclass(frozen=True)
class Scene:
    """One clip beside its truth."""

    folder: Path

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def video(self) -> Path:
        return self.folder / "video.mp4"

    @property
    def detections(self) -> Path | None:
        path = self.folder / "detections.txt"
        return path if path.exists() else None

    def count(self) -> int:
        """The number of true objects."""
        for table in self.folder.glob("*.csv"):
            return len(set(np.loadtxt(table, delimiter=",", skiprows=1, usecols=1)))
        truths = (
            read_truth(self.folder, int(path.stem)) for path in self.folder.glob("masks/*.png")
        )
        return len({id for truth in truths for id in np.unique(truth[truth > 0])})

    def key(self, prompt: str) -> propagation.Key:
        """Each object of frame 0 by its mask, its tight box, or a click on its thickest part."""
        if (truth := read_truth(self.folder, 0)) is None:
            raise SystemExit(f"{self.name} has no mask of frame 0 to make a prompt from")
        mask = truth.clip(0)
        places = {id: place for id, place in enumerate(find_objects(mask), 1) if place}
        if prompt == "box":
            return propagation.Boxes(
                [(x.start, y.start, x.stop - x.start, y.stop - y.start) for y, x in places.values()]
            )
        if prompt == "click":
            return propagation.Clicks({id: [_thickest_point(mask == id)] for id in places})
        return mask

    def run(
        self,
        *,
        prompt: str | None = None,
        detections: bool = False,
        count: bool = False,
        **options: Any,
    ) -> Iterator[vseg.Frame]:
        """`propagate` from a prompt, or else `segment`, with the help named and any `options`."""
        if detections:
            options["detections"] = self.detections
        if count:
            options["count"] = self.count()
        if prompt:
            return vseg.propagate(self.video, {0: self.key(prompt)}, **options)
        return vseg.segment(self.video, **(SEGMENT_COMMAND_DEFAULTS | options))

    def score(self, frames: Iterable[vseg.Frame], *, prompted: bool = False) -> Scores:
        """The measures of this clip's group, for frames from 0 on."""
        scores = score(self.folder, (frame.labels for frame in frames), prompted=prompted)
        return {name: scores[name] for name in MEASURES[self.folder.parent.name]}

    def measure(self, **options: Any) -> Scores:
        """Run, with the arguments of `run`, and score."""
        return self.score(self.run(**options), prompted=bool(options.get("prompt")))


def scenes(name: str, root: Path = DEFAULT_ROOT) -> list[Scene]:
    """The clips of `GROUP`, or the one clip `GROUP/CLIP`. A relative `root` is in the data."""
    folder = root if root.is_absolute() else data_folder() / root
    groups = [group for group in MEASURES if (folder / group).is_dir()]
    videos = sorted((folder / name).rglob("video.mp4"))
    if not videos or name.split("/")[0] not in groups:
        raise SystemExit(
            f"{name} names no clip with truth in {folder}, which has {', '.join(groups) or 'none'}"
        )
    return [Scene(video.parent) for video in videos]


def add_root_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--root",
        type=lambda text: Path(text).absolute() if Path(text).is_dir() else Path(text),
        default=DEFAULT_ROOT,
        metavar="FOLDER",
        help="Holds the groups: any folder, or one of the data's, as validation. Default: scenes.",
    )


def mean(scores: list[Scores]) -> Scores:
    return {name: fmean(each[name] for each in scores) for name in scores[0]}


def _thickest_point(mask: np.ndarray) -> tuple[int, int]:
    """The frame's edge counts as the object's."""
    depth = distance_transform_edt(np.pad(mask, 1))
    row, column = divmod(int(depth.argmax()), depth.shape[1])
    return column - 1, row - 1


def _option(text: str) -> tuple[str, Any]:
    name, value = text.split("=", 1)
    with suppress(ValueError):
        value = json.loads(value)
    return name.replace("-", "_"), value


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("groups", nargs="+", metavar="GROUP[/CLIP]", help=", ".join(MEASURES))
    add_root_option(parser)
    parser.add_argument("--prompt", choices=PROMPTS, help="Run propagate from this, in frame 0.")
    parser.add_argument("--detections", action="store_true", help="Only clips that have them.")
    parser.add_argument("--count", action="store_true", help="Give the true number of objects.")
    parser.add_argument(
        "--set",
        type=_option,
        action="append",
        default=[],
        metavar="OPTION=VALUE",
        help="Any other keyword of the Python call; a value is JSON or plain text.",
    )
    parser.add_argument("--json", type=Path, metavar="FILE", help="Also save every score here.")
    given = parser.parse_args()
    options = {"prompt": given.prompt, "detections": given.detections, "count": given.count}
    results: dict[str, dict[str, Scores]] = {}
    for group in given.groups:
        clips = results[group] = {}
        for scene in scenes(group, given.root):
            if scene.detections or not given.detections:
                print(f"{scene.name} ...", file=sys.stderr)
                clips[scene.name] = scene.measure(**(options | dict(given.set)))
        rows = [[name, *scores.values()] for name, scores in clips.items()]
        print_table([group, *MEASURES[group.split("/")[0]]], rows, mean=len(rows) > 1)
    if given.json:
        given.json.write_text(json.dumps(results, indent=2))


if __name__ == "__main__":
    try:
        main()
    except vseg.VsegError as error:
        sys.exit(str(error))
