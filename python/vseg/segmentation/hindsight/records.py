"""What the forward pass leaves on disk of each frame."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from vseg.arrays import Flow, Mask, Pixels
from vseg.engine.finishing import ObjectState
from vseg.engine.moment import Moment, Neighbour
from vseg.engine.window import Point
from vseg.frames import WorkingImage
from vseg.frames.spool import PackedLabels
from vseg.io.detections import Detections
from vseg.segmentation.discovery.drafts import Draft
from vseg.segmentation.endpoints import CameraPose

FLOW_STEP, BACKGROUND_STEP = 2, 8
"""Working pixels between the stored points of a flow, and of the background's, which is smooth."""


@dataclass(frozen=True, slots=True, eq=False)
class _Side:
    flow: NDArray[np.float16]
    background: NDArray[np.float16]
    noise: float
    repeats: bool

    @classmethod
    def of(cls, neighbour: Neighbour | None) -> Self | None:
        if neighbour is None:
            return None
        flow, background = _shrunk(neighbour.flow, FLOW_STEP), neighbour.background
        return cls(flow, _shrunk(background, BACKGROUND_STEP), neighbour.noise, neighbour.repeats)


@dataclass(frozen=True, slots=True, eq=False)
class Record:
    rgb: Pixels
    before: _Side | None
    after: _Side | None
    camera: CameraPose
    foreground_bits: NDArray[np.uint8]
    detections: Detections | None
    labels: PackedLabels
    centres: dict[int, Point]
    states: dict[int, ObjectState]
    ids: dict[int, int]
    """These four are by the forward pass's labels."""

    @property
    def foreground(self) -> Mask:
        height, width = self.rgb.shape[:2]
        bits = np.unpackbits(self.foreground_bits, count=height * width)
        return bits.reshape(height, width).view(bool)

    @classmethod
    def of(cls, draft: Draft) -> Self:
        sensed, moment = draft.sensed, draft.sensed.moment
        return cls(
            moment.image,
            _Side.of(moment.before),
            _Side.of(moment.after),
            draft.camera,
            np.packbits(sensed.foreground),
            sensed.detections,
            PackedLabels.of(draft.labels),
            draft.centres,
            draft.states,
            draft.ids,
        )


class Replayed:
    """A record with its flows at the working size again."""

    def __init__(self, record: Record) -> None:
        self.record = record
        self._flows = {
            side: _enlarged(side.flow, record.rgb)
            for side in (record.before, record.after)
            if side is not None
        }

    def backward_moment(self, later: "Replayed | None", earlier: "Replayed | None") -> Moment:
        """The frame as a pass meets it that runs backward in time."""
        record = self.record
        before = self._neighbour(record.after, later, later.record.before) if later else None
        after = self._neighbour(record.before, earlier, earlier.record.after) if earlier else None
        return Moment(record.rgb, WorkingImage.of(record.rgb), before, after)

    def _neighbour(self, side: _Side | None, other: "Replayed", back: _Side | None) -> Neighbour:
        assert side is not None and back is not None
        background = _enlarged(side.background, self.record.rgb)
        flows = self._flows[side], other._flows[back]
        return Neighbour(other.record.rgb, *flows, background, side.noise, side.repeats)


def _shrunk(flow: Flow, step: int) -> NDArray[np.float16]:
    size = flow.shape[1] // step, flow.shape[0] // step
    return cv2.resize(flow, size, interpolation=cv2.INTER_LINEAR).astype(np.float16)


def _enlarged(flow: NDArray[np.float16], image: Pixels) -> Flow:
    return np.asarray(cv2.resize(flow.astype(np.float32), image.shape[1::-1]), np.float32)
