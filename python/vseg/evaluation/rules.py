"""The scores that `vseg eval` reports under each rule."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import add
from pathlib import Path
from statistics import fmean
from typing import Any, TypeAlias

import numpy as np

from vseg.errors import VsegError
from vseg.evaluation import mot
from vseg.evaluation.clip_scores import ClipScore, cdnet_f, davis2016, davis2017, davis2017_guided
from vseg.evaluation.folders import ClipFiles, pair_clips
from vseg.evaluation.frame_scores import sqd, sqed
from vseg.evaluation.identity_scores import IdentityScore

Scores: TypeAlias = dict[str, float]
ClipWatcher: TypeAlias = Callable[[Sequence[Any]], Iterable[Any]]
MOT = "mot"
COUNTS = ("frames", "objects", "spare_ids")  # Reported for each clip, and not averaged.
SPARE = -2  # Stands for an id that belongs to no true object, and so is always wrong.


@dataclass(frozen=True)
class Report:
    """What `vseg eval --json` prints."""

    rule: str
    clips: dict[str, Scores]
    mean: Scores
    """Over all the clips, in the benchmark's own way."""
    missing: list[str]
    """The true clips that have no result. With any, `mean` is not the data set's score."""


def score_files(result: Path, truth: Path, rule: str | None, watch: ClipWatcher = iter) -> Report:
    """Without a rule, the truth's layout chooses one. `watch` wraps the list of clips."""
    if rule not in (None, *RULES):
        raise VsegError(f"there is no rule {rule!r}; choose from {', '.join(RULES)}")
    for path in (path for path in (result, truth) if not path.exists()):
        raise VsegError(f"{path}: no such file or folder")
    if rule == MOT or (rule is None and (truth.is_file() or mot.holds_truth(truth))):
        return _score_boxes(result, truth, watch)
    clips, missing = pair_clips(result, truth, unsupervised=rule == "davis2017")
    rule = rule or ("cdnet" if all(clip.cdnet for clip in clips) else "davis2016")
    scores = {clip.name: _score_masks(clip, rule) for clip in watch(clips)}
    return Report(rule, scores, _mean(list(scores.values())), missing)


def _score_boxes(result: Path, truth: Path, watch: ClipWatcher) -> Report:
    def measures(score: IdentityScore) -> Scores:
        return {"IDF1": score.idf1, "HOTA": score.hota, "DetA": score.det_a, "AssA": score.ass_a}

    clips, missing = mot.pair_sequences(result, truth)
    scores = {clip.name: clip.score() for clip in watch(clips)}
    rows = {
        name: {"objects": score.objects, "ids": score.ids, **measures(score)}
        for name, score in scores.items()
    }
    return Report(MOT, rows, measures(reduce(add, scores.values())), missing)


def _score_masks(clip: ClipFiles, rule: str) -> Scores:
    try:
        return {"frames": len(clip.truth_files), **MASK_RULES[rule](clip)}
    except VsegError as error:
        raise VsegError(f"{clip.name}: {error}") from error


def _mean(clips: Sequence[Scores]) -> Scores:
    """The mean over clips or, as DAVIS 2017 has it, over their objects."""
    weights = [clip.get("objects", 1) for clip in clips]
    measures = (name for name in clips[0] if name not in COUNTS)
    return {name: fmean([clip[name] for clip in clips], weights) for name in measures}


def _merged(clip: ClipFiles) -> Scores:
    return _measures(clip, davis2016(clip.results(), clip.truths()), np.s_[1:-1])


def _matched(clip: ClipFiles) -> Scores:
    return _measures(clip, davis2017(clip.results(), clip.truths()), np.s_[:])


def _guided(clip: ClipFiles) -> Scores:
    clip = replace(clip, void=0)
    return _measures(clip, davis2017_guided(clip.results(), clip.truths()), np.s_[1:-1])


def _cdnet(clip: ClipFiles) -> Scores:
    return {"F": cdnet_f(clip.results(), clip.truths(cdnet=True))}


def _measures(clip: ClipFiles, score: ClipScore, frames: slice) -> Scores:
    """Add Thirde's measures, over the frames and the matching of ids that the rule used."""
    densities = []
    for result, truth in zip(clip.results(), clip.truths(), strict=True):
        if score.objects:
            renamed = np.where(result > 0, SPARE, 0)
            for true_id, match in score.objects.items():
                renamed[result == match.id] = true_id
        else:
            renamed, truth = np.minimum(result, 1), np.minimum(truth, 1)
        densities.append((sqd(renamed, truth), sqed(renamed, truth)))
    area, edge = np.mean(densities[frames], axis=0).tolist()
    counts = {"objects": len(score.objects), "spare_ids": score.spare_ids} if score.objects else {}
    return {**counts, "J": score.j, "F": score.f, "SQD": area, "SQED": edge}


MASK_RULES: Mapping[str, Callable[[ClipFiles], Scores]] = {
    "davis2016": _merged,
    "davis2017": _matched,
    "davis2017-guided": _guided,
    "cdnet": _cdnet,
}
RULES = (*MASK_RULES, MOT)
