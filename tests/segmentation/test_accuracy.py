"""Guards on a quick subset of the real data. `bench.segment_accuracy` has the whole figures."""

import pytest

import vseg
from bench import datasets
from bench.scenes import scenes
from vseg.evaluation import cdnet_f, davis2016, davis2017

pytestmark = pytest.mark.usefixtures("data")


def segmented(frames, **options):
    return (frame.labels for frame in vseg.segment(frames, **options))


@pytest.mark.parametrize(
    ("name", "least"), [("blackswan", 0.85), ("goat", 0.7), ("parkour", 0.65), ("dog", 0.8)]
)
def test_davis(name, least):
    (clip,) = datasets.davis([name])
    assert davis2016(segmented(clip.frames[:40]), clip.truths[:40]).j > least


def test_an_object_cut_by_the_edge():
    (clip,) = datasets.cropped_davis(["car-roundabout"])
    assert davis2016(segmented(clip.frames[:30]), clip.truths[:30]).j > 0.8


def test_live_use():
    (clip,) = datasets.davis(["soapbox"])
    assert davis2016(segmented(clip.frames[:30], lookahead=1), clip.truths[:30]).j > 0.7


def test_a_person_who_stands_still_before_a_fixed_camera():
    (clip,) = datasets.cdnet(["office"])
    assert cdnet_f(segmented(clip.frames[:350]), clip.truths[:350]) > 0.9


def test_two_real_objects():
    clip = datasets.composed()[0]
    score = davis2017(segmented(clip.frames), clip.truths)
    assert score.j > 0.7
    assert score.spare_ids <= 2


@pytest.mark.parametrize(
    ("name", "options", "measure", "least"),
    [
        ("people/PETS09-S2L1", {"last": 150}, "IDF1", 60),
        ("people/TUD-Campus", {}, "IDF1", 58),
        ("people/TUD-Campus", {"detections": True}, "IDF1", 60),
        ("subjects/soccerball", {}, "id_J", 78),
        ("instances/dogs-jump", {"prompt": "mask"}, "id_J", 70),
    ],
    ids=str,
)
def test_objects_keep_their_ids_on_real_footage(name, options, measure, least):
    (scene,) = scenes(name)
    assert scene.measure(**options)[measure] > least
