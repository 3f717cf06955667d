"""The default model."""

from dataclasses import dataclass

from vseg.arrays import Labels
from vseg.frames import Preset
from vseg.models.interface import Follower, Moment
from vseg.pipeline.config import Config
from vseg.pipeline.keyed import KeyFrameFollower


@dataclass(frozen=True, slots=True)
class Combined:
    """Appearance, motion and a match with the key frame, in a window around each object."""

    def start(
        self, moment: Moment, labels: Labels, preset: Preset, config: Config | None = None
    ) -> Follower:
        return KeyFrameFollower(moment, labels, preset, config or Config())
