from types import SimpleNamespace

import numpy as np

from vseg.propagation import suggest_key_frames


def results(confidences, first=0):
    return [
        SimpleNamespace(index=index, objects=[SimpleNamespace(confidence=value)])
        for index, value in enumerate(confidences, first)
    ]


def test_each_doubtful_stretch_gets_one_suggestion_the_worst_first():
    confidences = np.full(200, 0.9)
    confidences[40:51], confidences[140:151] = 0.6, 0.3
    assert suggest_key_frames(results(confidences, first=100), [100]) == [245, 145]
    assert suggest_key_frames(results(confidences), [0], count=1) == [145]


def test_sure_masks_and_key_frames_are_never_suggested():
    assert suggest_key_frames(results([0.9] * 50), [0]) == []
    assert suggest_key_frames(results([0.9, 0.1, 0.9]), [1]) == []
    assert suggest_key_frames([], [0]) == []
