"""From log-odds at the working size to labels and objects at the input's size."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from vseg._core.image import flow_distance
from vseg._core.labelling import graph_cut, measure_regions, region_means, upsample_labels
from vseg.arrays import Field, Labels, Pixels
from vseg.engine.moment import Moment
from vseg.io import SourceFrame
from vseg.results import Frame, VideoObject

LEAST_SPEED = 0.15  # Working pixels a frame against the background; slower is the flow's error...
MOVING_OVER_NOISE = 2  # ...as is this many times the background's own residual, on top.


@dataclass(frozen=True, slots=True)
class ObjectState:
    """What a pipeline knows of an object beside its mask."""

    motion: tuple[float, float] = (0.0, 0.0)
    """Working pixels per frame."""
    moving: bool = False
    confidence: float = 1.0
    name: str | None = None
    score: float | None = None


def object_states(
    moment: Moment,
    labels: Labels,
    confidence: Mapping[int, float],
    *,
    backward: bool = False,
    were_moving: Collection[int] = (),
) -> dict[int, ObjectState]:
    """Of the `labels`, which have the working size. Motion points forward in the clip's time.

    A frame between two copies of itself shows no motion, so those that `were_moving` still are.
    """
    if not moment.neighbours:
        regions = measure_regions(labels)
        return {label: ObjectState(confidence=confidence.get(label, 1.0)) for label in regions}
    nearest = min(reversed(moment.neighbours), key=lambda each: each.repeats)
    sign = 1 if (nearest is moment.after) != backward else -1
    least_speed = LEAST_SPEED + MOVING_OVER_NOISE * nearest.noise
    speeds = region_means(labels, flow_distance(nearest.flow, nearest.background))
    states = {}
    for label, (x, y) in region_means(labels, nearest.flow).items():
        moving = label in were_moving if nearest.repeats else speeds[label][0] > least_speed
        states[label] = ObjectState((sign * x, sign * y), moving, confidence.get(label, 1.0))
    return states


def label_objects(log_odds: Mapping[int, Field], lab: Pixels, smoothness: float) -> Labels:
    """Cut out each object from its log-odds; a pixel in several goes to the likeliest."""
    labels = np.zeros(lab.shape[:2], np.int32)
    best = np.full(labels.shape, -np.inf, np.float32)
    for label, evidence in log_odds.items():
        won = graph_cut(evidence, lab, smoothness) & (evidence > best)
        np.copyto(labels, label, where=won)
        np.copyto(best, evidence, where=won)
    return labels


def finish_frame(
    frame: SourceFrame, small: Pixels, labels: Labels, states: Mapping[int, ObjectState]
) -> Frame:
    """Fit `labels`, which lie on the RGB image `small`, to the frame's own edges and measure them.

    Labels that already have the frame's size are kept as they are.
    """
    height, width = frame.image.shape[:2]
    if not labels.any():
        empty = np.zeros((height, width), np.int32)
        return Frame(frame.index, frame.time, frame.stem, frame.image, empty, ())
    if labels.shape != (height, width):
        labels = upsample_labels(labels, small, frame.image)
    scale_x, scale_y = width / small.shape[1], height / small.shape[0]
    objects = []
    for label, region in measure_regions(labels).items():
        state = states.get(label, ObjectState())
        objects.append(
            VideoObject(
                id=label,
                box=region.box,
                area=region.area,
                centroid=region.centroid,
                motion=(state.motion[0] * scale_x, state.motion[1] * scale_y),
                moving=state.moving,
                confidence=state.confidence,
                name=state.name,
                score=state.score,
            )
        )
    return Frame(frame.index, frame.time, frame.stem, frame.image, labels, tuple(objects))
