"""Every tuned number of the pipeline, in one frozen tree that is passed in."""

from dataclasses import dataclass, field

from vseg._core.engine import OutlineOptions
from vseg._core.labelling import ShadowOptions
from vseg.frames.spool import DISK_BUDGET
from vseg.motion import MotionConfig
from vseg.pipeline.backward import BackwardOptions
from vseg.pipeline.foreground import ForegroundConfig
from vseg.pipeline.idling import IdleOptions
from vseg.pipeline.scale import ScaleOptions
from vseg.proposals.boxes import BoxOptions
from vseg.proposals.figures import FigureOptions
from vseg.proposals.looks import LookOptions
from vseg.proposals.slipping import SlipOptions
from vseg.proposals.specks import SpeckOptions
from vseg.tracking.options import TrackerConfig


@dataclass(frozen=True, slots=True, kw_only=True)
class Config:
    scale: ScaleOptions = field(default_factory=ScaleOptions)
    idle: IdleOptions = field(default_factory=IdleOptions)
    motion: MotionConfig = field(default_factory=MotionConfig)
    foreground: ForegroundConfig = field(default_factory=ForegroundConfig)
    figures: FigureOptions = field(default_factory=FigureOptions)
    slips: SlipOptions = field(default_factory=SlipOptions)
    specks: SpeckOptions = field(default_factory=SpeckOptions)
    boxes: BoxOptions = field(default_factory=BoxOptions)
    looks: LookOptions = field(default_factory=LookOptions)
    tracker: TrackerConfig = field(default_factory=TrackerConfig)
    outline: OutlineOptions = field(default_factory=OutlineOptions)
    backward: BackwardOptions = field(default_factory=BackwardOptions)
    shadows: ShadowOptions = field(default_factory=ShadowOptions)
    tracker_share: float = 0.4
    """Of the look-ahead, to tell objects from flicker and from each other. Cues get the rest."""
    disk_budget: int = DISK_BUDGET
    """Bytes that the frames of a whole shot may fill while they wait."""
