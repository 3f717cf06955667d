"""The labelled tracks that the clustering benchmarks score: public sets and seeded scenes."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from bench.datasets import data_folder
from vseg import Tracks

FOCAL_LENGTH = 800  # Pixels, in the synthetic scenes that have perspective.


@dataclass(frozen=True)
class Sequence:
    name: str
    points: NDArray[np.float32]
    """(N, F, 2) pixels, NaN where unseen."""
    truth: NDArray[np.int32]
    """(N,) groups from 0; -1 for outliers."""

    @property
    def count(self) -> int:
        return len(np.unique(self.truth[self.truth >= 0]))


def hopkins155() -> list[Sequence]:
    return _read("hopkins155/*/*_truth.mat", "_truth")


def kt3dmoseg() -> list[Sequence]:
    return _read("kt3dmoseg/*_Tracks.mat", "_Tracks")


def adelaidermf() -> list[Sequence]:
    return _read("adelaidermf/*.mat", "")


def hopkins_category(name: str) -> str:
    if name[0].isdigit() or name.startswith("three-cars"):
        return "checkerboard"
    traffic = name.startswith(("cars", "truck", "kanatani1", "kanatani2"))
    return "traffic" if traffic else "articulated"


def single_motions(sequence: Sequence) -> Iterator[Sequence]:
    for label in range(sequence.count):
        own = sequence.truth == label
        yield Sequence(f"{sequence.name}/{label}", sequence.points[own], sequence.truth[own] * 0)


def with_random_walks(sequence: Sequence, seed: int, step: float | None = None) -> Sequence:
    """Add 10% of tracks that start anywhere and walk at random.

    Their steps are drawn from the sequence's own, or from a normal distribution of `step` pixels.
    """
    rng, points = np.random.default_rng(seed), sequence.points
    shape = (len(points) // 10, points.shape[1])
    if step is None:
        steps = rng.choice(np.diff(points, axis=1).reshape(-1, 2), shape)
    else:
        steps = rng.normal(0, step, (*shape, 2))
    starts = rng.uniform(points.min(axis=(0, 1)), points.max(axis=(0, 1)), (shape[0], 1, 2))
    walks = (starts + steps.cumsum(axis=1)).astype(np.float32)
    return Sequence(sequence.name, np.r_[points, walks], np.r_[sequence.truth, [-1] * shape[0]])


def with_thinned_movers(sequence: Sequence) -> Sequence:
    """Keep a quarter of each mover's tracks, or about 20, so that density does not give it away."""
    shares = np.maximum(0.25, 20 / np.bincount(sequence.truth))[sequence.truth]
    kept = (sequence.truth == 0) | (np.random.default_rng(0).random(len(shares)) < shares)
    return Sequence(sequence.name, sequence.points[kept], sequence.truth[kept])


def rigid_bodies(
    seed: int,
    *,
    count: int = 10,
    size: int = 60,
    frames: int = 20,
    noise: float = 0.5,
    overlap: bool = False,
    perspective: bool = True,
) -> Sequence:
    """`count` clouds of `size` points, 100 pixels wide, each drifting and turning steadily.

    They start on a grid or, with `overlap`, anywhere in a 640x480 image.
    """
    rng, times = np.random.default_rng(seed), np.arange(frames)[:, None]
    bodies = []
    for index in range(count):
        cell = ((index % 4 - 1.5) * 170, (index // 4 - 1) * 170, 0)
        centre = rng.uniform(-1, 1, 3) * (250, 170, 0) if overlap else cell
        turns = Rotation.from_rotvec(times * rng.normal(0, 0.02, 3)).as_matrix()
        cloud = np.einsum("fij,nj->nfi", turns, rng.uniform(-50, 50, (size, 3)))
        cloud += centre + times * rng.normal(0, 2.5, 3)
        bodies.append(cloud[..., :2] / (1 + perspective * cloud[..., 2:] / FOCAL_LENGTH))
    points = (
        np.concatenate(bodies)
        + np.array((320, 240))
        + rng.normal(0, noise, (count * size, frames, 2))
    )
    return Sequence(f"scene {seed}", points.astype(np.float32), np.repeat(np.arange(count), size))


def sliding_patches(seed: int) -> Sequence:
    """Two to six flat patches of one size that slide apart; in a third, before a background.

    The noise is none, independent, or adds up along a track.
    """
    rng = np.random.default_rng(seed)
    count, size, frames = rng.integers(2, 7), rng.choice([30, 50, 120]), rng.choice([2, 8, 15, 25])
    truth = np.repeat(np.arange(count), size)
    starts = rng.uniform(0, 110, (len(truth), 2)) + np.c_[truth % 3, truth // 3] * 170 + 80
    if seed % 3 == 0:
        ground = rng.uniform(0, (640, 480), (4 * size, 2))
        cells, inside = np.divmod(ground - 80, 170)
        covered = (inside < 110).all(1) & (cells >= 0).all(1) & (cells @ (1, 3) < count)
        starts, truth = np.r_[starts, ground[~covered]], np.r_[truth, [count] * (~covered).sum()]
    headings = 2 * np.pi * (rng.permutation(count + 1) / (count + 1) + rng.random())
    velocities = rng.uniform(2, 6, (count + 1, 1)) * np.c_[np.cos(headings), np.sin(headings)]
    errors = rng.normal(0, rng.choice([0, 0.1, 0.1, 0.3]), (len(truth), frames, 2))
    points = starts[:, None] + velocities[truth, None] * np.arange(frames)[:, None]
    points += errors.cumsum(axis=1) / 2 if seed % 2 else errors
    return Sequence(f"patches {seed}", points.astype(np.float32), truth.astype(np.int32))


def _read(pattern: str, suffix: str) -> list[Sequence]:
    paths = sorted(data_folder().glob(pattern))
    if not paths:
        raise SystemExit(f"{data_folder()} has no {pattern}")
    files = {path.stem.removesuffix(suffix): Tracks.read(path) for path in paths}
    return [Sequence(name, tracks.to_array(), tracks.labels) for name, tracks in files.items()]
