import threading

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import vseg
from vseg import _core
from vseg.demo import Mover, Scene, glide

MOVERS = [Mover(glide((50, 40), (3, 0)), size=(44, 36)), Mover(glide((150, 100), (-2, 0)))]
IMAGES = list(Scene(MOVERS, camera=glide((0, 0), (1, 0)), size=(200, 140), length=16, noise=2))


def labels(frames):
    return np.stack([frame.labels for frame in frames])


@pytest.fixture(scope="module")
def expected():
    found = labels(vseg.segment(IMAGES, threads=1))
    assert found.max() == 2
    return found


@pytest.mark.parametrize("threads", [2, 5])
def test_masks_do_not_depend_on_the_thread_count(expected, threads):
    np.testing.assert_array_equal(labels(vseg.segment(IMAGES, threads=threads)), expected)


def test_the_portable_path_gives_the_same_masks(expected):
    was_enabled = _core.simd_enabled()
    _core.set_simd_enabled(False)
    try:
        np.testing.assert_array_equal(labels(vseg.segment(IMAGES)), expected)
    finally:
        _core.set_simd_enabled(was_enabled)


def test_pushed_frames_give_the_same_masks_even_from_a_reused_buffer(expected):
    segmenter, buffer, frames = vseg.Segmenter(), np.empty_like(IMAGES[0]), []
    for image in IMAGES:
        buffer[:] = image
        frames += segmenter.push(buffer)
    frames += segmenter.finish()
    np.testing.assert_array_equal(labels(frames), expected)
    np.testing.assert_array_equal([frame.image for frame in frames], IMAGES)


@pytest.mark.parametrize("lookahead", [1, 2, 7])
def test_the_delay_is_the_lookahead(lookahead):
    with vseg.Segmenter(lookahead=lookahead) as segmenter:
        returned = [segmenter.push(image, time=index / 10) for index, image in enumerate(IMAGES)]
    assert segmenter.delay == lookahead
    assert [len(frames) for frames in returned] == [0] * lookahead + [1] * (16 - lookahead)
    assert returned[-1][0].time == (15 - lookahead) / 10


def test_a_refused_frame_changes_nothing():
    segmenter = vseg.Segmenter()
    segmenter.push(IMAGES[0])
    with pytest.raises(vseg.VsegError, match="different sizes"):
        segmenter.push(IMAGES[1][:100])
    with pytest.raises(vseg.VsegError, match="uint8"):
        segmenter.push(IMAGES[1] / 255)
    segmenter.push(IMAGES[1])
    assert [frame.index for frame in segmenter.finish()] == [0, 1]
    with pytest.raises(vseg.VsegError, match="finished"):
        segmenter.push(IMAGES[2])


def test_frames_before_a_bad_one_are_delivered():
    delivered = []
    with pytest.raises(vseg.VsegError, match="frame 5"):
        delivered.extend(frame.index for frame in vseg.segment([*IMAGES[:5], IMAGES[5][:50]]))
    assert delivered == [0, 1, 2, 3, 4]


def test_an_endless_input_streams_and_closing_releases_the_threads():
    read = []

    def endless():
        while True:
            read.append(None)
            yield IMAGES[len(read) % 2]

    before = threading.active_count()
    results = vseg.segment(endless(), lookahead=4, threads=2)
    next(results)
    assert len(read) < 16
    results.close()
    assert threading.active_count() == before


@settings(max_examples=25)
@given(
    st.sampled_from([1, 2, 24, 33, 100, 700]),
    st.sampled_from([1, 5, 32, 61, 900]),
    st.sampled_from(["noise", "flat", "flashes"]),
)
def test_any_size_and_content_gives_labels_of_that_size(height, width, content):
    rng = np.random.default_rng(0)
    shape = {"noise": (3, height, width, 3), "flat": (1, 1, 1, 3), "flashes": (3, 1, width, 1)}
    images = np.broadcast_to(rng.integers(0, 256, shape[content], np.uint8), (3, height, width, 3))
    assert labels(vseg.segment(list(images))).shape == (3, height, width)
