"""Zhao's measures (6.4.3) for each kind of motion data and each method, on the DAVIS clips.

As in the thesis, a clip is cut to 31 frames. The masks label the tracks: one is on the object if
most of its points are.
"""

from collections import defaultdict
from itertools import product
from typing import get_args

import numpy as np

import vseg
from bench import datasets
from bench.report import print_table
from vseg.evaluation import LabelScore, score_labels
from vseg.trajectories.clustering.methods import Method
from vseg.trajectories.table import TrackLabels
from vseg.trajectories.video import Kind

FRAMES = 31


def true_labels(tracks: vseg.Tracks, masks: np.ndarray) -> TrackLabels:
    x, y = np.clip(tracks.points.round(), 0, np.array(masks.shape[:0:-1]) - 1).astype(int).T
    inside = np.bincount(tracks.owners, masks[tracks.frames, y, x] > 0)
    return (2 * inside > tracks.lengths).astype(np.int32)


def labelled_tracks(
    clip: datasets.Clip, kind: Kind, frames: int
) -> tuple[vseg.Tracks, TrackLabels]:
    tracks = vseg.track(clip.frames[:frames], kind=kind)
    return tracks, true_labels(tracks, np.array(list(clip.truths[:frames])))


def main() -> None:
    scores: dict[tuple[str, str], list[LabelScore]] = defaultdict(list)
    for clip, kind in product(datasets.davis(), get_args(Kind)):
        tracks, truth = labelled_tracks(clip, kind, FRAMES)
        scores[kind, "all in one group"].append(score_labels(0 * truth, truth))
        for method in get_args(Method):
            labels = vseg.cluster(tracks, method=method).labels
            scores[kind, method].append(score_labels(labels, truth))
    rows = [
        [
            ", ".join(names),
            *100 * np.mean([(s.accuracy, s.precision, s.recall, s.f) for s in clips], axis=0),
            np.mean([abs(s.count_error) for s in clips]),
            100 * np.mean([s.count_error == 0 for s in clips]),
        ]
        for names, clips in scores.items()
    ]
    header = [
        "Tracks, method",
        "Accuracy",
        "Precision",
        "Recall",
        "F",
        "Count error",
        "Right count",
    ]
    print_table(header, rows)


if __name__ == "__main__":
    main()
