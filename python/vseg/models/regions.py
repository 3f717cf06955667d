"""Objects as sets of regions of one colour each (Thirde 2007, chapters 5 and 6)."""

import math
from dataclasses import dataclass, field
from typing import Literal, get_args

from vseg._core.models import Prediction, RegionModel, RegionStatistics
from vseg.arrays import Labels
from vseg.engine.fields import shrink_labels
from vseg.frames import Preset
from vseg.models.checks import check_choice, check_kind, check_number
from vseg.models.decision import Decision
from vseg.models.features import Colour, Features, stacked
from vseg.models.interface import Estimate, Moment, Neighbour

RegionPrediction = Literal["copy", "affine", "kalman"]
ObjectPrediction = Literal["copy", "affine", "kalman", "interacting"]


@dataclass(frozen=True, slots=True, kw_only=True)
class _RegionSettings:
    colour: Colour = "lab"
    memory: float = 0.0
    """The old colour model's weight in an update: 0 reinitialises, more is recursive."""
    gate: float | None = 3.0
    """The Mahalanobis distance beyond which a pixel does not join a region."""
    spread: float = 3.0
    """The bandwidth of a region's spatial kernel density, in working pixels."""
    min_area: int = 7
    """Working pixels that a new region needs."""
    decision: Decision = field(default_factory=Decision)

    def _check(self) -> None:
        check_choice("colour", self.colour, get_args(Colour))
        check_kind("decision", self.decision, Decision)
        check_number("memory", self.memory, 0, 1)
        check_number("gate", 1 if self.gate is None else self.gate, 0.1, 100)
        check_number("spread", self.spread, 0.1, 100)
        check_number("min_area", self.min_area, 1, 100_000, whole=True)

    def _core(self, prediction: str, *, by_object: bool, first_free_id: int = 0) -> RegionModel:
        return RegionModel(
            prediction=Prediction.__members__[prediction],
            by_object=by_object,
            memory=self.memory,
            gate=math.inf if self.gate is None else self.gate,
            spread=self.spread,
            min_area=self.min_area,
            first_free_id=first_free_id,
        )


class RegionFollower:
    def __init__(
        self, core: RegionModel, settings: _RegionSettings, moment: Moment, labels: Labels
    ) -> None:
        self._core, self._decision = core, settings.decision
        self._features = Features(colour=settings.colour)
        self._planes = stacked(self._features.groups(moment))
        self._labels = shrink_labels(labels, moment.small.shape)

    @property
    def statistics(self) -> RegionStatistics:
        """The reconstruction error and the counts of regions in the latest frame."""
        return self._core.statistics()

    def advance(self, moment: Moment, before: Neighbour) -> Estimate:
        planes = stacked(self._features.groups(moment))
        log_odds = self._core.advance(self._planes, self._labels, planes, before.reverse)
        estimate = self._decision.decide(log_odds, moment)
        self._planes, self._labels = planes, estimate.labels
        return estimate


@dataclass(frozen=True, slots=True)
class Regions(_RegionSettings):
    """Each region has a colour Gaussian and a spatial kernel density, and moves on its own."""

    prediction: RegionPrediction = "affine"

    def __post_init__(self) -> None:
        self._check()
        check_choice("prediction", self.prediction, get_args(RegionPrediction))

    def start(self, moment: Moment, labels: Labels, preset: Preset) -> RegionFollower:
        return RegionFollower(self._core(self.prediction, by_object=False), self, moment, labels)


@dataclass(frozen=True, slots=True)
class Hierarchy(_RegionSettings):
    """Regions that move with their object."""

    prediction: ObjectPrediction = "affine"
    innovate: bool = False
    """Let new regions join the nearest object within the chi-squared gate, or found objects."""

    def __post_init__(self) -> None:
        self._check()
        check_choice("prediction", self.prediction, get_args(ObjectPrediction))

    def start(self, moment: Moment, labels: Labels, preset: Preset) -> RegionFollower:
        first_free_id = int(labels.max()) + 1 if self.innovate else 0
        core = self._core(self.prediction, by_object=True, first_free_id=first_free_id)
        return RegionFollower(core, self, moment, labels)
