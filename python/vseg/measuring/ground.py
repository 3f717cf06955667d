"""The floor's plane, from pixels whose places on it are known."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self, TypeAlias

import cv2
import numpy as np
from numpy.typing import ArrayLike

from vseg.errors import VsegError
from vseg.measuring.shapes import Coordinates, check_inside
from vseg.motion.camera import Homography, Points, mapped

GroundPoints: TypeAlias = Mapping[Coordinates, Coordinates] | Iterable[ArrayLike]
"""Each pixel's x and y, with its place on the floor: as a mapping, as pairs or as four numbers."""

LEAST_PIXEL_SPREAD = 1.0  # Pixels across the points' line. Nobody clicks more exactly.
LEAST_ASPECT = 1e-3  # Of the places' spread across their line to that along it.
LEAST_RANK_MARGIN = 0.01  # Three of four points that are this near to a line fix no plane.
NO_PLANE = "the ground points cannot define a plane"


@dataclass(frozen=True, eq=False)
class Ground:
    pixels: Points
    places: Points
    homography: Homography
    """From the first frame to the floor. Its last row is positive below the horizon."""

    @classmethod
    def fit(cls, points: GroundPoints, shape: tuple[int, ...]) -> Self:
        """Check a user's points against frames of this shape."""
        pixels, places = _read(points)
        check_inside("ground", pixels, shape)
        if _lie_on_a_line(pixels, LEAST_PIXEL_SPREAD) or _lie_on_a_line(places, 0):
            raise VsegError(f"{NO_PLANE}: it takes four of which no three lie on one line")
        origin = places.mean(axis=0)  # OpenCV works in single precision, too little for a map grid.
        local, _ = cv2.findHomography(pixels, places - origin)
        depths = np.zeros(1) if local is None else pixels @ local[2, :2] + local[2, 2]
        if not (depths * depths[0] > 0).all():
            raise VsegError(
                f"{NO_PLANE}: the horizon would pass between them; are two places swapped?"
            )
        shift = np.array([[1, 0, origin[0]], [0, 1, origin[1]], [0, 0, 1]])
        return cls(pixels, places, shift @ local / depths.mean())

    @property
    def error(self) -> float:
        """The root mean square of the distances between the given places and the fitted ones."""
        misses = mapped(self.homography, self.pixels) - self.places
        return math.sqrt(np.square(misses).sum(axis=1).mean())

    @property
    def is_mirrored(self) -> bool:
        """Whether V runs up the page, as on a map, when U runs to the right."""
        return bool(np.linalg.det(self.homography) < 0)

    def describe_fit(self) -> str:
        if len(self.pixels) == 4:
            return "Error of the ground fit: 0, as with any 4 points. Add a fifth to check them."
        return (
            f"Error of the ground fit: {self.error:.3g} in the places' unit "
            f"(root mean square over {len(self.pixels)} points)."
        )


def on_floor(homography: Homography, points: ArrayLike) -> Points:
    """As `mapped`, but NaN for what is not below the horizon."""
    moved = np.asarray(points, np.float64) @ homography[:, :2].T + homography[:, 2]
    return np.asarray(moved[:, :2] / np.where(moved[:, 2:] > 0, moved[:, 2:], np.nan))


def _read(points: GroundPoints) -> tuple[Points, Points]:
    try:
        each = points.items() if isinstance(points, Mapping) else points
        table = np.array([np.array(point, np.float64).reshape(4) for point in each])
    except (ValueError, TypeError):
        raise VsegError("each ground point needs a pixel X,Y and its place U,V") from None
    if len(table) < 4:
        raise VsegError(f"{NO_PLANE}: it takes four or more, not {len(table)}")
    if not np.isfinite(table).all():
        raise VsegError("each ground point needs finite numbers")
    return table[:, :2], table[:, 2:]


def _lie_on_a_line(points: Points, least_spread: float) -> bool:
    """Whether all do, or all but one: then more than one homography leaves them in place."""
    directions, spreads, _ = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    if spreads[1] <= max(LEAST_ASPECT * spreads[0], least_spread * math.sqrt(len(points))):
        return True
    even = np.column_stack([math.sqrt(len(points)) * directions, np.ones(len(points))])
    equations = np.vstack([np.kron(np.cross(np.eye(3), point), point) for point in even])
    strengths = np.linalg.svd(equations, compute_uv=False)
    return bool(strengths[7] < LEAST_RANK_MARGIN * strengths[0])
