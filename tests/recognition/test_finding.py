from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image

import vseg
from vseg.demo import Mover, Scene, glide
from vseg.errors import DamagedInputError
from vseg.evaluation import jaccard


def still(*movers, size=(200, 150)):
    """On a ground that the model never saw."""
    return Scene(movers, size=size, seed=9).render(0)


def ball(x, y):
    return Mover(glide((x, y)), size=(44, 36), look=1)


def test_objects_are_cut_out_of_a_still_of_another_scene(model):
    image, truth = still(ball(140, 100), Mover(glide((50, 40)), size=(36, 30), shape="box"))
    (frame,) = vseg.find(model, image)
    assert [(obj.id, obj.name) for obj in frame.objects] == [(1, "ball"), (2, "box")]
    for obj in frame.objects:
        assert jaccard(frame.labels == obj.id, truth == obj.id) > 0.85
        assert 0.5 < obj.score <= 1


def test_twins_are_two_objects(model):
    image, truth = still(ball(50, 40), ball(142, 100))
    (frame,) = vseg.find(model, image)
    assert [(obj.id, obj.name) for obj in frame.objects] == [(1, "ball"), (3, "ball")]
    assert jaccard(frame.labels > 0, truth > 0) > 0.85


def test_an_object_that_was_learned_under_many_ids_is_found_once(run, scene):
    model = vseg.learn([run] * 5, inputs=[scene] * 5)
    image, truth = still(ball(100, 70))
    (frame,) = vseg.find(model, image)
    assert [obj.name[-2:] for obj in frame.objects] == [":1"]
    assert jaccard(frame.labels > 0, truth > 0) > 0.85


@pytest.mark.parametrize("zoom", [0.6, 1.7])
def test_an_object_is_found_at_another_size(model, zoom):
    image, truth = still(ball(100, 70))
    image, truth = (cv2.resize(each, None, fx=zoom, fy=zoom) for each in (image, truth * 1.0))
    assert jaccard(next(vseg.find(model, image)).labels == 1, truth > 0.5) > 0.8


def test_the_mask_is_empty_where_no_learned_object_is(model, scene, stranger):
    pictures = [
        replace(scene, movers=()).render(3)[0],
        stranger.render(0)[0],
        np.random.default_rng(0).integers(256, size=(90, 70, 3), dtype=np.uint8),
        np.zeros((1, 1, 3), np.uint8),
        np.full((3, 900, 3), 200, np.uint8),
    ]
    for picture, frame in zip(pictures, vseg.find(model, pictures), strict=True):
        assert frame.labels.shape == picture.shape[:2]
        assert not frame.labels.any()
        assert not frame.objects


def test_the_result_depends_on_neither_threads_nor_saving(model, model_path, scene):
    pairs = zip(
        vseg.find(model, scene, last=3, threads=1),
        vseg.find(model_path, scene, last=3, threads=3),
        strict=True,
    )
    for one, other in pairs:
        assert one.objects == other.objects != ()
        assert np.array_equal(one.labels, other.labels)


def test_pictures_before_a_damaged_one_are_delivered(model, frame_folder):
    (frame_folder / "3.png").write_bytes(b"no picture")
    stems = []
    with pytest.raises(DamagedInputError, match=r"3\.png"):
        stems.extend(frame.stem for frame in vseg.find(model, frame_folder, threads=2))
    assert stems == ["1", "2"]


def test_the_command_takes_a_folder_of_unrelated_pictures(cli, model_path, tmp_path):
    (tmp_path / "photos").mkdir()
    Image.fromarray(still(ball(60, 60))[0]).save(tmp_path / "photos/with.jpg")
    Image.fromarray(still(size=(81, 131))[0]).save(tmp_path / "photos/without.png")
    status, out, _ = cli("find", model_path, tmp_path / "photos", "-o", tmp_path / "out")
    assert (status, "ball: 1 frame" in out) == (0, True)
    found = {f.stem: [obj.name for obj in f.objects] for f in vseg.open_run(tmp_path / "out")}
    assert found == {"with": ["ball"], "without": []}
