"""Each object's place and velocity, frame by frame."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from vseg.io import Clock
from vseg.measuring.scene import SceneMap
from vseg.measuring.shapes import Coordinates
from vseg.motion.camera import Points, mapped
from vseg.results import VideoObject

AnchorPoint: TypeAlias = Literal["centre", "foot"]
Vector: TypeAlias = NDArray[np.float64]

LONGEST_GAP = 3.0  # Seconds. An object that is unseen for longer starts a new path.
SMOOTHING = 0.2  # Seconds either way. A mask's centre jitters, which would add to every speed.
LEAP_SHARE = 0.25  # Of the frame's longer side. So long a step from one frame to the next...
LEAP_RATIO = 8.0  # ...and so many times the steps before it, is an edit between two takes.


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
    fps: float,
    scene: SceneMap,
    anchor: AnchorPoint,
) -> Iterator[Sample]:
    """The samples of frames, given as index, time and objects, in the same order."""
    clock = Clock(fps)
    waiting: deque[Sample] = deque()
    ends: dict[int, tuple[Sample, Points]] = {}  # With the landmarks, carried along by the camera.
    for (index, time, objects), duration, step, pose in zip(
        frames, durations, scene.steps, scene.poses, strict=True
    ):
        if clock.pauses_before(time) or step is None:
            ends = {}
        else:
            ends = {
                id: (sample, mapped(step, landmarks))
                for id, (sample, landmarks) in ends.items()
                if sample.time + sample.duration + LONGEST_GAP >= time
            }
        for obj in objects:
            landmarks = _landmarks(obj, anchor)
            point = (float(landmarks[0, 0]), float(landmarks[0, 1]))
            sample = Sample(index, time, duration, obj, point, mapped(pose, [point])[0])
            if obj.id in ends and _continues(ends[obj.id][0], sample, scene.shape):
                before, carried = ends[obj.id]
                moved = _displacement(landmarks - carried, (before.object, obj), scene.shape)
                sample.travel = before.travel + pose[:2, :2] @ moved
                sample.before, before.after = before, sample
            ends[obj.id] = sample, landmarks
            waiting.append(sample)
        while waiting and waiting[0].time + waiting[0].duration + LONGEST_GAP < time:
            yield _with_velocity(waiting.popleft())
    yield from map(_with_velocity, waiting)


def _continues(last: Sample, sample: Sample, shape: tuple[int, ...]) -> bool:
    """Whether the object went straight from one to the other, within the picture."""
    seconds, size = sample.time - last.time, np.array(shape[1::-1])
    velocity, moved = _picture_velocity(last), np.subtract(sample.point, last.point)
    if sample.frame == last.frame + 1:
        usual = LEAP_RATIO * seconds * np.hypot(*velocity)
        longest = max(LEAP_SHARE * size.max(), usual, 4 * last.radius)
        return last.before is None or seconds > SMOOTHING or bool(np.hypot(*moved) <= longest)
    corner, extent = np.reshape(last.object.box, (2, 2))
    corners = np.array([corner, corner + extent])
    reach = np.vstack([corners, corners + last.duration * velocity])
    margin = last.radius / 2  # A mask may stop short of the edge.
    if ((reach > margin) & (reach < size - margin)).all():
        return True
    # It was lost at the edge. Unless it walked on along it, it has been outside.
    expected = last.point + seconds * velocity
    is_inside = ((expected >= 0) & (expected < size)).all()
    return bool(is_inside and math.dist(expected, sample.point) <= 2 * last.radius)


def _picture_velocity(last: Sample) -> Vector:
    """Of the anchor, over the end of a path."""
    first = _earliest_near(last)
    return np.subtract(last.point, first.point) / (last.time - first.time or 1)


def _earliest_near(sample: Sample) -> Sample:
    first = sample.before or sample
    while first.before and sample.time - first.before.time <= SMOOTHING:
        first = first.before
    return first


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
    first = _earliest_near(sample)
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
