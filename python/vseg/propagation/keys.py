"""Key frames: each kind of mark, checked and turned into labels."""

import warnings
from collections.abc import Mapping
from numbers import Integral
from os import PathLike
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from vseg.arrays import Labels, Mask, Pixels
from vseg.engine import measure_regions
from vseg.engine.moment import Moment
from vseg.errors import VsegError
from vseg.io import MaskReader, Source
from vseg.io.masks import MaskInput
from vseg.networks.extras import require_extra
from vseg.propagation.box_masks import LEAST_SPAN, fill_boxes, span
from vseg.propagation.marks import Boxes, Clicks, Key, Scribbles, by_id, coordinates, listed
from vseg.propagation.stroke_masks import grow_strokes
from vseg.refinement import Network
from vseg.refinement.limbs import with_limbs
from vseg.refinement.network import XY, Prompt
from vseg.refinement.prompting import mask_from_box, mask_from_clicks, mask_from_strokes
from vseg.windows import Box, window

LEAST_INSIDE = 1 / 3  # Of a box's area. Detectors' boxes do run past the frame's edge.
CORNER_OVERSHOOT = 0.05  # Of the frame's side, for a box that fits if it is read as corners.
LEAST_FILL = 0.05  # Of a box's area: a smaller mask is implausible.
LEAST_CONTRAST = 3  # Grey levels between a box and its surroundings, if all of it is the object.
LEAST_GROWTH = 1.2  # Times the area of its strokes: a smaller mask is implausible.
CLICKED_SHARES = 1e-4, 0.7  # Of the frame: a clicked object beyond these is implausible.


class PromptWarning(UserWarning):
    """A box, a stroke or a click gave a mask that is unlikely to be the object."""


class KeyFrame(Protocol):
    ids: set[int]

    def check_size(self, height: int, width: int) -> None: ...

    def labels(self, moment: Moment, network: Network | None = None) -> Labels: ...


class _Drawing:
    """A mask or strokes, held in the smallest type since a clip may have many."""

    def __init__(self, mask: MaskInput, role: str, reader: MaskReader, source: Source) -> None:
        self._name = f"{mask}: {role}" if isinstance(mask, str | PathLike) else role
        labels = source.fit_mask(reader.read(mask))
        if not labels.any():
            raise VsegError(f"{self._name} is empty")
        self._labels: NDArray[Any] = labels.astype(np.min_scalar_type(labels.max()))
        self.ids = set(measure_regions(labels))

    def check_size(self, height: int, width: int) -> None:
        rows, columns = self._labels.shape
        if (rows, columns) != (height, width):
            raise VsegError(
                f"{self._name} has the size {columns}x{rows}, but the frames are {width}x{height}"
            )

    def unpacked(self) -> Labels:
        return self._labels.astype(np.int32)


class _MaskKey(_Drawing):
    def labels(self, moment: Moment, network: Network | None = None) -> Labels:
        return self.unpacked()


class _ScribbleKey:
    def __init__(self, key: Scribbles, index: int, reader: MaskReader, source: Source) -> None:
        self._index = index
        role = f"the scribble image of frame {index}"
        self._objects = _Drawing(key.objects, role, reader, source)
        self.ids = self._objects.ids
        self._background = None
        if key.background is not None:
            role = f"the background scribble image of frame {index}"
            self._background = _Drawing(key.background, role, MaskReader(), source)

    def check_size(self, height: int, width: int) -> None:
        for drawing in filter(None, (self._objects, self._background)):
            drawing.check_size(height, width)

    def labels(self, moment: Moment, network: Network | None = None) -> Labels:
        strokes = self._objects.unpacked()
        outside = (self._background.unpacked() if self._background else 0 * strokes) > 0
        drawn = {id: strokes == id for id in sorted(self.ids)}
        if network is None:
            labels = grow_strokes(moment, strokes, outside)
        else:
            masks = {
                id: mask_from_strokes(network, moment.image, own, (outside | (strokes > 0)) & ~own)
                for id, own in drawn.items()
            }
            labels = np.where(strokes > 0, strokes, _stacked(masks) * ~outside)
        for id, own in drawn.items():
            if np.count_nonzero(labels == id) < LEAST_GROWTH * np.count_nonzero(own):
                _report(self._index, "strokes", id, "hardly more than the strokes")
        return labels


class _BoxKey:
    def __init__(self, key: Boxes, index: int) -> None:
        self._index = index
        self._boxes = {id: self._parsed(box) for id, box in by_id(key.boxes, "boxes").items()}
        self.ids = set(self._boxes)
        if not self.ids:
            raise VsegError(f"the list of boxes of frame {index} is empty")

    def _parsed(self, given: object) -> Box:
        role = f"a box of frame {self._index}"
        box = coordinates(given, role, "left, top, width and height")
        if any(0 < value < 1 for value in box[2:]) and max(box) <= 1:
            raise VsegError(f"{role}, {listed(box)}, seems to be in fractions: give it in pixels")
        left, top, width, height = map(round, box)
        if min(width, height) < 1:
            raise VsegError(f"{role} is empty: {width}x{height} pixels")
        return left, top, width, height

    def check_size(self, height: int, width: int) -> None:
        for box in self._boxes.values():
            left, top, across, down = box
            overshoot = max((left + across) / width, (top + down) / height) - 1
            if overshoot > CORNER_OVERSHOOT and left < across <= width and top < down <= height:
                cause = (
                    "a box is left, top, width and height, and this one fits as two corners: "
                    "for those use --box-xyxy or Boxes.from_xyxy"
                )
            elif np.prod(_clipped(box, height, width)[2:]) < LEAST_INSIDE * across * down:
                cause = "was it drawn on a larger or a turned picture?"
            else:
                continue
            raise VsegError(
                f"the box {listed(box)} of frame {self._index} runs far outside the "
                f"{width}x{height} frame; {cause}"
            )

    def labels(self, moment: Moment, network: Network | None = None) -> Labels:
        height, width = moment.image.shape[:2]
        boxes = {id: _clipped(box, height, width) for id, box in self._boxes.items()}
        labels = fill_boxes(moment, boxes)
        if network is not None:
            image = moment.image
            labels = _stacked(
                {id: mask_from_box(network, image, box, labels == id) for id, box in boxes.items()}
            )
        for id, box in boxes.items():
            mask, size = labels == id, box[2] * box[3]
            area = np.count_nonzero(mask)
            if span(mask) < LEAST_SPAN**2 * size or area < LEAST_FILL * size:
                _report(self._index, "box", id, f"only {area} of its {size} pixels")
            elif area == size and not _stands_out(moment.image, box):
                _report(self._index, "box", id, "the whole box, as nothing in it stands out")
        return labels


