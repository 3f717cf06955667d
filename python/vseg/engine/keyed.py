"""Objects that come from a key frame's labels."""

from collections.abc import Callable, Mapping
from itertools import count

import numpy as np

from vseg._core.labelling import measure_regions
from vseg.arrays import Field, Labels
from vseg.engine.engine import Engine, Proposal
from vseg.engine.fields import to_lab
from vseg.engine.moment import Estimate, Moment, Neighbour
from vseg.engine.outline.options import OUTLINE, SEARCH
from vseg.engine.outline.outline import Outline
from vseg.engine.outline.parts import bodies
from vseg.engine.sighting import Sighting
from vseg.engine.track import Track
from vseg.engine.view import whole_picture
from vseg.engine.window import Window
from vseg.frames import PRESETS, Preset
from vseg.windows import window

FEWEST_SAMPLES = 2_000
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
        regions, keys, whole = measure_regions(labels), count(), whole_picture(moment)
        budget = OUTLINE.samples * preset.working_area / PRESETS["default"].working_area
        samples = max(round(budget / max(len(regions) / FEW_OBJECTS, 1)), FEWEST_SAMPLES)
        for label, region in regions.items():
            around = window(region.box)
            lab = to_lab(moment.image[around])
            for body in bodies(labels[around] == label):
                track = Track(label, Sighting.of(moment, Window.of_box(region.box), body, lab))
                mask = np.zeros(labels.shape, bool)
                mask[around] = body
                track.outline = Outline(moment, mask, track.extent, whole, samples)
                self._engine.tracks[next(keys)] = track

    def advance(self, moment: Moment, before: Neighbour) -> Estimate:
        estimate = self._engine.advance(moment, self._propose)
        self._labels = estimate.labels
        return estimate

    def _propose(self, moment: Moment) -> Proposal:
        tracks = self._engine.tracks
        for key in [
            key for key, track in tracks.items() if track.extent.frames_lost >= SEARCH.patience
        ]:
            del tracks[key]
        if self._appearance is None:
            return Proposal()
        unknown = np.zeros(moment.small.shape, np.float32)  # A lost object has left no examples.
        looks = self._appearance(moment, self._labels)
        return Proposal(appearances={t.label: looks.get(t.label, unknown) for t in tracks.values()})
