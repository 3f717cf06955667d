import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import vseg
from bench.driving import driving
from bench.trajectories import rigid_bodies, with_random_walks
from vseg.evaluation import score_labels

METHODS = ("rigid", "aem", "aem+")
SCENE = rigid_bodies(1, count=3)


def accuracy(points, truth, **options):
    return score_labels(vseg.cluster(points, **options).labels, truth).accuracy


def sliding(velocities, frames, size=50, noise=0.1):
    """Flat patches side by side. `velocities` is (patches, 2) or (patches, frames, 2)."""
    rng, count = np.random.default_rng(0), len(velocities)
    truth = np.repeat(np.arange(count), size)
    starts = rng.uniform(0, 120, (len(truth), 1, 2)) + np.multiply.outer(truth, [(150, 0)])
    steps = np.broadcast_to(np.reshape(velocities, (count, -1, 2)), (count, frames, 2))
    return rng.normal(starts + steps.cumsum(axis=1)[truth], noise), truth


@pytest.mark.parametrize("count", [1, 2, 5, 10])
def test_the_number_of_turning_bodies_is_found(count):
    scene = rigid_bodies(0, count=count)
    result = vseg.cluster(scene.points)
    assert result.n_motions == count
    assert score_labels(result.labels, scene.truth).accuracy > 0.98


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("frames", [2, 12])
def test_sliding_patches(method, frames):
    points, truth = sliding([(0, 0), (6, 1), (-3, 5)], frames)
    assert accuracy(points, truth, method=method) > 0.97
    assert accuracy(points, truth, method=method, n_motions=3) > 0.97


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("count", [1, 2, 4])
def test_a_given_count_is_kept(method, count):
    assert vseg.cluster(SCENE.points, method=method, n_motions=count).n_motions == count


def test_a_deep_scene_under_a_camera_that_drives_into_it_is_one_body():
    rng = np.random.default_rng(0)
    world = rng.uniform((-20, -5, 15), (20, 5, 60), (400, 1, 3)) - np.outer(
        np.arange(15), (0.05, 0, 0.7)
    )
    points = rng.normal(700 * world[..., :2] / world[..., 2:], 0.3)
    points[(np.abs(points) > (620, 190)).any(axis=2)] = np.nan
    result = vseg.cluster(points[~np.isnan(points[:, 2, 0])])
    assert result.n_motions == 1
    assert np.mean(result.labels == 0) > 0.97


def test_near_ground_joins_the_street_and_cars_on_the_cameras_path_do_not():
    scenes = [driving(seed) for seed in range(1, 7)]
    assert np.mean([accuracy(scene.points, scene.truth) for scene in scenes]) > 0.94


@pytest.mark.parametrize("method", METHODS)
def test_equal_movers_without_a_background(method):
    points, truth = sliding([(4, 0), (-4, 0), (0, 4), (0, -4), (3, 3)], 15)
    assert accuracy(points, truth, method=method) > 0.97


@pytest.mark.parametrize("method", ["aem", "aem+"])
def test_the_affine_groups_of_a_turning_body_are_joined(method):
    points = rigid_bodies(3, count=1, size=300, noise=0.05).points
    assert vseg.cluster(points, method=method).n_motions == 1


def test_a_deforming_mover_whose_tracks_are_too_brief_for_the_sample_gets_a_group():
    rng = np.random.default_rng(0)
    ground = rng.uniform(0, (640, 480), (2200, 1, 2)) + np.outer(np.arange(12), (2, 0))
    ground[:1100, 8:] = ground[1100:, :4] = np.nan
    limbs = np.full((330, 12, 2), np.nan)
    for frame, tracks in enumerate(np.split(limbs, 11)):
        tracks[:, frame] = rng.uniform(300, 330, (30, 2))
        tracks[:, frame + 1] = tracks[:, frame] + rng.uniform(4, 9, 2) * (-1, 1)
    labels = vseg.cluster(rng.normal(np.r_[ground, limbs], 0.05)).labels
    assert np.mean(labels == (np.arange(len(labels)) >= len(ground))) > 0.98


def test_tracks_may_start_end_and_break_off_anywhere():
    rng, points = np.random.default_rng(0), SCENE.points.copy()
    starts = rng.integers(-5, 13, (len(points), 1))
    alive = (np.arange(20) >= starts) & (np.arange(20) < starts + 14)
    points[~alive | (rng.random(alive.shape) < 0.1)] = np.nan
    assert accuracy(points, SCENE.truth) > 0.95


def test_outliers_and_single_points_get_no_group():
    scene = with_random_walks(SCENE, 0, step=12)
    scene.points[0, 1:] = np.nan
    result = vseg.cluster(scene.points)
    np.testing.assert_array_equal(result.labels == -1, np.r_[True, scene.truth[1:] == -1])
    assert (result.confidence[result.labels == -1] == 0).all()
    assert np.median(result.confidence) > 0.9


def test_a_track_between_two_motions_has_the_least_confidence():
    points, _ = sliding([(2, 0), (2, 1.5)], 10, noise=0.3)
    points[0] = np.add((135, 60), np.outer(np.arange(1, 11), (2, 0.75)))
    assert vseg.cluster(points, n_motions=2).confidence.argmin() == 0


