"""Rendered footage for `bench.measure`: a road under a slanted camera, and a tethered animal."""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from vseg.arrays import Pixels
from vseg.demo import Mover, Pose, Scene, textures

FPS, NOISE = 25, 2.0  # The noise is in grey levels.

ROAD_SIZE, FOCAL_LENGTH = (640, 360), 700  # Pixels.
CAMERA_HEIGHT, CAMERA_TILT = 8.0, np.radians(18)
CAR_SIZE = (1.8, 4.2, 1.4)  # Metres across, along and up.
CARS = ((-3.5, 62.0, -14.0), (3.5, 4.0, 11.0), (0.0, 110.0, -22.0))
"""Each one's lane, its distance at the start, and its speed away from the camera."""
FACES = ((0, 1, 5, 4), (2, 0, 4, 6), (1, 3, 7, 5), (4, 5, 7, 6))  # Near, left, right and top.

WALK = {0: (60, 170), 2: (200, 190), 5: (200, 190), 6.4: (250, 110), 8: (250, 110), 10: (110, 90)}
"""The animal's place at these seconds."""
RESTS = ((2, 5), (6.4, 8))


def pixels_of(places: ArrayLike) -> NDArray[np.float64]:
    """Of (N, 3) metres: to the right, away from the camera, and up."""
    x, y, z = (np.asarray(places) - (0, 0, CAMERA_HEIGHT)).T
    sin, cos = np.sin(CAMERA_TILT), np.cos(CAMERA_TILT)
    seen = np.column_stack([x, -y * sin - z * cos]) / (y * cos - z * sin)[:, None]
    return FOCAL_LENGTH * seen + np.divide(ROAD_SIZE, 2)


def road(seconds: float, seed: int) -> Iterator[Pixels]:
    """Cars are painted boxes, drawn at twice the size for smooth edges."""
    rng = np.random.default_rng(seed)
    size = (2 * ROAD_SIZE[0], 2 * ROAD_SIZE[1])
    square = np.float32([(0, 0), (64, 0), (64, 64), (0, 64)])
    floor = 2 * pixels_of(np.column_stack([square / 32 + (0, 20), np.zeros(4)])) + 0.5
    placing = cv2.getPerspectiveTransform(square, np.float32(floor))
    meadow = textures.ground(512, rng)
    empty = cv2.warpPerspective(meadow, placing, size, borderMode=cv2.BORDER_WRAP)
    coats = [textures.paint(64, 64, hue, rng) for hue in (0.0, 0.6, 0.85)]
    box = np.array([(x, y, z) for z in (0, 1) for y in (0, 1) for x in (-0.5, 0.5)]) * CAR_SIZE
    for time in np.arange(0, seconds, 1 / FPS):
        image = empty.copy()
        cars = [(start + speed * time, lane) for lane, start, speed in CARS]
        for (distance, lane), coat in sorted(zip(cars, coats, strict=True), key=lambda c: -c[0][0]):
            corners = np.float32(2 * pixels_of(np.add(box, (lane, max(distance, 0), 0))) + 0.5)
            for face in corners[np.array(FACES)]:
                if cv2.contourArea(face, oriented=True) < -1:  # It faces the camera.
                    placing = cv2.getPerspectiveTransform(square, face)
                    cv2.warpPerspective(
                        coat, placing, size, image, borderMode=cv2.BORDER_TRANSPARENT
                    )
        yield _noisy(cv2.resize(image, ROAD_SIZE, interpolation=cv2.INTER_AREA), rng)


def trial(seed: int) -> Iterator[Pixels]:
    """A cable of 2 pixels hangs from the top of the picture, and sways by 10."""

    def place(index: int) -> Pose:
        x, y = (np.interp(index / FPS, list(WALK), each) for each in np.transpose([*WALK.values()]))
        return Pose(x, y, -20)

    rng, along = np.random.default_rng(seed), np.linspace(0, 1, 30)[:, None]
    scene = Scene([Mover(place, size=(52, 24))], length=max(WALK) * FPS, seed=seed)
    for index, image in enumerate(scene):
        body = np.array(place(index)[:2])
        bend = 10 * np.sin(6 * index / FPS) * np.sin(np.pi * along) * (1, 0.4)
        cable = np.round(16 * (body + ((160, -5) - body) * along + bend)).astype(np.int32)
        yield _noisy(cv2.polylines(image, [cable], False, (20, 20, 20), 2, cv2.LINE_AA, 4), rng)


def _noisy(image: Pixels, rng: np.random.Generator) -> Pixels:
    return np.clip(image + NOISE * rng.standard_normal(image.shape, "f") + 0.5, 0, 255).astype("B")
