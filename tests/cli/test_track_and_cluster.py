import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from bench.trajectories import rigid_bodies
from vseg import Tracks
from vseg.runs.overlay import COLOURS


@pytest.fixture
def truth(tmp_path):
    scene = rigid_bodies(0, count=2)
    tracks = Tracks.from_array(scene.points).with_labels(scene.truth)
    replace(tracks, ids=tracks.ids * 3 + 100).write(tmp_path / "truth.csv")
    return tmp_path / "truth.csv"


def test_track_writes_a_file_and_does_not_replace_it(cli, frame_folder, tmp_path):
    status, out, _ = cli("track", frame_folder, "-o", tmp_path / "t.npz", "--last", 3)
    tracks = Tracks.read(tmp_path / "t.npz")
    assert (status, tracks.n_frames) == (0, 4)
    assert out.startswith(f"{len(tracks)} tracks in 4 frames")
    status, _, err = cli("track", frame_folder, "-o", tmp_path / "t.npz")
    assert status == 1
    assert "--overwrite" in err


def test_track_keeps_what_came_before_damage(cli, frame_folder, tmp_path):
    sorted(frame_folder.iterdir())[3].write_bytes(b"no picture")
    status, _, err = cli("track", frame_folder, "-o", tmp_path / "t.csv")
    assert (status, Tracks.read(tmp_path / "t.csv").n_frames) == (1, 3)
    assert "only the tracks up to there" in err


@pytest.mark.parametrize("name", ["labels.csv", "labels.npz"])
def test_cluster_then_eval(cli, truth, tmp_path, name):
    status, out, _ = cli("cluster", truth, "-o", tmp_path / name, "--plot", tmp_path / "p.png")
    assert status == 0
    assert out.startswith("2 motions in 120 tracks")
    pixels = np.array(Image.open(tmp_path / "p.png"))
    assert [(pixels == colour).all(axis=2).sum() > 100 for colour in COLOURS[:3]] == [1, 1, 0]
    score = json.loads(cli("eval", tmp_path / name, truth, "--json")[1])
    assert (score["accuracy"], score["count_error"]) == (1, 0)


def test_cluster_never_replaces_its_input(cli, truth):
    before = truth.read_bytes()
    assert cli("cluster", truth, "-o", truth, "--overwrite")[0] == 1
    assert truth.read_bytes() == before


def test_eval_refuses_labels_of_other_tracks(cli, truth, tmp_path):
    (tmp_path / "other.csv").write_text("track,label\n100,0\n5,1\n")
    status, _, err = cli("eval", tmp_path / "other.csv", truth)
    assert status == 1
    assert "same tracks" in err
