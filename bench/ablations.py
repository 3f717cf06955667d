"""What each cue and scene rule is worth: the change in score when it is off.

python -m bench.ablations [DATA ...] [--rules NAME ...] [--frames N] [--lookahead N] [--propagate]

DATA is davis2016, cdnet2014, or a group or GROUP/CLIP of the scenes. A NAME is a rule
or a stage: pixels, footage (which needs clips with those troubles) or objects (which needs
--lookahead all). With --propagate, the first frame's true objects are followed instead, and the
rules are the cues of their outlines; the DATA composed then follows one of two movers.
"""

import argparse
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import islice
from statistics import fmean
from typing import NamedTuple, TypeAlias

import vseg
from bench import datasets
from bench.report import print_table
from bench.scenes import Scene, scenes
from vseg.arrays import Labels, Pixels
from vseg.engine.options import CONTEST, OUTLINE, REMNANT
from vseg.evaluation import cdnet_f, jaccard
from vseg.io import open_source
from vseg.propagation import Key
from vseg.segmentation import scenery, specks
from vseg.segmentation.tuning import (
    BLOBS,
    DISCOVERY,
    FOREGROUND,
    HINDSIGHT,
    LINKS,
    MOTION,
    PLATE,
    SHADOWS,
    SLIVERS,
)

NEVER = 1e6
"""A threshold that nothing reaches."""

Switches: TypeAlias = dict[str, tuple[object, dict[str, float]]]
"""For each rule: a stage's options, and the values that switch the rule off."""

PIXELS: Switches = {
    "mover discount": (MOTION.camera, {"mover_discount": 0}),
    "blank wall": (MOTION.camera, {"flat_votes": 0}),
    "standing camera": (MOTION.camera, {"still_share": NEVER}),
    "parallax": (MOTION.camera, {"parallax_ratio": NEVER}),
    "mild parallax": (MOTION.camera, {"mild_parallax": 0}),
    "advancing camera": (MOTION.camera, {"advance_speed": NEVER}),
    "flow spill": (MOTION.cues, {"nearby_share": 0}),
    "steadiness": (MOTION.cues, {"steadiness_weight": 0}),
    "pooling": (MOTION.cues, {"fade": 0}),
    "colour gain": (MOTION.odds, {"gain_weight": 0}),
    "flow consistency": (MOTION.odds, {"consistency_weight": 0}),
    "barrier": (MOTION.odds, {"barrier_weight": 0}),
    "slow movers": (MOTION.odds, {"slow_travel": NEVER}),
    "restless edge": (MOTION.odds, {"restless_weight": 0}),
    "dynamic background": (MOTION.odds, {"dynamic_consistency": NEVER}),
    "colour rarity": (MOTION.odds, {"rarity_weight": 0}),
    "plate": (PLATE, {"travel_speed": -1}),
    "low contrast": (PLATE, {"full_contrast": 1 / NEVER}),
    "relighting": (PLATE, {"relit_ratio": NEVER}),
    "shadows": (PLATE, {"shadow_depth": 0}),
    "smoke": (PLATE, {"haze_edge": 1 / NEVER}),
    "ghost outline": (PLATE, {"ghost_contrast": NEVER}),
    "stillness waiver": (PLATE, {"stillness_waiver": 0}),
    "local colour": (FOREGROUND, {"local_weight": 0}),
    "global colour": (FOREGROUND, {"global_weight": 0}),
    "camouflage": (FOREGROUND, {"camouflage_odds": -NEVER}),
    "plate over colour": (FOREGROUND, {"plate_discount": 0}),
    "cautious learning": (FOREGROUND, {"learning_period": 1}),
    "ground shadows": (SHADOWS, {"highest": 0}),
    "blank blobs": (scenery.OPTIONS, {"least_edge": 0}),
    "lane marks": (scenery.OPTIONS, {"aim": 0}),
}
FOOTAGE: Switches = {
    "denoising": (MOTION.restoration, {"blur_per_noise": 0}),
    "precipitation": (MOTION.restoration, {"speck_cover": NEVER}),
    "flicker bands": (MOTION.restoration, {"band_share": 0}),
    "black bars": (MOTION.overlays, {"black": -1}),
    "captions": (MOTION.overlays, {"stroke_contrast": 255}),
    "dissolves": (MOTION.shots, {"dissolve_share": NEVER}),
    "time-lapse": (MOTION.scene, {"time_lapse_unlinked": NEVER}),
    "slow motion": (MOTION.slow_motion, {"plain_speed": 0}),
    "specks": (specks.SPOTS, {"deviations": NEVER}),
}
OBJECTS: Switches = {
    "contest colour": (CONTEST, {"colour_weight": 0}),
    "contest velocity": (CONTEST, {"velocity_weight": 0}),
    "contest shape": (CONTEST, {"edge_slope": 0}),
    "contest growth": (CONTEST, {"growth_weight": 0}),
    "group scale": (CONTEST, {"rescaling": 0}),
    "occluder": (BLOBS, {"occluder": 0}),
    "motion groups": (MOTION, {"most_groups": 1}),
    "remnants": (REMNANT, {"area": 0}),
    "abreast": (DISCOVERY, {"abreast_frames": NEVER}),
    "turning body": (DISCOVERY, {"joint": 0}),
    "link colour": (LINKS, {"colour_weight": 0}),
    "slivers": (SLIVERS, {"stirring": 0}),
    "far movers": (SLIVERS, {"lasting": NEVER}),
    "parts": (HINDSIGHT, {"attached": NEVER}),
    "outlines": (HINDSIGHT, {"camera_speed": NEVER, "large": NEVER}),
    "following back": (HINDSIGHT, {"lead": -1}),
}
CUES_OF_OUTLINES: Switches = {
    "key looks": (OUTLINE.appearance, {"key_weight": 0}),
    "lasting looks": (OUTLINE.appearance, {"lasting_weight": 0}),
    "recent looks": (OUTLINE.appearance, {"recent_weight": 0}),
    "key match": (OUTLINE.reference, {"half_error": 1 / NEVER}),
    "speed": (OUTLINE.motion, {"speed_weight": 0}),
    "unexplained change": (OUTLINE.motion, {"unexplained_weight": 0}),
    "uncovered background": (OUTLINE.motion, {"uncovered": 0}),
    "gain over the camera": (OUTLINE.motion, {"gain_weight": 0}),
    "gain over surroundings": (OUTLINE.motion, {"layer_weight": 0}),
    "other movers": (OUTLINE.motion, {"sway_tolerance": NEVER}),
    "earlier masks": (OUTLINE, {"usual_weight": 0}),
    "round trip": (OUTLINE, {"half_round_trip": NEVER}),
    "doubt": (OUTLINE, {"doubt": NEVER}),
    "consensus": (OUTLINE, {"consensus": 0}),
}
STAGES = {"pixels": PIXELS, "footage": FOOTAGE, "objects": OBJECTS}
SWITCHES = PIXELS | FOOTAGE | OBJECTS | CUES_OF_OUTLINES


