import errno
import os
import subprocess
import sys

import pytest

import vseg
from vseg import VsegError
from vseg.io.folders import locked

KILLED_WRITER = """
import errno, fcntl, os, pathlib, sys, unittest.mock
from vseg.io.folders import locked
fcntl.flock = unittest.mock.Mock(side_effect=OSError(errno.ENOLCK, "no locks"))
with locked(pathlib.Path(sys.argv[1])):
    os._exit(0)
"""


@pytest.mark.parametrize("code", [errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_folder_without_locks_still_has_one_writer(
    code, perfect, frame_folder, tmp_path, monkeypatch
):
    def refuse(*_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", refuse)
    folder = tmp_path / "run"
    with locked(folder), pytest.raises(VsegError, match="another vseg"):
        vseg.save(perfect(frame_folder), folder)
    subprocess.run([sys.executable, "-c", KILLED_WRITER, folder], check=True)
    assert vseg.save(perfect(frame_folder), folder).complete
    assert not list(folder.glob(".*"))


def test_a_file_name_may_be_as_long_as_the_system_allows(perfect, frame_folder, tmp_path):
    (frame_folder / "8.png").rename(frame_folder / f"{'é' * 125}.png")
    run = vseg.save(perfect(frame_folder), tmp_path / "run")
    assert run[-1].labels.any()
    for _ in range(2):
        assert vseg.export(run, "mot", tmp_path / f"{'x' * 251}.txt", overwrite=True).exists()


def test_a_longer_file_name_is_refused(perfect, frame_folder, tmp_path):
    run, path = vseg.save(perfect(frame_folder), tmp_path / "run"), tmp_path / f"{'x' * 300}.mp4"
    for job in (
        lambda: vseg.save(perfect(frame_folder), path),
        lambda: vseg.open_run(path),
        lambda: vseg.export(run, "mot", path),
        lambda: vseg.export(run, "binary", path),
        lambda: vseg.render(run, "matte", path),
    ):
        with pytest.raises(VsegError, match="too long"):
            job()
