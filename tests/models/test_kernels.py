import numpy as np
import pytest
from scipy.stats import multivariate_normal

from vseg._core import motion, thirde


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_colour_spaces_of_white_and_red():
    pixels = np.array([[[255, 255, 255], [255, 0, 0]]], np.uint8)
    expected = {
        thirde.ColourSpace.rgb: [[100, 100, 100], [100, 0, 0]],
        thirde.ColourSpace.yuv: [[100, 0, 0], [29.9, -14.7, 61.5]],
        thirde.ColourSpace.xyi: [[0, 0, 100], [100, 0, 33.3]],
        thirde.ColourSpace.lab: [[100, 0, 0], [53.2, 80.1, 67.2]],
    }
    for space, values in expected.items():
        np.testing.assert_allclose(thirde.colour_features(pixels, space)[0], values, atol=0.1)


def test_stripes_are_anisotropic_and_only_corners_earn_trust_in_flow():
    rows, columns = np.indices((40, 40)) // 3 % 2
    plain, stripes, checks = (
        np.dstack([255 * each] * 3).astype(np.uint8) for each in (0 * rows, rows, rows ^ columns)
    )
    centre = np.s_[12:28, 12:28]
    assert not thirde.texture_features(plain).any()
    for image, anisotropic in ((stripes, True), (checks, False)):
        weighted, contrast = thirde.texture_features(image)[centre].mean(axis=(0, 1))
        assert (weighted / contrast > 0.9) == anisotropic
        assert (thirde.flow_confidence(image)[centre].mean() > 0.9) != anisotropic


def test_gaussian_evidence_is_the_log_posterior_odds(rng):
    labels = (np.indices((20, 30))[1] < 10).astype(np.int32)
    planes = rng.normal(labels * 4, 5, (2, 20, 30)).astype(np.float32)
    points = planes.reshape(2, -1).T

    def log_joint(label):
        own = points[labels.ravel() == label]
        covariance = np.cov(own.T, bias=True) + np.eye(2)
        return multivariate_normal(own.mean(0), covariance).logpdf(points) + np.log(len(own))

    found = thirde.object_evidence(planes, labels, planes, None, [thirde.Factor.gaussian(2)])
    np.testing.assert_allclose(found[1].ravel(), log_joint(1) - log_joint(0), atol=1e-3)


def test_mixtures_and_kernels_separate_what_one_gaussian_cannot(rng):
    labels = (np.indices((30, 40))[1] < 20).astype(np.int32)
    modes = np.where(labels, rng.choice([0, 60], labels.shape), rng.choice([20, 80], labels.shape))
    planes = rng.normal(modes, 2)[None].astype(np.float32)

    def accuracy(factor):
        log_odds = thirde.object_evidence(planes, labels, planes, None, [factor])[1]
        return np.mean((log_odds > 0) == labels)

    assert accuracy(thirde.Factor.gaussian(1)) < 0.7
    assert accuracy(thirde.Factor.mixture(1, 5)) == accuracy(thirde.Factor.kernel(1, 3)) == 1


def test_the_background_is_fitted_outside_an_object_that_fills_most_of_the_frame(rng):
    y, x = np.indices((120, 160), np.float32)
    truth = np.dstack([2 + 0.01 * x, -0.005 * y])
    objects = (abs(x - 80) < 65) & (abs(y - 60) < 45)
    flow = np.where(objects[..., None], np.float32((-3, 1)), truth)
    grey = rng.integers(0, 255, x.shape, np.uint8)
    background, noise = motion.fit_background(grey, flow, -flow, objects)
    np.testing.assert_allclose(background, truth, atol=0.02)
    assert noise < 0.02
