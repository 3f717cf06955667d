"""The controls of `segment` and `Segmenter`."""

import math
from dataclasses import dataclass, fields, replace
from numbers import Integral, Real
from os import PathLike, fspath
from typing import Any, Literal, TypeAlias, TypedDict, cast

from numpy.typing import NDArray

from vseg.detectors.options import ClassesInput, DetectorInput, Wanted, detector_name
from vseg.errors import VsegError
from vseg.frames import Preset, PresetName, preset_named
from vseg.frames.working import SHORTEST_SIDE
from vseg.io.detections import DetectionInput
from vseg.recognition import Model, ModelInput
from vseg.refinement.options import NetworkName, RefineOptions
from vseg.threads import thread_count

Region: TypeAlias = str | PathLike[str] | NDArray[Any]

LOOKAHEAD = 20
"""Frames, when streaming and in the forward pass over a whole shot."""
LIVE_LOOKAHEAD = 8
"""Frames, for a camera or a pipe: a third of a second."""
MOST_LOOKAHEAD = 100
"""Frames. Evidence from further off has faded, and each frame waits in memory."""
MOST_COUNT = 1000


class SegmentKeywords(TypedDict, total=False):
    """The fields of `SegmentOptions`, for type checkers."""

    lookahead: int | Literal["all"]
    count: int | None
    detect: ClassesInput | None
    detector: DetectorInput | None
    detections: DetectionInput | None
    sensitivity: float
    min_area: int | None
    resolution: int | None
    ignore: Region | None
    names: ModelInput | None
    debug_video: str | PathLike[str] | None
    preset: PresetName
    threads: int | None
    refine: NetworkName | None
    weights: str | PathLike[str] | None
    device: str | None


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class SegmentOptions(RefineOptions):
    lookahead: int | Literal["all"] = LOOKAHEAD
    """Frames that are seen before a frame is decided. "all" is best, and 1 suits live use."""
    count: int | None = None
    """For an arena: the number of objects, which are the same throughout."""
    detect: ClassesInput | None = None
    """The classes that a detector is to find, such as "person,car". "all" is every class, and
    "moving" also keeps what moves and has no name."""
    detector: DetectorInput | None = None
    """A name on the Hugging Face hub, a folder, or a function from an RGB image to boxes."""
    detections: DetectionInput | None = None
    """Boxes that a detector has found already, which say what is one object and name its class."""
    sensitivity: float = 1.0
    """2 finds motion half as fast or as faint, and more false objects; 0.5 does the opposite."""
    min_area: int | None = None
    """The smallest object to report, in pixels of the input. None scales with the frame."""
    resolution: int | None = None
    """The height at which frames are analysed, if they are taller. None gives 240 at 16:9."""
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
        RefineOptions.__post_init__(self)
        self._check_detector()
        if not self.whole_shot and not _is_within(self.lookahead, Integral, 1, MOST_LOOKAHEAD):
            raise VsegError(
                f"lookahead must be 'all' or 1 to {MOST_LOOKAHEAD} frames, not {self.lookahead!r}"
            )
        if self.count is not None and not _is_within(self.count, Integral, 1, MOST_COUNT):
            raise VsegError(f"count must be 1 to {MOST_COUNT} objects, not {self.count!r}")
        if not _is_within(self.sensitivity, Real, 0.01, 100):
            raise VsegError(f"sensitivity must be from 0.01 to 100, not {self.sensitivity!r}")
        if self.min_area is not None and not _is_within(self.min_area, Integral, 0, math.inf):
            raise VsegError(f"min_area must be 0 or more pixels, not {self.min_area!r}")
        if self.refine is not None:  # The network waits for the whole clip anyway.
            object.__setattr__(self, "lookahead", "all")
        if self.resolution is not None and not _is_within(
            self.resolution, Integral, SHORTEST_SIDE, math.inf
        ):
            raise VsegError(
                f"resolution must be {SHORTEST_SIDE} or more pixels, not {self.resolution!r}"
            )
        preset_named(self.preset)
        thread_count(self.threads)

    def _check_detector(self) -> None:
        if self.detect is None:
            if self.detector is not None:
                raise VsegError("say what the detector is to find, as in --detect person")
            return
        object.__setattr__(self, "detect", str(Wanted.of(self.detect)))
        if self.detections is not None:
            raise VsegError("give --detect or --detections, not both")
        if not (callable(self.detector) or isinstance(self.detector, str | PathLike | None)):
            raise VsegError(
                f"detector must be a name, a folder or a function, not {self.detector!r}"
            )

    @property
    def has_network(self) -> bool:
        return self.refine is not None or self.detect is not None

    @property
    def whole_shot(self) -> bool:
        return isinstance(self.lookahead, str) and self.lookahead == "all"

    @property
    def frames_ahead(self) -> int:
        """Of the forward pass."""
        return LOOKAHEAD if self.whole_shot else int(self.lookahead)

    @property
    def flow(self) -> Preset:
        return replace(preset_named(self.preset), working_height=self.resolution)

    def as_json(self) -> dict[str, Any]:
        """The options as `run.json` records them."""
        values = {field.name: _plain(getattr(self, field.name)) for field in fields(self)}
        detector = None if self.detect is None else detector_name(self.detector)
        return values | self.network_json() | {"detector": detector}


def _is_within(value: Any, kind: type, least: float, most: float) -> bool:
    return isinstance(value, kind) and bool(least <= cast(float, value) <= most)


def _plain(value: object) -> object:
    if isinstance(value, Real):
        return int(value) if isinstance(value, Integral) else float(value)
    if isinstance(value, str | PathLike):
        return fspath(value)
    if isinstance(value, Model):
        return list(value.names)
    return None if value is None else "an array"
