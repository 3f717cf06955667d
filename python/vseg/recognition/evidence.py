"""How strongly each point of a picture speaks for each class."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vseg._core.recognition import FeatureIndex
from vseg.arrays import Field, Pixels
from vseg.recognition.exemplars import FAR
from vseg.recognition.features import PixelIndices, Vectors, tile_centres
from vseg.recognition.model import Model
from vseg.recognition.options import EvidenceOptions

STRIDE = 4
"""Working pixels between points."""


@dataclass(frozen=True, slots=True, eq=False)
class Votes:
    log_odds: Field
    gains: Field
    """The logarithm of how many times nearer the class is than the rest of the picture."""
    middles: NDArray[np.float32]
    """x and y at which each match puts the middle of the object."""


class Evidence:
    """The matches of one picture at one scale. Maps have one entry for each point of its grid.

    The learned background says little about a scene that the model never saw: grass is nearer to
    a bear than to any learned rock. So a class must also explain a point better than the rest of
    the picture does, as it does on the object and not on grass.
    """

    def __init__(
        self, model: Model, lab: Pixels, options: EvidenceOptions, familiarity: float | None = None
    ) -> None:
        """A reduced picture has few rivals, so it takes the `familiarity` of the full one."""
        self._options = options
        self.points = tile_centres(lab.shape, STRIDE)
        self._shape = self.points.shape[:2]
        points = self.points.reshape(-1, 2)
        features = model.projection.features(lab, points)
        self._matches = model.exemplars.match(features)
        self._elsewhere = _distance_elsewhere(features, points, options)
        self.labels = self._matches.labels().reshape(self._shape)
        """By the ratio test."""
        if familiarity is None:
            explained = np.mean(self._matches.background < self._elsewhere)
            familiarity = float(np.interp(explained, options.familiar_shares, (0, 1)))
        self.familiarity = familiarity
        """1 for a scene that the model was learned in, and 0 for a new one."""
        self.nearest = self._matches.classes[:, 0].reshape(self._shape)
        """The nearest class, however near the second is."""

    def of_class(self, label: int | None) -> Votes:
        """For one class; with None, for whichever is nearest to each point."""
        matches, options = self._matches, self._options
        own = matches.classes > 0 if label is None else matches.classes == label
        nearest = np.arange(len(own)), own.argmax(axis=1)
        distance = np.where(own[nearest], matches.distances[nearest], FAR) + options.noise
        over_background = np.log((matches.background + options.noise) / distance).reshape(
            self._shape
        )
        gains = np.log((self._elsewhere + options.noise) / distance).reshape(self._shape)
        new, known = np.array([options.new_scene, options.known_scene], np.float32)
        weights = new + np.float32(self.familiarity) * (known - new)
        log_odds = weights[0] * over_background + weights[1] * gains + weights[2]
        middles = self.points.astype(np.float32) - matches.offsets[nearest].reshape(*self._shape, 2)
        return Votes(
            np.clip(log_odds, -options.most_log_odds, options.most_log_odds), gains, middles
        )


def _distance_elsewhere(
    features: Vectors, points: PixelIndices, options: EvidenceOptions
) -> NDArray[np.float32]:
    """To the second nearest other tile of the picture, since the nearest may be a twin object."""
    chequered = (points // STRIDE).sum(axis=1) % 2 == 0
    rivals = points[chequered]
    columns, rows = (rivals // options.tile).T
    index = FeatureIndex(features[chequered], rows * (columns.max() + 1) + columns)
    found, distances = index.nearest(features, count=8, leaves=8)
    distances[np.abs(rivals[found] - points[:, None]).max(axis=2) < options.own_reach] = FAR
    return np.asarray(np.minimum(np.sort(distances)[:, 1], FAR), np.float32)
