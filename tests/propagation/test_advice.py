from types import SimpleNamespace

import numpy as np

from vseg.propagation import suggest_key_frames
from vseg.propagation.advice import Doubt
from vseg.results import VideoObject

CLIP, SIZE = range(100), (200, 100)


def seen(confidence=0.9, left=50):
    return VideoObject(1, (left, 40, 20, 20), 400, (60, 50), (0, 0), True, confidence)


def results(confidences, first=0):
    """None is a frame without the object."""
    labels = np.zeros(SIZE[::-1], np.int32)
    return [
        SimpleNamespace(index=index, labels=labels, objects=[seen(value)] if value else [])
        for index, value in enumerate(confidences, first)
    ]


def doubted(frames, key_frames=(), **looks):
    doubt = Doubt.of(dict.fromkeys(frames, seen(**looks)), key_frames, CLIP, SIZE)
    return np.compress(doubt.values, doubt.frames).tolist()


def test_each_doubtful_stretch_gets_one_suggestion_the_worst_first():
    confidences = np.full(200, 0.9)
    confidences[40:51], confidences[140:151] = 0.6, 0.3
    assert suggest_key_frames(results(confidences, first=100), [100]) == [245, 145]
    assert suggest_key_frames(results(confidences), [0], count=1) == [145]


def test_sure_masks_and_key_frames_are_never_suggested():
    assert suggest_key_frames(results([0.9] * 50), [0]) == []
    assert suggest_key_frames(results([0.9, 0.1, 0.9]), [1]) == []
    assert suggest_key_frames([], [0]) == []


def test_a_lost_object_outweighs_an_unsure_one():
    confidences = [0.9] * 40 + [0.4] * 11 + [0.9] * 40 + [None] * 11 + [0.9] * 20
    assert suggest_key_frames(results(confidences), [0])[:2] == [96, 45]


def test_vanishing_is_doubted_unless_the_edge_or_a_key_frame_explains_it():
    assert doubted(range(80)) == [*range(80, 100)]
    assert doubted(range(20, 100)) == [*range(20)]
    assert doubted(range(80), left=180) == []
    assert doubted(range(80), key_frames=[80]) == []


def test_doubt_that_a_key_frame_did_not_remove_counts_less():
    always = dict.fromkeys(CLIP, seen(0.3))
    later = dict.fromkeys(CLIP, seen(0.4)) | dict.fromkeys(range(10), seen())
    worth = [next(Doubt.of(rows, [0], CLIP, SIZE).curable([0]).peaks()) for rows in (always, later)]
    assert worth[0] < worth[1]
