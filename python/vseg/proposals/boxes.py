"""A detector's boxes, each with a mask, and the boxes that the flow carries between its looks."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from vseg._core.engine import Extent, colour_odds
from vseg._core.labelling import graph_cut
from vseg.arrays import Mask, Point, size_of
from vseg.engine.fields import sigmoid
from vseg.engine.moment import Moment
from vseg.engine.palette import similarity
from vseg.io.detections import Detections
from vseg.proposals.context import FrameContext
from vseg.tracking.proposal import Kind, Proposal
from vseg.tracking.track import Track
from vseg.tracking.tracker import PredictedTracks
from vseg.windows import Box, offsets, overlaps, window

Corners = NDArray[np.floating]
"""Left, top, right and bottom."""
EDGE = 2
"""Working pixels from the frame's edge within which a box is cut off by it."""


@dataclass(frozen=True, slots=True, kw_only=True)
class BoxOptions:
    least_score: float = 0.2
    """A box with less is not even weak."""
    least_overlap: float = 0.3
    """The intersection over union at which a detection accounts for a track."""
    resemblance: float = 0.5
    """Of the colours in an object's box between two looks, for it to be there still..."""
    missed_resemblance: float = 0.75
    """...and once a look has missed it."""
    twin_overlap: float = 0.8
    """The intersection over union at which boxes of two classes, car and truck, are one object."""
    novel: float = 0.3
    """The share of a box's mask that must lie in no like box for it to start an object."""


@dataclass(frozen=True, slots=True)
class BoxProposer:
    options: BoxOptions
    look: Callable[[FrameContext, PredictedTracks], Detections | None]
    """A frame's boxes; None if no detector sees it."""

    def __call__(
        self, context: FrameContext, predicted: PredictedTracks, earlier: Sequence[Proposal]
    ) -> list[Proposal]:
        detections = self.look(context, predicted)
        proposals = list(self._detected(context, detections)) if detections else []
        boxed = [each for each in predicted.tracks if each.kind is Kind.WHOLE]
        shared = overlaps([each.extent.box for each in boxed], [each.box for each in proposals])
        undetected = compress(boxed, shared.max(axis=1, initial=0) < self.options.least_overlap)
        return [*proposals, *self._carried(context, undetected, missed=detections is not None)]

    def _detected(self, context: FrameContext, detections: Detections) -> Iterator[Proposal]:
        scale = size_of(context.moment.image) / size_of(context.observation.step.frame.image)
        surer: list[Proposal] = []
        for number in np.argsort(-detections.scores, kind="stable"):
            name = detections.classes[number] or None if detections.classes else None
            corners, score = detections.boxes[number] * np.tile(scale, 2), detections.scores[number]
            if score < self.options.least_score:
                break
            if proposal := _in_box(context, corners, name=name, score=float(score)):
                if _novel_share(proposal, surer, self.options.twin_overlap) < self.options.novel:
                    proposal = replace(proposal, score=min(proposal.score, self.options.novel))
                surer.append(proposal)
                yield proposal

    def _carried(
        self, context: FrameContext, tracks: Iterable[Track], *, missed: bool
    ) -> Iterator[Proposal]:
        """An object that was not detected may be hidden or gone, so it must look as it did."""
        for track in tracks:
            corners, least = _corners(track.extent), self.options.missed_resemblance
            if not (missed or track.misses):
                least = self.options.resemblance
                corners = _entering(corners, track.extent.shift, context.moment)
            each = _in_box(context, corners, score=0, missed=missed, label=track.label)
            if each and similarity(each.seen.palette, track.palette) > least:
                yield each


def _in_box(context: FrameContext, corners: Corners, **facts: Any) -> Proposal | None:
    """The box gives the object's place and size, hidden parts included, and the mask its looks."""
    if (box := _within(corners, context.moment)) is None:
        return None
    mask = mask_in_box(context.moment, context.foreground, box)
    proposal = Proposal.of(context.moment, box, mask, kind=Kind.WHOLE, **facts)
    sides = np.maximum(corners[2:] - corners[:2], 1).astype(float)
    seen = proposal.seen
    seen.centre, seen.area = corners[:2] + sides / 2, float(sides.prod()) / 2
    seen.spread = np.diag(np.square(sides / 4))
    return proposal


def mask_in_box(moment: Moment, foreground: Mask, box: Box) -> Mask:
    """The foreground in a box if it spans the box; if not, what stands out there by its colours."""
    inside = np.ascontiguousarray(foreground[window(box)])
    _, _, width, height = cv2.boundingRect(inside.view(np.uint8))
    if width * height > 0.6 * inside.size and inside.mean() > 0.2:
        return inside
    around = window(box, margin=max(box[2], box[3]) // 4 + 2)
    lab = np.ascontiguousarray(moment.small.lab[around])
    x, y = offsets((around[1].start, around[0].start, *lab.shape[1::-1]), lab.shape[:2], box)
    in_box = np.maximum(np.abs(x), np.abs(y)) < 1
    prior = np.where(in_box, 1.5 * (1 - x * x - y * y) + 2 * foreground[around], -20)
    odds = prior = prior.astype(np.float32)
    for _ in range(2):
        belief = sigmoid(odds)
        odds = prior + colour_odds(lab, belief, 1 - belief)
    mask = graph_cut(odds, lab, 2.0)[in_box].reshape(inside.shape)
    # If nothing stands out, the detector still says that something is there.
    return mask if mask.mean() > 0.2 else (x * x + y * y <= 1)[in_box].reshape(inside.shape) | mask


def _novel_share(proposal: Proposal, others: Iterable[Proposal], twin_overlap: float) -> float:
    """Of a box's mask, outside the boxes that it may duplicate: of its class, not far larger."""
    box, outside = proposal.box, proposal.mask.copy()
    for other in others:
        left, top, width, height = other.box
        is_alike = other.name == proposal.name or overlaps([box], [other.box]) > twin_overlap
        if is_alike and width * height < 6 * box[2] * box[3]:
            outside[window((left - box[0], top - box[1], width, height))] = False
    return float(outside.sum() / proposal.mask.sum())


def _corners(extent: Extent) -> Corners:
    half = 2 * np.sqrt(extent.spread.diagonal())
    return np.concatenate([extent.centre - half, extent.centre + half])


def _entering(corners: Corners, shift: Point, moment: Moment) -> Corners:
    """A side that was on the frame's edge before the `shift` stays there, as more comes in."""
    low, high = corners[:2] - shift, corners[2:] - shift
    at_edge = np.concatenate([low < EDGE, high > size_of(moment.image) - EDGE])
    widest = np.concatenate([np.minimum(low, corners[:2]), np.maximum(high, corners[2:])])
    return np.where(at_edge, widest, corners)


def _within(corners: Corners, moment: Moment) -> Box | None:
    """The whole pixels of a box that lie in the frame; None if it misses the frame."""
    limit = size_of(moment.image)
    if (corners[2:] <= 0).any() or (corners[:2] >= limit).any():
        return None
    low = np.clip(np.round(corners[:2]), 0, limit - 1)
    size = np.maximum(np.minimum(np.round(corners[2:]), limit) - low, 1)
    return int(low[0]), int(low[1]), int(size[0]), int(size[1])
