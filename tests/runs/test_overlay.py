import numpy as np
import pytest

from vseg.runs.overlay import draw_tag


def tagged(text):
    canvas = np.zeros((40, 120, 3), np.uint8)
    draw_tag(canvas, text, (60, 30), (255, 255, 255))
    return canvas


@pytest.mark.parametrize(
    "letters", ["éèệ", "жщ", "σλ", "犬猫", "개말", "いぬ", "كل", "כל", "कत", "สน"]
)
def test_each_letter_has_its_own_shape(letters):
    missing = "\U000e0fff"
    assert len({tagged(each).tobytes() for each in [*letters, "?", missing]}) == len(letters) + 2


def test_an_accent_looks_the_same_however_it_is_encoded():
    assert np.array_equal(tagged("cafe\u0301"), tagged("café"))


def test_any_text_fits_the_canvas():
    assert tagged("long\n\udce9" * 1000).any()
