"""Whole objects as densities over pixel features (Thirde 2007, chapters 3 and 4)."""

from dataclasses import dataclass, field

from vseg._core.models import object_evidence
from vseg.arrays import Labels
from vseg.engine.fields import shrink_labels
from vseg.frames import Preset
from vseg.models.checks import check_kind
from vseg.models.decision import Decision
from vseg.models.densities import Density, Gaussian, Independent, Kernel, Mixture, factors
from vseg.models.features import Features, stacked
from vseg.models.interface import Estimate, Follower, Moment, Neighbour


@dataclass(frozen=True, slots=True)
class Objects:
    """Each object and the background is one density, learned anew from each frame's labels."""

    features: Features = field(default_factory=Features)
    density: Density | Independent = field(default_factory=Kernel)
    decision: Decision = field(default_factory=Decision)

    def __post_init__(self) -> None:
        check_kind("features", self.features, Features)
        check_kind("density", self.density, Gaussian, Mixture, Kernel, Independent)
        check_kind("decision", self.decision, Decision)

    def start(self, moment: Moment, labels: Labels, preset: Preset) -> Follower:
        return _ObjectFollower(self, moment, shrink_labels(labels, moment.small.shape))


class _ObjectFollower:
    def __init__(self, model: Objects, moment: Moment, labels: Labels) -> None:
        groups = model.features.groups(moment)
        self._model, self._labels, self._planes = model, labels, stacked(groups)
        self._factors = factors(model.density, {kind: len(each) for kind, each in groups.items()})

    def advance(self, moment: Moment, before: Neighbour) -> Estimate:
        groups = self._model.features.groups(moment)
        planes, scales = stacked(groups), self._model.features.scales(moment, groups)
        log_odds = object_evidence(self._planes, self._labels, planes, scales, self._factors)
        estimate = self._model.decision.decide(log_odds, moment)
        self._planes, self._labels = planes, estimate.labels
        return estimate
