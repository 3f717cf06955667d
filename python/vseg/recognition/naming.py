"""Naming the objects of a stream of frames with a learned model."""

from dataclasses import dataclass, replace

import numpy as np

from vseg.recognition.crops import ObjectCrop, crop_object
from vseg.recognition.features import Vectors
from vseg.recognition.model import ModelInput, as_model
from vseg.recognition.names import UNKNOWN
from vseg.recognition.options import NAMING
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

    def __init__(self, model: ModelInput) -> None:
        self._model = as_model(model)
        self._averages: dict[int, _Average] = {}

    def name(self, frame: Frame) -> Frame:
        """The frame with a `name` and a `score` on each object."""
        return replace(frame, objects=tuple(self._named(frame, obj) for obj in frame.objects))

    def _named(self, frame: Frame, obj: VideoObject) -> VideoObject:
        model = self._model
        blank = _Average(np.zeros((2, len(model.names)), np.float32))
        average = self._averages[obj.id] = self._averages.pop(obj.id, blank)
        if len(self._averages) > MOST_REMEMBERED:
            del self._averages[next(iter(self._averages))]
        if average.frames < NAMING.first_frames or average.frames % NAMING.interval == 0:
            crop = ObjectCrop.of(*crop_object(frame.image, frame.labels == obj.id))
            scores = model.classifier.score(crop, model.projection)
            # A half-hidden or distant object says less about itself.
            average.weight = NAMING.fade * average.weight + obj.area
            average.scores += obj.area / average.weight * (scores - average.scores)
        average.frames += 1
        name, score = _decide(average.scores, model.names)
        return replace(obj, name=name, score=score)


def _decide(scores: Vectors, names: tuple[str, ...]) -> tuple[str, float]:
    margins, similarity = scores
    log_odds = np.append(
        NAMING.margin_weight * margins + NAMING.similarity_weight * similarity,
        NAMING.unknown_log_odds,
    )
    best = int(log_odds.argmax())
    return (*names, UNKNOWN)[best], float(1 / np.exp(log_odds - log_odds[best]).sum())
