"""The default model."""

from dataclasses import dataclass

from vseg.arrays import Labels
from vseg.engine.keyed import KeyFrameFollower
from vseg.frames import Preset
from vseg.models.interface import Follower, Moment


@dataclass(frozen=True, slots=True)
class Combined:
    """Appearance, motion and a match with the key frame, in a window around each object."""

    def start(self, moment: Moment, labels: Labels, preset: Preset) -> Follower:
        return KeyFrameFollower(moment, labels, preset)
