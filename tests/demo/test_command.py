import re

import vseg


def test_the_demo_finds_its_three_objects(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    status, out, _ = cli("demo")
    assert status == 0
    assert "3 objects in 60 frames" in out
    assert float(re.search(r"J (\S+),", out)[1]) > 0.8
    assert vseg.open_run("vseg-demo").input == tmp_path / "vseg-demo/scene.mp4"


def test_the_demo_spares_a_users_video(cli, tmp_path):
    (tmp_path / "scene.mp4").write_text("mine")
    assert cli("demo", "-o", tmp_path, "--overwrite")[0] == 1
    assert (tmp_path / "scene.mp4").read_text() == "mine"
