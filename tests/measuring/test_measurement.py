import shutil

import numpy as np
import pytest
from PIL import Image

import vseg
from vseg import VsegError


def test_speed_follows_the_frames_times_also_while_the_object_enters(walk, table, tmp_path):
    ticks = [0, 1, 2, 4, 5, 8, 9, 10, 14, 15]
    run = walk([(4 * tick - 3, 80 - 3 * tick) for tick in ticks], [tick / 20 for tick in ticks])
    (summary,) = vseg.measure(run, tmp_path / "out", scale=0.5, fixed_camera=True).objects
    rows = table(tmp_path / "out/paths.csv")
    assert [float(row["speed"]) for row in rows] == pytest.approx([50] * 10)
    assert {row["heading"] for row in rows} == {"36.9"}
    assert (rows[-1]["x"], rows[-1]["scene_x"]) == ("57.0", "28.5")
    assert (summary.distance, summary.mean_speed) == pytest.approx((37.5, 50))


def test_the_cameras_pan_is_taken_out(perfect, scene, tmp_path):
    run = vseg.save(perfect(), tmp_path / "run")
    result = vseg.measure(run, input=scene, ids=[1])
    assert [each.mean_speed for each in result.objects] == pytest.approx([25 * 17**0.5], rel=0.03)
    (in_picture,) = vseg.measure(run, ids=[1], fixed_camera=True).objects
    assert in_picture.mean_speed == pytest.approx(25 * 10**0.5, rel=0.03)


def test_the_command_writes_every_file_and_keeps_names_as_text(
    cli, perfect, frame_folder, table, tmp_path
):
    run, out = tmp_path / "run", tmp_path / "out"
    vseg.save(perfect(frame_folder, name="=cat"), run)
    marks = ["--line", '=SUM(1), "ö"=50,0,50,120', "--zone", "../bed=100,60,160,120"]
    status, text, _ = cli("measure", run, "-o", out, *marks)
    assert status == 0
    assert "0 left, 1 right" in text
    (crossing,) = table(out / "crossings.csv")
    assert (crossing["line"], crossing["name"]) == ('\'=SUM(1), "ö"', "'=cat")
    assert [(row["zone"], row["id"]) for row in table(out / "zones.csv")] == [("../bed", "2")]
    assert [row["frames"] for row in table(out / "summary.csv")] == ["8", "8"]
    paths, heat = (np.array(Image.open(out / name), int) for name in ("paths.png", "heatmap.png"))
    assert paths[41, 44, 0] > 200  # Object 1 is red.
    assert np.abs(heat - paths)[85, 110].sum() > 50 and np.array_equal(heat[110, 5], paths[110, 5])

    assert "not empty" in cli("measure", run, "-o", out)[2]
    shutil.move(frame_folder, tmp_path / "moved")
    assert "has moved" in cli("measure", run, "-o", out, "--overwrite")[2]
    assert table(out / "crossings.csv")
    assert cli("measure", run, "-o", out, "--overwrite", "--input", tmp_path / "moved")[0] == 0
    assert not table(out / "crossings.csv")


def test_bad_options_are_named(walk, cli, tmp_path):
    run = walk([(40, 45), (50, 45)])
    for options, message in [
        ({"lines": {"door": (10, 10, 500, 10)}}, "'door' has the point 500,10 outside .* 120x90"),
        ({"lines": [(10, 10, 10, 10)]}, "same point"),
        ({"lines": [(10, 10, 10)]}, "an x and a y"),
        ({"zones": [(0, 0, 5, 5, 9, 9)]}, "no area"),
        ({"zones": [(0, 0, np.nan, 5)]}, "outside the frame"),
        ({"ids": [7]}, "no object 7"),
        ({"scale": 0}, "scale"),
        ({"anchor": "head"}, "centre or foot"),
        ({"zones": {"pond": (50, 50, -3)}}, "'pond' needs a radius"),
        ({"min_rest": 0.1}, "0.5 seconds or more"),
        ({"every": "15m"}, "needs a line"),
        ({"every": "15", "lines": [(1, 1, 9, 9)]}, "such as 30s"),
        ({"every": 1e-9, "lines": [(1, 1, 9, 9)]}, "over 100,000 intervals"),
        ({"start_time": "noon"}, "start_time"),
        ({"video": True, "fixed_camera": True}, "made from arrays"),
        ({}, "made from arrays"),
    ]:
        with pytest.raises(VsegError, match=message):
            vseg.measure(run, tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()
    twice = ["--line", "a=1,2,3,4", "--line", "a=5,6,7,8"]
    for marks in (["--line", "a=1,2,x"], twice, ["--ground", "1,2,3=4"]):
        assert cli("measure", run.path, "-o", tmp_path / "out", *marks)[0] == 2
