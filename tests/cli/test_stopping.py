"""Real processes that are interrupted, killed or out of space."""

import signal
import subprocess
import sys
import time

import pytest
from PIL import Image

import vseg
from vseg.io import open_source
from vseg.io.video_writer import VideoWriter

resource = pytest.importorskip("resource", reason="needs POSIX signals and limits")
PATIENCE = 120  # Seconds after which a test gives up waiting.


@pytest.fixture(scope="module")
def video(scene, tmp_path_factory):
    path, images = tmp_path_factory.mktemp("long") / "long.mp4", list(scene)
    with VideoWriter(path, 25) as writer:
        for image in (images + images[-2:0:-1]) * 60:
            writer.write(image)
    return path


def start(video, out, file_size=resource.RLIM_INFINITY):
    def prepare():
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # A shell's background job ignores it.
        resource.setrlimit(resource.RLIMIT_FSIZE, (file_size, file_size))

    command = [sys.executable, "-B", "-m", "vseg", "segment", video, "-o", out]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=prepare)


def stop(video, out, number):
    with start(video, out) as process:
        deadline = time.monotonic() + PATIENCE
        while not (out / "masks/00003.png").exists():
            assert time.monotonic() < deadline and process.poll() is None
            time.sleep(0.005)
        process.send_signal(number)
        return process.communicate(timeout=PATIENCE)[1], process.returncode


def visible(folder):
    return sorted(path.name for path in folder.glob("[!.]*"))


def test_ctrl_c_leaves_a_short_run_that_is_marked_incomplete(video, tmp_path):
    assert stop(video, tmp_path, signal.SIGINT) == ("", 130)
    run = vseg.open_run(tmp_path)
    assert (run.complete, run.error) == (False, "interrupted")
    assert len(run) == len(visible(tmp_path / "masks"))
    assert len(run) == len(list(open_source(tmp_path / "overlay.mp4")))
    assert not list(tmp_path.rglob(".*"))


def test_a_kill_leaves_nothing_that_looks_whole(cli, video, tmp_path):
    stop(video, tmp_path, signal.SIGKILL)
    assert visible(tmp_path) == ["masks", "run.json"]
    assert not vseg.open_run(tmp_path).complete
    for name in visible(tmp_path / "masks"):
        with Image.open(tmp_path / "masks" / name) as mask:
            mask.verify()
    assert cli("segment", video, "-o", tmp_path, "--last", 1, "--overwrite")[0] == 0
    assert len(list(tmp_path.rglob("*.*"))) == 5


@pytest.mark.parametrize("file_size", [700, 20_000], ids=["at a mask", "at the overlay"])
def test_a_refused_write_is_one_line_and_no_completion(video, tmp_path, file_size):
    with start(video, tmp_path, file_size) as process:
        (line,) = process.communicate(timeout=PATIENCE)[1].splitlines()
    assert process.returncode == 1
    assert "cannot write" in line
    assert not vseg.open_run(tmp_path).complete
    assert not {"overlay.mp4", "objects.csv"} & {*visible(tmp_path)}
    assert not list(tmp_path.rglob(".*"))
