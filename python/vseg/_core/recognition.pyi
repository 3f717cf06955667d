import numpy as np
from numpy.typing import NDArray

from vseg.arrays import Pixels

DESCRIPTOR_LENGTH: int
FEATURE_LENGTH: int

class FeatureIndex:
    """Approximate nearest neighbours among (N, FEATURE_LENGTH) features with labels."""

    def __init__(self, features: NDArray[np.float32], labels: NDArray[np.int32]) -> None: ...
    def nearest(
        self, queries: NDArray[np.float32], count: int, leaves: int
    ) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
        """The row and distance of the nearest feature of each of the `count` nearest labels.

        Where the `leaves` leaves that are scanned hold fewer labels, they are -1 and infinity.
        """

def describe(lab: Pixels, points: NDArray[np.int32]) -> NDArray[np.float32]: ...
def project(
    descriptors: NDArray[np.float32], basis: NDArray[np.float32]
) -> NDArray[np.float32]: ...
def sparse_codes(
    features: NDArray[np.float32], atoms: NDArray[np.float32], used: int
) -> NDArray[np.float32]: ...
