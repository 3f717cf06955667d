"""Naming the objects of a stream of frames with a learned model."""

from dataclasses import dataclass, replace

import numpy as np

from vseg.recognition.crops import ObjectCrop, crop_object
from vseg.recognition.features import Vectors
from vseg.recognition.model import ModelInput, as_model
from vseg.recognition.names import UNKNOWN
from vseg.recognition.options import NamingOptions
from vseg.results import Frame, VideoObject

MOST_REMEMBERED = 1024
"""Objects, so that an endless stream does not fill the memory."""


@dataclass(slots=True, eq=False)
class _Average:
    scores: Vectors
    """The weighted mean of `Classifier.score`."""
    weight: float = 0.0
    frames: int = 0


class Namer:
    """Give it the frames in order. A name rests on all that was seen of the object so far."""

    def __init__(self, model: ModelInput, options: NamingOptions | None = None) -> None:
        self._model, self._options = as_model(model), options or NamingOptions()
        self._averages: dict[int, _Average] = {}

    def name(self, frame: Frame) -> Frame:
        """The frame with a `name` and a `score` on each object."""
        return replace(frame, objects=tuple(self._named(frame, obj) for obj in frame.objects))

    def _named(self, frame: Frame, obj: VideoObject) -> VideoObject:
        model, options = self._model, self._options
        blank = _Average(np.zeros((2, len(model.names)), np.float32))
        average = self._averages[obj.id] = self._averages.pop(obj.id, blank)
        if len(self._averages) > MOST_REMEMBERED:
            del self._averages[next(iter(self._averages))]
        if average.frames < options.first_frames or average.frames % options.interval == 0:
            crop = ObjectCrop.of(*crop_object(frame.image, frame.labels == obj.id))
            scores = model.classifier.score(crop, model.projection)
            # A half-hidden or distant object says less about itself.
            average.weight = options.fade * average.weight + obj.area
            average.scores += obj.area / average.weight * (scores - average.scores)
        average.frames += 1
        name, score = _decide(average.scores, model.names, options)
        return replace(obj, name=name, score=score)


def _decide(scores: Vectors, names: tuple[str, ...], options: NamingOptions) -> tuple[str, float]:
    margins, similarity = scores
    log_odds = np.append(
        options.margin_weight * margins + options.similarity_weight * similarity,
        options.unknown_log_odds,
    )
    best = int(log_odds.argmax())
    return (*names, UNKNOWN)[best], float(1 / np.exp(log_odds - log_odds[best]).sum())
