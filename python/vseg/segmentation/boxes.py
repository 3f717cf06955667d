"""Giving each of a detector's boxes to the track that it continues, and a mask to each box."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from vseg._core.engine import Sighting, Track, colour_odds, share_out
from vseg._core.labelling import graph_cut
from vseg.arrays import Labels, Mask, size_of
from vseg.engine.engine import Proposal
from vseg.engine.fields import sigmoid
from vseg.engine.moment import Moment
from vseg.engine.options import CONTEST
from vseg.engine.palette import similarity
from vseg.io.detections import Detections
from vseg.segmentation.tuning import BOXES, DISCOVERY
from vseg.windows import Box, offsets, window

Corners = NDArray[np.float64]
"""Left, top, right and bottom."""


class BoxMatcher:
    """For the frames of one pass, in order. Without `new_labels`, it starts no tracks."""

    def __init__(self, new_labels: Iterator[int] | None = None) -> None:
        self._new_labels = new_labels
        self._missed: Counter[int] = Counter()
        """By label: the frames since its last detection."""
        self._last_missed: set[int] = set()
        self.votes: dict[int, Counter[str]] = defaultdict(Counter)
        """By label: how often the detector named each class."""

    def assign(
        self,
        moment: Moment,
        foreground: Mask,
        detections: Detections | None,
        tracks: dict[int, Track],
        carried: Labels,
        expected: Collection[int] = (),
    ) -> Proposal:
        """The `expected` labels are known to be there, detected or not."""
        # A frame that the detector skipped counts only against an object that has no mask either.
        absent = {label: bool(detections or track.unseen) for label, track in tracks.items()}
        self._missed = Counter({label: self._missed[label] + absent[label] for label in tracks})
        masks = self._match(moment, foreground, detections, tracks) if detections else {}
        undetected = [label for label in tracks if label not in masks]
        self._last_missed = set(undetected) if detections else self._last_missed
        for label in undetected:
            missed, box = self._missed[label], _within(_corners(tracks[label]), moment)
            if missed > DISCOVERY.patience and label not in expected:
                del tracks[label]
            elif box is not None and (tracks[label].frames > 1 or not detections):  # Not a fluke.
                masks[label] = box, _mask_unaided(moment, foreground, box, tracks[label])
        labels = _paint(moment, masks, tracks, carried)
        for label in masks.keys() & undetected:
            canvas = labels[window(masks[label][0])]
            if np.count_nonzero(canvas == label) < BOXES.least_visible * tracks[label].extent.area:
                canvas[canvas == label] = 0
        order = list(masks)
        corners = np.array([_corners(tracks[label]) for label in order]).reshape(-1, 4)
        touching = np.argwhere(np.triu(_overlaps(corners, corners) > BOXES.least_overlap, 1))
        contacts = [[order[first], order[second]] for first, second in touching]
        return Proposal(
            labels, [*contacts, *([label] for label in self._last_missed & tracks.keys())]
        )

    def was_missed(self, label: int) -> bool:
        """In the last frame that the detector saw."""
        return label in self._last_missed

    def _match(
        self, moment: Moment, foreground: Mask, detections: Detections, tracks: dict[int, Track]
    ) -> dict[int, tuple[Box, Mask]]:
        from scipy.optimize import linear_sum_assignment  # SciPy is slow to load.

        boxes = [_within(corners, moment) for corners in detections.boxes]
        found = [(number, box) for number, box in enumerate(boxes) if box is not None]
        masks = [mask_in_box(moment, foreground, box) for _, box in found]
        sightings = [
            Sighting(moment, box, mask) for (_, box), mask in zip(found, masks, strict=True)
        ]
        known, corners = list(tracks.values()), detections.boxes[[number for number, _ in found]]
        overlaps = _overlaps(np.array([_corners(each) for each in known]).reshape(-1, 4), corners)
        gains = np.zeros_like(overlaps)
        for row, column in np.argwhere(overlaps > BOXES.least_overlap):
            track, name = known[row], _class_of(detections, found[column][0])
            votes = self.votes.get(track.label)
            colours = BOXES.colour_weight * similarity(track.palette, sightings[column].palette)
            same_class = not votes or name is None or name in votes
            gains[row, column] = (overlaps[row, column] + colours) * (1 if same_class else 0.5)
        pairs = zip(*linear_sum_assignment(gains, maximize=True), strict=True)
        owners = {int(column): known[row] for row, column in pairs if gains[row, column] > 0}

        matched = {}
        taken: list[tuple[Box, str | None]] = []
        scores = [detections.scores[number] for number, _ in found]
        for column in sorted(
            range(len(found)), key=lambda each: (each not in owners, -scores[each])
        ):
            number, box = found[column]
            name = _class_of(detections, number)
            if (owner := owners.get(column)) is None:
                is_novel = _novel_share(box, masks[column], name, taken) >= BOXES.novel
                if self._new_labels is None or scores[column] < BOXES.sure_score or not is_novel:
                    continue
                owner = Track(next(self._new_labels), sightings[column])
                tracks[owner.label], owner.frames = owner, 0
            taken.append((box, name))
            _place(owner, corners[column], sightings[column].area)
            matched[owner.label], self._missed[owner.label] = (box, masks[column]), 0
            if name:
                self.votes[owner.label][name] += 1
        return matched


def class_by_vote(votes: Counter[str]) -> dict[str, Any]:
    """The `name` and `score` of an object's state; neither if the detector gave no class."""
    for name, most in votes.most_common(1):
        return {"name": name, "score": most / votes.total()}
    return {}


