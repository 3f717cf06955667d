import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.linear_model import orthogonal_mp

from vseg import _core
from vseg._core.recognition import (
    DESCRIPTOR_LENGTH,
    FEATURE_LENGTH,
    FeatureIndex,
    describe,
    project,
    sparse_codes,
)
from vseg.recognition.exemplars import UNMATCHED, Exemplars
from vseg.recognition.features import tile_centres


def features(count, seed=0):
    return np.random.default_rng(seed).standard_normal((count, FEATURE_LENGTH), np.float32)


def atoms(count):
    rows = features(count, 1)
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


@pytest.mark.parametrize(
    ("dx", "dy", "bin"), [(1, 0, 0), (1, 1, 1), (0, 1, 2), (-1, 0, 4), (1, -1, 7)]
)
def test_a_ramp_fills_the_bin_of_its_direction_in_every_cell(dx, dy, bin):
    y, x = np.mgrid[-20:20, -20:20]
    lab = np.full((40, 40, 3), 128, np.uint8)
    lab[..., 0] = 128 + 3 * (dx * x + dy * y)
    cells = describe(lab, np.array([[20, 20]], np.int32))[0, :128].reshape(16, 8)
    slope = 3 * np.hypot(dx, dy)
    assert cells[:, bin] == pytest.approx(np.sqrt(slope / (slope + 1) / 16), rel=1e-3)
    assert np.delete(cells, bin, axis=1).max() < 0.01


def test_plain_surfaces_differ_by_their_colour():
    point = np.array([[0, 99]], np.int32)
    red, blue = (describe(np.full((1, 1, 3), lab, np.uint8), point) for lab in (170, 90))
    assert not red[0, :128].any()
    assert np.linalg.norm(red - blue) > 1


@pytest.mark.parametrize("size", [1, 31, 33, 700])
def test_a_full_scan_finds_the_nearest_feature_of_each_label(size):
    stored, queries = features(size), features(20, 2)
    labels = np.arange(size, dtype=np.int32) % 5
    rows, distances = FeatureIndex(stored, labels).nearest(queries, 3, leaves=99)
    exact = cdist(queries, stored)
    by_label = [exact[:, labels == label].min(axis=1, initial=np.inf) for label in range(5)]
    assert distances == pytest.approx(np.sort(by_label, axis=0)[:3].T, rel=1e-4)
    found = np.where(rows >= 0, np.take_along_axis(exact, rows, 1), np.inf)
    assert found == pytest.approx(distances, rel=1e-4)


def test_a_short_scan_finds_nearly_all_neighbours_in_a_picture(model, scene):
    lab = scene.render(2)[0]
    stored, queries = (
        model.projection.features(lab, tile_centres(lab.shape, stride).reshape(-1, 2))
        for stride in (2, 9)
    )
    rows, _ = FeatureIndex(stored, np.zeros(len(stored), np.int32)).nearest(queries, 1, leaves=12)
    assert np.mean(rows[:, 0] == cdist(queries, stored).argmin(axis=1)) > 0.9


def test_the_ratio_test_compares_objects_and_not_exemplars():
    places = {0.0: 1, 0.01: 1, 1.0: 2, -1.0: 0}
    stored, queries = np.zeros((2, 4, FEATURE_LENGTH), np.float32)
    stored[:, 0], queries[:, 0] = list(places), (0.1, 0.48, 0.9, -0.8)
    labels = np.array(list(places.values()), np.uint8)
    exemplars = Exemplars(stored.astype(np.float16), np.zeros((4, 2), np.float16), labels)
    assert exemplars.match(queries).labels().tolist() == [1, UNMATCHED, 2, 0]


def test_sparse_codes_agree_with_scikit_learn():
    expected = orthogonal_mp(atoms(70).T, features(30).T, n_nonzero_coefs=4).T
    assert sparse_codes(features(30), atoms(70), 4) == pytest.approx(expected, abs=1e-4)


def test_a_feature_that_is_one_atom_takes_no_other():
    codes = sparse_codes(2 * atoms(5)[:1], atoms(5), 3)
    assert codes[0] == pytest.approx([2, 0, 0, 0, 0], abs=1e-5)


def test_the_vector_path_equals_the_portable_one(scene):
    def results():
        descriptors = describe(scene.render(0)[0], tile_centres((120, 160), 6).reshape(-1, 2))
        reduced = project(descriptors, features(DESCRIPTOR_LENGTH))
        index = FeatureIndex(reduced, np.arange(len(reduced), dtype=np.int32))
        return reduced, *index.nearest(reduced, 2, 3), sparse_codes(reduced, atoms(40), 2)

    vector = results()
    _core.set_simd_enabled(False)
    try:
        assert all(map(np.array_equal, vector, results()))
    finally:
        _core.set_simd_enabled(True)


def test_wrong_arrays_are_refused():
    labels = np.zeros(3, np.int32)
    with pytest.raises(ValueError, match="finite"):
        FeatureIndex(features(3) * np.nan, labels)
    with pytest.raises(ValueError, match="labels"):
        FeatureIndex(features(4), labels)
    with pytest.raises(ValueError, match="queries"):
        FeatureIndex(features(3), labels).nearest(features(3)[:, :5], 1, 1)
