import csv

import cv2
import numpy as np
import pytest

import vseg


def mouse(x, angle=30, sway=0):
    """An ellipse of 40 by 16 pixels at (x, 60), with a tail and a tether."""
    labels = np.zeros((100, 200), np.uint8)
    cv2.ellipse(labels, (x, 60), (20, 8), -angle, 0, 360, 1, cv2.FILLED)
    cv2.line(labels, (x, 60), (x - 35, 85 + sway), 1, 2)
    cv2.polylines(labels, [np.array([(x, 60), (100 + sway, 30), (100, 0)])], False, 1, 2)
    return labels.astype(np.int32)


@pytest.fixture
def trial(drawn):
    """At 10 frames a second: it rests from 1 s to 3 s and from 4 s to 4.7 s, and else walks."""
    xs = np.interp(range(56), (0, 10, 30, 40, 47, 55), (40, 80, 80, 120, 120, 152)).astype(int)
    masks = [mouse(x, sway=round(10 * np.sin(index))) for index, x in enumerate(xs.tolist())]
    masks[20][:, :75] = 0  # For one frame its mask lacks the rump.
    return drawn(masks, np.arange(56) / 10)


def test_a_frozen_animal_is_at_its_body_and_travels_no_distance(trial):
    result = vseg.measure(trial, fixed_camera=True, keep_paths=True)
    assert [row.speed for row in result.paths[13:28]] == [0] * 15
    row = result.paths[15]
    assert (row.x, row.y, row.resting) == (pytest.approx(80, abs=1), pytest.approx(60, abs=1), True)
    assert (row.axis, row.length) == pytest.approx((30, 38), abs=3)
    (summary,) = result.objects
    assert summary.distance == pytest.approx(112, rel=0.02)
    assert [(bout.start, bout.end) for bout in result.rests] == [pytest.approx((1, 3), abs=0.11)]
    assert (summary.rests, summary.rest_seconds) == (1, result.rests[0].seconds)


def test_the_least_length_of_a_rest_changes_the_bouts_alone(trial):
    short, long = (vseg.measure(trial, fixed_camera=True, min_rest=n) for n in (0.5, 3))
    assert [bout.start for bout in short.rests] == [1, 4] and not long.rests
    assert short.objects[0].distance == long.objects[0].distance


def test_what_creeps_does_not_rest(walk):
    run = walk([(20 + index // 3, 45) for index in range(43)], np.arange(43) / 5)
    result = vseg.measure(run, fixed_camera=True)
    assert not result.rests
    assert result.objects[0].distance == pytest.approx(14, abs=1.5)


def test_a_round_zone_and_the_time_until_it_is_entered(walk):
    centres = [None, None, (43, 28), (45, 33), (60, 45), (79, 45), (81, 45)]
    (stay,) = vseg.measure(walk(centres, range(7)), zones=[(60, 45, 20)], fixed_camera=True).zones
    assert (stay.first_time, stay.latency, stay.seconds) == (3, 1, 3)


def test_dlc_has_each_animals_centre_and_ends(drawn, cli, tmp_path):
    masks = [mouse(60, angle) for angle in range(0, 181, 20)]
    masks[1][10:21, 150:181] = 7
    run = drawn(masks, names={7: "=Mäxi,\nII"})
    assert cli("export", run.path, "-f", "dlc", "-o", tmp_path / "poses.csv")[0] == 0
    lines = (tmp_path / "poses.csv").read_text("utf-8").splitlines()
    scorer, individuals, parts, coords, *rows = csv.reader(lines)
    assert scorer == ["scorer"] + ["vseg"] * 18
    assert individuals == ["individuals"] + ["id1"] * 9 + ["id7_=Mäxi,_II"] * 9
    assert parts[:10:3] == ["bodyparts", "centre", "end_a", "end_b"]
    assert coords[:4] == ["coords", "x", "y", "likelihood"]
    cells = np.array([[cell or "nan" for cell in row] for row in rows], float)
    assert cells[:, 0].tolist() == list(range(10))
    first, second = cells[:, 1:].reshape(10, 2, 3, 3).swapaxes(0, 1)
    assert second[1, :, :2] == pytest.approx(np.array([(165, 15), (150, 15), (180, 15)]))
    assert np.isnan(np.delete(second, 1, axis=0)).all()
    # After half a turn, each end is where the other was.
    assert first[-1, 1:, :2] == pytest.approx(first[0, :0:-1, :2], abs=1)
