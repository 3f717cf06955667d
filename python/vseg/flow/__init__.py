"""Frames at the working size, and the optical flow between them."""

from vseg.flow.dis import dense_flow
from vseg.flow.presets import PRESETS, Preset, PresetName, preset_named
from vseg.flow.steps import Link, Step, StepQueue, flow_steps, steps_on
from vseg.flow.working import WorkingImage, to_working_size, working_shape

__all__ = [
    "PRESETS",
    "Link",
    "Preset",
    "PresetName",
    "Step",
    "StepQueue",
    "WorkingImage",
    "dense_flow",
    "flow_steps",
    "preset_named",
    "steps_on",
    "to_working_size",
    "working_shape",
]
