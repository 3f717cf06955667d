"""Naming the objects of a stream of frames with a learned model."""

from dataclasses import dataclass, replace

import numpy as np

from vseg.recognition.features import Vectors
from vseg.recognition.model import ModelInput, as_model
from vseg.recognition.names import UNKNOWN
from vseg.recognition.portraits import Portrait, close_up
from vseg.results import Frame, VideoObject

MARGIN_WEIGHT, LIKENESS_WEIGHT, UNKNOWN_LOG_ODDS = 2.5, 15.0, 7.5
"""A class's log-odds for each unit of SVM margin and of likeness, and those that it must beat."""
FIRST_LOOKS, LOOK_INTERVAL = 8, 3
"""An object is judged in each of its first frames, and then in one of so many."""
FADE = 0.95
"""The weight that earlier looks keep at each new one."""
MOST_REMEMBERED = 1024
"""Objects, so that an endless stream does not fill the memory."""


@dataclass(slots=True, eq=False)
class _Opinion:
    verdict: Vectors
    """The weighted mean of `Classifier.judge`."""
    weight: float = 0.0
    frames: int = 0


class Namer:
    """Give it the frames in order. A name rests on all that was seen of the object so far."""

    def __init__(self, model: ModelInput) -> None:
        self._model = as_model(model)
        self._opinions: dict[int, _Opinion] = {}

    def name(self, frame: Frame) -> Frame:
        """The frame with a `name` and a `score` on each object."""
        return replace(frame, objects=tuple(self._named(frame, obj) for obj in frame.objects))

    def _named(self, frame: Frame, obj: VideoObject) -> VideoObject:
        model = self._model
        blank = _Opinion(np.zeros((2, len(model.names)), np.float32))
        opinion = self._opinions[obj.id] = self._opinions.pop(obj.id, blank)
        if len(self._opinions) > MOST_REMEMBERED:
            del self._opinions[next(iter(self._opinions))]
        if opinion.frames < FIRST_LOOKS or opinion.frames % LOOK_INTERVAL == 0:
            portrait = Portrait.of(*close_up(frame.image, frame.labels == obj.id))
            verdict = model.classifier.judge(portrait, model.projection)
            # A half-hidden or distant object says less about itself.
            opinion.weight = FADE * opinion.weight + obj.area
            opinion.verdict += obj.area / opinion.weight * (verdict - opinion.verdict)
        opinion.frames += 1
        name, score = _decide(opinion.verdict, model.names)
        return replace(obj, name=name, score=score)


def _decide(verdict: Vectors, names: tuple[str, ...]) -> tuple[str, float]:
    margins, likeness = verdict
    log_odds = np.append(MARGIN_WEIGHT * margins + LIKENESS_WEIGHT * likeness, UNKNOWN_LOG_ODDS)
    best = int(log_odds.argmax())
    return (*names, UNKNOWN)[best], float(1 / np.exp(log_odds - log_odds[best]).sum())
