"""What each rule is worth: the points by which it raises the mean, and the clips that it helps.

python -m bench.ablations [RULE|STAGE ...] [--on GROUP[/CLIP] ...] [--frames N] [--hard CASES]

A STAGE is pixels, footage, objects or outlines: the cues of `propagate`, which
follows the first frame's true masks. The clips are those of `bench.accuracy`, cut to N frames
unless a rule needs them whole. With CASES, the folder of `bench.hard_footage`, a rule that serves
one of those is scored on it instead.
"""

import argparse
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from bench import hard_footage
from bench.accuracy import ROOTS, LabelledClip, labelled_clips, means, on_all_cores
from bench.report import print_table
from bench.rules import CUES_OF_OUTLINES, RULES, STAGES
from vseg.pipeline.config import Config

FRAMES = 40
HELP = 2
"""A rule helps a clip that loses this many points without it."""


def gains(clip: LabelledClip, names: Sequence[str], length: int, keyed: bool) -> dict[str, float]:
    """The points that the clip loses without each rule."""
    lost = {}
    for whole in (False, True):
        if own := [name for name in names if (clip.group in RULES[name].whole) == whole]:
            score = partial(clip.score, None if whole else clip.start(length), keyed=keyed)
            usual = score()
            lost |= {name: usual - score(config=RULES[name].switched_off()) for name in own}
    return lost


def on_clips(names: Sequence[str], on: Sequence[str], length: int, keyed: bool) -> dict[str, list]:
    clips = labelled_clips(on, keyed=keyed) if names else []
    results = on_all_cores(partial(gains, names=names, length=length, keyed=keyed), clips)
    rows = {}
    for name in names:
        lost = {clip: results[clip][name] for clip in clips}
        helped = sorted((clip for clip in clips if lost[clip] >= HELP), key=lost.get, reverse=True)
        harmed = sum(points <= -HELP for points in lost.values())
        most = f"`{helped[0].name}` {lost[helped[0]]:.0f}" if helped else None
        rows[name] = [*means(lost), len(helped), harmed, most]
    return rows


def on_hard_footage(name: str, cases: Path) -> list:
    rule = RULES[name]
    configs = (Config(), rule.switched_off())
    results = (hard_footage.measure(cases / str(rule.case), config=each) for each in configs)
    with_it, without = (f"{100 * (score or 0):.0f} ({ids} ids)" for score, ids in results)
    return [*[None] * (len(ROOTS) + 3), f"`{rule.case}` {with_it}, without it {without}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("rules", nargs="*", help="Default: pixels and footage.")
    parser.add_argument("--on", nargs="+", default=[], metavar="GROUP[/CLIP]")
    parser.add_argument("--frames", type=int, default=FRAMES)
    parser.add_argument("--hard", type=Path, metavar="CASES")
    given = parser.parse_args()
    wanted = given.rules or ("pixels", "footage")
    names = list(dict.fromkeys(name for each in wanted for name in STAGES.get(each, [each])))
    if unknown := [name for name in names if name not in RULES]:
        parser.error(f"there is no rule {unknown[0]!r}; choose from {', '.join([*STAGES, *RULES])}")
    serving = [name for name in names if given.hard and RULES[name].case]
    rows = on_all_cores(partial(on_hard_footage, cases=given.hard), serving)
    for keyed in (False, True):
        own = [name for name in names if name not in rows and (name in CUES_OF_OUTLINES) == keyed]
        rows |= on_clips(own, given.on, given.frames, keyed)
    header = ["Rule", *ROOTS, "All", "Helps", "Harms", "Gains most"]
    print_table(header, [[name.capitalize(), *rows[name]] for name in names], digits=2)


if __name__ == "__main__":
    main()
