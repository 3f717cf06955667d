"""Objects as sets of regions of one colour each (Thirde 2007, chapters 5 and 6)."""

import math
from dataclasses import dataclass
from typing import Literal, get_args

from vseg._core.thirde import Prediction, RegionModel, RegionStatistics
from vseg.arrays import Field, Labels
from vseg.engine.fields import shrink_labels
from vseg.frames import Preset
from vseg.models.checks import check_choice, check_kind, check_number
from vseg.models.decision import Decision, follower
from vseg.models.features import Colour, Features, stacked
from vseg.models.interface import Follower, Moment
from vseg.pipeline.config import Config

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
    decision: Decision | None = None

    def _check(self) -> None:
        check_choice("colour", self.colour, get_args(Colour))
        check_kind("decision", self.decision or Decision(), Decision)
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


class RegionEvidence:
    def __init__(self, core: RegionModel, colour: Colour, moment: Moment) -> None:
        self._core, self._features = core, Features(colour=colour)
        self._planes = stacked(self._features.groups(moment))

    @property
    def statistics(self) -> RegionStatistics:
        """The reconstruction error and the counts of regions in the latest frame."""
        return self._core.statistics()

    def __call__(self, moment: Moment, last_labels: Labels) -> dict[int, Field]:
        assert moment.before is not None
        before, self._planes = self._planes, stacked(self._features.groups(moment))
        labels = shrink_labels(last_labels, moment.small.shape)
        return self._core.advance(before, labels, self._planes, moment.before.reverse)


@dataclass(frozen=True, slots=True)
class Regions(_RegionSettings):
    """Each region has a colour Gaussian and a spatial kernel density, and moves on its own."""

    prediction: RegionPrediction = "affine"

    def __post_init__(self) -> None:
        self._check()
        check_choice("prediction", self.prediction, get_args(RegionPrediction))

    def start(
        self, moment: Moment, labels: Labels, preset: Preset, config: Config | None = None
    ) -> Follower:
        evidence = RegionEvidence(self._core(self.prediction, by_object=False), self.colour, moment)
        return follower(evidence, self.decision, moment, labels, preset, config)


@dataclass(frozen=True, slots=True)
class Hierarchy(_RegionSettings):
    """Regions that move with their object."""

    prediction: ObjectPrediction = "affine"
    innovate: bool = False
    """Let new regions join the nearest object within the chi-squared gate, or found objects.
    This implies the MAP rule."""

    def __post_init__(self) -> None:
        self._check()
        check_choice("prediction", self.prediction, get_args(ObjectPrediction))

    def start(
        self, moment: Moment, labels: Labels, preset: Preset, config: Config | None = None
    ) -> Follower:
        first_free_id = int(labels.max()) + 1 if self.innovate else 0
        core = self._core(self.prediction, by_object=True, first_free_id=first_free_id)
        decision = self.decision or (Decision() if self.innovate else None)
        return follower(
            RegionEvidence(core, self.colour, moment), decision, moment, labels, preset, config
        )
