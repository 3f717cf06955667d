"""`vseg eval`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from vseg.cli.tables import print_table
from vseg.errors import VsegError


def command(
    result: Annotated[
        Path,
        typer.Argument(
            metavar="RESULT", help="A run, a folder of masks or of those, or track labels."
        ),
    ],
    truth: Annotated[
        Path,
        typer.Argument(
            metavar="TRUTH", help="A folder of true masks or a data set, or true track labels."
        ),
    ],
    rule: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="davis2016, davis2017, davis2017-guided or cdnet. "
            "Default: cdnet for its layout, otherwise davis2016.",
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not a table.")] = False,
) -> None:
    """Score a result against ground truth."""
    if not (result.is_file() and truth.is_file()):
        _score_masks(result, truth, rule, as_json)
    elif rule is None:
        _score_labels(result, truth, as_json)
    else:
        raise VsegError("--rule applies to folders of masks, not to files of track labels")


def _score_labels(result: Path, truth: Path, as_json: bool) -> None:
    from vseg.evaluation import score_labels
    from vseg.trajectories.label_files import paired_labels

    score = asdict(score_labels(*paired_labels(result, truth)))
    if as_json:
        print(json.dumps(score, indent=2))
    else:
        print_table(list(score), [list(score.values())])


def _score_masks(result: Path, truth: Path, rule: str | None, as_json: bool) -> None:
    from vseg.cli.progress import with_progress
    from vseg.evaluation.folders import pair_clips
    from vseg.evaluation.rules import default_rule, mean_scores, score_clip

    clips = pair_clips(result, truth)
    rule = rule or default_rule(clips)
    scored = with_progress(clips, len(clips), "eval", "clips")
    scores = {clip.name: score_clip(clip, rule) for clip in scored}
    mean = mean_scores(list(scores.values()))
    if as_json:
        print(json.dumps({"rule": rule, "clips": scores, "mean": mean}, indent=2))
        return
    columns = list(next(iter(scores.values())))
    rows = [*scores.items(), (f"mean of {len(clips)}", mean)] if len(clips) > 1 else scores.items()
    print_table(
        [f"clip ({rule})", *columns], [[name, *map(row.get, columns)] for name, row in rows]
    )
