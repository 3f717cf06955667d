"""Objects that come from a key frame's labels."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from vseg._core.engine import WINDOW_SAMPLES, Outline
from vseg._core.labelling import measure_regions
from vseg.arrays import Field, Labels
from vseg.engine.moment import Estimate, Moment, Neighbour
from vseg.frames import PRESETS, Preset
from vseg.pipeline.config import Config
from vseg.proposals.labelled import key_bodies
from vseg.tracking.labelling import cut_outlines
from vseg.tracking.track import Track
from vseg.tracking.tracker import Tracker

PATIENCE = 60  # Frames for which a key frame's object is sought. Later finds are look-alikes.
FEW_OBJECTS = 4  # Up to so many, each gets the samples of a lone object. More share theirs.

AppearanceStrategy = Callable[[Moment, Labels], Mapping[int, Field]]
"""From a frame and the labels of the one before, each object's log-odds at the working size."""


class KeyFrameFollower:
    """The key frame is the tracker's only proposer, and each object then cuts itself out."""

    def __init__(
        self,
        moment: Moment,
        labels: Labels,
        preset: Preset,
        config: Config,
        appearance: AppearanceStrategy | None = None,
    ) -> None:
        """`labels` have the image's size. `appearance` replaces the outlines' model of looks."""
        life_cycle = replace(config.tracker.life_cycle, patience=PATIENCE - 1)
        self._tracker = Tracker(replace(config.tracker, life_cycle=life_cycle), closed=True)
        self._appearance, self._labels = appearance, labels
        regions = measure_regions(labels)
        budget = WINDOW_SAMPLES * preset.working_area / PRESETS["default"].working_area
        samples = math.ceil(budget / max(len(regions) / FEW_OBJECTS, 1))

        def start(label: int) -> None:
            for body in key_bodies(moment, labels, label, regions[label].box, config.outline):
                track = self._tracker.admit(body)
                track.home, track.outline = (
                    None,
                    Outline(
                        moment,
                        body.box,
                        body.mask,
                        track.extent,
                        samples,
                        config.outline,
                        is_key=True,
                    ),
                )

        moment.workers.share(start, list(regions))
        self._tracker.tracks.sort(key=lambda track: track.label)  # Whichever thread was first.

    def advance(self, moment: Moment, before: Neighbour) -> Estimate:
        looks = None if self._appearance is None else self._appearance(moment, self._labels)

        def hints(track: Track) -> tuple[None, Field | None]:
            if looks is None:
                return None, None
            # A lost object has left no examples.
            return None, looks.get(track.label, np.zeros(moment.small.shape, np.float32))

        predicted = self._tracker.predict(moment)
        self._labels = np.zeros(moment.image.shape[:2], np.int32)
        confidence = cut_outlines(moment, predicted.tracks, self._labels, hints)
        self._tracker.update(moment, self._labels)
        return Estimate(self._labels, confidence)
