import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from scipy.sparse import coo_array
from scipy.sparse.csgraph import maximum_flow

from vseg._core.engine import colour_odds
from vseg._core.image import to_lab
from vseg._core.labelling import connected_components, upsample_labels
from vseg.engine import (
    barrier_distance,
    carry,
    carry_labels,
    count_overlaps,
    graph_cut,
    measure_regions,
    region_means,
)

SEEDS = st.integers(0, 2**16)


def steady_flow(shape, dx, dy):
    return np.broadcast_to(np.float32([dx, dy]), (*shape, 2)).copy()


@given(SEEDS)
def test_the_cut_costs_what_scipy_finds_to_be_the_least(seed):
    odds = np.random.default_rng(seed).integers(-6, 6, (9, 11))
    mask = graph_cut(np.float32(odds), np.zeros((9, 11, 3), np.uint8), smoothness=4).ravel()

    # In sixteenths of log-odds, on a flat image: 4 * 0.414 straight and 4 * 0.293 diagonally.
    node, gains = np.arange(99).reshape(9, 11), 16 * odds.ravel()
    pairs = [
        (node[:, :-1], node[:, 1:], 26),
        (node[:-1], node[1:], 26),
        (node[:-1, :-1], node[1:, 1:], 19),
        (node[:-1, 1:], node[1:, :-1], 19),
    ]
    links = [(a, b, price) for x, y, price in pairs for a, b in zip(x.flat, y.flat, strict=True)]
    terminals = [(99, i, gain) if gain > 0 else (i, 100, -gain) for i, gain in enumerate(gains)]
    starts, ends, prices = np.int32([*links, *((b, a, p) for a, b, p in links), *terminals]).T
    least = maximum_flow(coo_array((prices, (starts, ends)), (101, 101)).tocsr(), 99, 100)

    outline = sum(price for a, b, price in links if mask[a] != mask[b])
    assert outline + np.abs(gains[mask != (gains > 0)]).sum() == least.flow_value


@pytest.mark.parametrize("quick", [False, True])
def test_the_cut_snaps_to_an_edge_of_the_image(quick):
    lab = np.zeros((30, 40, 3), np.uint8)
    lab[:, 23:] = 120
    odds = np.broadcast_to(np.linspace(3, -3, 40, dtype=np.float32), (30, 40)).copy()
    np.testing.assert_array_equal(graph_cut(odds, lab, 8, quick), lab[..., 0] == 0)


def test_carrying_moves_values_and_drops_labels_that_leave():
    field = np.arange(48, dtype=np.float32).reshape(6, 8)
    np.testing.assert_allclose(
        carry(field, steady_flow((6, 8), 0.5, 1))[:5, :7], field[:5, :7] + 8.5
    )
    carried = carry_labels(np.int32(field), steady_flow((6, 8), 2, 0))
    np.testing.assert_array_equal(carried, np.pad(field[:, 2:], ((0, 0), (0, 2))))


def test_the_barrier_is_the_colour_range_of_the_easiest_way():
    lab = np.full((20, 20, 3), 100, np.uint8)
    lab[5:15, 5:15] = (130, 90, 100)
    lab[8:12, 8:12] = 100
    seeds = np.zeros((20, 20), bool)
    seeds[0, 0] = True
    distance = barrier_distance(lab, seeds)
    assert (distance[19, 19], distance[6, 6], distance[10, 10]) == (0, 40, 40)


def test_a_colour_counts_only_near_where_it_was_learned():
    lab = np.full((40, 160, 3), 128, np.uint8)
    lab[:, :20] = lab[:, 140:] = (120, 180, 160)
    inside = np.zeros((40, 160), np.float32)
    inside[:, :20] = 1
    odds = colour_odds(lab, inside, 1 - inside, place_bin=20)
    assert odds[20, 10] > 2
    assert max(odds[20, 30], odds[20, 150]) < -2


@given(SEEDS)
def test_region_measures_agree_with_numpy(seed):
    rng = np.random.default_rng(seed)
    labels, others = np.repeat(rng.integers(0, 4, (2, 7, 9), np.int32), 5, axis=2)
    values = rng.random(labels.shape, np.float32)
    assert measure_regions(labels).keys() == set(np.unique(labels[labels > 0]))
    for label, region in measure_regions(labels).items():
        y, x = np.nonzero(labels == label)
        assert (region.area, region.box) == (
            len(x),
            (x.min(), y.min(), np.ptp(x) + 1, np.ptp(y) + 1),
        )
        assert region.centroid == pytest.approx((x.mean(), y.mean()))
        assert region_means(labels, values)[label] == pytest.approx([values[y, x].mean()], 1e-5)
        assert count_overlaps(labels, others).get((label, 2), 0) == np.sum(others[y, x] == 2)


@given(SEEDS, st.floats(0, 1))
def test_components_are_those_of_scipy(seed, share):
    mask = np.random.default_rng(seed).random((13, 70)) < share
    np.testing.assert_array_equal(
        connected_components(mask), ndimage.label(mask, np.ones((3, 3)))[0]
    )


def test_means_of_values_at_half_size():
    labels, values = np.zeros((7, 9), np.int32), np.arange(12, dtype=np.float32).reshape(3, 4)
    labels[0, :4], labels[6, 8] = 1, 2
    assert region_means(labels, values) == {1: [0.5], 2: [11]}


def test_lab_is_opencvs():
    rgb = np.random.default_rng(0).integers(0, 256, (101, 203, 3), np.uint8)
    rgb[0, :8] = 255 * np.indices((2, 2, 2)).reshape(3, 8).T
    differences = cv2.absdiff(to_lab(rgb), cv2.cvtColor(rgb, cv2.COLOR_RGB2Lab))
    assert differences.max() <= 1
    assert differences.mean() < 0.01


def test_enlarged_labels_follow_the_large_image():
    y, x = np.indices((120, 120))
    disc = np.hypot(x - 61, y - 57) < 35
    image = np.where(disc[..., None], np.uint8([200, 40, 40]), np.uint8([30, 90, 160]))
    enlarged = upsample_labels(np.int32(disc[2::4, 2::4]), image[2::4, 2::4], image)
    np.testing.assert_array_equal(enlarged, disc)


def test_images_of_different_sizes_are_refused():
    with pytest.raises(ValueError, match="same size"):
        graph_cut(np.zeros((4, 4), np.float32), np.zeros((4, 5, 3), np.uint8), 1)
