import numpy as np
import pytest

from vseg.frames.diagnosis import InputDiagnosis

NOISE = np.random.default_rng(0).integers(0, 256, (12, 40, 60, 3), np.uint8)


@pytest.mark.parametrize(
    ("images", "word"),
    [(NOISE * 0 + 90, "blank"), (NOISE[[0] * 12], "frozen"), (NOISE // 7, "dark"), (NOISE, None)],
)
def test_the_cause_is_named_only_when_there_is_one(images, word):
    diagnosis = InputDiagnosis()
    for image in images:
        diagnosis.add(image)
    assert word in diagnosis.cause if word else diagnosis.cause is None
