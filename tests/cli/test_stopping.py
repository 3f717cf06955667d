"""Real processes that are interrupted, killed or out of space."""

import signal
import subprocess
import sys
import time

import numpy as np
import pytest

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
        for number in (signal.SIGINT, signal.SIGHUP):  # A background job may ignore them.
            signal.signal(number, signal.SIG_DFL)
        resource.setrlimit(resource.RLIMIT_FSIZE, (file_size, file_size))

    command = [sys.executable, "-B", "-m", "vseg", "segment", video, "-o", out, "--lookahead", "2"]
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


def assert_rescued(folder, at_least):
    run = vseg.open_run(folder)
    assert not run.complete
    assert max(at_least, len(visible(folder / "masks")) - 1) <= len(run)
    for frame in run:
        assert {0, *(obj.id for obj in frame.objects)} == {0, *np.unique(frame.labels)}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_a_short_run_that_is_marked_incomplete(video, tmp_path, number):
    assert stop(video, tmp_path, number) == ("", 128 + number)
    run = vseg.open_run(tmp_path)
    assert (run.complete, run.error) == (False, "interrupted")
    assert len(run) == len(visible(tmp_path / "masks"))
    assert len(run) == len(list(open_source(tmp_path / "overlay.mp4")))
    assert not list(tmp_path.rglob(".*"))


def test_a_kill_leaves_its_whole_frames_and_blocks_nothing(cli, video, tmp_path):
    stop(video, tmp_path, signal.SIGKILL)
    assert visible(tmp_path) == ["masks", "run.json"]
    assert_rescued(tmp_path, at_least=3)
    assert cli("segment", video, "-o", tmp_path, "--last", 1, "--overwrite")[0] == 0
    assert len(list(tmp_path.rglob("*.*"))) == 5


@pytest.mark.parametrize(
    ("file_size", "at_least"), [(1000, 0), (20_000, 3)], ids=["at a mask", "at the overlay"]
)
def test_a_refused_write_is_one_line_and_no_completion(video, tmp_path, file_size, at_least):
    with start(video, tmp_path, file_size) as process:
        (line,) = process.communicate(timeout=PATIENCE)[1].splitlines()
    assert process.returncode == 1
    assert "cannot write" in line
    assert "overlay.mp4" not in visible(tmp_path)
    assert_rescued(tmp_path, at_least=at_least)
