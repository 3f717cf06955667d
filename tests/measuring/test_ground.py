import numpy as np
import pytest
from PIL import Image

import vseg
from vseg import VsegError
from vseg.measuring.ground import Ground


def pixel(u, v):
    """Of a place on the floor, for a camera 5 m up whose horizon is at y = 10."""
    return 160 + 400 * u / v, 10 + 2000 / v


POINTS = {pixel(*place): place for place in [(-3, 10), (3, 10), (3, 30), (-3, 30)]}


def test_speeds_hold_near_and_far(drawn, cli, table, tmp_path):
    masks = np.zeros((45, 240, 320), np.int32)
    for index, labels in enumerate(masks):  # A board of 2 by 2 m comes at 15 m/s, and leaves.
        v = 32 - 0.6 * index
        (left, foot), side = pixel(0, v), 800 / v
        labels[round(foot - side) : round(foot) + 1, round(left) : round(left + side)] = 1
    ground = [f"--ground={x},{y}={u},{v}" for (x, y), (u, v) in POINTS.items()]
    lines = [f"--line=0,{y},320,{y}" for y in (90, 190)]
    run, out = drawn(masks).path, tmp_path / "out"
    status, text, _ = cli("measure", run, "-o", out, "--fixed-camera", *ground, *lines)
    assert status == 0 and "Error of the ground fit" in text
    speeds = [float(row["speed"]) for row in table(out / "crossings.csv")]
    assert speeds == pytest.approx([15, 15], rel=0.02)
    first, *_, last = table(out / "paths.csv")
    assert [float(first[key]) for key in ("scene_x", "scene_y")] == pytest.approx([1, 32], abs=0.3)
    assert float(first["heading"]) == pytest.approx(270, abs=3)
    assert (last["scene_y"], last["speed"]) == ("", "")  # Its foot is below the picture.
    (summary,) = table(out / "summary.csv")
    assert float(summary["mean_speed"]) == pytest.approx(15, rel=0.02)
    plan = np.array(Image.open(out / "ground.png"), int)
    rows, columns = np.nonzero(plan[..., 0] - plan[..., 1] > 100)
    assert np.ptp(rows) > 20 * np.ptp(columns) > 0  # Straight from above, slanted in the picture.


def test_the_points_are_the_first_frames(perfect, scene, tmp_path):
    ground = {(x, y): (x / 10, y / 10) for x in (10, 150) for y in (10, 110)}
    run = vseg.save(perfect(), tmp_path / "run")
    result = vseg.measure(run, input=scene, ground=ground, anchor="centre", keep_paths=True)
    last = result.paths[-2]
    assert (last.scene_x, last.scene_y) == pytest.approx((6.75, 4.65), abs=0.1)
    assert result.objects[0].mean_speed == pytest.approx(2.5 * 17**0.5, rel=0.03)


def test_the_error_of_the_fit_shows_a_wrong_place_even_on_a_map_grid():
    def error(fifth):
        points = {**POINTS, pixel(0, 15): fifth}.items()
        return Ground.fit([(*at, u + 5e5, v + 6e6) for at, (u, v) in points], (240, 320)).error

    assert error((0, 15)) < 1e-3
    assert 0.2 < error((1, 15)) < 1


SQUARE = [(0, 0), (1, 0), (1, 1), (0, 1)]
VIEW = [(10, 10), (100, 10), (110, 80), (5, 80)]


@pytest.mark.parametrize(
    ("pixels", "places", "message"),
    [
        (VIEW[:3], SQUARE[:3], "four or more, not 3"),
        ([*VIEW[:3], (55, 10.3)], SQUARE, "one line"),
        ([*VIEW[:3], VIEW[0]], SQUARE, "one line"),
        (VIEW, [(0, 0), (1, 0), (2, 0), (0, 1)], "one line"),
        (VIEW, [(0, 0)] * 4, "one line"),
        (VIEW, [(0, 0), (1, 0), (0, 1), (1, 1)], "swapped"),
        (VIEW, [*SQUARE[:3], (0, np.inf)], "finite"),
        ([*VIEW[:3], (5, 500)], SQUARE, "outside the frame"),
        (VIEW, [1, 2, 3, 4], "its place U,V"),
    ],
)
def test_points_that_define_no_plane_are_refused(pixels, places, message):
    with pytest.raises(VsegError, match=message):
        Ground.fit(zip(pixels, places, strict=True), (90, 120))


def test_ground_and_scale_exclude_each_other():
    with pytest.raises(VsegError, match="not both"):
        vseg.measure("run", ground=POINTS, scale=2)
