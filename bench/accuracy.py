"""The mean over all labelled clips, with the defaults of vseg's commands.

python -m bench.accuracy [GROUP[/CLIP] ...] [--prompt mask] [--clips]

The clips are those of scenes/ and validation/, and the 12 of DAVIS 2016, whose group is davis.
Each counts once: by id_J in `instances` and from a mask, and else by its group's first measure.
"""

import argparse
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import islice
from statistics import fmean
from typing import Any, TypeVar

import vseg
from bench import datasets
from bench.report import print_table
from bench.scene_scores import read_truth, score
from bench.scenes import MEASURES, SEGMENT_COMMAND_DEFAULTS, Scene
from vseg.arrays import Labels, Pixels
from vseg.evaluation import jaccard
from vseg.io import open_source
from vseg.threads import thread_count

T = TypeVar("T")

DAVIS = "davis"
ROOTS = ("scenes", "validation", DAVIS)
KEYED_GROUPS = ("subjects", "instances", DAVIS)
"""Their first frame has the masks to follow."""


@dataclass(frozen=True)
class LabelledClip:
    root: str
    group: str
    name: str

    def measure(self, *, keyed: bool) -> str:
        if self.root == DAVIS:
            return "J"
        return "id_J" if keyed or self.group == "instances" else MEASURES[self.group][0]

    def start(self, length: int) -> list[Pixels]:
        """The frames up to the first that has a true object, and `length` from there on."""
        if self.root == DAVIS:
            return list(self._davis.frames[:length])
        indices = sorted(int(path.stem) for path in self._scene.folder.glob("masks/*.png"))
        first = next((index for index in indices if (self._truth(index) > 0).any()), 0)
        return [frame.image for frame in islice(open_source(self._scene.video), first + length)]

    def score(
        self, images: Sequence[Pixels] | None = None, *, keyed: bool = False, **options: Any
    ) -> float:
        """Of `segment`, or of `propagate` if `keyed`, on the whole clip or its first `images`."""
        source = images or (self._davis.folder if self.root == DAVIS else self._scene.video)
        if keyed:
            frames = vseg.propagate(source, {0: self._truth(0).clip(0)}, threads=1, **options)
        else:
            frames = vseg.segment(source, threads=1, **(SEGMENT_COMMAND_DEFAULTS | options))
        labels = (frame.labels for frame in frames)
        if self.root == DAVIS:  # Its rule leaves out the first frame and the last.
            return 100 * fmean(list(map(jaccard, labels, self._davis.truths))[1:-1])
        return score(self._scene.folder, labels, prompted=keyed)[self.measure(keyed=keyed)]

    @property
    def _scene(self) -> Scene:
        return Scene(datasets.data_folder() / self.root / self.group / self.name)

    @property
    def _davis(self) -> datasets.Clip:
        return datasets.davis([self.name])[0]

    def _truth(self, index: int) -> Labels:
        if self.root == DAVIS:
            return self._davis.truths[index]
        return read_truth(self._scene.folder, index)


def labelled_clips(names: Iterable[str] = (), *, keyed: bool = False) -> list[LabelledClip]:
    """All of them, or those that a GROUP or GROUP/CLIP of `names` means."""
    clips = [
        LabelledClip(root, group, video.parent.name)
        for root in ROOTS[:2]
        for group in MEASURES
        for video in sorted((datasets.data_folder() / root / group).glob("*/video.mp4"))
    ]
    clips += [LabelledClip(DAVIS, DAVIS, name) for name in datasets.DAVIS_12]
    clips = [clip for clip in clips if clip.group in KEYED_GROUPS or not keyed]
    chosen = {}
    for name in names:
        if not (meant := [c for c in clips if name in (c.group, f"{c.group}/{c.name}")]):
            raise SystemExit(f"{name} names no labelled clip")
        chosen |= dict.fromkeys(meant)
    return list(chosen) or clips


def on_all_cores(work: Callable[[Any], T], items: Sequence[Any]) -> dict[Any, T]:
    quiet = partial(warnings.simplefilter, "ignore")
    with ProcessPoolExecutor(thread_count(None), initializer=quiet) as pool:
        return dict(zip(items, pool.map(work, items), strict=True))


def means(scores: Mapping[LabelledClip, float]) -> list[float | None]:
    """Over the clips of each root, and then over all."""
    by_root = ([scores[clip] for clip in scores if clip.root == root] for root in ROOTS)
    return [fmean(each) if each else None for each in (*by_root, scores.values())]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="GROUP[/CLIP]")
    parser.add_argument("--prompt", choices=["mask"], help="Run propagate from frame 0's truth.")
    parser.add_argument("--clips", action="store_true", help="Also print each clip's score.")
    given = parser.parse_args()
    keyed = bool(given.prompt)
    clips = labelled_clips(given.names, keyed=keyed)
    scores = on_all_cores(partial(LabelledClip.score, keyed=keyed), clips)
    if given.clips:
        rows = [[f"{clip.root}/{clip.group}/{clip.name}", scores[clip]] for clip in clips]
        print_table(["Clip", "Score"], rows)
    groups: dict[tuple[str, str], dict[LabelledClip, float]] = defaultdict(dict)
    for clip in clips:
        groups[clip.group, clip.measure(keyed=keyed)][clip] = scores[clip]
    rows = [[*group, *means(own)] for group, own in groups.items()]
    print_table(["Group", "Measure", *ROOTS, "All"], [*rows, ["All clips", None, *means(scores)]])


if __name__ == "__main__":
    main()
