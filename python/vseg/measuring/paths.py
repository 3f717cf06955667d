"""Each object's place and velocity, frame by frame."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from vseg.measuring.scene import SceneMap
from vseg.measuring.shapes import Coordinates
from vseg.motion.camera import Points, mapped
from vseg.results import VideoObject

AnchorPoint: TypeAlias = Literal["centre", "foot"]
Vector: TypeAlias = NDArray[np.float64]

LONGEST_GAP = 3.0  # Seconds. An object that is unseen for longer starts a new path.
SMOOTHING = 0.2  # Seconds either way. A mask's centre jitters, which would add to every speed.


@dataclass(eq=False)
class Sample:
    """One object in one frame."""

    frame: int
    time: float
    duration: float
    """Seconds for which the frame is shown."""
    object: VideoObject
    point: Coordinates
    """Its anchor in the picture."""
    place: Vector
    """Its anchor in the scene."""
    travel: Vector = field(default_factory=lambda: np.zeros(2))
    """Its displacement against the ground since its path began."""
    velocity: Vector | None = None
    """Per second; None for a path of one sample."""
    before: "Sample | None" = None
    """The previous sample of its path. Valid until the iteration moves on."""
    after: "Sample | None" = None

    @property
    def radius(self) -> float:
        """How far the anchor must go for the whole object to have passed a mark, roughly."""
        return math.sqrt(self.object.area) / 2


def follow_paths(
    frames: Iterable[tuple[int, float, Iterable[VideoObject]]],
    durations: Iterable[float],
    scene: SceneMap,
    anchor: AnchorPoint,
) -> Iterator[Sample]:
    """The samples of frames, given as index, time and objects, in the same order."""
    waiting: deque[Sample] = deque()
    ends: dict[int, tuple[Sample, Points]] = {}  # With the landmarks, carried along by the camera.
    for (index, time, objects), duration, step, pose in zip(
        frames, durations, scene.steps, scene.poses, strict=True
    ):
        ends = {
            id: (sample, mapped(step, landmarks))
            for id, (sample, landmarks) in ends.items()
            if step is not None and sample.time + sample.duration + LONGEST_GAP >= time
        }
        for obj in objects:
            landmarks = _landmarks(obj, anchor)
            point = (float(landmarks[0, 0]), float(landmarks[0, 1]))
            sample = Sample(index, time, duration, obj, point, mapped(pose, [point])[0])
            if obj.id in ends:
                before, carried = ends[obj.id]
                moved = _displacement(landmarks - carried, (before.object, obj), scene.shape)
                sample.travel = before.travel + pose[:2, :2] @ moved
                sample.before, before.after = before, sample
            ends[obj.id] = sample, landmarks
            waiting.append(sample)
        while waiting and waiting[0].time + waiting[0].duration + LONGEST_GAP < time:
            yield _with_velocity(waiting.popleft())
    yield from map(_with_velocity, waiting)


def _landmarks(obj: VideoObject, anchor: AnchorPoint) -> Points:
    """The anchor, and the box's top left and bottom right corners."""
    left, top, width, height = obj.box
    x, y = obj.centroid
    y = top + height - 1 if anchor == "foot" else y
    return np.array([(x, y), (left, top), (left + width, top + height)], np.float64)


def _displacement(moves: Points, objects: Iterable[VideoObject], shape: tuple[int, ...]) -> Vector:
    """The centre of an object that enters or leaves moves at half speed; its inner edge is true."""
    boxes = np.array([obj.box for obj in objects])
    cut_low = (boxes[:, :2] <= 0).any(axis=0)
    cut_high = (boxes[:, :2] + boxes[:, 2:] >= (shape[1], shape[0])).any(axis=0)
    return np.select([cut_low == cut_high, cut_high], moves[:2], moves[2])


def _with_velocity(sample: Sample) -> Sample:
    """Fit a line to the samples nearby, and unlink what no later sample needs."""
    first = sample.before or sample
    while first.before and sample.time - first.before.time <= SMOOTHING:
        first = first.before
    first.before, near = None, [first]
    while (later := near[-1].after) and (
        near[-1].time <= sample.time or later.time - sample.time <= SMOOTHING
    ):
        near.append(later)
    times = np.array([each.time for each in near])
    times -= times.mean()
    if times.any():
        sample.velocity = times @ np.array([each.travel for each in near]) / (times @ times)
    return sample
