"""Objects that come from a key frame's labels."""

import math
from collections.abc import Callable, Iterator, Mapping
from itertools import chain

import numpy as np

from vseg._core.engine import WINDOW_SAMPLES, Outline, Sighting, Track, label_bodies
from vseg._core.labelling import measure_regions
from vseg.arrays import Field, Labels, Mask
from vseg.engine.engine import Engine, Proposal
from vseg.engine.moment import Estimate, Moment, Neighbour
from vseg.engine.options import OUTLINE, PATIENCE
from vseg.frames import PRESETS, Preset
from vseg.windows import window

SMALLEST_BODY = 0.02  # Of the largest with its id in a key mask; smaller ones are stray marks.
MOST_BODIES = 64  # For one id. Each costs time and memory, and a speckled mask has thousands.
FEW_OBJECTS = 4  # Up to so many, each gets the samples of a lone object. More share theirs.

AppearanceStrategy = Callable[[Moment, Labels], Mapping[int, Field]]
"""From a frame and the labels of the one before, each object's log-odds at the working size."""


class KeyFrameFollower:
    def __init__(
        self,
        moment: Moment,
        labels: Labels,
        preset: Preset,
        appearance: AppearanceStrategy | None = None,
    ) -> None:
        """`labels` have the image's size. `appearance` replaces the engine's own model of looks."""
        self._engine, self._appearance, self._labels = Engine(), appearance, labels
        regions = measure_regions(labels)
        budget = WINDOW_SAMPLES * preset.working_area / PRESETS["default"].working_area
        samples = math.ceil(budget / max(len(regions) / FEW_OBJECTS, 1))
        tracks: dict[int, list[Track]] = {label: [] for label in regions}

        def start(label: int) -> None:
            box = regions[label].box
            for mask in _bodies(labels[window(box)] == label):
                track = Track(label, Sighting(moment, box, mask))
                track.outline = Outline(
                    moment, box, mask, track.extent, samples, OUTLINE, is_key=True
                )
                tracks[label].append(track)

        moment.workers.share(start, list(regions))
        self._engine.tracks = dict(enumerate(chain(*tracks.values())))

    def advance(self, moment: Moment, before: Neighbour) -> Estimate:
        estimate = self._engine.advance(moment, self._propose)
        self._labels = estimate.labels
        return estimate

    def _propose(self, moment: Moment) -> Proposal:
        tracks = self._engine.tracks
        for key in [key for key, track in tracks.items() if track.extent.frames_lost >= PATIENCE]:
            del tracks[key]
        if self._appearance is None:
            return Proposal()
        unknown = np.zeros(moment.small.shape, np.float32)  # A lost object has left no examples.
        looks = self._appearance(moment, self._labels)
        return Proposal(appearances={t.label: looks.get(t.label, unknown) for t in tracks.values()})


def _bodies(mask: Mask) -> Iterator[Mask]:
    """The separate things that a user has given one id, largest first."""
    bodies = label_bodies(mask, OUTLINE)
    areas = {body: region.area for body, region in measure_regions(bodies).items()}
    largest = sorted(areas, key=lambda body: -areas[body])[:MOST_BODIES]
    return (bodies == body for body in largest if areas[body] > SMALLEST_BODY * areas[largest[0]])
