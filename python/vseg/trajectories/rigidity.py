"""Do these points move as one rigid body? The SVD test of Zhao (2019), chapter 7.

Every function takes (N, F, 2) x and y in pixels, for two frames or more, or `Tracks`. Make the
matches of two frames into that with `np.stack([before, after], axis=1)`. Points that are not seen
in every frame take no part. The camera is taken to be affine: far away, for the body's depth.

Example:
    >>> body = rigidity.fit(points[rigidity.inliers(points)])  # doctest: +SKIP
    >>> belongs = body.residuals(new_points) < 1  # doctest: +SKIP
"""

from dataclasses import dataclass
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vseg import _core
from vseg.errors import VsegError
from vseg.trajectories.table import Positions, TrackTable

LEAST_POINTS = 4  # They span the three dimensions of a body, and any four fit one.
MAX_FRAMES = 1000  # The fit is cubic in their number.
PLANAR_RATIO = 3  # Depth that shows as less than so many residuals is taken for noise.
ROUNDING = 1e-5  # Of the points' extent.


class RigidFit:
    """The rigid motion that fits a set of points best. Make one with `fit`."""

    def __init__(self, core: _core.trajectories.SubspaceFit) -> None:
        self._core = core

    @property
    def residual(self) -> float:
        """The root mean square of the points' own residuals, in pixels: 0 for a rigid body."""
        return self._core.residual

    def residuals(self, points: TrackTable | ArrayLike) -> NDArray[np.float32]:
        """(N,) how far each point is from moving with the body; NaN unless seen in every frame.

        The unit is pixels in one coordinate, so on the body they are as large as the noise.
        """
        table, frames = _table(points, least=0), len(self._core.centre) // 2
        if table.shape[1] != frames:
            raise VsegError(f"the body was fitted to {frames} frames, not {table.shape[1]}")
        return self._core.residuals(table)


@dataclass(frozen=True)
class Rotation:
    """What two frames tell of a body's rotation. x is right, y is down and z is away.

    The body tilts about an axis in the image plane, and spins about z. The frames fix both but for
    the angle of tilt: a deep body that tilts little looks like a flat one that tilts much.
    """

    axis: float
    """The direction of the axis of tilt in the first frame, in radians from x towards y."""
    spin: float
    """The turn about z that follows the tilt, in radians from x towards y."""
    scale: float
    """The growth of the image. 1 under the thesis's orthographic camera."""
    tilt: float
    """The tilt in radians if the body is as deep as wide. Its negative fits the mirror image."""
    flattest_tilt: float
    """The tilt that needs the least depth, which the thesis proposes. It is usually too large."""
    planar: bool
    """No depth shows, so other axes and scales fit as well: a second degree of freedom."""

    def matrix(self, tilt: float | None = None) -> NDArray[np.float64]:
        """The 3x3 rotation for any angle of tilt; by default `self.tilt`."""
        tilt = self.tilt if tilt is None else tilt
        about_x = np.roll(_about_z(tilt), (1, 1), axis=(0, 1))
        return np.asarray(_about_z(self.axis + self.spin) @ about_x @ _about_z(-self.axis))


def fit(points: TrackTable | ArrayLike) -> RigidFit:
    """Fit one body to all the points, by least squares."""
    return RigidFit(_core.trajectories.SubspaceFit(_table(points)))


def score(points: TrackTable | ArrayLike) -> float:
    """How far the points are from moving as one body, in pixels. See `RigidFit.residual`."""
    return fit(points).residual


def inliers(points: TrackTable | ArrayLike, *, tolerance: float = 1.0) -> NDArray[np.bool_]:
    """(N,) flags for the largest body found, whose residuals are at most `tolerance` pixels."""
    if not isinstance(tolerance, Real) or not 0 < tolerance < np.inf:
        raise VsegError(f"tolerance must be a positive number of pixels, not {tolerance!r}")
    table = _table(points)
    flags = np.zeros(len(table), bool)
    flags[_core.trajectories.rigid_inliers(table, tolerance)] = True
    return flags


def rotation(points: TrackTable | ArrayLike) -> Rotation:
    """The body's rotation from the first frame to the last."""
    body = _core.trajectories.SubspaceFit(_table(_table(points, least=0)[:, [0, -1]]))
    spreads, axes = body.spreads, body.axes
    planar = bool(spreads[2] <= PLANAR_RATIO * spreads[3] + ROUNDING * spreads[0])
    # The null vector says that one coordinate, that along the axis, only changes by the scale.
    before, after = complex(*axes[3, :2]), -complex(*axes[3, 2:])
    if min(abs(before), abs(after)) < ROUNDING:
        return Rotation(axis=0.0, spin=0.0, scale=1.0, tilt=0.0, flattest_tilt=0.0, planar=True)
    # Across the axis, q = p cos(tilt) - z sin(tilt). If z is like p and unrelated to it, the tilt
    # is the angle between the vectors of all p and all q. The least sum of z^2 has a closed form.
    p = spreads * (axes[:, :2] @ (-before.imag, before.real))
    q = spreads * (axes[:, 2:] @ (-after.imag, after.real))
    area = np.sqrt(np.maximum((p @ p) * (q @ q) - (p @ q) ** 2, 0))
    return Rotation(
        axis=float(np.angle(before) % np.pi),
        spin=float(np.angle(after / before)),
        scale=abs(before) / abs(after),
        tilt=float(np.arctan2(area, p @ q)),
        flattest_tilt=float(
            2 * np.arctan2(np.linalg.norm(p - q) ** 0.5, np.linalg.norm(p + q) ** 0.5)
        ),
        planar=planar,
    )


def _about_z(angle: float) -> NDArray[np.float64]:
    cos, sin = np.cos(angle), np.sin(angle)
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])


def _table(points: TrackTable | ArrayLike, least: int = LEAST_POINTS) -> Positions:
    tracks = points if isinstance(points, TrackTable) else TrackTable.from_array(points)
    if not 2 <= tracks.n_frames <= MAX_FRAMES:
        raise VsegError(f"rigidity needs 2 to {MAX_FRAMES} frames, not {tracks.n_frames}")
    whole = int((tracks.lengths == tracks.n_frames).sum())
    if whole < least:
        raise VsegError(f"rigidity needs {least} points that are seen in every frame, not {whole}")
    return tracks.to_array()
