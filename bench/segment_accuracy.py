"""The accuracy of `vseg.segment`: python -m bench.segment_accuracy [TABLE ...]"""

import argparse
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from statistics import fmean
from typing import Any

import vseg
from bench import datasets, segment_baselines
from bench.report import print_table
from vseg.arrays import Labels, Pixels
from vseg.evaluation import cdnet_f, davis2016, davis2017, jaccard

Method = Callable[[Iterable[Pixels]], Iterator[Labels]]


def segmented(frames: Iterable[Pixels], **options: Any) -> Iterator[Labels]:
    return (frame.labels for frame in vseg.segment(frames, **{"lookahead": "all", **options}))


streamed = partial(segmented, lookahead=20)


def davis() -> None:
    rows = []
    for clip in datasets.davis():
        scores = (davis2016(run(clip.frames), clip.truths) for run in (segmented, streamed))
        rows.append([clip.name, *(100 * value for each in scores for value in (each.j, each.f))])
    print_table(["Clip", "J", "F", "Streaming, J", "F"], rows, mean=True)


def baselines() -> None:
    clips, fixed = datasets.davis(), datasets.cdnet()
    methods = (segment_baselines.mog2, segment_baselines.flow_minus_homography)
    print_table(
        ["Baseline", "J", "F"], [[each.__name__, *_mean_scores(clips, each)] for each in methods]
    )
    rows = [
        [each.__name__, *(cdnet_f(each(clip.frames), clip.truths) for clip in fixed)]
        for each in (segment_baselines.mog2, segment_baselines.knn)
    ]
    print_table(["Baseline", *(clip.name for clip in fixed)], rows, digits=3)


def variants() -> None:
    cases: list[tuple[str, list[datasets.Clip], Method]] = [
        ("Cropped through the object", datasets.cropped_davis(), streamed),
        ("`lookahead=1`", datasets.davis(), partial(segmented, lookahead=1)),
        ('`preset="fast"`', datasets.davis(), partial(streamed, preset="fast")),
        ("`bear` and `surf`", datasets.davis(["bear", "surf"]), streamed),
    ]
    print_table(["Case", "J", "F"], [[name, *_mean_scores(*case)] for name, *case in cases])


def enlarged() -> None:
    """J only: F takes longer than the segmentation at this size."""
    rows = []
    for clip in datasets.enlarged_davis((1920, 1080)):
        ours = streamed(clip.frames)
        guided = (frame.labels for frame in vseg.propagate(clip.frames, {0: clip.truths[0]}))
        scores = [
            (jaccard(alone, truth), jaccard(helped, truth))
            for alone, helped, truth in zip(ours, guided, clip.truths, strict=True)
        ]
        rows.append([clip.name, *(100 * fmean(each) for each in zip(*scores[1:-1], strict=True))])
    print_table(["At 1920x1080", "`segment`, J", "`propagate`, J"], rows, mean=True)


def cdnet() -> None:
    methods = (segmented, streamed)
    rows = [
        [clip.name, *(cdnet_f(method(clip.frames), clip.truths) for method in methods)]
        for clip in datasets.cdnet()
    ]
    print_table(["Clip", "Whole shot", "Streaming"], rows, digits=3)


def composed() -> None:
    rows = []
    for clip in datasets.composed():
        score, live = (davis2017(run(clip.frames), clip.truths) for run in (segmented, streamed))
        each = (100 * score.objects[id].j for id in (datasets.HOST_ID, datasets.GUEST_ID))
        rows.append([clip.name, 100 * score.j, *each, score.spare_ids, 100 * live.j])
    print_table(["Clip", "J", "Host", "Guest", "Spare ids", "Streaming, J"], rows, mean=True)


def _mean_scores(clips: list[datasets.Clip], method: Method) -> tuple[float, float]:
    scores = [davis2016(method(clip.frames), clip.truths, skip_empty=True) for clip in clips]
    return 100 * fmean(score.j for score in scores), 100 * fmean(score.f for score in scores)


TABLES = {
    table.__name__: table for table in (davis, variants, enlarged, cdnet, composed, baselines)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=f"Any of {', '.join(TABLES)}. Default: all.")
    for name in parser.parse_args().tables or TABLES:
        TABLES[name]()
