"""What each cue and scene rule is worth: the change in score when it is off.

python -m bench.ablations [DATA ...] [--rules NAME ...] [--frames N] [--lookahead N] [--propagate]
                          [--root FOLDER]

DATA is davis2016, cdnet2014, or a group or GROUP/CLIP of the scenes. A NAME is a rule
or a stage: pixels, footage (which needs clips with those troubles) or objects (which needs
--lookahead all). With --propagate, the first frame's true objects are followed instead, and the
rules are the cues of their outlines; the DATA composed then follows one of two movers.
"""

import argparse
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import is_dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple, TypeAlias

import vseg
from bench import datasets
from bench.report import print_table
from bench.scene_scores import score
from bench.scenes import DEFAULT_ROOT, Scene, add_root_option, scenes
from vseg.arrays import Labels, Pixels
from vseg.evaluation import cdnet_f, jaccard
from vseg.io import open_source
from vseg.pipeline.config import Config
from vseg.propagation import Key

NEVER = 10**6
"""A threshold that nothing reaches."""

Switches: TypeAlias = dict[str, dict[str, float]]
"""For each rule, the values that switch it off, by their paths in `Config`."""

PIXELS: Switches = {
    "mover discount": {"motion.camera.mover_discount": 0},
    "blank wall": {"motion.camera.flat_votes": 0},
    "standing camera": {"motion.camera.still_share": NEVER},
    "parallax": {"motion.camera.parallax_ratio": NEVER},
    "mild parallax": {"motion.camera.mild_parallax": 0},
    "advancing camera": {"motion.camera.advance_speed": NEVER},
    "flow spill": {"motion.cues.nearby_share": 0},
    "steadiness": {"motion.cues.steadiness_weight": 0},
    "pooling": {"motion.cues.fade": 0},
    "colour gain": {"motion.odds.gain_weight": 0},
    "flow consistency": {"motion.odds.consistency_weight": 0, "motion.odds.enclosure_weight": 0},
    "barrier": {"motion.odds.barrier_weight": 0},
    "slow movers": {"motion.odds.slow_travel": NEVER},
    "enclosure": {"motion.odds.enclosure_weight": 0, "motion.odds.enclosure_waiver": 0},
    "restless edge": {"motion.odds.restless_weight": 0},
    "dynamic background": {"motion.odds.dynamic_consistency": NEVER},
    "colour rarity": {"motion.odds.rarity_weight": 0},
    "plate": {"foreground.plate.travel_speed": -1},
    "low contrast": {"foreground.plate.full_contrast": 1 / NEVER},
    "relighting": {"foreground.plate.relit_ratio": NEVER},
    "shadows": {"foreground.plate.shadow_depth": 0},
    "smoke": {"foreground.plate.haze_edge": 1 / NEVER},
    "ghost outline": {"foreground.plate.ghost_contrast": NEVER},
    "stillness waiver": {"foreground.plate.stillness_waiver": 0},
    "local colour": {"foreground.cut.local_weight": 0},
    "global colour": {"foreground.cut.global_weight": 0},
    "camouflage": {"foreground.cut.camouflage_odds": -NEVER},
    "plate over colour": {"foreground.cut.plate_discount": 0},
    "cautious learning": {"foreground.cut.learning_period": 1},
    "ground shadows": {"shadows.highest": 0},
    "blank blobs": {"foreground.scenery.least_edge": 0},
    "lane marks": {"foreground.scenery.aim": 0},
}
FOOTAGE: Switches = {
    "denoising": {"motion.restoration.blur_per_noise": 0},
    "precipitation": {"motion.restoration.speck_cover": NEVER},
    "flicker bands": {"motion.restoration.band_share": 0},
    "black bars": {"motion.overlays.black": -1},
    "captions": {"motion.overlays.stroke_contrast": 255},
    "dissolves": {"motion.shots.dissolve_share": NEVER},
    "time-lapse": {"motion.scene.time_lapse_unlinked": NEVER},
    "slow motion": {"motion.slow_motion.plain_speed": 0},
    "specks": {"foreground.spots.deviations": NEVER},
}
OBJECTS: Switches = {
    "contest colour": {"tracker.contest.colour_weight": 0},
    "contest velocity": {"tracker.contest.velocity_weight": 0},
    "contest shape": {"tracker.contest.edge_slope": 0},
    "link colour": {"tracker.link.colour_weight": 0},
    "figures": {"figures.least_height": NEVER},
    "slipping": {"slips.least_tracks": NEVER},
    "abreast": {"tracker.grouping.upright": 0},
    "single figure": {"tracker.grouping.single": 0},
    "limbs": {"tracker.association.limb_area": 0},
    "brief or slight": {"tracker.life_cycle.brief_reach": 0, "tracker.life_cycle.slight_reach": 0},
    "outlines": {"backward.camera_speed": NEVER, "backward.large": NEVER},
    "following back": {"backward.lead": -1},
    "scale": {"scale.most_zoom": 1},
}
CUES_OF_OUTLINES: Switches = {
    "key looks": {"outline.appearance.key_weight": 0},
    "lasting looks": {"outline.appearance.lasting_weight": 0},
    "recent looks": {"outline.appearance.recent_weight": 0},
    "key match": {"outline.reference.half_error": 1 / NEVER},
    "speed": {"outline.motion.speed_weight": 0},
    "unexplained change": {"outline.motion.unexplained_weight": 0},
    "uncovered background": {"outline.motion.uncovered": 0},
    "gain over the camera": {"outline.motion.gain_weight": 0},
    "gain over surroundings": {"outline.motion.layer_weight": 0},
    "other movers": {"outline.motion.sway_tolerance": NEVER},
    "earlier masks": {"outline.usual_weight": 0},
    "round trip": {"outline.half_round_trip": NEVER},
    "doubt": {"outline.doubt": NEVER},
    "consensus": {"outline.consensus": 0},
}
STAGES = {"pixels": PIXELS, "footage": FOOTAGE, "objects": OBJECTS}
SWITCHES = PIXELS | FOOTAGE | OBJECTS | CUES_OF_OUTLINES


