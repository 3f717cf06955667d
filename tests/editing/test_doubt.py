import pytest

from vseg.editing.doubt import corrections, doubt_of
from vseg.results import VideoObject

FRAMES, SIZE = range(100), (200, 100)


def rows(frames, confidence=0.9, left=50):
    obj = VideoObject(1, (left, 40, 20, 20), 400, (60, 50), (0, 0), True, confidence)
    return dict.fromkeys(frames, obj)


def doubted(rows, anchors=()):
    span, doubt = doubt_of(rows, frozenset(anchors), FRAMES, SIZE)
    return [frame for frame, value in zip(span, doubt, strict=True) if value]


def advice(rows, anchors):
    return list(corrections(*doubt_of(rows, frozenset(anchors), FRAMES, SIZE), frozenset(anchors)))


def test_low_confidence_is_doubted_except_on_an_anchor():
    assert doubted(rows(FRAMES) | rows(range(40, 44), 0.5), anchors=[41]) == [40, 42, 43]
    assert advice(rows(FRAMES), [0]) == []


def test_vanishing_is_doubted_unless_the_edge_or_the_user_explains_it():
    assert doubted(rows(range(80))) == [*range(80, 100)]
    assert doubted(rows(range(20, 100))) == [*range(20)]
    assert doubted(rows(range(80), left=180)) == []
    assert doubted(rows(range(80)), anchors=[80]) == []


def test_the_middle_of_the_worst_stretch_comes_first():
    found = advice(rows(FRAMES) | rows(range(25, 36), 0.6) | rows(range(70, 81), 0.3), [0])
    assert [frame for _, frame in found[:2]] == pytest.approx([75, 30], abs=1)


def test_doubt_that_an_anchor_did_not_remove_counts_less():
    always, later = rows(FRAMES, 0.3), rows(FRAMES, 0.4) | rows(range(10))
    assert advice(always, [0])[0][0] < advice(later, [0])[0][0]
