"""Each cue of an outline, on the real clip that loses most without it."""

import pytest

from bench.ablations import CUES_OF_OUTLINES, clips, worth

LEAST_LOSSES = {
    "davis2016/bmx-trees": {"key looks": 2, "lasting looks": 4},
    "davis2016/dog": {"gain over surroundings": 0.5},
    "davis2016/drift-chicane": {"uncovered background": 0.5, "gain over the camera": 2},
    "subjects/bmx-bumps": {"consensus": 1},
    "subjects/swing": {"earlier masks": 0.5},
    "instances/dogs-jump": {"recent looks": 5},
    "instances/soapbox": {"key match": 5},
    "composed/parkour on bear": {"other movers": 0.5, "doubt": 0.5},
    "composed/car-roundabout on breakdance": {"speed": 4, "unexplained change": 5, "round trip": 2},
}


def test_every_cue_has_its_clip():
    assert {cue for cues in LEAST_LOSSES.values() for cue in cues} == CUES_OF_OUTLINES.keys()


@pytest.mark.usefixtures("data")
@pytest.mark.parametrize("clip", LEAST_LOSSES)
def test_a_cue_is_needed(clip):
    (case,) = clips(clip, keyed=True)
    _, *changes = worth(case, list(LEAST_LOSSES[clip]), length=40, lookahead=20)
    for (cue, least), change in zip(LEAST_LOSSES[clip].items(), changes, strict=True):
        assert change < -least, cue
