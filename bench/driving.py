"""Seeded street scenes, as tracks from a camera on a car. Metres; x is right, y down, z ahead."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from bench.trajectories import Sequence

SIZE, FOCAL_LENGTH = np.array([1240, 375]), 720  # Pixels, as in KITTI.
CAMERA_HEIGHT, CAR = 1.65, np.array([1.8, 1.5, 4.3])
RAYS, BACKGROUND_TRACKS = 4000, 350
SHORTEST_TRACK, SMALLEST_BODY = 5, 15

Array = NDArray[np.float64]


def driving(seed: int) -> Sequence:
    """A road between houses and parked cars, and up to three cars that lead, pass or cross.

    Tracks start anywhere, end where they are hidden, and drift in proportion to their speed. Each
    surface has its own density of tracks, and moving cars up to eight times the usual.
    """
    rng = np.random.default_rng(seed)
    frames, speed = int(rng.integers(12, 21)), rng.uniform(0.3, 1.2)
    turns, places = _camera(rng, frames, speed)
    cars = [_moving_car(rng, frames, speed) for _ in range(rng.integers(1, 4))]
    boxes = np.stack([*cars, *(np.tile(box, (frames, 1, 1)) for box in _street(rng))], axis=1)

    births = rng.integers(-frames // 2, frames - SHORTEST_TRACK, RAYS).clip(0)
    pixels = rng.uniform(-0.5, 0.5, (RAYS, 2)) * SIZE
    rays = np.einsum("nij,nj->ni", turns[births], np.c_[pixels / FOCAL_LENGTH, np.ones(RAYS)])
    reach, hit = _cast(places[births], rays, boxes[births])
    on_box = places[births] + reach[:, None] * rays - boxes[births, hit, 0]
    density = np.where(
        hit < len(cars), rng.uniform(1, 8), rng.uniform(0.5, 1.8, len(boxes[0]))[hit]
    )
    kept = np.flatnonzero(rng.random(RAYS) * RAYS < 1.6 * BACKGROUND_TRACKS * density)

    sights = on_box[kept, None] + boxes[:, hit[kept], 0].swapaxes(0, 1) - places
    local = np.einsum("fji,nfj->nfi", turns, sights)
    points = FOCAL_LENGTH * local[..., :2] / local[..., 2:].clip(0.1)
    seen = (_cast(places, sights, boxes)[0] > 0.999) & (np.abs(points) < SIZE / 2).all(axis=2)
    born = np.arange(frames) >= births[kept, None]
    seen = born & np.logical_and.accumulate((seen & (rng.random(seen.shape) > 0.03)) | ~born, 1)
    steps = np.linalg.norm(np.diff(points, axis=1, prepend=points[:, :1]), axis=2) * seen
    errors = (0.05 + 0.01 * steps[..., None]) * rng.standard_t(4, points.shape)
    points = np.where(seen[..., None], points + errors.cumsum(axis=1) + SIZE / 2, np.nan)

    bodies = np.where(hit[kept] < len(cars), hit[kept] + 1, 0)
    usable = seen.sum(axis=1) >= SHORTEST_TRACK
    usable &= np.bincount(bodies, usable)[bodies] >= SMALLEST_BODY
    truth = np.unique(bodies[usable], return_inverse=True)[1]
    return Sequence(f"street {seed}", points[usable].astype(np.float32), truth.astype(np.int32))


def _camera(rng: Generator, frames: int, speed: float) -> tuple[Array, Array]:
    """Its rotation and its place in each frame. It steers, and shakes a little."""
    yaw = np.arange(frames) * rng.normal(0, 0.005)
    angles = np.outer(yaw, (0, 1, 0)) + rng.normal(0, 0.001, (frames, 3)).cumsum(axis=0)
    places = speed * np.c_[np.sin(yaw), 0 * yaw, np.cos(yaw)].cumsum(axis=0)
    return Rotation.from_rotvec(angles).as_matrix(), places


def _standing(x: float, z: float, size: Array) -> Array:
    """The two corners of a box on the road."""
    low = np.array([x - size[0] / 2, CAMERA_HEIGHT - size[1], z])
    return np.array([low, low + size])


def _street(rng: Generator) -> list[Array]:
    boxes = [np.array([(-900, CAMERA_HEIGHT, -50), (900, 9, 400)])]
    boxes.append(_standing(0, rng.uniform(90, 300), np.array([2000, 200, 1])))
    for side in (-1, 1):
        for z in range(0, 80, 16):
            house = rng.uniform((6, 3, 8), (10, 12, 16))
            boxes.append(_standing(side * rng.uniform(11, 20), z, house))
            if rng.random() < 0.4:
                boxes.append(_standing(side * rng.uniform(5, 6.5), z + rng.uniform(0, 10), CAR))
    return boxes


def _moving_car(rng: Generator, frames: int, speed: float) -> Array:
    """Its box in each frame."""
    own = rng.uniform(0.4, 1.2)
    x, z, velocity, size = (
        (rng.uniform(-1, 3), rng.uniform(9, 18), (0, 0, speed * rng.uniform(0.7, 1.3)), CAR),
        (rng.uniform(-4, -2.8), rng.uniform(22, 40), (0, 0, -own), CAR),
        (rng.uniform(-9, 0), rng.uniform(22, 30), (own / 2, 0, 0), CAR[::-1]),
    )[rng.integers(3)]
    swerve = rng.normal(0, 0.002, (frames, 3)).cumsum(axis=0) + rng.normal(0, (0.02, 0, 0))
    return np.asarray(_standing(x, z, size) + (velocity + swerve).cumsum(axis=0)[:, None])


def _cast(origins: Array, rays: Array, boxes: Array) -> tuple[Array, NDArray[np.intp]]:
    """How many of its own lengths each ray runs until it meets a box, and which box that is."""
    crossings = (boxes - origins[..., None, None, :]) / rays[..., None, None, :]
    enters, leaves = crossings.min(axis=-2).max(axis=-1), crossings.max(axis=-2).min(axis=-1)
    reaches = np.where((enters > 0) & (enters <= leaves), enters, 1e4)
    return reaches.min(axis=-1), reaches.argmin(axis=-1)
