"""The default model, for any number of objects."""

import math
from collections import defaultdict
from dataclasses import dataclass
from functools import cache, partial
from statistics import fmean

import numpy as np

from vseg.arrays import Labels
from vseg.engine import measure_regions
from vseg.engine.outline.outline import Track
from vseg.engine.outline.parts import bodies
from vseg.engine.view import Picture
from vseg.engine.window import Window, size_of
from vseg.frames import Preset
from vseg.models.interface import Estimate, Follower, Moment, Neighbour

WINDOW_SAMPLES = 32_000  # For a lone object. Twice as many add about one point of J.
COARSER_FLOW = 0.35  # The share of them that is kept for each level by which the flow is coarser.
FEWEST_SAMPLES = 8_000
PATIENCE = 60  # Frames for which a lost object is sought. Later finds are mostly look-alikes.
STUDY_INTERVAL, SEARCH_INTERVAL = 6, 2  # Frames between looks at the whole frame.


@dataclass(frozen=True, slots=True)
class Combined:
    """Appearance, motion and a match with the key frame, in a window around each object."""

    def start(self, moment: Moment, labels: Labels, preset: Preset) -> Follower:
        return _CombinedFollower(moment, labels, preset)


class _CombinedFollower:
    def __init__(self, moment: Moment, labels: Labels, preset: Preset) -> None:
        ids = measure_regions(labels)
        budget = WINDOW_SAMPLES * COARSER_FLOW**preset.finest_level
        samples = max(budget / math.sqrt(max(len(ids), 1)), FEWEST_SAMPLES)
        whole = _whole_picture(moment)
        self._ids = {
            Track(moment, mask, whole, samples): id for id in ids for mask in bodies(labels == id)
        }
        self._age = 0

    def advance(self, moment: Moment, before: Neighbour) -> Estimate:
        self._age += 1
        self._ids = {t: id for t, id in self._ids.items() if t.extent.frames_lost < PATIENCE}
        tracks, whole = list(self._ids), cache(partial(_whole_picture, moment))
        for track in tracks:
            if track.extent.lost and self._age % SEARCH_INTERVAL == 0:
                track.search(whole(), [each.extent for each in tracks if not each.extent.lost])
            track.seek(moment)
        _settle(tracks)

        labels = np.zeros(moment.image.shape[:2], np.int32)
        confidences = defaultdict(list)
        for track, id in self._ids.items():
            np.copyto(labels[track.view.window.slices], id, where=track.view.enlarge(track.mask))
            confidences[id].append(track.learn())
            if self._age % STUDY_INTERVAL == 0:
                track.study(whole())
        return Estimate(labels, {id: fmean(values) for id, values in confidences.items()})


def _whole_picture(moment: Moment) -> Picture:
    image = moment.image
    return Picture(moment, Window.spanning(np.zeros(2), size_of(image), image, WINDOW_SAMPLES))


def _settle(tracks: list[Track]) -> None:
    """Where masks overlap, the object with the higher log-odds keeps the sample."""
    claims = {track: track.mask * (np.maximum(track.log_odds, 0) + 1) for track in tracks}
    for track in tracks:
        window = track.view.window
        for rival in tracks:
            if rival is not track and window.overlaps(rival.view.window):
                track.mask &= claims[track] >= window.resample(claims[rival], rival.view.window)
