from types import SimpleNamespace

from vseg.propagation import Trouble, find_trouble


def results(**confidences):
    """None stands for a frame in which the object is missing."""
    return [
        SimpleNamespace(
            index=index,
            objects=[
                SimpleNamespace(id=id, confidence=value)
                for id, value in enumerate(row, 1)
                if value is not None
            ],
        )
        for index, row in enumerate(zip(*confidences.values(), strict=True))
    ]


def test_a_lost_object_and_a_doubtful_one_are_reported_with_their_frames():
    frames = results(
        one=[1] + [0.9] * 19 + [None] * 20, two=[1] + [0.9] * 9 + [0.2] * 10 + [0.9] * 20
    )
    assert find_trouble(frames, [0]) == [Trouble(2, 11, 18, False), Trouble(1, 20, 39, True)]


def test_a_flicker_is_no_trouble():
    assert find_trouble(results(one=[1] + [0.9] * 10 + [None] + [0.9] * 10), [0]) == []


def test_an_object_that_a_key_frame_leaves_out_is_not_lost():
    frames = results(one=[1] * 40, two=[1] + [0.9] * 9 + [None] * 30)
    assert find_trouble(frames, [0, 20]) == []
