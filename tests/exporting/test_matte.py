import numpy as np

from vseg.exporting.matte import cut_out

RED, GREEN = np.array([220, 30, 30]), np.array([20, 200, 40])


def composite(cover):
    return (cover[..., None] * RED + (1 - cover[..., None]) * GREEN).round().astype(np.uint8)


def test_alpha_follows_the_image_where_the_mask_is_a_pixel_off():
    cover = np.tile(np.interp(np.arange(40), [19.2, 21.2], [1, 0]), (30, 1))
    mask = np.tile(np.arange(40) < 20, (30, 1))
    cut = cut_out(composite(cover), mask)
    assert np.abs(cut[..., 3] / 255 - cover).max() < 0.1
    assert np.abs(cut[cut[..., 3] > 0, :3] - RED).max() < 25


def test_a_thin_part_survives():
    mask = np.zeros((40, 40), bool)
    mask[5:35, 20] = True
    assert cut_out(composite(mask * 1.0), mask)[8:32, 20, 3].min() > 180


def test_without_contrast_the_mask_decides():
    mask = np.hypot(*np.mgrid[-20:20, -20:20]) < 12
    alpha = cut_out(np.full((40, 40, 3), 90, np.uint8), mask)[..., 3]
    assert np.array_equal(alpha > 127, mask)


def test_a_full_mask_is_opaque():
    assert cut_out(composite(np.ones((9, 9))), np.ones((9, 9), bool))[..., 3].min() == 255
