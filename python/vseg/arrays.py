"""Names for the kinds of array that stages hand to each other."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Pixels: TypeAlias = NDArray[np.uint8]
"""(H, W) grey or (H, W, 3) colour."""

Labels: TypeAlias = NDArray[np.int32]
"""(H, W) object ids; 0 is background."""

Mask: TypeAlias = NDArray[np.bool_]
"""(H, W)."""

Field: TypeAlias = NDArray[np.float32]
"""(H, W) values, such as log-odds."""

Flow: TypeAlias = NDArray[np.float32]
"""(H, W, 2) x and y displacement in pixels."""
