import os
import subprocess
import sys

import numpy as np
import pytest

from vseg.runs import lettering
from vseg.runs.overlay import draw_tag


def tagged(text):
    canvas = np.zeros((40, 120, 3), np.uint8)
    draw_tag(canvas, text, (60, 30), (255, 255, 255))
    return canvas


@pytest.mark.parametrize(
    "letters", ["éèệ", "жщ", "σλ", "犬猫", "개말", "いぬ", "كل", "כל", "कत", "สน"]
)
def test_each_letter_has_its_own_shape(letters):
    if letters in "犬猫 개말 いぬ" and not lettering._system_fonts():
        pytest.skip("no CJK font is installed")
    missing = "\U000f0fff"
    assert len({tagged(each).tobytes() for each in [*letters, "?", missing]}) == len(letters) + 2


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have their fonts")
def test_a_name_without_a_font_is_drawn_with_one_warning(tmp_path):
    draw = f"from {lettering.__name__} import *; assert draw_text('7 犬猫', 14, 3, 'red').any()"
    no_fonts = os.environ | dict.fromkeys(["XDG_DATA_HOME", "XDG_DATA_DIRS"], str(tmp_path))
    done = subprocess.run(
        [sys.executable, "-c", draw], env=no_fonts, capture_output=True, check=True
    )
    assert done.stderr.count(b"install Noto Sans CJK") == 1


def test_an_accent_looks_the_same_however_it_is_encoded():
    assert np.array_equal(tagged("cafe\u0301"), tagged("café"))


def test_any_text_fits_the_canvas():
    assert tagged("long\n\udce9" * 1000).any()
