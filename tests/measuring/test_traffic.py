from collections import Counter
from dataclasses import astuple

import numpy as np
import pytest
from PIL import Image

import vseg
from vseg.demo import Scene
from vseg.io import open_source
from vseg.measuring import chart, marks
from vseg.measuring.intervals import Intervals

FLOOR = Scene(size=(120, 90)).render(0)[0] // 2
LINES = {"west": (30, 0, 30, 90), "east": (90, 0, 90, 90)}
FORMULA = r"=$\frac$ _<b>"


@pytest.fixture
def street(drawn):
    """For 12 s: a car goes east, a bus west a little later, and another car turns back."""
    masks = np.zeros((48, 90, 120), np.int32)
    eastward = range(10, 111, 10)
    trips = {1: (0, eastward), 2: (4, eastward[::-1]), 3: (38, (10, 20, 40, 50, 40, 20, 10))}
    for id, (start, xs) in trips.items():
        for index, x in enumerate(xs, start):
            masks[index, 20 * id : 20 * id + 9, x - 4 : x + 5] = id
    return drawn(masks, [index / 4 for index in range(48)], {1: "car", 2: FORMULA, 3: "car"}, FLOOR)


def test_counts_go_by_interval_line_class_and_direction(street):
    result = vseg.measure(street, lines=LINES, every="4s", fixed_camera=True)
    assert len(result.intervals) == 3 * 2 * 2 * 2
    assert {astuple(row) for row in result.intervals if row.count} == {
        (0, 4, "west", "car", "right", 1, None),
        (0, 4, "east", "car", "right", 1, None),
        (0, 4, "west", FORMULA, "left", 1, None),
        (0, 4, "east", FORMULA, "left", 1, None),
        (8, 12, "west", "car", "right", 1, None),
        (8, 12, "west", "car", "left", 1, None),
    }
    assert len(result.routes) == 2 * 2 * 2
    assert {astuple(route) for route in result.routes if route.count} == {
        ("west", "east", "car", 1),
        ("east", "west", FORMULA, 1),
        ("west", "west", "car", 1),
    }
    assert result.crossings[0].speed == pytest.approx(40)


def test_quarter_hours_are_the_clocks(street):
    start = "2025-06-01T07:59:55+02:00"
    rows = vseg.measure(
        street, lines=LINES, every="15m", start_time=start, fixed_camera=True
    ).intervals
    assert {(row.start, row.end, row.time_of_day) for row in rows} == {
        (0, 5, "2025-06-01T07:59:55.000+02:00"),
        (5, 12, "2025-06-01T08:00:00.000+02:00"),
    }


def test_the_tables_the_chart_and_the_video_agree(street, table, tmp_path, monkeypatch):
    pytest.importorskip("matplotlib", reason="install vseg[plot] to test the chart")
    tags, draw_tag, out = [], marks.draw_tag, tmp_path / "out"
    monkeypatch.setattr(marks, "draw_tag", lambda *a: (tags.append(a[1]), draw_tag(*a)))
    lines, images = {FORMULA: LINES["west"], "east": LINES["east"]}, [FLOOR] * 48
    result = vseg.measure(street, out, lines=lines, every=4, video=True, input=images, threads=1)
    assert result.counts[FORMULA] == {"left": 2, "right": 2}
    counted = Counter()
    for row in table(out / "counts.csv"):
        counted[row["line"], row["direction"]] += int(row["count"])
    assert counted == Counter((r["line"], r["direction"]) for r in table(out / "crossings.csv"))
    assert counted[f"'{FORMULA}", "left"] == 2
    assert {row["from_line"] for row in table(out / "routes.csv")} == {f"'{FORMULA}", "east"}

    panel = chart.draw_chart(result.intervals, Intervals([0, 4, 8, 12], None)).axes[0]
    assert panel.get_title("left") == f"{FORMULA}, left: 2"
    assert [each.get_text() for each in panel.get_legend().texts] == [f"{FORMULA}: 1", "car: 1"]
    assert panel.patches[-1].get_data().values.tolist() == [1, 0, 1]
    assert Image.open(out / "counts.png").width > 1000

    on_paths, *in_video = (tag for tag in tags if tag.startswith(f"{FORMULA}:"))
    assert on_paths == in_video[-1] == f"{FORMULA}: 2 left, 2 right"
    assert in_video[1:3] == [f"{FORMULA}: 0 left, 0 right", f"{FORMULA}: 0 left, 1 right"]
    frames = list(open_source(out / "measured.mp4"))
    assert [frame.time for frame in frames] == street.times
    assert frames[20].image[80, 90].min() > 150 > FLOOR.max()  # A line.


def test_the_thread_count_changes_no_file(street, tmp_path):
    def files(threads):
        out = tmp_path / str(threads)
        vseg.measure(street, out, lines=LINES, video=True, input=[FLOOR] * 48, threads=threads)
        return {path.name: path.read_bytes() for path in out.iterdir()}

    assert files(1) == files(3)


def test_the_tables_are_written_without_matplotlib(street, tmp_path, monkeypatch):
    monkeypatch.setattr(chart, "find_spec", lambda name: None)
    with pytest.warns(UserWarning, match=r"vseg\[plot\]"):
        vseg.measure(street, tmp_path / "out", lines=LINES, every=4, fixed_camera=True)
    assert (tmp_path / "out/counts.csv").exists()
