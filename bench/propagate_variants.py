"""The variants of Thirde (2007), from the first mask of each DAVIS clip.

python -m bench.propagate_variants [CLIP ...]
"""

import sys
import time
from collections import defaultdict
from dataclasses import dataclass, field, replace
from statistics import fmean

import vseg
from bench.datasets import DAVIS_12, Clip, davis
from bench.report import print_table
from vseg.arrays import Labels
from vseg.engine import finish_frame
from vseg.evaluation import jaccard, sqd, sqed
from vseg.frames import Preset
from vseg.io import SourceFrame
from vseg.models import (
    Decision,
    Estimate,
    Features,
    Follower,
    Gaussian,
    Hierarchy,
    Independent,
    Kernel,
    Mixture,
    Moment,
    Neighbour,
    Objects,
    PropagationModel,
    Regions,
)
from vseg.models.decision import PlainFollower
from vseg.models.regions import RegionEvidence

SCORING_INTERVAL = 5  # Frames. SQED costs more than most of the models.


def mixture(**features: object) -> Objects:
    return Objects(Features(**features), Mixture())


THESIS: dict[str, Objects | Regions | Hierarchy] = {
    "Mixture, RGB + position": mixture(colour="rgb"),
    "Mixture, YUV + position": mixture(colour="yuv"),
    "Mixture, XYI + position": mixture(colour="xyi"),
    "Mixture, Lab + position": mixture(),
    "... without position": mixture(position=False),
    "... with flow": mixture(flow=True),
    "... with weighted flow": mixture(weighted=True),
    "... with texture": mixture(texture=True),
    "... median before": mixture(median=True),
    "... median after": Objects(density=Mixture(), decision=Decision(median=True)),
    "Gaussian, Lab + position": Objects(density=Gaussian()),
    "Kernel, Lab + position": Objects(density=Kernel()),
    "Independent mixture x kernel": Objects(density=Independent()),
    "Regions, copy": Regions("copy"),
    "... recursive update": Regions("copy", memory=0.5),
    "... without the gate": Regions("copy", gate=None),
    "Regions, affine": Regions("affine"),
    "Regions, Kalman": Regions("kalman"),
    "Hierarchy, COPY": Hierarchy("copy"),
    "Hierarchy, AFFINE": Hierarchy("affine"),
    "Hierarchy, KALMAN": Hierarchy("kalman"),
    "Hierarchy, INTERACTING": Hierarchy("interacting"),
    "Hierarchy, AFFINE, innovating": Hierarchy("affine", innovate=True),
}
VARIANTS: dict[str, PropagationModel] = {
    name: replace(model, decision=model.decision or Decision()) for name, model in THESIS.items()
}
MEASURES = ("J", "SQD", "SQED", "CPU ms", "RMS error", "Regions")


@dataclass
class SideBySide:
    """A model that runs every variant on each moment, so that they share the frames and flow."""

    clip: Clip
    index: int = 0
    followers: dict[str, Follower] = field(default_factory=dict)
    values: dict[tuple[str, str], list[float]] = field(default_factory=lambda: defaultdict(list))

    def start(self, moment: Moment, labels: Labels, preset: Preset) -> Follower:
        self.followers = {
            name: each.start(moment, labels, preset) for name, each in VARIANTS.items()
        }
        return self

    def advance(self, moment: Moment, before: Neighbour) -> Estimate:
        self.index += 1
        for name, follower in self.followers.items():
            started = time.thread_time()
            estimate = follower.advance(moment, before)
            self.values[name, "CPU ms"].append(1000 * (time.thread_time() - started))
            evidence = follower.appearance if isinstance(follower, PlainFollower) else None
            if isinstance(evidence, RegionEvidence):
                self.values[name, "RMS error"].append(evidence.statistics.reconstruction_error)
                self.values[name, "Regions"].append(evidence.statistics.regions)
            if self.index % SCORING_INTERVAL == 0:
                self._score(name, moment, estimate)
        return estimate

    def _score(self, name: str, moment: Moment, estimate: Estimate) -> None:
        frame = SourceFrame(self.index, 0, "", moment.image)
        marked = finish_frame(frame, moment.small.rgb, estimate.labels, {}).labels == 1
        truth = self.clip.truths[self.index]
        for measure, score in (("J", jaccard), ("SQD", sqd), ("SQED", sqed)):
            self.values[name, measure].append(100 * score(marked.astype(truth.dtype), truth))


def under_the_map_rule(clips: list[Clip]) -> None:
    runs = [SideBySide(clip) for clip in clips]
    for run in runs:
        for _ in vseg.propagate(run.clip.frames, {0: run.clip.truths[0]}, model=run):
            pass
        run.followers.clear()

    def mean(*cell: str) -> float | None:
        return fmean(fmean(run.values[cell]) for run in runs) if cell in runs[0].values else None

    rows = [[name, *(mean(name, measure) for measure in MEASURES)] for name in VARIANTS]
    print_table(["Variant", *MEASURES], rows)


def in_the_engine(clips: list[Clip]) -> None:
    def j(clip: Clip, model: str) -> float:
        frames = vseg.propagate(clip.frames, {0: clip.truths[0]}, model=model)
        return 100 * fmean([*map(jaccard, (frame.labels for frame in frames), clip.truths)][1:-1])

    names = ("kernel", "mixture", "regions", "hierarchy")
    print_table(
        ["`--model`", "J"], [[name, fmean(j(clip, name) for clip in clips)] for name in names]
    )


if __name__ == "__main__":
    chosen = davis(sys.argv[1:] or DAVIS_12)
    in_the_engine(chosen)
    under_the_map_rule(chosen)