class _ClickKey:
    def __init__(self, key: Clicks, index: int) -> None:
        self._index = index
        self._clicks = {id: self._parsed(each) for id, each in by_id(key.points, "clicks").items()}
        self._background = self._parsed(key.background)
        self.ids = set(self._clicks)
        if not self.ids or not all(self._clicks.values()):
            raise VsegError(f"a list of clicks of frame {index} is empty")

    def _parsed(self, given: Any) -> list[XY]:
        """One click, or several."""
        several = np.iterable(given) and all(map(np.iterable, given))
        role = f"a click of frame {self._index}"
        points = [coordinates(each, role, "x and y", 2) for each in (given if several else [given])]
        return [(x, y) for x, y in points]

    def check_size(self, height: int, width: int) -> None:
        for points in (*self._clicks.values(), self._background):
            for x, y in points:
                if not (0 <= x < width and 0 <= y < height):
                    raise VsegError(
                        f"the click {listed((x, y))} of frame {self._index} lies outside the "
                        f"{width}x{height} frame; a click is x from the left, then y from the top"
                    )

    def labels(self, moment: Moment, network: Network | None = None) -> Labels:
        assert network is not None
        masks = {}
        for id, own in self._clicks.items():
            others = [point for key, each in self._clicks.items() if key != id for point in each]
            clicks = Prompt(include=own, exclude=others + self._background)
            mask = mask_from_clicks(network, moment.image, clicks.include, clicks.exclude)
            masks[id], in_doubt = with_limbs(network, moment, mask, clicks)
            if in_doubt:
                _report(self._index, "click", id, "perhaps only a part of what moves there")
        labels = _stacked(masks)
        for id in masks:
            area = np.count_nonzero(labels == id)
            if not CLICKED_SHARES[0] < area / labels.size < CLICKED_SHARES[1]:
                _report(self._index, "click", id, f"{area} of the frame's {labels.size} pixels")
        return labels


def read_keys(
    keys: Mapping[int, Key], source: Source, *, refined: bool = False
) -> dict[int, KeyFrame]:
    """The key frames in order. What can be checked without reading the clip has been."""
    if not isinstance(keys, Mapping) or not keys:
        raise VsegError("give at least one key frame, as a mapping such as {0: 'mask.png'}")
    for index, key in keys.items():
        _check_index(index, source)
        if isinstance(key, Clicks) and not refined:
            require_extra("sam", "a click, with --refine sam2,")
            raise VsegError("only the network makes an object of a click: add --refine sam2")
    reader = MaskReader()
    return {int(index): _read(keys[index], index, reader, source) for index in sorted(keys)}


def _check_index(index: int, source: Source) -> None:
    if not isinstance(index, Integral) or index < 0:
        raise VsegError(f"a key frame must be a frame index of 0 or more, not {index!r}")
    if index < source.first:
        raise VsegError(f"key frame {index} comes before the first frame, {source.first}")
    if source.last is not None and index > source.last:
        raise VsegError(f"key frame {index} is past the end: the last frame is {source.last}")


def _read(key: Key, index: int, reader: MaskReader, source: Source) -> KeyFrame:
    if isinstance(key, Boxes):
        return _BoxKey(key, index)
    if isinstance(key, Scribbles):
        return _ScribbleKey(key, index, reader, source)
    if isinstance(key, Clicks):
        return _ClickKey(key, index)
    return _MaskKey(key, f"the mask of frame {index}", reader, source)


def _clipped(box: Box, height: int, width: int) -> Box:
    left, top = max(box[0], 0), max(box[1], 0)
    right, bottom = min(box[0] + box[2], width), min(box[1] + box[3], height)
    return left, top, max(right - left, 0), max(bottom - top, 0)


def _stands_out(image: Pixels, box: Box) -> bool:
    inside, wider = (image[window(box, margin)].mean(axis=(0, 1)) for margin in (0, min(box[2:])))
    return bool(np.abs(inside - wider).max() > LEAST_CONTRAST)


def _stacked(masks: Mapping[int, Mask]) -> Labels:
    """The smaller object is in front, as a rider is of a horse."""
    labels = np.zeros(next(iter(masks.values())).shape, np.int32)
    for id in sorted(masks, key=lambda id: -np.count_nonzero(masks[id])):
        labels[masks[id]] = id
    return labels


def _report(index: int, mark: str, id: int, outcome: str) -> None:
    message = f"frame {index}: the {mark} of object {id} gave {outcome}; look at that mask"
    warnings.warn(message, PromptWarning, stacklevel=2)
