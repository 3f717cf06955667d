"""Fit the weights with which `vseg.cluster` merges pieces, and check them on sequences left out.

The core merges the pieces of labelled tracks as the truth allows, and lists the cues of every pair
in every round. The weights make a right merge, or stopping when none is left, the likeliest choice.
Copy them to `cpp/trajectories/clustering/options.h`.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from bench import cluster_video, datasets, trajectories
from bench.driving import driving
from bench.report import print_table
from bench.trajectories import Sequence
from vseg import _core

FOLDS, SEEDS = 4, 2
WINDOW = 24  # Frames of dense tracks that the core sees at a time.
USUAL_SHARE = 0.15  # Of the tracks. A wrong choice costs in proportion to those that it mislabels.
SATURATION = 0.3  # Bounds the loss of a round, since truths hold water and shadows.
RIDGE = 4e-3

Array = NDArray[np.float64]


def training_sets() -> dict[str, tuple[float, list[Sequence]]]:
    """Each set with its weight."""
    hopkins, streets = trajectories.hopkins155(), trajectories.kt3dmoseg()
    whole = [each for each in hopkins if "_g" not in each.name]
    return {
        "Hopkins155": (24, hopkins),
        "Its motions alone": (0.7, [one for s in whole for one in trajectories.single_motions(s)]),
        "Its ends": (0.7, [replace(s, points=s.points[:, [0, -1]]) for s in hopkins]),
        "KT3DMoSeg": (2.5, streets),
        "Backwards": (0.4, [replace(s, points=s.points[:, ::-1]) for s in streets]),
        "Its cars thinned": (0.4, [trajectories.with_thinned_movers(s) for s in streets]),
        "AdelaideRMF": (0.3, trajectories.adelaidermf()),
        "Rendered streets": (1, [driving(seed) for seed in range(40)]),
        "Bodies": (1, [trajectories.rigid_bodies(s, overlap=s % 2 > 0) for s in range(20)]),
        "Few bodies": (0.8, [_few_bodies(seed) for seed in range(100, 160)]),
        "Patches": (3, [trajectories.sliding_patches(seed) for seed in range(60)]),
        "Dense tracks": (3.5, [_window(clip) for clip in datasets.davis()]),
    }


def _few_bodies(seed: int) -> Sequence:
    return trajectories.rigid_bodies(
        seed,
        count=1 + seed % 5,
        size=(30, 60, 150)[seed % 3],
        frames=(8, 15, 30)[seed // 20 % 3],
        noise=(0, 0.2, 0.5, 1)[seed % 4],
        overlap=seed % 7 < 3,
    )


def _window(clip: datasets.Clip) -> Sequence:
    tracks, truth = cluster_video.labelled_tracks(clip, "dense", WINDOW)
    return Sequence(clip.name, tracks.to_array(), truth)


@dataclass(frozen=True)
class Round:
    """A row for each pair of pieces, and a last one for stopping."""

    cues: Array
    is_right: NDArray[np.bool_]
    costs: Array


def rounds(sequence: Sequence, seed: int = 0) -> Iterator[Round]:
    rows = _core.trajectories.merge_examples(sequence.points, sequence.truth.astype(np.int32), seed)
    for pairs in np.split(rows, np.flatnonzero(np.diff(rows[:, 0])) + 1) if len(rows) else ():
        right, stakes = pairs[:, 1] > 0, pairs[:, 2] / USUAL_SHARE
        stopping = stakes[right].sum() + 0.1 if right.any() else 1
        yield Round(
            np.r_[pairs[:, 3:], np.zeros((1, pairs.shape[1] - 3))],
            np.r_[right, not right.any()],
            np.r_[np.where(right, 1, stakes + 0.1), stopping].clip(max=3),
        )


class Problem:
    def __init__(self, examples: list[Round]) -> None:
        self._cues = np.vstack([each.cues for each in examples])
        self._is_right = np.concatenate([each.is_right for each in examples])
        self._costs = np.concatenate([each.costs for each in examples])
        self._rounds = np.repeat(np.arange(len(examples)), [len(each.costs) for each in examples])

    def losses(self, weights: Array) -> tuple[Array, Array]:
        """The loss of each round, and its slope against the log-odds of each row."""
        odds = self._costs * np.exp((self._cues @ weights).clip(-40, 40))
        total, right = (np.bincount(self._rounds, each) for each in (odds, odds * self._is_right))
        kept = (right / total) ** SATURATION
        slopes = odds * (1 / total[self._rounds] - self._is_right / right[self._rounds])
        return (1 - kept) / SATURATION, slopes * kept[self._rounds]

    def fit(self, start: Array, importance: Array) -> Array:
        ridge = RIDGE * self._cues.var(axis=0)

        def objective(weights: Array) -> tuple[float, Array]:
            losses, slopes = self.losses(weights)
            gradient = (slopes * importance[self._rounds]) @ self._cues + ridge * weights
            return float(importance @ losses + ridge @ weights**2 / 2), gradient

        return np.asarray(minimize(objective, start, jac=True, method="BFGS", tol=1e-3).x)


def main() -> None:
    sets = training_sets()
    entries = [
        # The sequences that are cut from one video are left out together.
        (each, name, weight / len(sequences), re.sub(r"_(g\d+|[ABC]|Clip\d+)|/\d", "", one.name))
        for name, (weight, sequences) in sets.items()
        for one in sequences
        for seed in range(SEEDS)
        for each in rounds(one, seed)
    ]
    problem = Problem([entry[0] for entry in entries])
    names, importance, videos = (np.array([entry[i] for entry in entries]) for i in (1, 2, 3))
    folds = np.unique(videos, return_inverse=True)[1] % FOLDS
    present = np.array(_core.trajectories.MERGE_WEIGHTS)
    fitted, left_out = problem.fit(present, importance), np.zeros(len(entries))
    for fold in range(FOLDS):
        weights = problem.fit(fitted, importance * (folds != fold))
        left_out[folds == fold] = problem.losses(weights)[0][folds == fold]
    columns = problem.losses(present)[0], problem.losses(fitted)[0], left_out
    rows = [
        [name, *(each[names == name].sum() / len(sequences) / SEEDS for each in columns)]
        for name, (_, sequences) in sets.items()
    ]
    print_table(["Loss a sequence", "Present weights", "Fitted", "Left out"], rows, digits=2)
    print(", ".join(f"{weight:.2f}f" for weight in fitted))


if __name__ == "__main__":
    main()
