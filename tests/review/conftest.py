from dataclasses import dataclass
from pathlib import Path

import pytest

import vseg


@dataclass
class Served:
    run: Path
    address: str
    launch_address: str


@pytest.fixture
def refine():
    """A test that wants the network overrides this."""


@pytest.fixture
def served(perfect, frame_folder, tmp_path, refine):
    """A server for a run that holds the scene's truth."""
    pytest.importorskip("fastapi", reason="install vseg[review] to test the page")
    from vseg.review.server import listen, serving

    run = vseg.save(perfect(frame_folder), tmp_path / "run").path
    try:
        editor = vseg.edit(run, defer=True, threads=1, refine=refine)
    except vseg.VsegError as error:
        if refine is None:
            raise
        pytest.skip(f"the network is not available: {error}")
    with editor, serving(editor, listen(0)) as guard:
        yield Served(run, guard.address, guard.launch_address)
