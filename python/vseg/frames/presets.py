"""The trade-offs between speed and accuracy that users choose by name."""

from dataclasses import dataclass
from typing import Literal

from vseg.errors import VsegError

PresetName = Literal["default", "fast"]


@dataclass(frozen=True, slots=True)
class Preset:
    working_area: int
    """Frames with more pixels than this are reduced to it before they are analysed."""
    finest_level: int
    """The last pyramid level at which flow is searched; 0 is the working size."""
    patch_stride: int
    """Pixels between the 8 x 8 patches of the flow search."""
    descent_steps: int = 8
    """For each patch and level."""
    working_height: int | None = None
    """If given, taller frames are reduced to it, whatever their area."""


PRESETS: dict[str, Preset] = {
    "default": Preset(working_area=427 * 240, finest_level=0, patch_stride=4),
    "fast": Preset(working_area=427 * 240, finest_level=1, patch_stride=4),
}


def preset_named(name: str) -> Preset:
    if name not in PRESETS:
        raise VsegError(f"preset must be one of {', '.join(PRESETS)}, not {name!r}")
    return PRESETS[name]
