import pytest

import vseg
from vseg.demo import Mover, Scene, glide


@pytest.fixture(scope="package")
def run(perfect, tmp_path_factory):
    """The truth of `scene`, saved. Its input was arrays."""
    return vseg.save(perfect(), tmp_path_factory.mktemp("runs") / "yard")


@pytest.fixture(scope="package")
def model(run, scene):
    return vseg.learn(run, names={1: "ball", 2: "box"}, inputs=[scene])


@pytest.fixture(scope="package")
def model_path(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "yard.vseg"
    model.save(path)
    return path


@pytest.fixture(scope="package")
def stranger():
    """Another background, with an object that the model never saw."""
    mover = Mover(glide((50, 60), (4, 0)), size=(44, 36), look=4)
    return Scene([mover], size=(160, 120), length=8, seed=5)
