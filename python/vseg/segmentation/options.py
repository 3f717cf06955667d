"""The controls of `segment` and `Segmenter`."""

import math
from dataclasses import dataclass, fields, replace
from numbers import Integral, Real
from os import PathLike, fspath
from typing import Any, TypeAlias, TypedDict

from numpy.typing import NDArray

from vseg.errors import VsegError
from vseg.frames import Preset, PresetName, preset_named
from vseg.recognition import Model, ModelInput
from vseg.threads import thread_count

Region: TypeAlias = str | PathLike[str] | NDArray[Any]

PATCH_STRIDE, DESCENT_STEPS = 6, 12
"""Cues are pooled over many frames, so sparser patches than a tracker needs lose nothing."""
MOST_LOOKAHEAD = 100
"""Frames. Evidence from further off has faded, and each frame waits in memory."""


class SegmentKeywords(TypedDict, total=False):
    """The fields of `SegmentOptions`, for type checkers."""

    lookahead: int
    sensitivity: float
    min_area: int | None
    ignore: Region | None
    names: ModelInput | None
    debug_video: str | PathLike[str] | None
    preset: PresetName
    threads: int | None


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class SegmentOptions:
    lookahead: int = 20
    """Frames that are seen before a frame is decided. More is steadier; 1 suits live use."""
    sensitivity: float = 1.0
    """2 finds motion half as fast or as faint, and more false objects; 0.5 does the opposite."""
    min_area: int | None = None
    """The smallest object to report, in pixels of the input. None scales with the frame."""
    ignore: Region | None = None
    """A mask, as a file or an array of the frames' size, in which nothing is found."""
    names: ModelInput | None = None
    """A model from `learn`, or its file, that gives each object a `name` and a `score`."""
    debug_video: str | PathLike[str] | None = None
    """A new MP4 file that is to show the tracks, their groups and the evidence."""
    preset: PresetName = "default"
    """With "fast", some accuracy is given up for speed."""
    threads: int | None = None
    """The most threads to use. None means one for each CPU. It does not change the result."""

    def __post_init__(self) -> None:
        if not isinstance(self.lookahead, Integral) or not 1 <= self.lookahead <= MOST_LOOKAHEAD:
            raise VsegError(
                f"lookahead must be 1 to {MOST_LOOKAHEAD} frames, not {self.lookahead!r}"
            )
        if not isinstance(self.sensitivity, Real) or not 0 < self.sensitivity < math.inf:
            raise VsegError(f"sensitivity must be a number above 0, not {self.sensitivity!r}")
        if self.min_area is not None and (
            not isinstance(self.min_area, Integral) or self.min_area < 0
        ):
            raise VsegError(f"min_area must be 0 or more pixels, not {self.min_area!r}")
        preset_named(self.preset)
        thread_count(self.threads)

    @property
    def flow(self) -> Preset:
        preset = preset_named(self.preset)
        return replace(preset, patch_stride=PATCH_STRIDE, descent_steps=DESCENT_STEPS)

    def as_json(self) -> dict[str, Any]:
        """The options as `run.json` records them."""
        return {field.name: _plain(getattr(self, field.name)) for field in fields(self)}


def _plain(value: object) -> object:
    if isinstance(value, Real):
        return int(value) if isinstance(value, Integral) else float(value)
    if isinstance(value, str | PathLike):
        return fspath(value)
    if isinstance(value, Model):
        return list(value.names)
    return None if value is None else "an array"
