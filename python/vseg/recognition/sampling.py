"""A bounded sample of what each class, and the background, looks like in the runs."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar, cast

import cv2
import numpy as np
from numpy.random import Generator

from vseg._core.recognition import describe
from vseg.arrays import Mask, Pixels
from vseg.recognition.classes import BACKGROUND, Occurrence
from vseg.recognition.crops import ObjectCrop, crop_object, scaled
from vseg.recognition.features import Vectors, working_image
from vseg.recognition.options import SamplingOptions
from vseg.results import Frame
from vseg.windows import window_around

MOST_VIEWS, MOST_EXEMPLARS = 1200, 64_000
"""Of all classes together, and of all backgrounds. They bound the model."""
MARGIN = 24
"""Working pixels around an object, for its patches and for turning it."""

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class TrainingView:
    """One look at an object, or at the background if `id` is 0."""

    label: int
    id: int
    exemplars: int


@dataclass(eq=False)
class TrainingSample:
    options: SamplingOptions
    descriptors: list[Vectors] = field(default_factory=list)
    offsets: list[Vectors] = field(default_factory=list)
    """Of each descriptor from the middle of its object, in working pixels."""
    labels: list[int] = field(default_factory=list)
    """Of each descriptor."""
    crops: list[ObjectCrop] = field(default_factory=list)
    crop_labels: list[int] = field(default_factory=list)

    def add(
        self, view: TrainingView, image: Pixels, small: Pixels, mask: Mask, random: Generator
    ) -> None:
        options = self.options
        descriptors, offsets = _exemplars(small, mask, view.exemplars, random, options)
        self.descriptors.append(descriptors)
        self.offsets.append(offsets)
        self.labels += [view.label] * len(descriptors)
        if view.label == BACKGROUND:
            masks = [_patch_of(mask, random, options)]
        else:
            masks = [mask, _part_of(mask, random, options)]
        for shown in masks:
            self.crops.append(ObjectCrop.of(*_distort(*crop_object(image, shown), random, options)))
            self.crop_labels.append(view.label)


def plan_views(
    classes: Sequence[Sequence[Occurrence]], options: SamplingOptions
) -> dict[tuple[int, int], list[TrainingView]]:
    """The views to take in each run and frame."""
    plan = defaultdict(list)
    # A large object has more to remember, and one seen in few frames is less likely to be real.
    weights = [sum(math.sqrt(each.area) for each in seen) for seen in classes]
    frames = defaultdict(set)
    for label, (seen, weight) in enumerate(zip(classes, weights, strict=True), 1):
        share = (weight / sum(weights) + 1 / len(classes)) / 2
        variety = min(_variety(seen), options.most_variety)
        views = min(round(options.views * variety), MOST_VIEWS // len(classes))
        exemplars = int(min(options.exemplars, share * MOST_EXEMPLARS)) // views
        for each in _spread(seen, views, [each.area**options.area_power for each in seen]):
            plan[each.run, each.frame].append(TrainingView(label, each.id, exemplars))
        for each in seen:
            frames[each.run].add(each.frame)
    # Before anything moves, an object that stands in view would pass for background.
    runs = sorted(frames)[:MOST_VIEWS]
    views = min(options.views, MOST_VIEWS // len(runs))
    exemplars = min(options.exemplars, MOST_EXEMPLARS // len(runs)) // views
    for run in runs:
        for index in _spread(sorted(frames[run]), views):
            plan[run, index].append(TrainingView(BACKGROUND, 0, exemplars))
    return plan


def _variety(seen: Sequence[Occurrence]) -> float:
    """How many objects a class holds, counted in its most seen one."""
    areas: dict[tuple[int, int], int] = defaultdict(int)
    for each in seen:
        areas[each.run, each.id] += each.area
    return sum(areas.values()) / max(areas.values())


def take_sample(
    frames: Iterable[tuple[Frame, Sequence[TrainingView]]], options: SamplingOptions
) -> TrainingSample:
    sample, random = TrainingSample(options), np.random.default_rng(0)
    for frame, views in frames:
        if not views:
            continue
        small = working_image(frame.image).rgb
        for view in views:
            if (mask := frame.labels == view.id).any():
                sample.add(view, frame.image, small, mask, random)
    return sample


def _spread(items: Sequence[T], count: int, weights: Sequence[float] | None = None) -> list[T]:
    """`count` items at even steps of their weight, repeated if there are fewer."""
    ends = np.cumsum(np.ones(len(items)) if weights is None else weights)
    return [items[each] for each in ends.searchsorted((np.arange(count) + 0.5) * ends[-1] / count)]


def _exemplars(
    small: Pixels, mask: Mask, most: int, random: Generator, options: SamplingOptions
) -> tuple[Vectors, Vectors]:
    """Descriptors at random points of a mask, and their offsets from its middle."""
    size = small.shape[1], small.shape[0]
    cover = cast(Pixels, cv2.resize(mask * np.uint8(255), size, interpolation=cv2.INTER_AREA))
    cover *= np.uint8(255 // max(int(cover.max()), 1))  # A speck must survive the distortion.
    window = window_around(cover > 0, MARGIN)
    rgb, cover = _distort(small[window], cover[window], random, options)
    inside = np.argwhere(cover >= (int(cover.max()) + 1) // 2)[:, ::-1].astype(np.int32)
    points = random.choice(
        inside, min(most, math.ceil(len(inside) / options.pixels_per_exemplar)), False
    )
    lab = cast(Pixels, cv2.cvtColor(rgb, cv2.COLOR_RGB2Lab))
    return describe(lab, points), (points - inside.mean(axis=0)).astype(np.float32)


def _distort(
    rgb: Pixels, cover: Pixels, random: Generator, options: SamplingOptions
) -> tuple[Pixels, Pixels]:
    zoom, gain = np.exp(random.normal(0, (options.zoom_spread, options.gain_spread)))
    image = scaled(np.dstack([cv2.convertScaleAbs(rgb, alpha=gain), cover]), zoom)
    if random.random() < options.mirrored_share:
        image = cast(Pixels, cv2.flip(image, 1))
    height, width = image.shape[:2]
    turn = cv2.getRotationMatrix2D(
        (width / 2, height / 2), random.normal(0, options.turn_spread), 1
    )
    image = cast(
        Pixels, cv2.warpAffine(image, turn, (width, height), borderMode=cv2.BORDER_REFLECT)
    )
    return np.ascontiguousarray(image[..., :3]), image[..., 3]


def _part_of(mask: Mask, random: Generator, options: SamplingOptions) -> Mask:
    """One side of a straight cut, as when an object is half hidden or split in two."""
    y, x = np.nonzero(mask)
    angle = random.uniform(0, 2 * math.pi)
    depth = x * math.cos(angle) + y * math.sin(angle)
    hidden = depth > np.quantile(depth, random.uniform(*options.part_shares))
    part = mask.copy()
    part[y[hidden], x[hidden]] = False
    return part


def _patch_of(background: Mask, random: Generator, options: SamplingOptions) -> Mask:
    """A piece of the background of about an object's size."""
    y, x = np.unravel_index(random.choice(np.flatnonzero(background)), background.shape)
    axes = (
        np.ceil(random.uniform(*options.patch_radii, 2) * math.sqrt(background.size))
        .astype(int)
        .tolist()
    )
    patch = np.zeros(background.shape, np.uint8)
    cv2.ellipse(patch, (int(x), int(y)), axes, 0, 0, 360, 1, cv2.FILLED)
    return background & patch.view(np.bool_)
