"""The accuracy of `vseg.segment`: python -m bench.segment_accuracy [TABLE ...]"""

import argparse
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from statistics import fmean
from typing import Any
from unittest.mock import patch

import vseg
from bench import datasets, segment_baselines
from bench.report import print_table
from vseg.arrays import Labels, Pixels
from vseg.evaluation import cdnet_f, davis2016, davis2017, jaccard
from vseg.motion import transitions

Method = Callable[[Iterable[Pixels]], Iterator[Labels]]


def segmented(frames: Iterable[Pixels], **options: Any) -> Iterator[Labels]:
    return (frame.labels for frame in vseg.segment(frames, **options))


def davis() -> None:
    baselines = (segment_baselines.mog2, segment_baselines.flow_minus_homography)
    rows = []
    for clip in datasets.davis():
        ours, *theirs = (
            davis2016(run(clip.frames), clip.truths) for run in (segmented, *baselines)
        )
        rows.append([clip.name, 100 * ours.j, 100 * ours.f, *(100 * score.j for score in theirs)])
    print_table(["Clip", "J", "F", "MOG2, J", "Flow less a homography, J"], rows, mean=True)


def variants() -> None:
    cases: list[tuple[str, list[datasets.Clip], Method]] = [
        ("Cropped through the object", datasets.cropped_davis(), segmented),
        ("`lookahead=1`", datasets.davis(), partial(segmented, lookahead=1)),
        ('`preset="fast"`', datasets.davis(), partial(segmented, preset="fast")),
        ("`bear` and `surf`", datasets.davis(["bear", "surf"]), segmented),
    ]
    print_table(["Case", "J", "F"], [[name, *_mean_scores(*case)] for name, *case in cases])


def enlarged() -> None:
    """J only: F takes longer than the segmentation at this size."""
    rows = []
    for clip in datasets.enlarged_davis((1920, 1080)):
        ours = segmented(clip.frames)
        guided = (frame.labels for frame in vseg.propagate(clip.frames, {0: clip.truths[0]}))
        scores = [
            (jaccard(alone, truth), jaccard(helped, truth))
            for alone, helped, truth in zip(ours, guided, clip.truths, strict=True)
        ]
        rows.append([clip.name, *(100 * fmean(each) for each in zip(*scores[1:-1], strict=True))])
    print_table(["At 1920x1080", "`segment`, J", "`propagate`, J"], rows, mean=True)


def cdnet() -> None:
    methods = (segmented, segment_baselines.mog2, segment_baselines.knn)
    rows = [
        [clip.name, *(cdnet_f(method(clip.frames), clip.truths) for method in methods)]
        for clip in datasets.cdnet()
    ]
    print_table(["Clip", "vseg", "MOG2", "KNN"], rows, digits=3)


def composed() -> None:
    rows = []
    for clip in datasets.composed():
        score = davis2017(segmented(clip.frames), clip.truths)
        each = (100 * score.objects[id].j for id in (datasets.HOST_ID, datasets.GUEST_ID))
        rows.append([clip.name, 100 * score.j, *each, score.spare_ids])
    print_table(["Clip", "J", "Host", "Guest", "Spare ids"], rows, mean=True)


def groups() -> None:
    """What the tracks' motion groups add: the same runs with a single group."""
    with patch.object(transitions, "MOST_GROUPS", 1):
        single, _ = _mean_scores(datasets.davis(), segmented)
        pairs = [davis2017(segmented(clip.frames), clip.truths).j for clip in datasets.composed()]
    print_table(["Case", "DAVIS, J", "Composed, J"], [["One group", single, 100 * fmean(pairs)]])


def _mean_scores(clips: list[datasets.Clip], method: Method) -> tuple[float, float]:
    scores = [davis2016(method(clip.frames), clip.truths, skip_empty=True) for clip in clips]
    return 100 * fmean(score.j for score in scores), 100 * fmean(score.f for score in scores)


TABLES = {table.__name__: table for table in (davis, variants, enlarged, cdnet, composed, groups)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=f"Any of {', '.join(TABLES)}. Default: all.")
    for name in parser.parse_args().tables or TABLES:
        TABLES[name]()
