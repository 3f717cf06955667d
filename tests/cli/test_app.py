import subprocess
import sys

import pytest
from PIL import Image

import vseg


def test_version(cli):
    assert cli("--version")[:2] == (0, f"vseg {vseg.__version__}\n")


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "vseg", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "segment" in done.stdout
    assert "typer" in loaded
    assert not loaded & {"numpy", "cv2", "av", "PIL", "scipy", "distributed"}


def test_a_failure_is_one_line(cli, tmp_path):
    status, out, err = cli("segment", tmp_path / "no\nsuch.mp4", "-o", tmp_path / "out")
    assert (status, out) == (1, "")
    assert err == f"error: {tmp_path}/no such.mp4: no such file or folder\n"
    assert not (tmp_path / "out").exists()


def test_damage_says_where_the_frames_before_it_are(cli, frame_folder, tmp_path):
    (frame_folder / "7.png").write_text("no image")
    status, _, err = cli("segment", frame_folder, "-o", tmp_path / "out")
    run = vseg.open_run(tmp_path / "out")
    assert (status, len(run), run.complete) == (1, 6, False)
    assert "7.png" in err
    assert f"are in {run.path}" in err


def test_a_terminal_gets_a_bar_with_the_rate(cli, frame_folder, tmp_path, monkeypatch):
    monkeypatch.setattr("rich.console.Console.is_terminal", True)
    monkeypatch.setattr("vseg.cli.progress.REDRAW_INTERVAL", 0)
    monkeypatch.setenv("TERM", "xterm")
    status, _, err = cli("segment", frame_folder, "-o", tmp_path / "out")
    assert status == 0
    assert "8/8" in err
    assert "frames/s" in err


@pytest.mark.parametrize("words", [("-o", ""), ("--output=",), ("", "-o", "out")])
def test_an_empty_word_is_refused(cli, words):
    status, _, err = cli("segment", *words)
    assert status == 1
    assert "is empty" in err


def test_the_summary_says_why_nothing_was_found(cli, frame_folder, tmp_path):
    for path in frame_folder.iterdir():
        Image.new("RGB", (64, 48)).save(path)
    assert "The frames are blank." in cli("segment", frame_folder, "-o", tmp_path / "out")[1]
