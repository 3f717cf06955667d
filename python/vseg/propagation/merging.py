"""Between two key frames: one result from the forward and the backward pass."""

import numpy as np

from vseg.engine import ObjectState, finish_frame
from vseg.io import SourceFrame
from vseg.results import Frame, VideoObject


def merge(forward: Frame, backward: Frame, earlier_key: int, later_key: int) -> Frame:
    """Take each object from the pass that is surer of it and has come the shorter way."""
    progress = (forward.index - earlier_key) / (later_key - earlier_key)
    offers = [
        (nearness * obj.confidence**2, obj, result)
        for nearness, result in ((1 - progress, forward), (progress, backward))
        for obj in result.objects
    ]
    chosen: dict[int, VideoObject] = {}
    labels = np.zeros_like(forward.labels)
    for _, obj, result in sorted(offers, key=lambda offer: -offer[0]):
        if obj.id not in chosen:
            chosen[obj.id] = obj
            labels[(result.labels == obj.id) & (labels == 0)] = obj.id
    states = {id: ObjectState(o.motion, o.moving, o.confidence) for id, o in chosen.items()}
    source = SourceFrame(forward.index, forward.time, forward.stem, forward.image)
    return finish_frame(source, forward.image, labels, states)
