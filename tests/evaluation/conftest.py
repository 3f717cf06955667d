import json

import pytest


@pytest.fixture
def evaluate(cli):
    def scores(*arguments):
        status, out, err = cli("eval", *arguments, "--json")
        assert status == 0, err
        return json.loads(out)

    return scores
