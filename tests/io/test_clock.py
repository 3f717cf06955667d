import numpy as np
import pytest

from vseg.io import Clock
from vseg.io.clock import frame_durations


def pauses(steps, fps):
    clock = Clock(fps)
    return [n for n, time in enumerate(np.cumsum([0, *steps])) if clock.pauses_before(time)]


@pytest.mark.parametrize(
    ("steps", "fps", "expected"),
    [
        ([0.04] * 5 + [600] + [0.04] * 5 + [2], 25, [6, 12]),
        ([-0.04] * 5 + [-600] + [-0.04] * 5, 25, [6]),
        ([600, 0.04, 0.04], 25, [1]),
        ([0.04] * 5 + [3] + [0.04] * 5, 0.2, [6]),
        ([0.04, 0.5, 0.04, 0.9, 0.04], 25, []),
        ([60, 60, 180, 60, 43_200, 60], 1 / 60, [5]),
        ([1, 1, 900] * 3, 1, [3, 6, 9]),
    ],
    ids=["triggered", "backward", "at once", "mean rate", "dropped", "time-lapse", "bursts"],
)
def test_pauses_are_found(steps, fps, expected):
    assert pauses(steps, fps) == expected


def test_a_camera_that_slows_down_soon_stops_pausing():
    assert pauses([0.04] * 20 + [2] * 20, 25) == [21, 22, 23, 24, 25]


def test_a_frame_does_not_last_through_a_pause():
    durations = frame_durations([0, 0.1, 0.3, 0.4, 60, 60.1], 10)
    assert durations == pytest.approx([0.1, 0.2, 0.1, 0.1, 0.1, 0.1])
