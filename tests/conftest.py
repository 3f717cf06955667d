import os
from pathlib import Path

import pytest
from hypothesis import settings

from vseg.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of the benchmark data. A test that asks for it is skipped without one."""
    folder = os.environ.get("VSEG_DATA")
    if not folder:
        pytest.skip("set VSEG_DATA to the benchmark data to run this test")
    return Path(folder)


@pytest.fixture
def cli(capsys):
    """Run the command line in this process: `status, out, err = cli("segment", clip, ...)`."""

    def run(*args):
        with pytest.raises(SystemExit) as exit_info:
            main([str(arg) for arg in args])
        return (exit_info.value.code, *capsys.readouterr())

    return run
