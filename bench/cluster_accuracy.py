"""Accuracy and time of `vseg.cluster` on labelled tracks, beside sequential OpenCV RANSAC."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import product

import cv2
import numpy as np
from numpy.typing import NDArray

import vseg
from bench import trajectories
from bench.driving import driving
from bench.report import print_table
from bench.trajectories import Sequence
from vseg.evaluation import score_labels

RANSAC_THRESHOLD = 8  # Pixels.
RANSAC_LEAST_SHARE = 0.15  # Of all tracks, for a further group when the count is not given.
TIMING_ROUNDS = 3
SEEDS = 5
THESIS = {  # Table 6.2: checkerboard, traffic and articulated with 2 motions, then with 3; all.
    "SSC, given (thesis)": (98.37, 99.42, 98.19, 97.4, 99.2, 98.9, 98.45),
    "AEM-b, found (thesis)": (91.89, 97.71, 92.44, 93.76, 97.78, 90.86, 93.66),
    "AEM-b+, found (thesis)": (93.52, 98.18, 95.37, 93.5, 98.01, 94.62, 94.8),
}

Method = Callable[[NDArray[np.float32], int | None], NDArray[np.int32]]


def ours(points: NDArray[np.float32], count: int | None, **options: str | int) -> NDArray[np.int32]:
    return vseg.cluster(points, n_motions=count, **options).labels


def sequential_ransac(points: NDArray[np.float32], count: int | None) -> NDArray[np.int32]:
    """Peel off affine motions from the first frame to the last; each track takes its best."""
    before, after = points[:, 0].copy(), points[:, -1].copy()
    left, errors = np.arange(len(points)), []
    least = 3 if count else RANSAC_LEAST_SHARE * len(points)
    while len(left) >= least and len(errors) != count:
        motion, flags = cv2.estimateAffine2D(
            before[left], after[left], ransacReprojThreshold=RANSAC_THRESHOLD
        )
        if motion is None or (errors and flags.sum() < least):
            break
        errors.append(np.linalg.norm(before @ motion[:, :2].T + motion[:, 2] - after, axis=1))
        left = left[flags.ravel() == 0]
    return np.argmin(errors, axis=0)


@dataclass(frozen=True)
class Outcome:
    """Percentages, with an entry for each sequence."""

    accuracy: NDArray[np.float64]
    right_count: NDArray[np.float64]


def measure(method: Method, sequences: list[Sequence], given: bool = False) -> Outcome:
    scores = [
        score_labels(method(each.points, each.count if given else None), each.truth)
        for each in sequences
    ]
    return Outcome(*100 * np.transpose([(s.accuracy, s.count_error == 0) for s in scores]))


def hopkins_table(sequences: list[Sequence]) -> None:
    kinds = list(product((2, 3), ("checkerboard", "traffic", "articulated")))
    kind_of = [kinds.index((s.count, trajectories.hopkins_category(s.name))) for s in sequences]
    methods: dict[str, Method] = {
        "rigid": ours,
        "aem": partial(ours, method="aem"),
        "aem+": partial(ours, method="aem+"),
        "RANSAC": sequential_ransac,
    }
    rows = []
    for (name, method), given in product(methods.items(), (False, True)):
        outcome = measure(method, sequences, given)
        means = np.bincount(kind_of, outcome.accuracy) / np.bincount(kind_of)
        right = None if given else outcome.right_count.mean()
        rows.append(
            [f"{name}, {'given' if given else 'found'}", *means, outcome.accuracy.mean(), right]
        )
    rows += [[name, *figures, None] for name, figures in THESIS.items()]
    header = [
        f"{category[:7].capitalize()}. {count}".replace("Traffic.", "Traffic")
        for count, category in kinds
    ]
    print_table(["Hopkins155", *header, "All", "Right count"], rows, digits=2)


def driving_table() -> None:
    streets = trajectories.kt3dmoseg()
    sets = {
        "KT3DMoSeg": streets,
        "With the movers thinned": [trajectories.with_thinned_movers(each) for each in streets],
    }
    rows = []
    for name, sequences in sets.items():
        methods = [partial(ours, seed=seed) for seed in range(SEEDS)]
        found, given = (
            [measure(method, sequences, given).accuracy.mean() for method in methods]
            for given in (False, True)
        )
        rows.append([name, np.mean(found), min(found), max(found), np.mean(given)])
    print_table([f"{SEEDS} seeds", "Count found", "Worst seed", "Best seed", "Count given"], rows)


def other_sets_table(hopkins: list[Sequence]) -> None:
    sets = {
        "Rendered streets": [driving(seed) for seed in range(100, 120)],
        "Sliding patches": [trajectories.sliding_patches(seed) for seed in range(100, 130)],
        "AdelaideRMF": trajectories.adelaidermf(),
        "Each Hopkins155 motion alone": [
            one for s in hopkins for one in trajectories.single_motions(s)
        ],
        "Hopkins155, first and last frame": [
            Sequence(s.name, s.points[:, [0, -1]], s.truth) for s in hopkins
        ],
        "10 bodies": [trajectories.rigid_bodies(seed) for seed in range(20)],
        "10 bodies that overlap": [
            trajectories.rigid_bodies(seed, overlap=True) for seed in range(20)
        ],
    }
    rows = []
    for name, sequences in sets.items():
        found, given = measure(ours, sequences), measure(ours, sequences, given=True)
        rows.append(
            [
                name,
                len(sequences),
                found.accuracy.mean(),
                found.right_count.mean(),
                given.accuracy.mean(),
            ]
        )
    print_table(["Data", "Sequences", "Count found", "Right count", "Count given"], rows)


def outlier_table(hopkins: list[Sequence]) -> None:
    rows = []
    for name, step in {"The sequence's own": None, "Normal, 2 px": 2.0}.items():
        shares = []
        for seed, clean in enumerate(hopkins):
            labels = ours(trajectories.with_random_walks(clean, seed, step).points, None)
            real, added = np.split(labels, [len(clean.truth)])
            shares.append((score_labels(real, clean.truth).accuracy, np.mean(added == -1)))
        rows.append([name, *100 * np.mean(shares, axis=0)])
    print_table(["Steps of the added tracks", "Real tracks right", "Added tracks -1"], rows)


def time_table(sequences: list[Sequence]) -> None:
    def milliseconds(method: Method) -> float:
        start = time.process_time()
        for sequence in sequences:
            method(sequence.points, None)
        return 1000 * (time.process_time() - start) / len(sequences)

    rounds = [(milliseconds(sequential_ransac), milliseconds(ours)) for _ in range(TIMING_ROUNDS)]
    baseline, rigid = np.min(rounds, axis=0)
    rows = [["Sequential RANSAC", baseline, 1.0], ["vseg.cluster", rigid, rigid / baseline]]
    print_table(["Hopkins155, count found", "CPU ms a sequence", "Ratio"], rows, digits=2)


def main() -> None:
    hopkins = trajectories.hopkins155()
    hopkins_table(hopkins)
    driving_table()
    other_sets_table(hopkins)
    outlier_table(hopkins)
    time_table(hopkins)


if __name__ == "__main__":
    main()
