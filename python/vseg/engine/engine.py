"""The step that takes every object from one frame into the next."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from statistics import fmean
from typing import TypeAlias

import numpy as np

from vseg._core.labelling import carry_labels, measure_regions
from vseg.arrays import Field, Labels
from vseg.engine.contest import settle
from vseg.engine.moment import Estimate, Moment
from vseg.engine.sighting import Sighting
from vseg.engine.track import Track
from vseg.engine.view import whole_picture


@dataclass(frozen=True, slots=True, eq=False)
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

    @property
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

        tracks, whole = list(self.tracks.values()), cache(partial(whole_picture, moment))
        for track in tracks:
            if (outline := track.outline) is not None:
                outline.redetect(whole, track.extent, (each.extent for each in tracks))
                prior, looks = proposal.priors, proposal.appearances
                outline.cut(moment, track.extent, prior.get(track.label), looks.get(track.label))
        settle(tracks)

        self.labels, sightings = self._paint(moment, proposal.labels)
        crowded = proposal.crowded
        outlined: dict[int, list[tuple[float, float]]] = defaultdict(list)
        for track in tracks:
            track.learn(sightings.get(track), in_contact=track.label in crowded)
            if track.outline is not None:
                outlined[track.label].append(
                    (track.outline.learn(whole, track.extent), track.extent.area)
                )
        return Estimate(
            self.labels,
            {label: fmean(*zip(*bodies, strict=True)) for label, bodies in outlined.items()},
        )

    def carried(self, moment: Moment) -> Labels:
        """The last frame's labels, which have the working size, moved along the flow."""
        if self.labels is None or moment.before is None:
            return np.zeros(moment.small.shape, np.int32)
        return carry_labels(self.labels, moment.before.flow)

    def _paint(
        self, moment: Moment, proposed: Labels | None
    ) -> tuple[Labels, dict[Track, Sighting]]:
        labels = np.zeros(moment.image.shape[:2], np.int32) if proposed is None else proposed
        sightings = {} if proposed is None else self._accept(moment, labels)
        for track in self.tracks.values():
            if track.outline is not None and track.outline.mask.any():
                view, mask = track.outline.view, track.outline.mask
                sightings[track] = Sighting.of(moment, view.window, mask, view.lab)
                canvas = labels[view.window.slices]
                canvas += np.int32(track.label) * (view.enlarge(mask) & (canvas == 0))
        return labels, sightings

    def _accept(self, moment: Moment, labels: Labels) -> dict[Track, Sighting]:
        """Measure the proposed pixels. Those that are not kept as they stand are erased."""
        sightings = {}
        for label, region in measure_regions(labels).items():
            track = self.tracks.get(label)
            if track is None or track.outline is None:
                seen = Sighting.of_label(moment, labels, label, region.box)
                if track is None:
                    self.tracks[label] = Track(label, seen)
                    continue
                if not track.is_background_remnant(seen):
                    sightings[track] = seen
                    continue
            np.copyto(labels, 0, where=labels == label)
        return sightings
