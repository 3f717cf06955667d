"""The rules that no rendered scene needs, each on the real clip that loses most without it."""

import pytest

from bench.ablations import clips, worth

pytestmark = pytest.mark.usefixtures("data")


@pytest.mark.parametrize(
    ("clip", "least_losses"),
    [
        ("davis2016/blackswan", {"restless edge": 20}),
        ("davis2016/drift-chicane", {"smoke": 2}),
        ("davis2016/parkour", {"flow consistency": 30, "global colour": 2}),
        ("subjects/drift-turn", {"flow spill": 10, "steadiness": 5}),
        ("subjects/mallard-water", {"mover discount": 15, "pooling": 30}),
        ("subjects/motorbike", {"mild parallax": 15}),
        ("restless/freeway", {"plate over colour": 1}),
        ("restless/jump", {"colour gain": 10, "barrier": 10, "local colour": 10}),
        ("restless/ocean", {"cautious learning": 2}),
        ("restless/traffic", {"plate": 20, "low contrast": 0.5}),
    ],
    ids=str,
)
def test_a_rule_for_pixels_is_needed(clip, least_losses):
    (case,) = clips(clip)
    _, *changes = worth(case, list(least_losses), length=24, lookahead=20)
    for (rule, least), change in zip(least_losses.items(), changes, strict=True):
        assert change < -least, rule
