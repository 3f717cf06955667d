"""What each cue and scene rule of `segment` is worth: the change in score when it is off.

python -m bench.ablations [DATA ...] [--rules NAME ...] [--frames N] [--lookahead N]

DATA is davis2016, cdnet2014, or a group or GROUP/CLIP of the scenes.
"""

import argparse
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from statistics import fmean

import vseg
from bench import datasets
from bench.report import print_table
from bench.scenes import scenes
from vseg.engine.options import CONTEST, REMNANT
from vseg.evaluation import cdnet_f, jaccard
from vseg.io import open_source
from vseg.motion import overlays, restoration, shots, slow_motion, transitions
from vseg.motion.transitions import CAMERA
from vseg.motion.window import CUES, ODDS, SCENE
from vseg.segmentation import foreground, scenery, specks
from vseg.segmentation.foreground import PLATE
from vseg.segmentation.tuning import BLOBS, DISCOVERY, HINDSIGHT, LINKS, SHADOWS, SLIVERS

NEVER = 1e6
"""A threshold that nothing reaches."""

SWITCHES: dict[str, tuple[object, dict[str, float]]] = {
    "mover discount": (CAMERA, {"mover_discount": 0}),
    "blank wall": (CAMERA, {"flat_votes": 0}),
    "standing camera": (CAMERA, {"still_share": NEVER}),
    "parallax": (CAMERA, {"parallax_ratio": NEVER}),
    "mild parallax": (CAMERA, {"mild_parallax": 0}),
    "advancing camera": (CAMERA, {"advance_speed": NEVER}),
    "flow spill": (CUES, {"nearby_share": 0}),
    "steadiness": (CUES, {"steadiness_weight": 0}),
    "pooling": (CUES, {"fade": 0}),
    "colour gain": (ODDS, {"gain_weight": 0}),
    "flow consistency": (ODDS, {"consistency_weight": 0}),
    "barrier": (ODDS, {"barrier_weight": 0}),
    "slow movers": (ODDS, {"slow_travel": NEVER}),
    "restless edge": (ODDS, {"restless_weight": 0}),
    "dynamic background": (ODDS, {"dynamic_consistency": NEVER}),
    "colour rarity": (ODDS, {"rarity_weight": 0}),
    "plate": (PLATE, {"travel_speed": -1}),
    "low contrast": (PLATE, {"full_contrast": 1 / NEVER}),
    "relighting": (PLATE, {"relit_ratio": NEVER}),
    "shadows": (PLATE, {"shadow_depth": 0}),
    "smoke": (PLATE, {"haze_edge": 1 / NEVER}),
    "ghost outline": (PLATE, {"ghost_contrast": NEVER}),
    "stillness waiver": (PLATE, {"stillness_waiver": 0}),
    "ghost colour": (foreground.OPTIONS, {"audit_odds": NEVER}),
    "local colour": (foreground.OPTIONS, {"local_weight": 0}),
    "global colour": (foreground.OPTIONS, {"global_weight": 0}),
    "camouflage": (foreground.OPTIONS, {"camouflage_odds": -NEVER}),
    "plate over colour": (foreground.OPTIONS, {"plate_discount": 0}),
    "cautious learning": (foreground.OPTIONS, {"learning_period": 1}),
    "denoising": (restoration.OPTIONS, {"blur_per_noise": 0}),
    "precipitation": (restoration.OPTIONS, {"speck_cover": NEVER}),
    "flicker bands": (restoration.OPTIONS, {"band_share": 0}),
    "black bars": (overlays.OPTIONS, {"black": -1}),
    "captions": (overlays.OPTIONS, {"stroke_contrast": 255}),
    "dissolves": (shots.OPTIONS, {"dissolve_share": NEVER}),
    "time-lapse": (SCENE, {"time_lapse_unlinked": NEVER}),
    "slow motion": (slow_motion.OPTIONS, {"plain_speed": 0}),
    "ground shadows": (SHADOWS, {"highest": 0}),
    "blank blobs": (scenery.OPTIONS, {"least_edge": 0}),
    "lane marks": (scenery.OPTIONS, {"aim": 0}),
    "specks": (specks.OPTIONS, {"deviations": NEVER}),
    # The engine's rules show their worth with --lookahead all.
    "contest colour": (CONTEST, {"colour_weight": 0}),
    "contest velocity": (CONTEST, {"velocity_weight": 0}),
    "contest shape": (CONTEST, {"edge_slope": 0}),
    "contest growth": (CONTEST, {"growth_weight": 0}),
    "group scale": (CONTEST, {"rescaling": 0}),
    "occluder": (BLOBS, {"occluder": 0}),
    "motion groups": (transitions, {"MOST_GROUPS": 1}),
    "remnants": (REMNANT, {"area": 0}),
    "abreast": (DISCOVERY, {"abreast_frames": NEVER}),
    "turning body": (DISCOVERY, {"joint": 0}),
    "link colour": (LINKS, {"colour_weight": 0}),
    "slivers": (SLIVERS, {"stirring": 0}),
    "parts": (HINDSIGHT, {"attached": NEVER}),
    "outlines": (HINDSIGHT, {"camera_speed": NEVER, "large": NEVER}),
    "following back": (HINDSIGHT, {"lead": -1}),
}
"""For each rule: a stage's options, and the values that switch the rule off."""

Scorer = Callable[[list[vseg.Frame]], float]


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


def clips(data: str) -> Iterator[tuple[Iterator, Scorer]]:
    """Each clip's images, and its score: J on DAVIS, F on CDnet, and a scene's first measure."""
    if data == "davis2016":
        for clip in datasets.davis():
            yield (
                iter(clip.frames),
                lambda frames, truths=clip.truths: (
                    100 * fmean(map(jaccard, (frame.labels for frame in frames), truths))
                ),
            )
    elif data == "cdnet2014":
        for clip in datasets.cdnet():
            yield (
                iter(clip.frames),
                lambda frames, truths=clip.truths: (
                    100 * cdnet_f([frame.labels for frame in frames], truths[: len(frames)])
                ),
            )
    else:
        for scene in scenes(data):
            yield (
                (frame.image for frame in open_source(scene.video)),
                lambda frames, scene=scene: next(iter(scene.score(frames).values())),
            )


def worth(data: str, rules: list[str], length: int | None, lookahead: int | str) -> list[float]:
    """The mean score with every rule, and then its change without each."""
    rows = []
    for source, score in clips(data):
        images = list(islice(source, length))
        segment = partial(vseg.segment, images, lookahead=lookahead, threads=1)
        row = [score(list(segment()))]
        for rule in rules:
            with without(rule):
                row.append(score(list(segment())) - row[0])
        rows.append(row)
    return [fmean(column) for column in zip(*rows, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    everything = ["davis2016", "cdnet2014", "subjects", "fixed", "restless", "people"]
    parser.add_argument("data", nargs="*", default=everything)
    parser.add_argument("--rules", nargs="+", choices=SWITCHES, default=list(SWITCHES))
    parser.add_argument("--frames", type=int, help="Use only this many of each clip.")
    parser.add_argument("--lookahead", default=20, type=lambda n: n if n == "all" else int(n))
    given = parser.parse_args()
    columns = [worth(data, given.rules, given.frames, given.lookahead) for data in given.data]
    names = ["Nothing (the score)", *given.rules]
    print_table(["Switched off", *given.data], zip(names, *columns, strict=True))


if __name__ == "__main__":
    main()
