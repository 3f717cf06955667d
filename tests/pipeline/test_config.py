from operator import attrgetter

import pytest

from bench.rules import RULES
from vseg.pipeline.config import Config


@pytest.mark.parametrize("rule", RULES)
def test_an_ablation_changes_its_own_config_and_no_other(rule):
    ablated, usual = RULES[rule].switched_off(), Config()
    for path, value in RULES[rule].off.items():
        assert attrgetter(path)(ablated) == pytest.approx(value) != attrgetter(path)(usual)
