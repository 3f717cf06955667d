"""One pass over the frames, in either direction."""

from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import closing

import numpy as np

from vseg._core.models import fit_background
from vseg.arrays import Flow, Labels, Mask
from vseg.engine import ObjectState, finish_frame, region_means
from vseg.engine.fields import length, shrink_labels
from vseg.errors import VsegError
from vseg.frames import preset_named
from vseg.io import SourceFrame
from vseg.models import Estimate, Follower, Moment, Neighbour
from vseg.motion import Step, flow_steps
from vseg.propagation.keys import KeyFrame
from vseg.propagation.options import PropagateOptions
from vseg.results import Frame
from vseg.threads import serial_opencv, thread_count

LEAST_SPEED = 0.25  # Working pixels a frame against the background; slower is the flow's error.
MOVING_OVER_NOISE = 3  # How many times the background's own residual a mover must show.


def follow(
    frames: Iterable[SourceFrame],
    keys: Mapping[int, KeyFrame],
    options: PropagateOptions,
    *,
    backward: bool = False,
) -> Generator[Frame, None, None]:
    """Start the model anew at each key frame. Frames before the first get no objects."""
    preset = preset_named(options.preset)
    follower: Follower | None = None
    objects: Mask | None = None
    with closing(flow_steps(frames, preset, thread_count(options.threads))) as steps:
        for previous, step, following in _with_neighbours(steps):
            with serial_opencv():
                moment = _moment(previous, step, following, objects)
                if key := keys.get(step.frame.index):
                    estimate = Estimate(key.labels(moment), {})
                    follower = options.chosen_model.start(moment, estimate.labels, preset)
                elif follower and moment.before:
                    estimate = follower.advance(moment, moment.before)
                else:
                    estimate = Estimate(np.zeros(moment.image.shape[:2], np.int32), {})
                small = shrink_labels(estimate.labels, moment.small.shape)
                objects = small > 0
                states = _states(moment, small, estimate.confidence, backward)
                result = finish_frame(step.frame, step.image.rgb, estimate.labels, states)
            yield result


def _with_neighbours(steps: Iterator[Step]) -> Iterator[tuple[Step | None, Step, Step | None]]:
    """Each step between its neighbours. The last one before bad input is still delivered."""
    previous, step = None, next(steps)
    try:
        for following in steps:
            yield previous, step, following
            previous, step = step, following
    except VsegError:
        if previous is not None:
            yield previous, step, None
        raise
    yield previous, step, None


def _moment(
    previous: Step | None, step: Step, following: Step | None, objects: Mask | None
) -> Moment:
    """`objects` is where they were in the last frame, if that is known."""
    covered = np.zeros(step.image.shape, bool) if objects is None else objects

    def neighbour(other: Step, flow: Flow, reverse: Flow) -> Neighbour:
        background, noise = fit_background(step.image.grey, flow, reverse, covered)
        return Neighbour(other.frame.image, flow, reverse, background, noise)

    before = after = None
    if previous and step.link:
        before = neighbour(previous, step.link.backward, step.link.forward)
    if following and following.link:
        after = neighbour(following, following.link.forward, following.link.backward)
    return Moment(step.frame.image, step.image, before, after)


def _states(
    moment: Moment, labels: Labels, confidence: Mapping[int, float], backward: bool
) -> dict[int, ObjectState]:
    speeds = region_means(labels, length(moment.relative_velocity))
    least = max(LEAST_SPEED, MOVING_OVER_NOISE * moment.neighbours[-1].noise)
    sign = -1 if backward else 1
    states = {label: ObjectState(confidence=value) for label, value in confidence.items()}
    for label, (x, y) in region_means(labels, moment.velocity).items():
        moving = speeds[label][0] > least
        states[label] = ObjectState((sign * x, sign * y), moving, confidence.get(label, 1.0))
    return states
