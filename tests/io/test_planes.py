import av
import numpy as np
import pytest

from tests.io.videos import encode
from vseg.io import open_source
from vseg.io.display import EXACT, guessed_matrix
from vseg.io.planes import BT601, BT709, BT2020, yuv_frame

NOISE = np.random.default_rng(0).integers(60, 200, (2, 34, 70, 3), np.uint8)


def first_frames(path):
    with av.open(path) as file:
        return next(open_source(path).frames_from(0, planes=True)), next(file.decode(video=0))


@pytest.mark.parametrize(
    ("name", "how"),
    [
        ("a.mp4", {}),
        ("a.mp4", {"matrix": BT709}),
        ("a.mp4", {"matrix": BT2020}),
        ("a.avi", {"codec": "mjpeg", "pix_fmt": "yuvj420p"}),
    ],
)
def test_the_core_shows_exactly_what_ffmpeg_does(tmp_path, name, how):
    ours, frame = first_frames(encode(tmp_path / name, NOISE, **how))
    exact = frame.reformat(format="gbrp", src_colorspace=guessed_matrix(frame), interpolation=EXACT)
    assert ours.planes is not None
    assert np.array_equal(ours.image, exact.to_ndarray())


def test_pixels_that_an_effect_leaves_keep_the_samples_of_the_input(tmp_path):
    ours, frame = first_frames(encode(tmp_path / "a.mp4", NOISE))
    assert np.array_equal(
        yuv_frame(ours.image, BT601, ours.planes).to_ndarray(), frame.to_ndarray()
    )
    ours.image[:, 40:] = (200, 30, 90)
    painted = yuv_frame(ours.image, BT601, ours.planes)
    assert np.array_equal(painted.to_ndarray()[:34, :40], frame.to_ndarray()[:34, :40])
    shown = painted.reformat(format="gbrp", interpolation=EXACT).to_ndarray().astype(int)
    assert np.abs(shown[:, 44:] - (200, 30, 90)).max() <= 1


def test_detail_beyond_white_does_not_survive_under_white_paint(tmp_path):
    ours, _ = first_frames(encode(tmp_path / "a.mp4", NOISE))
    luma, blue, red = ours.planes.samples
    luma[:], blue[:], red[:] = 236 + luma % 16, 128, 128
    assert np.all(yuv_frame(ours.planes.to_rgb(), BT601, ours.planes).to_ndarray()[:34] == 235)
