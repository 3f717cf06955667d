"""The step that takes every object from one frame into the next."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

import numpy as np

from vseg._core.engine import Sighting, Track, redetect, settle
from vseg._core.labelling import carry_labels, measure_regions
from vseg.arrays import Field, Labels
from vseg.engine.moment import Estimate, Moment
from vseg.engine.options import REMNANT
from vseg.engine.palette import colour_similarity
from vseg.windows import window


@dataclass(frozen=True, eq=False)
class Proposal:
    """What a source of objects says of one frame, at the working size."""

    labels: Labels | None = None
    """The pixels of the tracks. A label that no track has starts one."""
    contacts: Sequence[Sequence[int]] = ()
    """The labels of each group of tracks that share a blob or overlap."""
    priors: Mapping[int, Field] = field(default_factory=dict)
    """By label: log-odds that are added to an outline's own."""
    appearances: Mapping[int, Field] = field(default_factory=dict)
    """By label: log-odds that replace those of an outline's appearance model."""

    @cached_property
    def crowded(self) -> set[int]:
        """The labels that are in contact with another."""
        return {label for group in self.contacts for label in group}


ObjectSource: TypeAlias = Callable[[Moment], Proposal]
"""Called once the tracks stand at their predicted places. It may move, add and end tracks."""


class Engine:
    """Holds the objects of one pass over one shot, forward or backward in time."""

    def __init__(self) -> None:
        self.tracks: dict[int, Track] = {}
        """By label if a source proposes pixels. If not, any keys will do, and labels may repeat."""
        self.labels: Labels | None = None
        """Of the frame that was seen last."""

    def advance(self, moment: Moment, source: ObjectSource) -> Estimate:
        for track in self.tracks.values():
            track.extent.predict(moment)
        proposal = source(moment)

        tracks = list(self.tracks.values())
        outlined = [track for track in tracks if track.outline is not None]
        priors, looks, crowded = proposal.priors, proposal.appearances, proposal.crowded

        def cut(track: Track) -> None:
            track.cut(moment, priors.get(track.label), looks.get(track.label))

        def learn(track: Track) -> None:
            track.learn_from_outline(moment, track.label in crowded)

        redetect(moment, tracks)
        moment.workers.share(cut, outlined)
        settle(outlined)
        moment.workers.share(learn, outlined)

        self.labels, sightings = self._accept(moment, proposal.labels)
        for track in tracks:
            if track.outline is None:
                track.learn(sightings.get(track.label), track.label in crowded)
            else:
                track.outline.paint(self.labels, track.label)
        return Estimate(self.labels, _confidence(outlined))

    def carried(self, moment: Moment) -> Labels:
        """The last frame's labels, which have the working size, moved along the flow."""
        if self.labels is None or moment.before is None:
            return np.zeros(moment.small.shape, np.int32)
        return carry_labels(self.labels, moment.before.flow)

    def _accept(self, moment: Moment, labels: Labels | None) -> tuple[Labels, dict[int, Sighting]]:
        """Measure the proposed pixels. Those that are not kept as they stand are erased."""
        if labels is None:
            return np.zeros(moment.image.shape[:2], np.int32), {}
        sightings = {}
        for label, region in measure_regions(labels).items():
            track = self.tracks.get(label)
            if track is None or track.outline is None:
                seen = Sighting.of_label(moment, labels, label, region.box)
                if track is None:
                    self.tracks[label] = Track(label, seen)
                    continue
                if not _is_background_remnant(seen, track):
                    sightings[label] = seen
                    continue
            canvas = labels[window(region.box)]
            np.copyto(canvas, 0, where=canvas == label)
        return labels, sightings


def _is_background_remnant(seen: Sighting, track: Track) -> bool:
    """Whether all that is left under a track's label is a scrap of what it has uncovered."""
    is_scrap = seen.area < REMNANT.area * track.extent.area
    return is_scrap and colour_similarity(seen.palette, track.palette) < REMNANT.similarity


def _confidence(tracks: Sequence[Track]) -> dict[int, float]:
    """Of the outlines. Those that share a label count by their areas."""
    sums: dict[int, float] = defaultdict(float)
    areas: dict[int, float] = defaultdict(float)
    for track in tracks:
        if track.outline is not None:
            sums[track.label] += track.extent.area * track.outline.confidence
            areas[track.label] += track.extent.area
    return {label: min(sums[label] / area, 1) for label, area in areas.items()}
