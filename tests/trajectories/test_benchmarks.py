"""Guards on the public data, a little below the published figures."""

from functools import partial

import pytest

from bench import trajectories
from bench.cluster_accuracy import measure, ours

pytestmark = pytest.mark.usefixtures("data")


def test_hopkins155():
    sequences = trajectories.hopkins155()
    found = measure(ours, sequences)
    assert found.accuracy.mean() > 97.7
    assert found.right_count.mean() > 88
    assert measure(ours, sequences, given=True).accuracy.mean() > 99
    for method in ("aem", "aem+"):
        assert measure(partial(ours, method=method), sequences).accuracy.mean() > 93.66


def test_kt3dmoseg():
    sequences = trajectories.kt3dmoseg()
    for seed in range(3):
        assert measure(partial(ours, seed=seed), sequences).accuracy.mean() > 92


def test_adelaidermf():
    assert measure(ours, trajectories.adelaidermf()).accuracy.mean() > 94
