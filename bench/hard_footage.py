"""`vseg.segment` on footage with the troubles of real cameras.

python -m bench.hard_footage CASES [NAME ...] [--lookahead N]

CASES holds one folder for each case, with frames/, truth/ (0 background, ids from 1, 255 not
scored) and case.json, which names the case's `measure` and its clean `reference`.
"""

import argparse
import json
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

import vseg
from bench.accuracy import on_all_cores
from bench.report import print_table
from bench.scenes import SEGMENT_COMMAND_DEFAULTS
from vseg.evaluation import VOID, cdnet_f, davis2017, jaccard
from vseg.io.palette import VOID_ID


def measure(case: Path, **options: Any) -> tuple[float | None, int]:
    """The score from 0 to 1, if the case has one, and the number of ids in its scored frames."""
    found, truths, ids = [], [], set()
    for frame in vseg.segment(case / "frames", threads=1, **(SEGMENT_COMMAND_DEFAULTS | options)):
        if (path := case / "truth" / f"{frame.stem}.png").exists():
            truth = np.asarray(Image.open(path), np.int16)
            truths.append(np.where(truth == VOID_ID, VOID, truth))
            found.append(np.where(truths[-1] == VOID, 0, frame.labels).astype(np.uint16))
            ids.update(obj.id for obj in frame.objects)
    scorers = {
        "F": lambda: cdnet_f(found, truths),
        "J": lambda: float(np.mean(list(map(jaccard, found, truths)))),
        "id_J": lambda: davis2017(found, truths).j,
    }
    kind = _facts(case)["measure"]
    return scorers[kind]() if kind in scorers else None, len(ids)


def _facts(case: Path) -> dict[str, Any]:
    return json.loads((case / "case.json").read_text())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", type=Path)
    parser.add_argument("names", nargs="*", help="Default: all that need no key frame.")
    parser.add_argument("--lookahead", default="all", type=lambda n: n if n == "all" else int(n))
    given = parser.parse_args()
    facts = {
        path.parent.name: _facts(path.parent)
        for path in sorted(given.cases.glob("*/case.json"))
        if not path.with_name("key.png").exists()
    }
    cases = [given.cases / name for name in given.names or facts]
    measured = on_all_cores(partial(measure, lookahead=given.lookahead), cases)
    results = {case.name: result for case, result in measured.items()}
    rows = [
        [
            name,
            facts[name]["measure"],
            *result,
            *results.get(facts[name]["reference"], (None, None)),
        ]
        for name, result in results.items()
    ]
    print_table(["Case", "Measure", "Score", "Ids", "Clean score", "Clean ids"], rows, digits=2)


if __name__ == "__main__":
    main()
