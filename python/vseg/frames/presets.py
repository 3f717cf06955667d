"""The trade-offs between speed and accuracy that users choose by name."""

from dataclasses import dataclass
from typing import Literal

from vseg._core.motion import PATCH_STRIDE
from vseg.errors import VsegError

PresetName = Literal["default", "fast"]


@dataclass(frozen=True, slots=True)
class Preset:
    working_area: int
    """Frames with more pixels than this are reduced to it before they are analysed."""
    patch_stride: int = PATCH_STRIDE
    """Pixels between the 8 x 8 patches of the flow search."""
    working_height: int | None = None
    """If given, taller frames are reduced to it, whatever their area."""


PRESETS: dict[str, Preset] = {
    "default": Preset(working_area=427 * 240),
    "fast": Preset(working_area=320 * 180),
}


def preset_named(name: str) -> Preset:
    if name not in PRESETS:
        raise VsegError(f"preset must be one of {', '.join(PRESETS)}, not {name!r}")
    return PRESETS[name]
