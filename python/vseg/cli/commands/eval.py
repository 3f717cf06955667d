"""`vseg eval`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from vseg.cli.tables import print_table

NAMES_SHOWN = 5


def command(
    result: Annotated[
        Path,
        typer.Argument(
            metavar="RESULT",
            help="A run, a folder of masks, MOT text, a folder of those, or track labels.",
        ),
    ],
    truth: Annotated[
        Path,
        typer.Argument(
            metavar="TRUTH",
            help="A folder of true masks, MOT text, a data set, or true track labels.",
        ),
    ],
    rule: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="davis2016, davis2017, davis2017-guided, cdnet or mot. "
            "Default: cdnet and mot for their layouts, otherwise davis2016.",
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not a table.")] = False,
) -> None:
    """Score a result against ground truth."""
    if rule is None and result.is_file() and truth.is_file() and truth.suffix.lower() != ".txt":
        _score_labels(result, truth, as_json)
    else:
        _score_clips(result, truth, rule, as_json)


def _score_labels(result: Path, truth: Path, as_json: bool) -> None:
    from vseg.evaluation import score_labels
    from vseg.trajectories.label_files import paired_labels

    score = asdict(score_labels(*paired_labels(result, truth)))
    if as_json:
        print(json.dumps(score, indent=2))
    else:
        print_table(list(score), [list(score.values())])


def _score_clips(result: Path, truth: Path, rule: str | None, as_json: bool) -> None:
    from vseg.cli.progress import with_progress
    from vseg.evaluation.rules import score_files

    report = score_files(
        result, truth, rule, lambda clips: with_progress(clips, len(clips), "eval", "clips")
    )
    if as_json:
        print(json.dumps(asdict(report), indent=2))
        return
    rows, count = list(report.clips.items()), len(report.clips)
    if count > 1:
        rows.append((f"{'all' if report.rule == 'mot' else 'mean of'} {count}", report.mean))
    columns = list(rows[0][1])
    print_table(
        [f"clip ({report.rule})", *columns], [[name, *map(row.get, columns)] for name, row in rows]
    )
    if missing := report.missing:
        names = ", ".join(missing[:NAMES_SHOWN] + ["..."] * (len(missing) > NAMES_SHOWN))
        print(
            f"\nThis is not the data set's score: there is no result for {len(missing)} of its "
            f"{count + len(missing)} clips ({names})."
        )
