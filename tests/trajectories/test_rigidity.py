import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from bench.rigidity_cube import cube, strays
from bench.trajectories import rigid_bodies
from vseg import VsegError, rigidity


@pytest.mark.parametrize("frames", [2, 15])
@pytest.mark.parametrize("size", [100, 2000])
def test_the_score_is_the_noise_for_any_number_of_points_and_frames(frames, size):
    body = rigid_bodies(0, count=1, size=size, frames=frames, noise=0.4, perspective=False)
    assert rigidity.score(body.points) == pytest.approx(0.4, rel=0.2)


def test_outliers_are_removed_and_new_points_are_tested():
    rng = np.random.default_rng(0)
    points = rng.normal(np.r_[cube(rng, 100)[0], strays(rng, 50)], 0.1)
    points[0, 1] = np.nan
    assert rigidity.score(points) > 10
    flags = rigidity.inliers(points)
    assert flags[1:100].all()
    assert flags[0] + flags[100:].sum() <= 1
    residuals = rigidity.fit(points[:30]).residuals(points)
    assert np.isnan(residuals[0])
    assert residuals[30:100].max() < 0.5 < 10 < np.median(residuals[100:])


@pytest.mark.parametrize("seed", range(5))
def test_the_true_rotation_is_in_the_family_and_zoom_is_kept_apart(seed):
    points, angles = cube(np.random.default_rng(seed), 500)
    points[:, 1] *= 1.2
    true, found = Rotation.from_euler("xyz", angles).as_matrix(), rigidity.rotation(points)
    tilt = np.arccos(true[2, 2])
    assert min(np.abs(found.matrix(sign * tilt) - true).max() for sign in (1, -1)) < 1e-4
    assert found.scale == pytest.approx(1.2, abs=1e-4)
    assert found.tilt == pytest.approx(tilt, rel=0.15)
    assert not found.planar


def test_the_flattest_tilt_needs_the_least_depth():
    points = cube(np.random.default_rng(0), 50)[0]
    points -= points.mean(axis=0)
    found = rigidity.rotation(points)

    def depth(tilt):
        matrix = found.matrix(tilt)
        parallax = points[:, 1] - points[:, 0] @ matrix[:2, :2].T
        return (parallax**2).sum() / (matrix[:2, 2] ** 2).sum()

    assert depth(found.flattest_tilt) < min(depth(found.flattest_tilt + d) for d in (-0.01, 0.01))


def test_a_turn_in_the_image_plane():
    before = np.random.default_rng(0).uniform(0, 100, (20, 2))
    turn = Rotation.from_euler("z", 0.3).as_matrix()
    found = rigidity.rotation(np.stack([before, before @ turn[:2, :2].T], axis=1))
    assert found.planar
    np.testing.assert_allclose(found.matrix(), turn, atol=1e-4)


@pytest.mark.parametrize("direction", [(0, 0), (1, 0), (2, 3)])
def test_coincident_and_collinear_points_give_finite_answers(direction):
    points = np.outer(np.arange(9), direction)[:, None] + [(0, 0), (1, 2)]
    assert rigidity.score(points) < 1e-4
    assert rigidity.inliers(points).all()
    assert np.isfinite(rigidity.rotation(points).matrix()).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rigidity.score(np.zeros((3, 2, 2))), "needs 4 points"),
        (lambda: rigidity.rotation(np.zeros((9, 1, 2))), "frames, not 1"),
        (lambda: rigidity.inliers(np.zeros((9, 2, 2)), tolerance=0), "tolerance"),
        (lambda: rigidity.fit(np.zeros((9, 2, 2))).residuals(np.zeros((1, 3, 2))), "fitted to 2"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(VsegError, match=message):
        call()
