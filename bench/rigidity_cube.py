"""The cube experiments of Zhao (2019): tables 7.1 and 7.2, and section 7.3.2.

The thesis leaves the sizes open. Here the cube is 200 pixels wide, and every noise point lies in
its volume and has a random rigid motion of its own, from the same range as the cube's.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from bench.report import print_table
from vseg import rigidity

SIDE, ROUNDS, POINTS = 200, 100, 100
MAX_ANGLE = np.pi / 4
CONDITIONS = {"exact": (0.0, 0.5), "0.3 px noise": (0.3, 1.0)}  # Noise and tolerance, in pixels.
NOISE_COUNTS, KNOWN_COUNTS = (0, 1, 5, 10, 20, 30, 40, 50), (4, 10, 20, 30, 50, 100)
THESIS_7_1 = (0.0, 0.15, 0.72, 1.45, 2.36, 3.23, 3.75, 4.69)  # False positives; it misses none.
THESIS_7_2 = (20.2, 14.2, 8.5, 7.3, 5.6, 4.4)
THESIS_ANGLES = (74.3, 74.3, 94.6)

Points = NDArray[np.float64]


def cube(rng: np.random.Generator, count: int) -> tuple[Points, Points]:
    """(count, 2, 2) matches on the faces of a moving cube, and its angles about x, y and z."""
    points = rng.uniform(-1, 1, (count, 3))
    points[np.arange(count), rng.integers(3, size=count)] = rng.choice((-1, 1), count)
    angles = rng.uniform(-MAX_ANGLE, MAX_ANGLE, 3)
    return _moved(points, angles, rng.uniform(-2, 2, 3)), angles


def strays(rng: np.random.Generator, count: int) -> Points:
    points, angles, shifts = rng.uniform(-1, 1, (3, count, 3))
    return _moved(points, MAX_ANGLE * angles, 2 * shifts) if count else np.empty((0, 2, 2))


def _moved(points: Points, angles: Points, shift: Points) -> Points:
    after = Rotation.from_euler("xyz", angles).apply(points) + shift
    return np.stack([points, after], axis=1)[..., :2] * SIDE / 2


def outlier_errors(
    rng: np.random.Generator, count: int, noise: float, tolerance: float
) -> tuple[int, int]:
    points = np.r_[cube(rng, POINTS)[0], strays(rng, count)]
    flags = rigidity.inliers(rng.normal(points, noise), tolerance=tolerance)
    return (~flags[:POINTS]).sum(), flags[POINTS:].sum()


def new_point_errors(
    rng: np.random.Generator, count: int, noise: float, tolerance: float
) -> tuple[int, int]:
    points = rng.normal(np.r_[cube(rng, count + POINTS)[0], strays(rng, POINTS)], noise)
    flags = rigidity.fit(points[:count]).residuals(points[count:]) <= tolerance
    return (~flags[:POINTS]).sum(), flags[POINTS:].sum()


def angle_errors(rng: np.random.Generator, choice: str) -> Points:
    """Absolute errors and true sizes of the three angles, for the nearer of the mirror images."""
    points, angles = cube(rng, POINTS)
    found = rigidity.rotation(points)
    mirrors = [found.matrix(sign * getattr(found, choice)) for sign in (1, -1)]
    errors = np.abs(Rotation.from_matrix(mirrors).as_euler("xyz") - angles)
    return np.array([errors[errors.sum(axis=1).argmin()], np.abs(angles)])


def main() -> None:
    rng = np.random.default_rng(0)
    tables = (
        ("Noise points", outlier_errors, NOISE_COUNTS, THESIS_7_1),
        ("Known points", new_point_errors, KNOWN_COUNTS, THESIS_7_2),
    )
    for title, errors, counts, thesis in tables:
        rows = []
        for name, condition in CONDITIONS.items():
            trials = [[errors(rng, count, *condition) for count in counts] for _ in range(ROUNDS)]
            missed, admitted = np.mean(trials, axis=0).T
            rows += [[f"FN, {name}", *missed], [f"FP, {name}", *admitted]]
        print_table([title, *map(str, counts)], [*rows, ["FP, thesis", *thesis]], digits=2)

    rows = []
    for choice in ("tilt", "flattest_tilt"):
        error, size = np.mean([angle_errors(rng, choice) for _ in range(10 * ROUNDS)], axis=0)
        rows.append([f"Error in degrees, {choice}", *np.degrees(error)])
        rows.append([f"Accuracy, {choice}", *100 * (1 - error / size)])
    print_table(["Angle about", "x", "y", "z"], [*rows, ["Accuracy, thesis", *THESIS_ANGLES]])


if __name__ == "__main__":
    main()
