"""Frames at the size that they are analysed at."""

from vseg.frames.presets import PRESETS, Preset, PresetName, preset_named
from vseg.frames.working import WorkingImage, to_working_size, working_shape

__all__ = [
    "PRESETS",
    "Preset",
    "PresetName",
    "WorkingImage",
    "preset_named",
    "to_working_size",
    "working_shape",
]
