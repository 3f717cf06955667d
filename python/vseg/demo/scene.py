"""Render textured objects over a textured ground, with their true labels."""

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Literal

import cv2
import numpy as np
from numpy.typing import NDArray

from vseg.arrays import Labels, Pixels
from vseg.demo import textures
from vseg.demo.paths import Pose, Route, glide, through

HUE_STEP = 0.618  # The golden ratio keeps the default hues of any number of movers apart.
STILL = glide((0, 0))


@dataclass(frozen=True)
class Mover:
    """A flat, rigid, textured object."""

    route: Route
    """Its centre in the world. Outside the camera's view it is simply not seen."""
    _: KW_ONLY
    size: tuple[int, int] = (64, 48)
    """Width and height in pixels."""
    shape: Literal["ellipse", "box", "star"] = "ellipse"
    look: int | None = None
    """Movers with the same number look alike in any scene. By default, the mover's id."""


@dataclass(frozen=True)
class Scene:
    """A clip with ground truth. Iterating gives its images, so it can be passed to `segment`."""

    movers: Sequence[Mover] = ()
    """They have the ids 1, 2 and so on; a later one covers an earlier one."""
    _: KW_ONLY
    camera: Route = STILL
    """The world position of the image's top left corner; it turns about the image's centre."""
    size: tuple[int, int] = (320, 240)
    """Width and height in pixels."""
    length: int = 24
    noise: float = 0.0
    """Standard deviation of the sensor noise, in grey levels."""
    seed: int = 0
    """Chooses the ground and the noise."""

    def __len__(self) -> int:
        return self.length

    def __iter__(self) -> Iterator[Pixels]:
        return (self.render(index)[0] for index in range(self.length))

    def truths(self) -> Iterator[Labels]:
        """The true labels of each frame."""
        return (self._draw(index)[1] for index in range(self.length))

    def render(self, index: int) -> tuple[Pixels, Labels]:
        """One frame's (H, W, 3) RGB image and (H, W) true labels."""
        image, labels = self._draw(index)
        if self.noise:
            noise = np.random.default_rng([self.seed, index]).standard_normal(image.shape, "f")
            image = np.clip(image + self.noise * noise + 0.5, 0, 255).astype(np.uint8)
        return image, labels

    def _draw(self, index: int) -> tuple[Pixels, Labels]:
        x, y, angle = self.camera(index)
        width, height = self.size
        view = np.linalg.inv(_placement(Pose(x + width / 2, y + height / 2, angle), self.size))
        image = np.asarray(
            cv2.warpAffine(self._ground, view[:2], self.size, borderMode=cv2.BORDER_WRAP), np.uint8
        )
        labels = np.zeros((height, width), np.int32)
        for id, (mover, sprite) in enumerate(zip(self.movers, self._sprites, strict=True), 1):
            placement = view @ _placement(mover.route(index), mover.size)
            layer = cv2.warpAffine(sprite, placement[:2], self.size)
            covered = np.nonzero(layer[..., 3])
            colour, alpha = layer[covered][:, :3], layer[covered][:, 3:] / 255
            image[covered] = np.minimum(colour + (1 - alpha) * image[covered] + 0.5, 255)
            labels[layer[..., 3] > 127] = id
        return image, labels

    @cached_property
    def _ground(self) -> Pixels:
        return textures.ground(max(self.size) * 5 // 4, np.random.default_rng(self.seed))

    @cached_property
    def _sprites(self) -> list[Pixels]:
        return [
            _sprite(mover, id if mover.look is None else mover.look)
            for id, mover in enumerate(self.movers, 1)
        ]


def demo_scene() -> Scene:
    """Three objects under a panning camera: one turns, one stops, and one enters late."""
    star = Mover(glide((150, 105), (4.5, 0.4), spin=2.5), size=(140, 140), shape="star")
    box = Mover(through({0: (560, 280), 40: (400, 270)}), size=(130, 72), shape="box")
    ball = Mover(through({0: (-110, 300), 59: (290, 255)}), size=(84, 84))
    camera = glide((0, 0), (1.5, 0.2))
    return Scene([star, box, ball], camera=camera, size=(640, 360), length=60, noise=1.5)


def _placement(pose: Pose, size: tuple[int, int]) -> NDArray[np.float64]:
    """The 3x3 map from the pixels of a picture of `size`, centred at `pose`, to the world."""
    centre = (size[0] / 2, size[1] / 2)
    matrix = np.vstack([cv2.getRotationMatrix2D(centre, -pose.angle, 1), (0, 0, 1)])
    matrix[:2, 2] += (pose.x - centre[0], pose.y - centre[1])
    return np.asarray(matrix, np.float64)


def _sprite(mover: Mover, look: int) -> Pixels:
    """RGBA, with the colour multiplied by the alpha so that it interpolates without a fringe."""
    width, height = mover.size
    y, x = np.meshgrid(np.linspace(-1, 1, height), np.linspace(-1, 1, width), indexing="ij")
    inside = {
        "ellipse": np.hypot(x, y) <= 1,
        "box": np.full(x.shape, True),
        "star": np.hypot(x, y) <= 0.84 + 0.16 * np.cos(5 * np.arctan2(y, x)),
    }[mover.shape]
    colour = textures.paint(width, height, (look - 1) * HUE_STEP, np.random.default_rng(look))
    return np.asarray(np.dstack([colour, np.full(x.shape, 255)]) * inside[..., None], np.uint8)
