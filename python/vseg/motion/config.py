"""The tuned numbers of motion, in one tree."""

from dataclasses import dataclass, field

from vseg._core.motion import CameraOptions, CueOptions, OddsOptions, ShotOptions
from vseg.motion.overlays import OverlayOptions
from vseg.motion.restoration import RestorationOptions


@dataclass(frozen=True, slots=True, kw_only=True)
class SceneOptions:
    frames: int = 50
    """The kind of scene is judged over this many, so that a passing close-up has no say."""
    whip_speed: float = 8.0
    """Working pixels a frame. Under a faster pan the flow fails on solid ground too."""
    least_change: float = 1.0
    """Lab units, on average. Flow strays on a blank sky too, but only water changes."""
    time_lapse_unlinked: float = 0.3
    """Of `Comparison.unlinked`. Fast traffic gives 0.1, and a breakdancer 0.2."""


@dataclass(frozen=True, slots=True, kw_only=True)
class SlowMotionOptions:
    plain_step: float = 1.2
    """Working pixels. Frames are compared once the fastest thing has gone so far between them..."""
    longest_span: int = 10
    """...or once they are this many apart."""
    camera_speed: float = 0.2
    """A faster camera gains nothing by that: the errors of its fit grow with the step."""


@dataclass(frozen=True, slots=True, kw_only=True)
class MotionConfig:
    shots: ShotOptions = field(default_factory=ShotOptions)
    restoration: RestorationOptions = field(default_factory=RestorationOptions)
    overlays: OverlayOptions = field(default_factory=OverlayOptions)
    camera: CameraOptions = field(default_factory=CameraOptions)
    most_groups: int = 8
    """Of tracks that move alike: enough for a background in a few pieces and the larger movers."""
    slow_motion: SlowMotionOptions = field(default_factory=SlowMotionOptions)
    cues: CueOptions = field(default_factory=CueOptions)
    odds: OddsOptions = field(default_factory=OddsOptions)
    scene: SceneOptions = field(default_factory=SceneOptions)
