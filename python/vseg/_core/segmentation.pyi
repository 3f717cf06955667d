"""The headers in `cpp/segmentation/` say what each of these means."""

from vseg._core._options import Options
from vseg._core.motion import BackgroundMotion, Plate, PlateOptions
from vseg.arrays import Field, Mask, Pixels
from vseg.windows import Box

class ForegroundOptions(Options):
    local_weight: float = ...
    global_weight: float = ...
    camouflage_odds: float = ...

class Foreground:
    def __init__(
        self, height: int, width: int, options: ForegroundOptions, plate: PlateOptions
    ) -> None: ...
    @property
    def plate(self) -> Plate: ...
    def follow(self, background: BackgroundMotion, lab: Pixels) -> None: ...
    def cut(
        self, lab: Pixels, motion: Field, dynamic: float, excluded: Mask
    ) -> tuple[Mask, Field, Field]:
        """The foreground, each pixel's probability of it, and the log-odds without colour's."""

class SpotOptions(Options):
    deviations: float = ...

def find_spots(
    plate: Plate, lab: Pixels, mask: Mask, ignored: Mask, options: SpotOptions
) -> list[tuple[Box, list[float], list[float]]]:
    """Each with its background's colour, and its contrast."""
