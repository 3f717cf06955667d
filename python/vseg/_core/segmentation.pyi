"""The headers in `cpp/segmentation/` say what each of these means."""

from vseg._core.motion import BackgroundMotion, Plate, PlateOptions
from vseg.arrays import Field, Labels, Mask, Pixels
from vseg.windows import Box

class ForegroundOptions:
    local_weight: float
    global_weight: float
    camouflage_odds: float
    plate_discount: float
    learning_period: int

class Foreground:
    def __init__(
        self, height: int, width: int, options: ForegroundOptions, plate: PlateOptions
    ) -> None: ...
    @property
    def plate(self) -> Plate: ...
    def follow(self, background: BackgroundMotion, lab: Pixels) -> None: ...
    def cut(self, lab: Pixels, motion: Field, dynamic: float, excluded: Mask) -> tuple[Mask, Field]:
        """The foreground, and each pixel's probability of it."""
    def learn(self, lab: Pixels, motion: Field, covered: Mask) -> None: ...

class SpotOptions:
    deviations: float

def find_spots(
    plate: Plate, lab: Pixels, mask: Mask, ignored: Mask, options: SpotOptions
) -> list[tuple[Box, list[float], list[float]]]:
    """Each with its background's colour, and its contrast."""

def rim_contrasts(labels: Labels, lab: Pixels) -> dict[int, float]: ...
