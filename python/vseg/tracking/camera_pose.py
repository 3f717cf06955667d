"""Where the camera points, so that places in different frames can be compared."""

from dataclasses import dataclass
from typing import Self

from vseg.engine.moment import Moment


@dataclass(frozen=True, slots=True)
class CameraPose:
    """The similarity z -> scale * z + offset from a shot's first frame to this one."""

    scale: complex = 1
    offset: complex = 0

    def advanced(self, moment: Moment) -> Self:
        """From the frame before into this one."""
        height, width = moment.image.shape[:2]
        centre = complex(width, height) / 2
        spokes = [complex(x * width, y * height) / 4 for x in (-1, 1) for y in (-1, 1)]
        places = (centre + spoke for spoke in spokes)
        before = [z - complex(*moment.camera_shift((z.real, z.imag)).tolist()) for z in places]
        middle = sum(before) / len(before)
        scale = sum(
            (z - middle).conjugate() * spoke for z, spoke in zip(before, spokes, strict=True)
        )
        scale /= sum(abs(z - middle) ** 2 for z in before)
        return type(self)(scale * self.scale, centre + scale * (self.offset - middle))

    def to_scene(self, place: complex) -> complex:
        """Where a point of the background lay in the first frame."""
        return (place - self.offset) / self.scale

    def to_image(self, place: complex) -> complex:
        return self.scale * place + self.offset
