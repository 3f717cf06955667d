"""Whole objects as densities over pixel features (Thirde 2007, chapters 3 and 4)."""

from dataclasses import dataclass, field

from vseg._core.thirde import object_evidence
from vseg.arrays import Field, Labels
from vseg.engine.fields import shrink_labels
from vseg.frames import Preset
from vseg.models.checks import check_kind
from vseg.models.decision import Decision, follower
from vseg.models.densities import Density, Gaussian, Independent, Kernel, Mixture, factors
from vseg.models.features import Features, stacked
from vseg.models.interface import Follower, Moment
from vseg.pipeline.config import Config


@dataclass(frozen=True, slots=True)
class Objects:
    """Each object and the background is one density, learned anew from each frame's labels."""

    features: Features = field(default_factory=Features)
    density: Density | Independent = field(default_factory=Kernel)
    decision: Decision | None = None

    def __post_init__(self) -> None:
        check_kind("features", self.features, Features)
        check_kind("density", self.density, Gaussian, Mixture, Kernel, Independent)
        check_kind("decision", self.decision or Decision(), Decision)

    def start(
        self, moment: Moment, labels: Labels, preset: Preset, config: Config | None = None
    ) -> Follower:
        return follower(_Densities(self, moment), self.decision, moment, labels, preset, config)


class _Densities:
    def __init__(self, model: Objects, moment: Moment) -> None:
        groups = model.features.groups(moment)
        self._features, self._planes = model.features, stacked(groups)
        self._factors = factors(model.density, {kind: len(each) for kind, each in groups.items()})

    def __call__(self, moment: Moment, last_labels: Labels) -> dict[int, Field]:
        groups = self._features.groups(moment)
        before, self._planes = self._planes, stacked(groups)
        labels, scales = (
            shrink_labels(last_labels, moment.small.shape),
            self._features.scales(moment, groups),
        )
        return object_evidence(before, labels, self._planes, scales, self._factors)
