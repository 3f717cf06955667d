import shutil
from dataclasses import asdict
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

import vseg


@pytest.fixture
def run(perfect, frame_folder, tmp_path):
    return vseg.save(perfect(frame_folder, first=1, name="=cat"), tmp_path / "run")


def shown(thing):
    return np.array(Image.open(BytesIO(thing._repr_png_())))


def test_a_run_takes_slices(run):
    assert [frame.index for frame in run[2:5]] == [3, 4, 5]
    assert [frame.index for frame in run[::-3]] == [7, 4, 1]
    assert run[10:20] == []


def test_frames_and_runs_show_as_pictures_even_without_their_input(run, frame_folder):
    frame = list(run.frames())[2]
    assert np.array_equal(shown(frame), vseg.runs.draw_overlay(frame))
    assert np.array_equal(shown(run[2]), shown(frame))
    assert np.array_equal(shown(run)[120:200, 320:], shown(run[-1])[:80])
    shutil.rmtree(frame_folder)
    assert shown(run[2])[45, 48, 0] > shown(run[2])[110, 5, 0] == shown(run)[100, 5, 0]


def test_runs_events_and_measurements_turn_into_tables(run):
    pandas = pytest.importorskip("pandas", reason="install pandas to test the tables")
    written = pandas.read_csv(run.path / "objects.csv").assign(name="=cat")
    table = run.to_pandas()
    assert table.drop(columns="score").to_dict() == written.drop(columns="score").to_dict()
    result = vseg.measure(run, keep_paths=True)
    assert result.paths.to_pandas().groupby("id").size().to_dict() == {1: 7, 2: 7}
    assert result.objects.to_pandas()["name"].tolist() == ["=cat", "=cat"]
    assert [row["id"] for row in asdict(result)["objects"]] == [1, 2]
    assert result.crossings.to_pandas()["direction"].empty
    assert vseg.events(run, min_length=0).to_pandas()["objects"].tolist() == [2]
