"""What the forward pass leaves on disk of each frame, and the moments that are made of it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from vseg.arrays import Flow, Labels, Mask, Pixels
from vseg.engine.finishing import ObjectState
from vseg.engine.moment import Moment, Neighbour
from vseg.engine.spots import Spot
from vseg.frames import WorkingImage
from vseg.frames.spool import PackedLabels
from vseg.motion import Link
from vseg.pipeline.reporting import TrackedFrame
from vseg.tracking.camera_pose import CameraPose
from vseg.workers import Workers

STILL_SPEED = 0.02
"""Working pixels a frame. A camera that moves less needs no new fit."""
FLOW_UNITS = 128
"""To a working pixel, when stored."""


@dataclass(frozen=True, slots=True, eq=False)
class StoredFrame:
    rgb: Pixels
    flows: tuple[NDArray[np.int16], ...]
    """Forward and backward between the frame before and this one, at half size; or none."""
    noise: float
    repeats: bool
    """These two are as in `Neighbour`, for the frame before."""
    camera: CameraPose
    foreground_bits: NDArray[np.uint8]
    labels: PackedLabels
    states: dict[int, ObjectState]
    spots: dict[int, Spot]
    number: int
    """These four are as in `TrackedFrame`."""

    @classmethod
    def of(cls, tracked: TrackedFrame) -> Self:
        context, before = tracked.context, tracked.context.moment.before
        return cls(
            context.moment.image,
            (_halved(before.reverse), _halved(before.flow)) if before else (),
            before.noise if before else 0.0,
            bool(before and before.repeats),
            tracked.camera,
            np.packbits(context.foreground),
            PackedLabels.of(tracked.labels),
            tracked.states,
            tracked.spots,
            tracked.number,
        )

    @property
    def foreground(self) -> Mask:
        height, width = self.rgb.shape[:2]
        bits = np.unpackbits(self.foreground_bits, count=height * width)
        return bits.reshape(height, width).view(bool)


@dataclass(frozen=True, slots=True, eq=False)
class _Join:
    """Two consecutive frames."""

    earlier: StoredFrame
    later: StoredFrame
    link: Link
    camera_speed: float


@dataclass(frozen=True, slots=True, eq=False)
class Replay:
    """A frame as a pass meets it that runs backward in time."""

    stored: StoredFrame
    labels: Labels
    """The forward pass's, unpacked."""
    moment: Moment
    camera_speed: float


def replayed(frames: Iterable[StoredFrame], workers: Workers) -> Iterator[Replay]:
    """Of consecutive frames of one shot, from the last to the first."""
    behind = None
    for stored, earlier in pairwise(chain(frames, [None])):
        assert stored is not None
        ahead = None if earlier is None else _join(earlier, stored)
        yield _replay(stored, behind, ahead, workers)
        behind = ahead


def _replay(
    stored: StoredFrame, behind: _Join | None, ahead: _Join | None, workers: Workers
) -> Replay:
    """With the objects known, the camera's fit holds even where they fill the frame."""
    image, labels = WorkingImage.of(stored.rgb), stored.labels.unpacked()

    def neighbour(join: _Join, other: StoredFrame, flow: Flow, reverse: Flow) -> Neighbour:
        if join.camera_speed < STILL_SPEED:
            found = Neighbour(other.rgb, flow, reverse, np.zeros_like(flow), join.later.noise)
        else:
            found = Neighbour.fitted(other.rgb, flow, reverse, image.grey, labels > 0)
        return replace(found, repeats=join.later.repeats)

    before = after = None
    if behind:
        before = neighbour(behind, behind.later, behind.link.forward, behind.link.backward)
    if ahead:
        after = neighbour(ahead, ahead.earlier, ahead.link.backward, ahead.link.forward)
    speed = max((join.camera_speed for join in (behind, ahead) if join), default=0)
    return Replay(stored, labels, Moment(image.rgb, image, before, after, workers), speed)


def _join(earlier: StoredFrame, later: StoredFrame) -> _Join:
    size = complex(*later.rgb.shape[1::-1])
    flows = (
        cv2.resize(flow / np.float32(FLOW_UNITS), later.rgb.shape[1::-1]) for flow in later.flows
    )
    points = (size / 4, 3 * size / 4)
    speed = sum(abs(later.camera.to_image(earlier.camera.to_scene(z)) - z) for z in points) / 2
    return _Join(earlier, later, Link(*(np.asarray(flow, np.float32) for flow in flows)), speed)


def _halved(flow: Flow) -> NDArray[np.int16]:
    half = cv2.resize(flow, (flow.shape[1] // 2, flow.shape[0] // 2))
    return np.asarray(cv2.addWeighted(half, FLOW_UNITS, half, 0, 0, dtype=cv2.CV_16S), np.int16)
