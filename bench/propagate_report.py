"""Whether `propagate` reports the objects that it gets wrong: python -m bench.propagate_report

A stretch is ten frames of one object, from its mask in the first frame. It counts as reported if
any of its frames is. Frames in which the object is rightly absent are left out of its J.
"""

from statistics import fmean

import numpy as np

from bench.report import print_table
from bench.scene_scores import read_truth
from bench.scenes import Scene, scenes
from vseg.evaluation import jaccard
from vseg.propagation import find_trouble

STRETCH, BAD, GOOD = 10, 0.3, 0.7


def stretches(scene: Scene) -> list[tuple[float, bool]]:
    """The mean J of each stretch, and whether it was reported."""
    frames = list(scene.run(prompt="mask"))
    truths = [read_truth(scene.folder, frame.index) for frame in frames]
    trouble, found = find_trouble(frames, [0]), []
    for id in (obj.id for obj in frames[0].objects):
        for first in range(1, len(frames) - STRETCH + 1, STRETCH):
            pairs = [
                (frames[i].labels == id, truths[i] == id) for i in range(first, first + STRETCH)
            ]
            if scores := [jaccard(*pair) for pair in pairs if np.any(pair)]:
                own = (each for each in trouble if each.id == id)
                found.append(
                    (fmean(scores), any(first <= t.last and t.first < first + STRETCH for t in own))
                )
    return found


if __name__ == "__main__":
    rows = [
        row
        for group in ("subjects", "instances")
        for scene in scenes(group)
        for row in stretches(scene)
    ]
    kinds = {
        f"J under {BAD}": [reported for j, reported in rows if j < BAD],
        f"J above {GOOD}": [reported for j, reported in rows if j > GOOD],
    }
    print_table(
        ["Stretches", "Count", "Reported, %"],
        [[k, len(v), 100 * fmean(v)] for k, v in kinds.items()],
    )
