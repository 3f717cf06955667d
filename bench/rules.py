"""The rules of `segment` and `propagate`, and how each is switched off."""

from dataclasses import dataclass, is_dataclass, replace
from typing import Any

from vseg.pipeline.config import Config

NEVER = 10**6
"""A threshold that nothing reaches."""
SHORT = ("davis", "subjects", "instances", "assorted", "restless")
"""The groups whose clips last a few seconds."""
WITH_IDS = ("subjects", "instances", "people", "animals")
"""The groups whose truth tells objects apart."""


@dataclass(frozen=True)
class Rule:
    off: dict[str, float]
    """The values that switch it off, by their paths in `Config`."""
    case: str | None = None
    """The case of hard footage that it serves."""
    whole: tuple[str, ...] = ()
    """The groups of clips on which it takes more than the first frames to show."""

    def switched_off(self) -> Config:
        config = Config()
        for path, value in self.off.items():
            config = changed(config, path, value)
        return config


PIXELS: dict[str, Rule] = {
    "flat patches": Rule({"motion.camera.flat_votes": 0}),
    "precise fit": Rule({"motion.camera.precision_weight": 0}),
    "parallax": Rule(
        {
            "motion.camera.parallax_ratio": NEVER,
            "motion.camera.advance_speed": NEVER,
            "motion.camera.mild_parallax": 0,
        }
    ),
    "flow spill": Rule({"motion.cues.nearby_share": 0}),
    "steadiness": Rule({"motion.cues.steadiness_weight": 0}),
    "pooling": Rule({"motion.cues.fade": 0}),
    "colour gain": Rule({"motion.odds.gain_weight": 0}),
    "flow consistency": Rule(
        {"motion.odds.consistency_weight": 0, "motion.odds.enclosure_weight": 0}
    ),
    "barrier": Rule({"motion.odds.barrier_weight": 0}),
    "enclosure": Rule(
        {"motion.odds.enclosure_weight": 0, "motion.odds.enclosure_waiver": 0}, whole=SHORT
    ),
    "restless edge": Rule({"motion.odds.restless_weight": 0}, whole=SHORT),
    "dynamic background": Rule({"motion.odds.dynamic_consistency": NEVER}),
    "colour rarity": Rule({"motion.odds.rarity_weight": 0}),
    "plate": Rule({"foreground.plate.travel_speed": -1}),
    "low contrast": Rule({"foreground.plate.full_contrast": 1 / NEVER}, case="dark_noise"),
    "relighting": Rule({"foreground.plate.relit_ratio": NEVER}, case="night_switch"),
    "ghosts": Rule({"foreground.plate.ghost_contrast": NEVER}, case="from_first_frame"),
    "local colour": Rule({"foreground.cut.local_weight": 0}),
    "global colour": Rule({"foreground.cut.global_weight": 0}),
    "camouflage": Rule({"foreground.cut.camouflage_odds": -NEVER}),
    "memory": Rule({"foreground.memory.sure_travel": NEVER}),
    "ground shadows": Rule({"shadows.highest": 0}),
    "lasting evidence": Rule({"tracker.life_cycle.plain_evidence": -NEVER}, whole=SHORT),
}
FOOTAGE: dict[str, Rule] = {
    "denoising": Rule({"motion.restoration.blur_per_noise": 0}, case="dark_noise"),
    "despeckling": Rule({"motion.restoration.speck_cover": NEVER}, case="snow"),
    "flicker bands": Rule({"motion.restoration.band_share": 0}, case="flicker_bands"),
    "black bars": Rule({"motion.overlays.black": -1}, case="letterbox_blackswan"),
    "captions": Rule({"motion.overlays.stroke_contrast": 255}, case="clock_goat"),
    "dissolves": Rule({"motion.shots.dissolve_share": NEVER}, case="dissolve"),
    "time-lapse": Rule({"motion.scene.time_lapse_unlinked": NEVER}, case="time_lapse"),
    "longer steps": Rule({"motion.slow_motion.plain_step": 0}),
    "specks": Rule({"foreground.spots.deviations": NEVER}, case="small_ball"),
}
_OBJECTS_OFF: dict[str, dict[str, float]] = {
    "finer size": {"scale.most_zoom": 1},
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
}
OBJECTS = {name: Rule(off, whole=WITH_IDS) for name, off in _OBJECTS_OFF.items()}
CUES_OF_OUTLINES: dict[str, Rule] = {
    "key looks": Rule({"outline.appearance.key_weight": 0}),
    "lasting looks": Rule({"outline.appearance.lasting_weight": 0}),
    "recent looks": Rule({"outline.appearance.recent_weight": 0}),
    "key match": Rule({"outline.reference.half_error": 1 / NEVER}),
    "speed": Rule({"outline.motion.speed_weight": 0}),
    "unexplained change": Rule({"outline.motion.unexplained_weight": 0}),
    "uncovered background": Rule({"outline.motion.uncovered": 0}),
    "gain over the camera": Rule({"outline.motion.gain_weight": 0}),
    "gain over surroundings": Rule({"outline.motion.layer_weight": 0}),
    "other movers": Rule({"outline.motion.sway_tolerance": NEVER}),
    "earlier masks": Rule({"outline.usual_weight": 0}),
    "round trip": Rule({"outline.half_round_trip": NEVER}),
    "doubt": Rule({"outline.doubt": NEVER}),
    "consensus": Rule({"outline.consensus": 0}),
}
STAGES = {
    "pixels": PIXELS,
    "footage": FOOTAGE,
    "objects": OBJECTS,
    "outlines": CUES_OF_OUTLINES,
}
RULES = {name: rule for stage in STAGES.values() for name, rule in stage.items()}


def changed(options: Any, path: str, value: object) -> Any:
    """A copy of a dataclass, or of one of the core's structs, with `value` at a dotted `path`."""
    name, _, rest = path.partition(".")
    field = {name: changed(getattr(options, name), rest, value) if rest else value}
    return replace(options, **field) if is_dataclass(options) else options.replace(**field)
