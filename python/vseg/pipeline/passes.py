"""One pass over frames from anchors, in either direction."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Protocol, TypeAlias

import numpy as np

from vseg._core.motion import ShotOptions, is_blank
from vseg.arrays import Labels, Mask
from vseg.engine.fields import shrink_labels
from vseg.engine.finishing import finish_frame, object_states
from vseg.engine.moment import Estimate, Moment, Neighbour
from vseg.errors import VsegError
from vseg.frames import PRESETS, Preset
from vseg.io import SourceFrame
from vseg.motion import Step, flow_steps
from vseg.motion.shots import ShotDetector
from vseg.pipeline.config import Config
from vseg.pipeline.keyed import KeyFrameFollower
from vseg.results import Frame
from vseg.threads import serial_opencv, thread_count
from vseg.workers import Workers

Anchor: TypeAlias = Labels | Callable[[Moment], Labels]
"""The labels of a frame at the input's size, or what makes them when the frame is reached."""


class Follower(Protocol):
    """Follows the objects of one key frame."""

    def advance(self, moment: Moment, before: Neighbour) -> Estimate:
        """Find the objects in the next frame. `before` is the frame that was seen last."""


@dataclass(frozen=True, slots=True, kw_only=True)
class PassOptions:
    start: Callable[[Moment, Labels, Preset], Follower] | None = None
    """Makes the follower of each anchor. By default that is the tracker."""
    config: Config = field(default_factory=Config)
    preset: Preset = PRESETS["default"]
    threads: int | None = None


def follow(
    frames: Iterable[SourceFrame],
    anchors: Mapping[int, Anchor],
    options: PassOptions,
    *,
    backward: bool = False,
    from_file: bool = False,
) -> Generator[Frame, None, None]:
    """Follow the objects of each anchor to the next, through two or more frames.

    Frames before the first anchor get no objects, nor do those after a cut.
    """
    start = options.start or partial(KeyFrameFollower, config=options.config)
    follower: Follower | None = None
    objects: Mask | None = None
    with (
        Workers(thread_count(options.threads)) as workers,
        closing(flow_steps(frames, options.preset, workers, from_file=from_file)) as steps,
    ):
        for previous, step, following in _with_neighbours(
            _unlinked_at_cuts(steps, options.config.motion.shots)
        ):
            with serial_opencv():
                moment = _moment(previous, step, following, objects, workers)
                if (anchor := anchors.get(step.frame.index)) is not None:
                    estimate = Estimate(anchor(moment) if callable(anchor) else anchor, {})
                    follower = start(moment, estimate.labels, options.preset)
                elif follower and moment.before:
                    estimate = follower.advance(moment, moment.before)
                else:
                    follower = None
                    estimate = Estimate(np.zeros(moment.image.shape[:2], np.int32), {})
                small = shrink_labels(estimate.labels, moment.small.shape)
                objects = small > 0
                states = object_states(moment, small, estimate.confidence, backward=backward)
                result = finish_frame(step.frame, step.image.rgb, estimate.labels, states)
            yield result


def _unlinked_at_cuts(steps: Iterable[Step], options: ShotOptions) -> Iterator[Step]:
    """A blank frame is no cut: it may be a dropout, after which the objects are sought again."""
    detector, last = ShotDetector(options), None
    for step in steps:
        is_cut = detector.starts_shot(step) and last is not None
        is_cut = is_cut and not any(is_blank(each.image.grey) for each in (last, step) if each)
        yield replace(step, link=None) if is_cut else step
        last = step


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
    previous: Step | None,
    step: Step,
    following: Step | None,
    objects: Mask | None,
    workers: Workers,
) -> Moment:
    """`objects` is where they were in the last frame, if that is known."""
    before = after = None
    if previous and (link := step.link):
        before = Neighbour.fitted(
            previous.frame.image, link.backward, link.forward, step.image.grey, objects
        )
    if following and (link := following.link):
        after = Neighbour.fitted(
            following.frame.image, link.forward, link.backward, step.image.grey, objects
        )
    if before is None and after is None:  # Cuts on both sides: it is its own neighbour.
        still = np.zeros((*step.image.shape, 2), np.float32)
        after = Neighbour(step.frame.image, still, still, still, 0.0)
    return Moment(step.frame.image, step.image, before, after, workers)
