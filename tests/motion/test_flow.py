import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vseg import _core
from vseg.demo import Scene
from vseg.motion import dense_flow

GREY = np.ascontiguousarray(Scene(size=(213, 131)).render(0)[0][..., 1])
INNER = np.s_[20:-20, 20:-20]


def shifted(image, dx, dy):
    move = np.float32([[1, 0, dx], [0, 1, dy]])
    return cv2.warpAffine(image, move, image.shape[::-1], borderMode=cv2.BORDER_REFLECT)


@pytest.mark.parametrize("stride", [1, 4, 6, 8])
@pytest.mark.parametrize("shift", [(0, 0), (0.25, -0.5), (-3.5, 2), (14, -9)])
def test_a_shift_is_found_to_a_tenth_of_a_pixel(shift, stride):
    errors = np.linalg.norm(dense_flow(GREY, shifted(GREY, *shift), stride) - shift, axis=2)
    assert errors[INNER].mean() < 0.1


def test_a_change_of_brightness_is_no_motion():
    dim = GREY // 2
    assert np.abs(dense_flow(dim, dim + 40, 6)).max() < 0.05


def test_a_mover_has_its_own_flow():
    later = GREY.copy()
    later[45:85, 86:126] = GREY[42:82, 80:120]
    flow = dense_flow(GREY, later, 6)
    np.testing.assert_allclose(np.median(flow[48:76, 86:114], axis=(0, 1)), (6, 3), atol=0.2)
    assert np.abs(flow[:25]).max() < 0.1


@given(st.integers(8, 70), st.integers(8, 70), st.integers(1, 8), st.integers(0, 2**16))
def test_any_images_give_finite_flow_that_is_the_same_on_every_cpu(height, width, stride, seed):
    first, second = 255 * np.random.default_rng(seed).integers(0, 2, (2, height, width), np.uint8)
    flow = dense_flow(first, second, stride)
    assert flow.shape == (height, width, 2)
    assert np.isfinite(flow).all()
    _core.set_simd_enabled(False)
    try:
        np.testing.assert_array_equal(dense_flow(first, second, stride), flow)
    finally:
        _core.set_simd_enabled(True)


@pytest.mark.parametrize(
    ("first", "second", "stride"), [(GREY[:7], GREY[:7], 4), (GREY, GREY[1:], 4), (GREY, GREY, 9)]
)
def test_what_cannot_be_searched_is_refused(first, second, stride):
    with pytest.raises(ValueError, match=r"too small|same size|out of range"):
        dense_flow(first, second, stride)
