import numpy as np
import pytest
from PIL import Image

import vseg
from vseg.io.png import label_image


def write_masks(folder, masks, name="{:05}.png", start=0):
    folder.mkdir(parents=True)
    for number, labels in enumerate(masks, start):
        label_image(labels).save(folder / name.format(number))
    return folder


@pytest.mark.parametrize(("name", "start"), [("{:05}.png", 0), ("gt{}.png", 0), ("{}.png", 1)])
def test_frames_are_paired_by_name_number_or_order(evaluate, perfect, scene, tmp_path, name, start):
    run = vseg.save(perfect(ids=(4, 300)), tmp_path / "clip")
    truth = write_masks(tmp_path / "truth", scene.truths(), name, start)
    assert evaluate(run.path, truth)["mean"] == {"J": 1, "F": 1, "SQD": 1, "SQED": 1}


def test_the_rules_differ_on_ids(evaluate, perfect, scene, tmp_path):
    run = vseg.save(perfect(ids=(2, 1)), tmp_path / "clip")
    truth = write_masks(tmp_path / "truth", scene.truths())
    matched = evaluate(run.path, truth, "--rule", "davis2017")["clips"]["clip"]
    assert matched == {
        "frames": 8,
        "objects": 2,
        "spare_ids": 0,
        "J": 1,
        "F": 1,
        "SQD": 1,
        "SQED": 1,
    }
    assert evaluate(run.path, truth, "--rule", "davis2017-guided")["mean"]["J"] == 0


def test_a_data_set_is_averaged_over_clips_or_objects(cli, evaluate, scene, tmp_path):
    both = list(scene.truths())
    one = [labels % 2 for labels in both]
    for name, truths, results in (("a", both, both), ("b", one, [labels * 0 for labels in one])):
        write_masks(tmp_path / "davis/Annotations/480p" / name, truths)
        write_masks(tmp_path / "results" / name, results)
    folders = (tmp_path / "results", tmp_path / "davis")
    assert evaluate(*folders, "--rule", "davis2017")["mean"]["J"] == pytest.approx(2 / 3)
    assert evaluate(tmp_path / "results/a", tmp_path / "davis")["mean"]["J"] == 1
    assert cli("eval", *folders)[1].splitlines()[-1].split()[:4] == ["mean", "of", "2", "0.500"]


def test_each_davis_rule_takes_its_own_truth(evaluate, scene, tmp_path):
    both = list(scene.truths())
    write_masks(tmp_path / "results/a", both)
    write_masks(tmp_path / "davis/Annotations_unsupervised/480p/a", both)
    write_masks(tmp_path / "davis/Annotations/480p/a", [labels % 2 for labels in both])
    for rule, objects in (("davis2017", 2), ("davis2017-guided", 1)):
        for result in ("results", "results/a"):
            scores = evaluate(tmp_path / result, tmp_path / "davis", "--rule", rule)["clips"]["a"]
            assert (scores["objects"], scores["J"]) == (objects, 1)


def test_void_is_background_only_under_the_guided_rule(evaluate, tmp_path):
    result = write_masks(tmp_path / "result", [np.int32([[1, 1, 0, 0]])] * 3)
    truth = write_masks(tmp_path / "truth", [np.int32([[1, 0, 0, 0]])] * 3)
    for path in truth.iterdir():
        image = label_image(np.int32([[1, 0, 0, 0]]))
        image.putpixel((1, 0), 255)
        image.save(path)
    guided = evaluate(result, truth, "--rule", "davis2017-guided")["mean"]
    assert (guided["J"], guided["SQD"]) == (0.5, 0.75)
    assert evaluate(result, truth, "--rule", "davis2017")["mean"]["J"] == 1


def test_the_clips_of_a_split_that_have_no_result_are_named(cli, evaluate, tmp_path):
    for folder in ("results/a", *(f"davis/Annotations/480p/{name}" for name in "abc")):
        write_masks(tmp_path / folder, [np.int32([[1, 0]])] * 3)
    folders = (tmp_path / "results", tmp_path / "davis")
    assert evaluate(*folders)["missing"] == ["b", "c"]
    (lists := tmp_path / "davis/ImageSets/2017").mkdir(parents=True)
    (lists / "val.txt").write_text("a\nb\n")
    (lists / "train.txt").write_text("c\n")
    assert "no result for 1 of its 2 clips (b)" in cli("eval", *folders)[1]


def test_cdnet_leaves_out_what_it_does_not_score(evaluate, tmp_path):
    (truth := tmp_path / "road/groundtruth").mkdir(parents=True)
    (truth.parent / "temporalROI.txt").write_text("2 3")
    for number in (1, 2, 3):
        Image.fromarray(np.uint8([[255, 255, 170, 85, 50, 0]])).save(truth / f"gt{number:06}.png")
    masks = [np.int32([[1, 0, 1, 1, 1, 0]])] * 2
    scores = evaluate(write_masks(tmp_path / "result", masks, "in{:06}.png", 2), truth.parent)
    assert (scores["rule"], scores["mean"]) == ("cdnet", {"F": 0.5})


@pytest.mark.parametrize(("first", "count"), [(0, 6), (2, 6)])
def test_a_missing_frame_is_an_error(cli, perfect, scene, tmp_path, first, count):
    run = vseg.save(perfect(first=first, last=first + count - 1), tmp_path / "clip")
    truths = list(scene.truths())[: 6 if first else 8]
    status, _, err = cli("eval", run.path, write_masks(tmp_path / "truth", truths))
    assert status == 1
    assert "has no mask for" in err


def test_the_published_fst_scores_are_reproduced(evaluate, data):
    published = {"blackswan": (0.732, 0.736), "dog": (0.708, 0.659), "goat": (0.554, 0.400)}
    clips = evaluate(data / "davis2016/results/fst", data / "davis2016")["clips"]
    for name, scores in published.items():
        assert (clips[name]["J"], clips[name]["F"]) == pytest.approx(scores, abs=0.002)
