import cv2
import numpy as np
import pytest
from scipy.stats import multivariate_normal

from vseg._core import features, motion, set_simd_enabled, thirde


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def smooth(rng, *shape):
    return cv2.GaussianBlur(rng.normal(0, 8, shape).astype(np.float32), (0, 0), 2)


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


def test_a_histogram_counts_and_fades(rng):
    feature = rng.choice([-50, 50], (40, 40)).astype(np.float32)
    inside = (feature > 0).astype(np.float32)
    histogram = features.JointHistogram([10])
    bins = histogram.locate([feature])
    histogram.learn(bins, inside, 1 - inside)
    odds = histogram.log_odds(bins, 1, 99)
    assert odds[feature > 0] == pytest.approx(np.log(inside.sum() + 1), abs=0.01)
    assert not histogram.log_odds(histogram.locate([0 * feature]), 1, 99).any()
    histogram.learn(bins, 1 - inside, inside, keep=0.5)
    assert histogram.log_odds(bins, 1, 99)[feature > 0] == pytest.approx(np.log(0.5), abs=0.01)


@pytest.mark.parametrize("simd", [True, False])
def test_sampling_agrees_with_opencv(rng, simd):
    field, flow, large = smooth(rng, 50, 60), smooth(rng, 21, 33, 2), smooth(rng, 50, 60, 2)
    lab, other = (128 + 20 * smooth(rng, 21, 33, 3) for _ in range(2))
    lab, other = lab.astype(np.uint8), other.astype(np.uint8)
    start, scale = np.array([7.5, 9.25]), np.array([1.3, 0.7])
    grid = np.dstack(np.indices((21, 33))[::-1])

    def remap(values, positions):
        positions = positions.astype(np.float32)
        return cv2.remap(values, positions, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)

    set_simd_enabled(simd)
    try:
        resampled = features.resample_flow(large, start, scale, (21, 33))
        (pulled,) = features.pull([field], start, scale, flow)
        (distances,) = features.mismatches(lab, other, np.array([2, -1]), [flow])
    finally:
        set_simd_enabled(True)
    np.testing.assert_allclose(resampled, remap(large, start + scale * grid) / scale, atol=0.05)
    np.testing.assert_allclose(pulled, remap(field, start + scale * (grid + flow)), atol=0.05)
    expected = cv2.absdiff(lab, remap(other, grid + flow + (2, -1))) @ (0.5, 1, 1)
    np.testing.assert_allclose(distances, expected, atol=3)


def test_the_background_is_fitted_outside_an_object_that_fills_most_of_the_frame(rng):
    y, x = np.indices((120, 160), np.float32)
    truth = np.dstack([2 + 0.01 * x, -0.005 * y])
    objects = (abs(x - 80) < 65) & (abs(y - 60) < 45)
    flow = np.where(objects[..., None], np.float32((-3, 1)), truth)
    grey = rng.integers(0, 255, x.shape, np.uint8)
    background, noise = motion.fit_background(grey, flow, -flow, objects)
    np.testing.assert_allclose(background, truth, atol=0.02)
    assert noise < 0.02
