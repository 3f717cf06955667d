"""The PASCAL VOC palette, in which DAVIS and vseg colour object ids."""

import numpy as np

from vseg.arrays import Pixels

VOID_ID = 255  # DAVIS marks unlabelled pixels with it, so no object has it.
MAX_ID = 65_535  # The most that a 16-bit PNG holds.


def _voc_palette() -> Pixels:
    """The bits of an id are dealt out to red, green and blue, from their highest bit down."""
    ids, palette = np.arange(256), np.zeros((256, 3), int)
    for bit in range(8):
        palette[:, bit % 3] |= (ids >> bit & 1) << (7 - bit // 3)
    return palette.astype(np.uint8)


VOC_PALETTE = _voc_palette()
"""(256, 3) RGB."""
