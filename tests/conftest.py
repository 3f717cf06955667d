import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from PIL import Image

from vseg.cli import main
from vseg.demo import Mover, Scene, glide, through
from vseg.engine import ObjectState, finish_frame
from vseg.io import open_source
from vseg.results import Results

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


@pytest.fixture(scope="session")
def scene():
    """Eight small frames. Object 1 always moves, and object 2 stops at frame 4."""
    movers = [
        Mover(glide((40, 40), (4, 1)), size=(44, 36)),
        Mover(through({0: (130, 85), 4: (110, 85)}), size=(36, 30), shape="box"),
    ]
    return Scene(movers, camera=glide((0, 0), (1, 0)), size=(160, 120), length=8)


@pytest.fixture
def frame_folder(scene, tmp_path):
    """The scene as `1.png` to `8.png`."""
    folder = tmp_path / "frames"
    folder.mkdir()
    for number, image in enumerate(scene, 1):
        Image.fromarray(image).save(folder / f"{number}.png", compress_level=0)
    return folder


@pytest.fixture(scope="session")
def perfect(scene):
    """Make `Results` that hold the scene's truth: `perfect(input, ids=(1, 2), first=0, ...)`."""

    def results(input=scene, *, ids=(1, 2), name=None, **selection):
        source = open_source(input, **selection)

        def frames():
            for frame in source:
                labels = np.array([0, *ids], np.int32)[scene.render(frame.index)[1]]
                states = {
                    ids[0]: ObjectState((3.0, 1.0), moving=True),
                    ids[1]: ObjectState(moving=frame.index < 4, confidence=0.5),
                }
                result = finish_frame(frame, frame.image, labels, states)
                yield replace(result, objects=tuple(replace(o, name=name) for o in result.objects))

        return Results(frames(), source, "segment", {"lookahead": 3})

    return results