class Case(NamedTuple):
    name: str
    images: Iterable[Pixels]
    score: Callable[[list[vseg.Frame]], float]
    key: Key | None = None
    """What `propagate` starts from."""


@contextmanager
def without(rule: str) -> Iterator[None]:
    options, values = SWITCHES[rule]
    before = {name: getattr(options, name) for name in values}
    try:
        for name, value in values.items():
            object.__setattr__(options, name, value)  # They are frozen.
        yield
    finally:
        for name, value in before.items():
            object.__setattr__(options, name, value)


def clips(data: str, *, keyed: bool = False) -> Iterator[Case]:
    """Scored by J on DAVIS, F on CDnet, and a scene's first measure, or id_J if `keyed`."""
    group, _, only = data.partition("/")
    if group == "davis2016":
        for clip in datasets.davis([only] if only else datasets.DAVIS_12):
            key = clip.truths[0] if keyed else None
            yield Case(clip.name, clip.frames, partial(_mean_j, clip.truths), key)
    elif group == "composed":
        for clip in datasets.composed():
            if only in ("", clip.name):
                hosts = datasets.Lazy(lambda truth: truth == datasets.HOST_ID, clip.truths)
                yield Case(clip.name, clip.frames, partial(_mean_j, hosts), hosts[0])
    elif group == "cdnet2014":
        for clip in datasets.cdnet():
            if only in ("", clip.name):
                yield Case(clip.name, clip.frames, partial(_pooled_f, clip.truths))
    else:
        for scene in scenes(data):
            images = (frame.image for frame in open_source(scene.video))
            if keyed:
                yield Case(scene.name, images, partial(_followed_j, scene), scene.key("mask"))
            else:
                yield Case(scene.name, images, partial(_first_measure, scene))


def _mean_j(truths: Sequence[Labels], frames: list[vseg.Frame]) -> float:
    return 100 * fmean(map(jaccard, (frame.labels for frame in frames), truths))


def _pooled_f(truths: Sequence[Labels], frames: list[vseg.Frame]) -> float:
    return 100 * cdnet_f([frame.labels for frame in frames], truths[: len(frames)])


def _first_measure(scene: Scene, frames: list[vseg.Frame]) -> float:
    return next(iter(scene.score(frames).values()))


def _followed_j(scene: Scene, frames: list[vseg.Frame]) -> float:
    return scene.score(frames, prompted=True)["id_J"]


def worth(
    case: Case, rules: Sequence[str], length: int | None, lookahead: int | str
) -> list[float]:
    """The score with every rule, and then its change without each."""
    images = list(islice(case.images, length))
    run = partial(vseg.segment, images, lookahead=lookahead, threads=1)
    if case.key is not None:
        run = partial(vseg.propagate, images, {0: case.key}, threads=1)
    row = [case.score(list(run()))]
    for rule in rules:
        with without(rule):
            row.append(case.score(list(run())) - row[0])
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    everything = ["davis2016", "cdnet2014", "subjects", "fixed", "restless", "people"]
    parser.add_argument("data", nargs="*", default=everything)
    parser.add_argument("--rules", nargs="+", choices=[*SWITCHES, *STAGES])
    parser.add_argument("--frames", type=int, help="Use only this many of each clip.")
    parser.add_argument("--lookahead", default=20, type=lambda n: n if n == "all" else int(n))
    parser.add_argument(
        "--propagate", action="store_true", help="On davis2016, subjects or instances."
    )
    given = parser.parse_args()
    names = given.rules or (CUES_OF_OUTLINES if given.propagate else STAGES)
    rules = [rule for name in names for rule in STAGES.get(name, [name])]
    groups = [
        {
            case.name: worth(case, rules, given.frames, given.lookahead)
            for case in clips(data, keyed=given.propagate)
        }
        for data in given.data
    ]
    rows = []
    for at, rule in enumerate(["Nothing (the score)", *rules]):
        least, clip = min((row[at], name) for group in groups for name, row in group.items())
        means = (fmean(row[at] for row in group.values()) for group in groups)
        rows.append([rule, *means, f"{clip} {least:.1f}" if at and least < -0.05 else None])
    print_table(["Switched off", *given.data, "Loses most"], rows)


if __name__ == "__main__":
    main()
