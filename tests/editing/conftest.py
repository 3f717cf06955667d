import pytest

import vseg


@pytest.fixture
def run(perfect, frame_folder, tmp_path):
    """The folder of a run that holds the scene's truth."""
    return vseg.save(perfect(frame_folder), tmp_path / "run").path


@pytest.fixture(scope="session")
def truth(scene):
    return [scene.render(index)[1] for index in range(len(scene))]