class Case(NamedTuple):
    name: str
    images: Iterable[Pixels]
    score: Callable[[list[vseg.Frame]], float]
    key: Key | None = None
    """What `propagate` starts from."""


def without(rule: str) -> Config:
    config = Config()
    for path, value in SWITCHES[rule].items():
        config = changed(config, path, value)
    return config


def changed(options: Any, path: str, value: object) -> Any:
    """A copy of a dataclass, or of one of the core's structs, with `value` at a dotted `path`."""
    name, _, rest = path.partition(".")
    field = {name: changed(getattr(options, name), rest, value) if rest else value}
    return replace(options, **field) if is_dataclass(options) else options.replace(**field)


def clips(data: str, *, keyed: bool = False, root: Path = DEFAULT_ROOT) -> Iterator[Case]:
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
        for scene in scenes(data, root):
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
    return score(scene.folder, (frame.labels for frame in frames), prompted=True)["id_J"]


def worth(
    case: Case, rules: Sequence[str], length: int | None, lookahead: int | str
) -> list[float]:
    """The score with every rule, and then its change without each."""
    images = list(islice(case.images, length))
    run = partial(vseg.segment, images, lookahead=lookahead, threads=1)
    if case.key is not None:
        run = partial(vseg.propagate, images, {0: case.key}, threads=1)
    usual = case.score(list(run()))
    return [usual, *(case.score(list(run(config=without(rule)))) - usual for rule in rules)]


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
    add_root_option(parser)
    given = parser.parse_args()
    names = given.rules or (CUES_OF_OUTLINES if given.propagate else STAGES)
    rules = [rule for name in names for rule in STAGES.get(name, [name])]
    groups = [
        {
            case.name: worth(case, rules, given.frames, given.lookahead)
            for case in clips(data, keyed=given.propagate, root=given.root)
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
