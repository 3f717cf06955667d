"""Each object's place and velocity, frame by frame."""

import math
from collections.abc import Iterable, Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from vseg.io import Clock
from vseg.measuring.ground import on_floor
from vseg.measuring.rests import with_rests
from vseg.measuring.samples import LONGEST_GAP, Sample, Vector, delayed, slope
from vseg.measuring.scene import SceneMap
from vseg.motion.camera import STILL, Homography, Points, mapped
from vseg.results import VideoObject
from vseg.runs import SavedFrame
from vseg.runs.bodies import Body

SMOOTHING = 0.2  # Seconds either way. A mask's centre jitters, which would add to every speed.
FOOT_SMOOTHING = 0.5  # A foot is one row of pixels, and a walker's stands still for half a stride.
LEAP_SHARE = 0.25  # Of the frame's longer side. So long a step from one frame to the next...
LEAP_RATIO = 8.0  # ...and so many times the steps before it, is an edit between two takes.


def follow_paths(
    frames: Iterable[tuple[SavedFrame, Mapping[VideoObject, Body]]],
    scene: SceneMap,
    fps: float,
    *,
    foot: bool,
) -> Iterator[Sample]:
    """The samples of the frames' objects, in the same order."""
    samples = delayed(with_rests(_linked(frames, scene, fps, foot)))
    return (_with_velocity(each, FOOT_SMOOTHING if foot else SMOOTHING) for each in samples)


def _linked(
    frames: Iterable[tuple[SavedFrame, Mapping[VideoObject, Body]]],
    scene: SceneMap,
    fps: float,
    foot: bool,
) -> Iterator[Sample]:
    clock = Clock(fps)
    ends: dict[int, tuple[Sample, Points]] = {}  # With the landmarks, carried along by the camera.
    for (frame, bodies), duration, step, pose, to_floor in zip(
        frames, scene.durations, scene.steps, scene.poses, scene.to_floor(), strict=True
    ):
        if clock.pauses_before(frame.time) or step is None:
            ends = {}
        else:
            ends = {
                id: (sample, landmarks if step is STILL else mapped(step, landmarks))
                for id, (sample, landmarks) in ends.items()
                if sample.time + sample.duration + LONGEST_GAP >= frame.time
            }
        for obj, body in bodies.items():
            bottom = obj.box[1] + obj.box[3] - 1
            point = (float(body.centre[0]), float(bottom if foot else body.centre[1]))
            stands = foot and scene.ground is not None
            floor = on_floor(to_floor, np.array([point, *body.ends]))
            is_placed = not (math.isnan(floor[0, 0]) or (stands and bottom >= scene.shape[0] - 1))
            scene_point, scene_centre = mapped(pose, np.array([point, body.centre]))
            sample = Sample(
                *(frame.index, frame.time, duration, obj, body, point, scene_point, scene_centre),
                place=floor[0] if is_placed else None,
                ends=floor[1:],
            )
            landmarks = np.array([point, *body.corners])
            if obj.id in ends and _continues(ends[obj.id][0], sample, scene.shape):
                before, carried = ends[obj.id]
                cut = body.cut | before.body.cut
                cut[:, 1] &= not stands  # Only the foot is on the floor.
                sample.travel = before.travel + _displacement(carried, landmarks, cut, to_floor)
                sample.before, before.after = before, sample
            ends[obj.id] = sample, landmarks
            yield sample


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
    first = _earliest_near(last, SMOOTHING)
    return np.subtract(last.point, first.point) / (last.time - first.time or 1)


def _earliest_near(sample: Sample, seconds: float) -> Sample:
    first = sample.before or sample
    while first.before and sample.time - first.before.time <= seconds:
        first = first.before
    return first


def _displacement(
    earlier: Points, later: Points, cut: NDArray[np.bool_], to_floor: Homography
) -> Vector:
    """From one set of landmarks to the next: the anchor, and the corners of the body's box.

    The centre of an object that enters or leaves moves at half speed; its inner edge is true.
    """
    chosen = [0 if low == high else 1 if high else 2 for low, high in cut.T.tolist()], [0, 1]
    start, end = on_floor(to_floor, [earlier[chosen], later[chosen]])
    return np.zeros(2) if math.isnan(start[0] + end[0]) else np.asarray(end - start)


def _with_velocity(sample: Sample, seconds: float) -> Sample:
    """Fit a line to the samples nearby, and unlink what no later sample needs."""
    first = _earliest_near(sample, seconds)
    first.before, near = None, [first]
    while (later := near[-1].after) and (
        near[-1].time <= sample.time or later.time - sample.time <= seconds
    ):
        near.append(later)
    near = [each for each in near if each.place is not None]
    if sample.place is not None and len(near) > 1:
        sample.velocity = slope(near, [each.travel for each in near])
    return sample
