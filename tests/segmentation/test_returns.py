import numpy as np
import pytest

import vseg
from vseg.demo import Mover, Scene, through
from vseg.segmentation.discovery.gallery import MOST_CROPS, Gallery, ObjectCrop

LEAVES = through({0: (110, 40), 14: (194, 40)})
ELSEWHERE = through({20: (-24, 85), 34: (60, 85)})
SAME_PLACE = through({20: (184, 40), 34: (100, 40)})
SAME_HUE = 35
"""A look with the colours of look 1, in another pattern."""


def ids_before_and_after(*movers):
    """Of the first mover and the last."""
    scene = Scene(movers, size=(160, 120), length=34, noise=1)
    frames = list(vseg.segment(scene))
    ids = [
        np.bincount(frames[index].labels[scene.render(index)[1] == id]).argmax()
        for index, id in ((3, 1), (31, len(movers)))
    ]
    assert 0 not in ids
    return ids


def mover(route, look):
    return Mover(route, size=(44, 36), look=look)


@pytest.mark.parametrize("route", [ELSEWHERE, SAME_PLACE], ids=["elsewhere", "same place"])
@pytest.mark.parametrize("look", [1, SAME_HUE, 2], ids=["itself", "same colours", "stranger"])
def test_only_the_same_object_gets_the_old_id(route, look):
    before, after = ids_before_and_after(mover(LEAVES, 1), mover(route, look))
    assert (before == after) == (look == 1)


def test_with_a_twin_about_no_match_is_clear():
    twin = mover(through({0: (110, 95), 14: (194, 95)}), 1)
    assert ids_before_and_after(mover(LEAVES, 1), twin, mover(ELSEWHERE, 1))[1] == 3


def test_a_gallery_stays_small_and_spans_the_whole_life():
    def look(lightness):
        return ObjectCrop(np.full((2, 2, 3), lightness, np.uint8), np.ones((2, 2), bool))

    gallery = Gallery()
    for frame in range(1000):
        gallery.offer(look(20 + 100 * (frame // 334)))
    assert [gallery.similarity(look(each)) for each in (20, 70, 120, 220)] == [1, 0, 1, 1]
    assert len(gallery.patches()) <= 4 * MOST_CROPS
