"""The density estimates of Thirde (2007), chapter 4."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

from vseg._core.thirde import Factor
from vseg.models.checks import check_kind, check_number


@dataclass(frozen=True, slots=True)
class Gaussian:
    """One Gaussian with a full covariance."""

    def factor(self, features: int) -> Factor:
        return Factor.gaussian(features)


@dataclass(frozen=True, slots=True)
class Mixture:
    """A Gaussian mixture whose order gives the shortest description of the pixels."""

    max_components: int = 12

    def __post_init__(self) -> None:
        check_number("max_components", self.max_components, 1, 100, whole=True)

    def factor(self, features: int) -> Factor:
        return Factor.mixture(features, self.max_components)


@dataclass(frozen=True, slots=True)
class Kernel:
    """A Gaussian kernel on each pixel."""

    bandwidth: float = 4.0
    """In feature units; lightness spans 100."""

    def __post_init__(self) -> None:
        check_number("bandwidth", self.bandwidth, 0.1, 100)

    def factor(self, features: int) -> Factor:
        return Factor.kernel(features, self.bandwidth)


Density: TypeAlias = Gaussian | Mixture | Kernel


@dataclass(frozen=True, slots=True, kw_only=True)
class Independent:
    """The product of one density for each kind of feature (section 4.3.3)."""

    colour: Density = Mixture()
    position: Density = Kernel()
    flow: Density = Gaussian()
    texture: Density = Gaussian()

    def __post_init__(self) -> None:
        for kind in self.__slots__:
            check_kind(kind, getattr(self, kind), Gaussian, Mixture, Kernel)


def factors(density: Density | Independent, counts: Mapping[str, int]) -> list[Factor]:
    """The factors of `density` over so many features of each kind."""
    if isinstance(density, Independent):
        return [getattr(density, kind).factor(count) for kind, count in counts.items()]
    return [density.factor(sum(counts.values()))]
