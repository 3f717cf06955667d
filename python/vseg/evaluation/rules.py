"""The scores that `vseg eval` reports under each rule."""

from collections.abc import Callable, Mapping, Sequence
from statistics import fmean
from typing import TypeAlias

import numpy as np

from vseg.errors import VsegError
from vseg.evaluation.clip_scores import ClipScore, cdnet_f, davis2016, davis2017, davis2017_guided
from vseg.evaluation.folders import ClipFiles
from vseg.evaluation.frame_scores import sqd, sqed

Scores: TypeAlias = dict[str, float]
COUNTS = ("frames", "objects", "spare_ids")  # Reported for each clip, and not averaged.
SPARE = -2  # Stands for an id that belongs to no true object, and so is always wrong.


def default_rule(clips: Sequence[ClipFiles]) -> str:
    return "cdnet" if all(clip.cdnet for clip in clips) else "davis2016"


def score_clip(clip: ClipFiles, rule: str) -> Scores:
    if rule not in RULES:
        raise VsegError(f"there is no rule {rule!r}; choose from {', '.join(RULES)}")
    try:
        return {"frames": len(clip.truth_files), **RULES[rule](clip)}
    except VsegError as error:
        raise VsegError(f"{clip.name}: {error}") from error


def mean_scores(clips: Sequence[Scores]) -> Scores:
    """The mean over clips or, as DAVIS 2017 has it, over their objects."""
    weights = [clip.get("objects", 1) for clip in clips]
    measures = (name for name in clips[0] if name not in COUNTS)
    return {name: fmean([clip[name] for clip in clips], weights) for name in measures}


def _merged(clip: ClipFiles) -> Scores:
    return _measures(clip, davis2016(clip.results(), clip.truths()), np.s_[1:-1])


def _matched(clip: ClipFiles) -> Scores:
    return _measures(clip, davis2017(clip.results(), clip.truths()), np.s_[:])


def _guided(clip: ClipFiles) -> Scores:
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


RULES: Mapping[str, Callable[[ClipFiles], Scores]] = {
    "davis2016": _merged,
    "davis2017": _matched,
    "davis2017-guided": _guided,
    "cdnet": _cdnet,
}
