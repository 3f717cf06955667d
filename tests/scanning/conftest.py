import pytest

from tests.io.videos import encode
from vseg.demo import Mover, Scene, through


@pytest.fixture(scope="session")
def walk():
    """Three seconds. Something crosses from 1 s to 2 s."""
    mover = Mover(through({24: (-15, 30), 50: (111, 30)}), size=(28, 24))
    return list(Scene([mover], size=(96, 64), length=75, noise=1))


@pytest.fixture(scope="session")
def visit(walk, tmp_path_factory):
    path = tmp_path_factory.mktemp("visit") / "visit.mp4"
    return encode(path, walk, audio="aac", encoder={"g": "20", "bf": "0"})
