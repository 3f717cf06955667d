import numpy as np
import pytest

import vseg
from bench.kernel_cases import KERNELS, divisive_splitting
from bench.merge_weights import Problem, rounds
from bench.references import affine, track_store
from bench.trajectories import rigid_bodies
from vseg import _core


def on_the_portable_path(call):
    _core.set_simd_enabled(False)
    try:
        return call()
    finally:
        _core.set_simd_enabled(True)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("size", [61, 700])
def test_cpp_agrees_with_the_references_and_the_portable_path(kernel, size):
    calls = kernel(size)
    result = calls["cpp"]()
    assert np.ptp(result) > 0
    for call in calls.values():
        np.testing.assert_allclose(call(), result, atol=1e-4)
    np.testing.assert_array_equal(on_the_portable_path(calls["cpp"]), result)


def test_fitting_the_merge_weights_lowers_their_loss():
    examples = list(rounds(rigid_bodies(0, count=3, size=150)))
    problem, start = Problem(examples), np.zeros(len(_core.trajectories.MERGE_WEIGHTS))
    fitted = problem.fit(start, np.ones(len(examples)))
    assert problem.losses(fitted)[0].sum() < problem.losses(start)[0].sum() / 2


def test_the_timed_splitting_finds_all_three_motions():
    assert set(divisive_splitting(300)["cpp"]()) == {0, 1, 2}


@pytest.mark.parametrize("method", ["rigid", "aem", "aem+"])
def test_clustering_is_the_same_on_the_portable_path(method):
    points = rigid_bodies(0, count=4, overlap=True).points
    portable = on_the_portable_path(lambda: vseg.cluster(points, method=method))
    result = vseg.cluster(points, method=method)
    np.testing.assert_array_equal(portable.labels, result.labels)
    np.testing.assert_array_equal(portable.confidence, result.confidence)


@pytest.mark.parametrize("count", [1, 2, 3, 10])
def test_the_affine_fit_and_its_degenerate_forms(count):
    before, after = np.random.default_rng(0).uniform(0, 100, (2, count, 2)).astype("f")
    _, (motion,) = _core.trajectories.affine_em(before, after, np.zeros(count, np.int32), 1)
    expected = np.reshape(affine.fit(np.c_[before, after - before].tolist()), (2, 3))
    np.testing.assert_allclose(motion - np.eye(2, 3), expected, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("max_gap", [0, 2])
@pytest.mark.parametrize("lost", [0.03, 0.4])
def test_the_store_keeps_the_same_history_as_its_reference(max_gap, lost):
    rng = np.random.default_rng(0)
    store, reference = _core.trajectories.TrackStore(4, max_gap), track_store.TrackStore(4, max_gap)
    for _ in range(12):
        moved, born = (rng.random((count, 2), "f") for count in (len(store), 45))
        moved[rng.random(len(moved)) < lost] = np.nan
        store.advance(moved)
        store.add(born)
        reference.replay([(moved.tolist(), born.tolist())])
        assert store.ids().tolist() == reference.ids()
        for ago in range(6):
            np.testing.assert_array_equal(store.positions(ago), reference.positions(ago))
