"""What the core measures in a window of a frame, against NumPy and OpenCV."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vseg._core.engine import Sighting, Track, View, colour_odds, settle
from vseg._core.image import to_lab
from vseg.engine.moment import Moment, Neighbour
from vseg.frames import WorkingImage
from vseg.windows import window

SEEDS = st.integers(0, 2**16)
SHAPE = (160, 240)


@pytest.fixture(scope="module")
def moment():
    """At half size, its flow is (2, -1) and the background's (0.5, 0)."""
    noise = np.random.default_rng(0).normal(128, 200, (*SHAPE, 3))
    image = cv2.GaussianBlur(noise, (0, 0), 2).clip(0, 255).astype(np.uint8)
    small = WorkingImage.of(image[::2, ::2].copy())
    flow, background = (np.full((*small.shape, 2), each, "f") for each in ((2, -1), (0.5, 0)))
    return Moment(image, small, None, Neighbour(image, flow, -flow, background, 0.0))


@given(seed=SEEDS)
def test_a_sighting_has_the_moments_of_its_mask(moment, seed):
    mask = np.random.default_rng(seed).random((20, 50)) < 0.4
    points = np.argwhere(mask)[:, ::-1] + (30, 40)
    seen = Sighting(moment, (30, 40, 50, 20), mask)
    assert seen.box == cv2.boundingRect(points.astype(np.int32))
    assert (seen.area, seen.cropped) == (len(points), False)
    np.testing.assert_allclose(seen.centre, points.mean(axis=0) + 0.5)
    np.testing.assert_allclose(seen.spread, np.cov(points.T, bias=True) + np.eye(2) / 2, atol=1e-9)
    np.testing.assert_allclose(seen.velocity, (3, -2))
    assert seen.palette.sum() == pytest.approx(1)


def test_what_is_read_of_a_track_does_not_change_with_it(moment):
    track = Track(1, Sighting(moment, (10, 10, 4, 4), np.ones((4, 4), bool)))
    centre, seen = track.extent.centre, track.last
    track.learn(Sighting(moment, (20, 10, 4, 4), np.ones((4, 4), bool)), placed=False)
    assert centre[0] == seen.centre[0] == 12 < track.extent.centre[0]


@pytest.mark.parametrize("samples", [1100, 5000, 10**6])
def test_a_view_averages_over_each_sample(moment, samples):
    view = View(moment, (13.2, 21.7), (190, 131), samples)
    around, size = window(view.box), view.lab.shape[1::-1]
    mask = moment.image[..., 0] > 128
    rgb = cv2.resize(moment.image[around], size, interpolation=cv2.INTER_AREA)
    shares = cv2.resize(np.float32(mask[around]), size, interpolation=cv2.INTER_AREA)
    assert view.box == (13, 21, 177, 110)
    assert cv2.absdiff(view.lab, to_lab(rgb)).max() <= 1
    np.testing.assert_allclose(view.cover(mask), shares, atol=0.01)


def test_values_move_between_views_and_are_zero_beyond(moment):
    coarse, fine = View(moment, (0, 0), (128, 128), 64**2), View(moment, (100, 8), (160, 40), 9999)
    x = np.tile(np.arange(1, 128, 2, dtype=np.float32), (64, 1))
    taken = fine.take(x, coarse)
    np.testing.assert_allclose(taken[5, :27], np.arange(100.5, 127), atol=1e-3)
    assert not taken[:, 28:].any()


def test_the_odds_of_a_colour_are_those_of_its_counts():
    lab = np.full((40, 40, 3), 100, np.uint8)
    lab[30:, :, 1] = 160
    inside = np.zeros((40, 40), np.float32)
    inside[20:] = 1
    odds = colour_odds(lab, inside, 1 - inside)
    np.testing.assert_allclose(odds[:30], np.log(401 / 801), atol=0.01)
    assert (odds[30:] == 4).all()


def test_what_does_not_fit_the_frame_is_refused(moment):
    mask = np.ones((4, 4), bool)
    with pytest.raises(ValueError, match="within the image"):
        Sighting(moment, (238, 0, 4, 4), mask)
    with pytest.raises(ValueError, match="empty"):
        Sighting(moment, (0, 0, 4, 4), ~mask)
    with pytest.raises(ValueError, match="same size"):
        Moment(moment.image[1:], moment.small, None, moment.after)
    with pytest.raises(ValueError, match="no outline"):
        settle([Track(1, Sighting(moment, (0, 0, 4, 4), mask))])
