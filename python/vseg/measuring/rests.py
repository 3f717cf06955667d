"""Find when an object lies still. Its mask jitters even then, which must not count as travel."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import takewhile

import numpy as np

from vseg.measuring.samples import LONGEST_GAP, Rest, Sample, delayed, slope

SHORTEST_REST = 0.5  # Seconds. In less, a slow walk looks the same.
FEWEST_SAMPLES = 3
STRAY_SHARE = 0.1  # Of an object's radius: how far its centre may seem to stray at rest.
LEAST_STRAY = 1.25  # Pixels. A mask that flickers by one is still at rest.
LONGEST_FLICKER = 0.25  # Seconds. A centre that is back so soon was moved by a fault of the mask.


@dataclass(slots=True)
class RestBout:
    """A row of `rests.csv`."""

    id: int
    name: str | None
    start: float
    end: float
    seconds: float
    x: float
    y: float


def with_rests(samples: Iterable[Sample]) -> Iterator[Sample]:
    """Mark the samples at rest, and hold their travel where it is."""
    for sample in delayed(samples):
        rest = sample.before and sample.before.rest
        sample.rest = rest if rest and _lasts(rest, sample) else _rest_from(sample)
        if sample.rest:
            sample.travel = sample.rest.travel
        yield sample


class BoutTimer:
    """Gathers the rests of at least `min_rest` seconds."""

    def __init__(self, min_rest: float) -> None:
        self._min_rest = min_rest
        self._firsts: dict[Rest, tuple[float, float, float]] = {}
        self.bouts: list[RestBout] = []

    def add(self, sample: Sample) -> RestBout | None:
        """Returns the bout that ends with this sample."""
        if sample.rest is None:
            return None
        self._firsts.setdefault(sample.rest, (sample.time, *sample.point))
        if sample.after and sample.after.rest is sample.rest:
            return None
        (start, x, y), end = self._firsts.pop(sample.rest), sample.time + sample.duration
        if round(end - start, 6) < self._min_rest:
            return None
        obj = sample.object
        self.bouts.append(RestBout(obj.id, obj.name, start, end, end - start, x, y))
        return self.bouts[-1]


def _rest_from(first: Sample) -> Rest | None:
    """The rest that starts here, if the object stays near and is not creeping on."""
    tolerance = max(STRAY_SHARE * first.radius, LEAST_STRAY)
    stay = list(first.onward(SHORTEST_REST))
    if math.dist(first.scene_centre, stay[-1].scene_centre) > 2 * tolerance:
        return None
    for _ in range(2):  # The opening gives a first guess of the place, and the stay there a better.
        centre, travel = np.median([(each.scene_centre, each.travel) for each in stay], axis=0)
        rest = Rest(centre, travel, tolerance)
        stay = list(takewhile(partial(_lasts, rest), first.onward(LONGEST_GAP)))
        if len(stay) < FEWEST_SAMPLES or sum(each.duration for each in stay) < SHORTEST_REST - 1e-6:
            return None
    drift = slope(stay, [each.scene_centre for each in stay]) * (stay[-1].time - first.time)
    return rest if math.hypot(*drift) < tolerance and _is_at(rest, first) else None


def _lasts(rest: Rest, sample: Sample) -> bool:
    return any(_is_at(rest, each) for each in sample.onward(LONGEST_FLICKER))


def _is_at(rest: Rest, sample: Sample) -> bool:
    return math.dist(sample.scene_centre, rest.scene_centre) <= rest.tolerance
