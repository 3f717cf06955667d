from operator import attrgetter

import pytest

from bench.ablations import SWITCHES, without
from vseg.pipeline.config import Config


@pytest.mark.parametrize("rule", SWITCHES)
def test_an_ablation_changes_its_own_config_and_no_other(rule):
    ablated, usual = without(rule), Config()
    for path, value in SWITCHES[rule].items():
        assert attrgetter(path)(ablated) == pytest.approx(value) != attrgetter(path)(usual)
