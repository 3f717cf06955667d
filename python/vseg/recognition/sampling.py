"""A bounded sample of what each class, and the background, looks like in the runs."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar, cast

import cv2
import numpy as np
from numpy.random import Generator

from vseg._core.image import area_means
from vseg._core.labelling import measure_regions
from vseg._core.recognition import describe
from vseg.arrays import Labels, Mask, Pixels
from vseg.recognition.classes import BACKGROUND, Occurrence
from vseg.recognition.crops import ObjectCrop, crop_object, scaled, widest_margin
from vseg.recognition.features import Vectors, working_image
from vseg.recognition.options import SamplingOptions
from vseg.windows import Box, tightened, window

MOST_VIEWS, MOST_EXEMPLARS = 1200, 64_000
"""Of all classes together, and of all backgrounds. They bound the model."""
MARGIN = 24
"""Working pixels around an object, for its patches and for turning it."""
CUT_SAMPLES = 2000
"""Pixels of a mask that tell where a cut leaves a given share of it."""

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class TrainingView:
    """One look at an object, or at the background if `id` is 0."""

    label: int
    id: int
    exemplars: int


@dataclass(frozen=True, slots=True, eq=False)
class ViewSample:
    """What is learned from one view."""

    label: int
    descriptors: Vectors
    offsets: Vectors
    """Of each descriptor from the middle of its object, in working pixels."""
    crops: list[ObjectCrop]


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


def sample_views(
    image: Pixels,
    labels: Labels,
    views: Sequence[TrainingView],
    seed: int,
    options: SamplingOptions,
) -> list[ViewSample]:
    """Of one frame. Each frame has a `seed` of its own, so they can be taken in any order."""
    random, small, samples = np.random.default_rng(seed), working_image(image).rgb, []
    boxes = {id: region.box for id, region in measure_regions(labels).items()}
    for view in views:
        around = window(boxes[view.id]) if view.id in boxes else np.s_[0:, 0:]
        if not (own := labels[around] == view.id).any():
            continue
        mask = np.zeros(labels.shape, bool)
        mask[around] = own
        box, _ = tightened(boxes.get(view.id, (0, 0, 0, 0)), own)
        descriptors, offsets = _exemplars(
            *_reduced(small, mask, box), view.exemplars, random, options
        )
        near = window(box, widest_margin(box))
        if view.label == BACKGROUND:
            masks = [_patch_of(mask[near], random, options)]
        else:
            masks = [mask[near], _part_of(mask[near], random, options)]
        distorted = (_distort(*crop_object(image[near], each), random, options) for each in masks)
        crops = [ObjectCrop.of(*each) for each in distorted]
        samples.append(ViewSample(view.label, descriptors, offsets, crops))
    return samples


def _spread(items: Sequence[T], count: int, weights: Sequence[float] | None = None) -> list[T]:
    """`count` items at even steps of their weight, repeated if there are fewer."""
    ends = np.cumsum(np.ones(len(items)) if weights is None else weights)
    return [items[each] for each in ends.searchsorted((np.arange(count) + 0.5) * ends[-1] / count)]


def _reduced(small: Pixels, mask: Mask, box: Box) -> tuple[Pixels, Pixels]:
    """The working image around a mask with this box, and how far the mask covers it, up to 255."""
    size = small.shape[1], small.shape[0]
    scale = np.divide(size, mask.shape[::-1])
    left, top = np.maximum(np.floor(scale * box[:2]) - MARGIN, 0).astype(int).tolist()
    right, bottom = (
        np.minimum(np.ceil(scale * np.add(box[:2], box[2:])) + MARGIN, size).astype(int).tolist()
    )
    part = (left, top, right - left, bottom - top)
    shares = area_means(mask.view(np.uint8), size, part)
    # A speck must survive the distortion.
    return small[window(part)], np.rint(255 / shares.max() * shares).astype(np.uint8)


def _exemplars(
    rgb: Pixels, cover: Pixels, most: int, random: Generator, options: SamplingOptions
) -> tuple[Vectors, Vectors]:
    """Descriptors at random points that are covered, and their offsets from the middle."""
    rgb, cover = _distort(rgb, cover, random, options)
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
    image = cast(Pixels, cv2.cvtColor(cv2.convertScaleAbs(rgb, alpha=gain), cv2.COLOR_RGB2RGBA))
    image[..., 3] = cover
    image = scaled(image, zoom)
    if random.random() < options.mirrored_share:
        image = cast(Pixels, cv2.flip(image, 1))
    height, width = image.shape[:2]
    turn = cv2.getRotationMatrix2D(
        (width / 2, height / 2), random.normal(0, options.turn_spread), 1
    )
    image = cast(
        Pixels, cv2.warpAffine(image, turn, (width, height), borderMode=cv2.BORDER_REFLECT)
    )
    return cast(Pixels, cv2.cvtColor(image, cv2.COLOR_RGBA2RGB)), image[..., 3]


def _part_of(mask: Mask, random: Generator, options: SamplingOptions) -> Mask:
    """One side of a straight cut, as when an object is half hidden or split in two."""
    angle = random.uniform(0, 2 * math.pi)
    y, x = (np.arange(side, dtype=np.float32) for side in mask.shape)
    depth = x * math.cos(angle) + y[:, None] * math.sin(angle)
    depths = depth[mask]
    cut = np.quantile(
        depths[:: 1 + len(depths) // CUT_SAMPLES], random.uniform(*options.part_shares)
    )
    return np.asarray(mask & (depth <= cut))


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
