"""`segment` with `detect`, and a function in the network's place."""

import sys

import numpy as np
import pytest

import vseg


def street(index):
    return [("person", 10, 5), ("car", 40 + 2 * index, 20), ("dog", 120 - 2 * index, 60)]


@pytest.mark.parametrize(
    ("detect", "names"),
    [
        ("person", {"person"}),
        (["Car", " person"], {"person", "car"}),
        ("all", {"person", "car"}),
        ("moving", {"person", "car", None}),
    ],
)
def test_the_classes_asked_for_are_found_and_named(film, detector, detect, names):
    frames = list(vseg.segment(film(14, street), detect=detect, detector=detector))
    assert {obj.name for obj in frames[7].objects} == names
    assert len({obj.id for frame in frames for obj in frame.objects}) == len(names)
    assert detector.seen == [0, 10]


def test_an_idle_scene_is_seldom_looked_at_and_whoever_enters_is_seen_soon(film, detector):
    def things(index):
        return [("person", 10, 5), *[("car", 150 - 3 * (index - 60), 50)] * (index >= 60)]

    frames = list(vseg.segment(film(76, things), detect="all", detector=detector))
    assert detector.seen[0] == 0 and 55 < detector.seen[1] < 66
    assert [obj.name for obj in frames[50].objects] == ["person"]
    assert [obj.name for obj in frames[70].objects] == ["person", "car"]


def test_each_shot_starts_with_a_look(film, detector):
    images = film(4, street) + film(9, lambda _: [("person", 90, 40)], seed=1)[4:]
    *_, last = vseg.segment(images, detect="person", detector=detector)
    assert detector.seen == [0, 4] and [obj.box[0] for obj in last.objects] == [90]


@pytest.mark.parametrize(("first_score", "count"), [(0.9, 1), (0.3, 0)])
def test_a_weak_box_continues_a_track_but_starts_none(film, detector, first_score, count):
    detector.score = lambda number: 0.3 if number else first_score
    *_, last = vseg.segment(film(24, street), fps=2, detect="car", detector=detector)
    assert len(last.objects) == count


def test_names_and_options_are_saved(film, detector, tmp_path):
    results = vseg.segment(film(4, street), detect="person,car", detector=detector)
    run = vseg.save(results, tmp_path)
    assert (run.options["detect"], run.options["detector"]) == ("car,person", "a function")
    assert "person" in (tmp_path / "objects.csv").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"detect": "persons"}, "no class 'persons'; the nearest are person$"),
        ({"detect": "zzz"}, "it knows car, person"),
        ({"detect": ","}, "detect takes classes"),
        ({"detect": True}, "detect takes classes"),
        ({}, "as in --detect person"),
        ({"detect": "all", "detections": []}, "not both"),
        ({"detect": "all", "detector": 3}, "a name, a folder or a function"),
        ({"detect": "all", "detector": lambda _: "boxes"}, "frame 0 must be None"),
        ({"detect": "car", "detector": lambda _: np.array([[5, 5, 9, 9, 1, 2]])}, "as numbers"),
    ],
)
def test_bad_options_are_named(film, detector, options, message):
    with pytest.raises(vseg.VsegError, match=message):
        list(vseg.segment(film(2, street), **{"detector": detector} | options))


@pytest.mark.parametrize("command", ["segment", "batch"])
def test_a_missing_extra_says_what_to_install(cli, frame_folder, tmp_path, monkeypatch, command):
    monkeypatch.setitem(sys.modules, "torch", None)
    status, _, err = cli(command, frame_folder, "--detect", "person", "-o", tmp_path / "out")
    assert status == 1 and "detect extra: pip install" in err


def test_only_movers_of_the_wanted_classes_are_events(film, detector):
    def things(index):
        dog = [("dog", 4 * index, 60)] * (5 < index < 30)
        return [("person", 10, 5), *dog, *[("car", 3 * index - 170, 50)] * (60 < index < 100)]

    images = film(110, things)
    (event,) = vseg.events(images, detect="car,person", detector=detector, gap=0.3)
    assert (event.names, event.start) == ("car", pytest.approx(2.6, abs=0.4))
