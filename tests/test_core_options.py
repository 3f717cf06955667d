from dataclasses import make_dataclass

import pytest

from vseg._core.engine import MotionOptions, OutlineOptions
from vseg._core.motion import CameraOptions
from vseg._core.segmentation import ForegroundOptions


def test_keywords_change_their_fields_and_no_others():
    usual, changed = OutlineOptions(), OutlineOptions(motion=MotionOptions(speed_weight=0))
    assert changed.motion.speed_weight == 0 != usual.motion.speed_weight
    assert (changed.doubt, changed.motion.uncovered) == (usual.doubt, usual.motion.uncovered)


def test_replace_gives_a_changed_copy():
    first = CameraOptions(precision_weight=2, flat_votes=3)
    second = first.replace(flat_votes=4)
    assert (first.flat_votes, second.flat_votes, second.precision_weight) == (3, 4, 2)


def test_options_cannot_be_overwritten_and_so_serve_as_defaults():
    config = make_dataclass("Config", [("outline", OutlineOptions, OutlineOptions())])()
    with pytest.raises(AttributeError):
        config.outline.doubt = 0
    with pytest.raises(AttributeError):
        config.outline.motion.speed_weight = 0


@pytest.mark.parametrize("fields", [{"weight": 0}, {"local_weight": "0"}, {"learning_period": 0.5}])
def test_a_wrong_field_is_named(fields):
    with pytest.raises(TypeError, match=next(iter(fields))):
        ForegroundOptions(**fields)
