"""The core's loops against OpenCV's and NumPy's ways to the same result."""

import cv2
import numpy as np
import pytest

from vseg._core.image import area_means
from vseg._core.rendering import blend, cell_means, enlarged, grown, mismatch, patch

RANDOM = np.random.default_rng(0)
IMAGE, OTHER = RANDOM.integers(0, 256, (2, 45, 60, 3), np.uint8)


@pytest.mark.parametrize("density", [0, 0.002, 0.3, 1])
def test_a_mask_grows_by_its_chamfer_distance(density):
    mask = RANDOM.random((45, 61)) < density
    distance = cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)
    assert grown(mask, 3, 6) == pytest.approx(np.clip((10 - distance) / 7, 0, 1), abs=1e-3)


def test_blending_changes_only_its_window():
    image, opacity = IMAGE.copy(), RANDOM.random((20, 37, 1), np.float32)
    blend(image, OTHER[:20, :37], opacity[..., 0], 23, 5)
    wanted = IMAGE.astype(float)
    wanted[5:25, 23:] += opacity * (OTHER[:20, :37] - wanted[5:25, 23:])
    assert np.abs(image - wanted).max() <= 1
    with pytest.raises(ValueError, match="within"):
        blend(image, OTHER[:20, :37], opacity[..., 0], 24, 5)


def test_a_cell_at_the_edge_is_the_mean_of_as_many_pixels_as_any():
    means = cell_means(IMAGE, (1, 0, 9, 8), 7)
    assert means[2, 0] == pytest.approx(IMAGE[14:21, 7:14].mean(axis=(0, 1)), abs=0.5)
    assert means[7, 8] == pytest.approx(IMAGE[-7:, -7:].mean(axis=(0, 1)), abs=0.5)


def test_a_part_is_resized_as_the_whole_would_be():
    large = cv2.resize(IMAGE, None, fx=5, fy=5, interpolation=cv2.INTER_CUBIC).astype(int)
    assert np.abs(enlarged(IMAGE, 5, (2, 190, 298, 35)) - large[190:, 2:]).max() <= 1
    small = cv2.resize(IMAGE.astype(np.float32), (23, 17), interpolation=cv2.INTER_AREA)
    assert area_means(IMAGE, (23, 17), (4, 9, 19, 8)) == pytest.approx(small[9:, 4:], abs=0.01)


def test_a_template_is_compared_only_where_it_is_in_view():
    region, weights = IMAGE.astype(np.float32), np.full((4, 5), 1 / 20, np.float32)
    colours = region[8:12, 17:22]
    error, share = mismatch(region, colours, weights, (-2, 0, 30, 12))
    assert error[8, 19] == 0 and share[8, [0, 19]] == pytest.approx([0.6, 1])
    assert error[0, 0] == pytest.approx(np.square(region[:4, :3] - colours[:, 2:]).sum() / 20)


def test_a_hole_is_patched_from_what_is_known():
    image, missing, known = IMAGE.copy(), np.ones((45, 60), bool), np.ones((45, 60), np.uint8)
    known[:, 50:] = 0
    flow, onward = np.float32([[[0.25, 0]]]), np.array([[1, 0, 3], [0, 1, 0], [0, 0, 1.0]])
    patch(image, missing, OTHER, known, flow, np.eye(3), onward, (0, 0, 0))
    shift, edges = np.array([[1, 0, -3.25], [0, 1, 0]]), cv2.BORDER_REPLICATE
    wanted = cv2.warpAffine(OTHER, shift, (60, 45), flags=cv2.INTER_CUBIC, borderMode=edges)
    assert np.array_equal(missing.any(axis=0), np.arange(60) >= 47)
    assert np.abs(image - np.where(missing[..., None], IMAGE, wanted).astype(int)).max() <= 1