def test_order_and_image_size_do_not_matter():
    points = with_random_walks(rigid_bodies(2, count=4, overlap=True, noise=1), 0).points
    result, order = vseg.cluster(points), np.random.default_rng(0).permutation(len(points))
    shuffled = vseg.cluster(points[order])
    np.testing.assert_array_equal(shuffled.labels, result.labels[order])
    np.testing.assert_array_equal(shuffled.confidence, result.confidence[order])
    for scale in (0.001, 0.3, 7):
        assert accuracy(points * scale + 50 * scale, result.labels) > 0.98


def test_tracks_beyond_the_sample_are_labelled_largest_group_first():
    scene = rigid_bodies(0, count=2, size=1500, frames=10)
    assert np.mean(vseg.cluster(scene.points[500:]).labels == 1 - scene.truth[500:]) > 0.99


@pytest.mark.parametrize("method", METHODS)
def test_a_long_clip_of_short_tracks_with_an_object_that_enters_late(method):
    points, truth = sliding([(0.5, 0), (-1, 3), (3, -2)], 100, size=400)
    starts = np.random.default_rng(0).integers(-8, 97, (len(truth), 1))
    exists = (truth < 2) | (starts[:, 0] >= 50)
    points[(np.arange(100) < starts) | (np.arange(100) >= starts + 12)] = np.nan
    assert accuracy(points[exists], truth[exists], method=method) > 0.95


@pytest.mark.parametrize("reliability", ["margin", "mean-margin", "likelihood"])
def test_aem_plus_sees_through_a_turning_camera(reliability):
    points, truth = sliding([(0, 0), (5, 3)], 10)
    turned = (points @ (1, 1j)) * np.exp(0.02j * np.arange(10))
    points = np.stack([turned.real, turned.imag], axis=2)
    assert accuracy(points, truth, method="aem+", reliability=reliability) == 1


def test_aem_keeps_the_ended_tracks_of_an_object_that_stops():
    steps = np.zeros((2, 40, 2))
    steps[1, :20] = (4, 0)
    points, _ = sliding(steps, 40)
    points[90:, 15:] = np.nan
    np.testing.assert_array_equal(vseg.cluster(points, method="aem").labels, np.arange(100) >= 90)


def test_aem_merges_groups_that_come_to_move_alike():
    steps = np.zeros((2, 30, 2))
    steps[1, :5] = (4, 0)
    points, _ = sliding(steps, 30)
    assert vseg.cluster(points[:, :5], method="aem").n_motions == 2
    assert vseg.cluster(points, method="aem").n_motions == 1


@pytest.mark.parametrize(
    ("points", "options", "message"),
    [
        (np.zeros((5, 4, 3)), {}, "shape"),
        (np.full((5, 4, 2), np.inf), {}, "infinite"),
        (np.full((5, 4, 2), np.nan), {}, "no usable track"),
        (np.zeros((5, 1, 2)), {}, "no usable track"),
        (np.zeros((0, 4, 2)), {}, "no usable track"),
        (np.zeros((5, 4, 2)), {"n_motions": 6}, "more motions"),
        (np.zeros((5, 4, 2)), {"n_motions": 0}, "n_motions must be"),
        (np.zeros((5, 4, 2)), {"seed": -1}, "seed must be"),
        (np.zeros((5, 4, 2)), {"method": "ssc"}, "method must be"),
        (np.zeros((5, 4, 2)), {"reliability": "margin"}, "only to the method"),
    ],
)
def test_bad_input_is_named(points, options, message):
    with pytest.raises(vseg.VsegError, match=message):
        vseg.cluster(points, **options)


def assert_sound(result, count):
    assert result.labels.shape == result.confidence.shape == (count,)
    assert set(result.labels) - {-1} == set(range(result.n_motions))
    assert ((result.confidence >= 0) & (result.confidence <= 1)).all()


@given(
    count=st.integers(1, 60),
    frames=st.integers(2, 6),
    direction=st.sampled_from([(0, 0), (1, 0), (3, 2)]),
    spread=st.sampled_from([0, 5]),
    velocity=st.sampled_from([(0, 0), (1.5, -2)]),
    method=st.sampled_from(METHODS),
)
def test_coincident_collinear_or_still_points_are_one_group(
    count, frames, direction, spread, velocity, method
):
    starts = np.outer(np.arange(count), direction) + spread * np.random.default_rng(0).random(
        (count, 2)
    )
    result = vseg.cluster(starts[:, None] + np.outer(np.arange(frames), velocity), method=method)
    assert_sound(result, count)
    assert (result.labels == 0).all()


@given(
    points=arrays(
        np.float32,
        st.tuples(st.integers(1, 40), st.integers(2, 6), st.just(2)),
        elements=st.floats(-1e9, 1e9, width=32) | st.floats(0, 100, width=32) | st.just(np.nan),
    ),
    count=st.none() | st.integers(1, 5),
    method=st.sampled_from(METHODS),
)
def test_any_table_gives_a_sound_answer_or_a_clear_error(points, count, method):
    try:
        result = vseg.cluster(points, n_motions=count, method=method)
    except vseg.VsegError as error:
        assert "usable track" in str(error)
    else:
        assert_sound(result, len(points))
        assert count is None or result.n_motions <= count