def at_working_size(detections: Detections, scale: NDArray[np.float64]) -> Detections:
    return replace(detections, boxes=(detections.boxes * np.tile(scale, 2)).astype(np.float32))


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


def _novel_share(
    box: Box, mask: Mask, name: str | None, others: Iterable[tuple[Box, str | None]]
) -> float:
    """Of a box's mask, outside the boxes that it may duplicate: of its class, not far larger."""
    outside = mask.copy()
    for (left, top, width, height), other_name in others:
        if other_name == name and width * height < 6 * box[2] * box[3]:
            outside[window((left - box[0], top - box[1], width, height))] = False
    return float(outside.sum() / mask.sum())


def _mask_unaided(moment: Moment, foreground: Mask, box: Box, track: Track) -> Mask:
    """Of an object that was not detected, and so may be hidden or gone."""
    mask = mask_in_box(moment, foreground, box)
    seen = Sighting(moment, box, mask)
    return (
        mask
        if similarity(seen.palette, track.palette) > BOXES.resemblance
        else foreground[window(box)]
    )


def _paint(
    moment: Moment,
    masks: Mapping[int, tuple[Box, Mask]],
    tracks: Mapping[int, Track],
    carried: Labels,
) -> Labels:
    """Each mask contests the pixels that are painted already with the tracks that hold them."""
    labels = np.zeros_like(carried)
    for label, (box, mask) in masks.items():
        canvas = labels[window(box)]
        for holder in np.unique(canvas[mask & (canvas > 0)]).tolist():
            pixels, pair = mask & (canvas == holder), [tracks[holder], tracks[label]]
            np.copyto(
                canvas, share_out(moment, box, pixels, (), pair, carried, CONTEST), where=pixels
            )
        canvas[mask & (canvas == 0)] = label
    return labels


def _place(track: Track, corners: NDArray[np.float32], area: float) -> None:
    extent, low, high = track.extent, corners[:2].astype(float), corners[2:].astype(float)
    extent.low, extent.high, extent.centre = low, high, (low + high) / 2
    extent.spread = np.diag(np.square(np.maximum(high - low, 1) / 4))
    extent.area = (extent.area + area) / 2


def _corners(track: Track) -> Corners:
    half = 2 * np.sqrt(track.extent.spread.diagonal())
    return np.concatenate([track.extent.centre - half, track.extent.centre + half])


def _within(corners: NDArray[np.floating], moment: Moment) -> Box | None:
    """The whole pixels of a box that lie in the frame; None if it misses the frame."""
    limit = size_of(moment.image)
    if (corners[2:] <= 0).any() or (corners[:2] >= limit).any():
        return None
    low = np.clip(np.round(corners[:2]), 0, limit - 1)
    size = np.maximum(np.minimum(np.round(corners[2:]), limit) - low, 1)
    return int(low[0]), int(low[1]), int(size[0]), int(size[1])


def _overlaps(first: Corners, second: NDArray[np.floating]) -> NDArray[np.float64]:
    """The intersection over union of each of the first boxes with each of the second."""
    ends = np.minimum(first[:, None, 2:], second[:, 2:])
    shared = (ends - np.maximum(first[:, None, :2], second[:, :2])).clip(0).prod(axis=2)
    areas = [(each[:, 2:] - each[:, :2]).prod(axis=1) for each in (first, second)]
    return np.asarray(shared / (areas[0][:, None] + areas[1] - shared), float)


def _class_of(detections: Detections, number: int) -> str | None:
    return detections.classes[number] or None if detections.classes else None
