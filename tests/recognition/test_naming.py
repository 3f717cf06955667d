import csv
import sys
from dataclasses import replace

import vseg
from vseg.demo import Mover, Scene, glide
from vseg.recognition import Namer

OTHER_CLIP = Scene(
    [
        Mover(glide((40, 30), (3, 0)), size=(36, 30), shape="box", look=2),
        Mover(glide((200, 85), (-3, 0)), size=(44, 36), look=1),
        Mover(glide((50, 145), (3, 0)), size=(44, 36), look=4),
    ],
    size=(240, 180),
    length=10,
    seed=3,
)


def names_from_the_top(frame):
    return [obj.name for obj in sorted(frame.objects, key=lambda obj: obj.centroid[1])]


def test_segment_names_the_objects_of_another_clip(model, monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn", None)
    results = vseg.segment(OTHER_CLIP, names=model)
    assert results.options["names"] == ["ball", "box"]
    *_, last = results
    assert names_from_the_top(last) == ["box", "ball", "unknown"]
    assert all(0.5 < obj.score <= 1 for obj in last.objects)


def test_a_segmenter_names_them_too(model_path):
    segmenter = vseg.Segmenter(names=model_path)
    frames = [frame for image in OTHER_CLIP for frame in segmenter.push(image)]
    assert names_from_the_top([*frames, *segmenter.finish()][-1]) == ["box", "ball", "unknown"]


def test_one_bad_frame_does_not_change_a_name(model, perfect):
    frames, namer = list(perfect()), Namer(model)
    frames[-1] = replace(frames[-1], image=frames[-1].image * 0)
    assert names_from_the_top([namer.name(frame) for frame in frames][-1]) == ["ball", "box"]
    assert names_from_the_top(Namer(model).name(frames[-1])) == ["unknown", "unknown"]


def test_the_command_writes_names_and_scores(cli, model_path, frame_folder, tmp_path):
    status, *_ = cli("segment", frame_folder, "-o", tmp_path / "out", "--names", model_path)
    with (tmp_path / "out/objects.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert status == 0
    assert {row["name"] for row in rows} == {"ball", "box"}
    assert all(0 < float(row["score"]) <= 1 for row in rows)
