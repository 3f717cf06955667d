from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image

from vseg.errors import DamagedInputError
from vseg.frames.spool import PackedLabels
from vseg.frames.store import FrameStore
from vseg.io import open_source

LENGTH = 130


def numbered(index):
    return np.full((8, 8, 3), index, np.uint8)


def numbers(frames):
    return [(frame.index, int(frame.image[0, 0, 0])) for frame in frames]


def pairs(indices):
    return [(index, index) for index in indices]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("frames")
    for index in range(LENGTH):
        Image.fromarray(numbered(index)).save(path / f"{index}.png")
    return path


@given(st.lists(st.integers(3, LENGTH - 1), min_size=1, max_size=8), st.booleans())
def test_any_frame_comes_in_any_order(folder, indices, once):
    source = open_source(map(numbered, range(LENGTH)) if once else folder, first=3)
    with FrameStore(source, 3) as store:
        assert numbers(store[index] for index in indices) == pairs(indices)
        assert numbers(store.onward(indices[0])) == pairs(range(indices[0], LENGTH))


def test_a_file_is_read_backward_within_the_disk_budget(folder):
    with FrameStore(open_source(folder), 0, disk_budget=6000) as store:
        seen = [(*numbers([frame])[0], store.size) for frame in store.backward(LENGTH - 1, 0)]
    assert [row[:2] for row in seen] == pairs(range(LENGTH - 1, -1, -1))
    assert 2000 < max(row[2] for row in seen) < 7000


@pytest.mark.parametrize("beyond", [LENGTH, 1000])
def test_the_end_is_found(folder, beyond):
    with FrameStore(open_source(folder), 0) as store:
        assert store.reach(beyond) == LENGTH - 1
        with pytest.raises(IndexError):
            store[beyond]


def test_released_frames_free_the_disk_and_the_rest_stay():
    with FrameStore(open_source(map(numbered, range(20))), 0) as store:
        list(islice(store.onward(0, keep=True), 10))
        full = store.size
        store.release(8)
        assert store.size == pytest.approx(full / 5, rel=0.1)
        assert numbers(store.onward(8)) == pairs(range(8, 20))


def test_frames_before_damage_can_be_had_and_those_after_it_raise():
    images = [*map(numbered, range(4)), np.zeros((9, 9, 3), np.uint8)]
    with FrameStore(open_source(iter(images)), 0) as store:
        with pytest.raises(DamagedInputError):
            store[6]
        assert numbers(store.backward(3, 0)) == pairs([3, 2, 1, 0])


@given(arrays(np.int32, st.tuples(st.integers(1, 5), st.integers(1, 5))))
def test_packed_labels_are_exact(labels):
    np.testing.assert_array_equal(PackedLabels.of(labels).unpacked(), labels)
