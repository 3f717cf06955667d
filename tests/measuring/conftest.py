import numpy as np
import pytest

import vseg
from vseg.engine import finish_frame
from vseg.io import SourceFrame


@pytest.fixture
def walk(tmp_path):
    """A run of one 11-pixel square at these centres in a 120x90 frame; None hides it."""

    def run(centres, times=None):
        def frames():
            for index, centre in enumerate(centres):
                labels = np.zeros((90, 120), np.int32)
                if centre is not None:
                    x, y = centre
                    labels[max(y - 5, 0) : y + 6, max(x - 5, 0) : x + 6] = 1
                image = np.zeros((90, 120, 3), np.uint8)
                time = index / 25 if times is None else times[index]
                yield finish_frame(SourceFrame(index, time, str(index), image), image, labels, {})

        return vseg.save(frames(), tmp_path / "walk", overwrite=True)

    return run
