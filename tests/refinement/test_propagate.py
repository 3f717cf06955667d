import json

import numpy as np
import pytest
from PIL import Image

import vseg
from vseg.errors import DamagedInputError, VsegError
from vseg.evaluation import jaccard
from vseg.propagation import Boxes, Clicks, Scribbles


def refined(images, keys, **options):
    return list(vseg.propagate(images, keys, refine="sam2", threads=1, **options))


def worst(frames, truths, id=1):
    return min(jaccard(f.labels == id, t == id) for f, t in zip(frames, truths, strict=True))


def two(index):
    return {1: (30 + 2 * index, 30, 14, 12), 2: (130 - 2 * index, 70, 12, 14)}


def test_a_key_frame_in_the_middle_reaches_both_ways_and_is_kept(by_colour, paint):
    images, truths = paint(12, two)
    frames = refined(images, {5: truths[5]}, names={2: "blue"})
    assert min(worst(frames, truths, 1), worst(frames, truths, 2)) > 0.85
    assert np.array_equal(frames[5].labels, truths[5])
    assert [(o.name, o.confidence) for o in frames[5].objects] == [(None, 1), ("blue", 1)]
    assert max(obj.confidence for obj in frames[8].objects) <= by_colour.quality


def test_a_changing_outline_gets_more_looks_than_a_steady_one(by_colour, paint):
    looks = []
    for sway in (0, 12):
        images, truths = paint(25, lambda i, s=sway: {1: (80, 48, 12 + s * (i // 2 % 3), 12)})
        by_colour.looks = 0
        refined(images, {0: truths[0]})
        looks.append(by_colour.looks)
    assert looks[0] <= 5 and looks[1] >= 2 * looks[0]


def test_an_object_is_found_again_far_from_where_it_hid(by_colour, paint):
    images, truths = paint(
        25, lambda i: {} if 6 <= i < 20 else {1: (25 if i < 6 else 110, 48, 14, 12)}
    )
    frames = refined(images, {0: truths[0]})
    assert not frames[12].objects
    assert worst(frames[20:], truths[20:]) > 0.85


def test_an_id_that_a_key_frame_leaves_out_ends_there(by_colour, paint):
    images, truths = paint(12, two)
    frames = refined(images, {0: truths[0], 6: truths[6] == 1})
    assert [len(frame.objects) for frame in frames] == [2] * 6 + [1] * 6


def test_nothing_is_followed_across_a_cut(by_colour, paint):
    (images, truths), (others, _) = paint(6, two), paint(6, two, seed=1)
    frames = refined([*images, *np.flip(others, axis=1)], {0: truths[0]})
    assert [len(frame.objects) for frame in frames] == [2] * 6 + [0] * 6


def test_frames_before_damage_are_delivered(by_colour, paint):
    images, truths = paint(6, two)
    frames = []
    with pytest.raises(DamagedInputError):
        frames.extend(vseg.propagate([*images, images[0][:50]], {0: truths[0]}, refine="sam2"))
    assert worst(frames, truths) > 0.85


def test_every_kind_of_mark_prompts_the_network(by_colour, paint):
    images, truths = paint(2, two)
    strokes = np.zeros_like(truths[0])
    strokes[30, 25:35], strokes[70, 125:135] = 1, 2
    boxes = Boxes([(16, 18, 29, 25), (118, 56, 25, 29)])
    for key in (boxes, Scribbles(strokes), Clicks([(30, 30), (130, 70)])):
        assert np.array_equal(refined(images, {0: key})[0].labels, truths[0])


def test_the_command_takes_clicks_and_names_and_records_the_model(by_colour, paint, cli, tmp_path):
    images, truths = paint(3, two)
    for index, image in enumerate(images):
        Image.fromarray(image).save(tmp_path / f"{index}.png")
    marks = "--click 1:128,70 --click 1:32,30 --name =blue --name 2=red --refine sam2"
    assert cli("propagate", tmp_path, *marks.split(), "-o", tmp_path / "out")[0] == 0
    frame = vseg.open_run(tmp_path / "out")[1]
    assert [obj.name for obj in frame.objects] == ["=blue", "red"]
    assert np.array_equal(frame.labels == 1, truths[1] == 2)
    options = json.loads((tmp_path / "out/run.json").read_text())["options"]
    assert (options["refine"], options["weights"]) == ("sam2", "facebook/sam2.1-hiera-tiny")


@pytest.mark.parametrize(
    ("clicks", "message"),
    [
        (Clicks([]), "empty"),
        (Clicks((5, 5)), "must be x and y"),
        (Clicks([(5, 5, 5)]), "must be x and y"),
        (Clicks([(20, 130)]), "20,130 of frame 0 lies outside the 160x96 frame"),
        (Clicks([(5, 5)], background=[(-1, 5)]), "lies outside"),
    ],
)
def test_bad_clicks_are_named(by_colour, paint, clicks, message):
    with pytest.raises(VsegError, match=message):
        refined(paint(2, two)[0], {0: clicks})
