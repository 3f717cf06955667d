from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import arrays

import vseg
from vseg.exporting.polygons import polygon
from vseg.io import open_source
from vseg.io.detections import open_detections


def filled(mask):
    return cv2.fillPoly(np.zeros(mask.shape, np.uint8), [polygon(mask)], 1) > 0


def test_holes_stay_open_and_parts_are_bridged():
    mask = np.zeros((40, 60), bool)
    mask[5:35, 5:35] = True
    mask[12:28, 12:28] = False
    assert np.array_equal(filled(mask), mask)
    mask[10:20, 40:50] = True
    assert np.count_nonzero(filled(mask) != mask) == 5


@pytest.mark.parametrize("share", [0.02, 0.1, 0.3])
def test_no_bridge_crosses_any_of_many_holes(share):
    speckled = np.random.default_rng(0).random((200, 300)) > share
    _, parts = cv2.connectedComponents(speckled.view(np.uint8))
    mask = parts == np.bincount(parts[speckled]).argmax()
    assert np.array_equal(filled(mask), mask)


def test_each_of_many_parts_is_bridged_to_a_neighbour():
    mask = np.zeros((120, 120), bool)
    mask[::3, ::3] = True
    covered = filled(mask)
    assert covered[mask].all()
    assert np.count_nonzero(covered & ~mask) == 2 * (mask.sum() - 1)


def test_an_island_is_bridged_to_the_edge_of_its_hole():
    mask = np.ones((40, 40), bool)
    mask[5:35, 5:35] = False
    mask[15:25, 20:33] = True
    assert np.count_nonzero(filled(mask) != mask) == 2


@given(arrays(bool, (7, 9)).filter(np.any))
def test_any_mask_is_covered_by_a_polygon(mask):
    assert len(polygon(mask)) >= 3
    assert filled(mask)[mask].all()


def test_supervision_reads_the_data_set_back(perfect, frame_folder, scene, tmp_path):
    sv = pytest.importorskip("supervision")
    names = {1: "no", 2: "Zoë: #1"}
    frames = [
        replace(frame, objects=tuple(replace(obj, name=names[obj.id]) for obj in frame.objects))
        for frame in perfect(frame_folder)
    ]
    frames[1] = replace(frames[1], labels=frames[1].labels * 0, objects=())
    run = vseg.save(frames, tmp_path / "run")
    dest = vseg.export(run, "yolo", tmp_path / "set", input=frame_folder)
    places = (str(dest / name) for name in ("images", "labels", "data.yaml"))
    dataset = sv.DetectionDataset.from_yolo(*places)
    assert dataset.classes == list(names.values())
    for frame, (_, image, found) in zip(frames, dataset, strict=True):
        assert np.array_equal(image[..., ::-1], frame.image)
        assert found.class_id.tolist() == [obj.id - 1 for obj in frame.objects]
        for row, obj in enumerate(frame.objects):
            assert np.array_equal(found.mask[row], obj.mask)


def test_a_run_of_arrays_gives_labels_that_vseg_reads_as_detections(perfect, scene, tmp_path):
    run = vseg.save(perfect(name="cart"), tmp_path / "run")
    dest = vseg.export(run, "yolo", tmp_path / "set", ids=[2])
    assert not (dest / "images").exists()
    found = open_detections(dest, open_source(scene)).at(0, (120, 160))
    assert found.classes == ("cart",)
    np.testing.assert_allclose(found.boxes, [[112, 70, 148, 100]], atol=1)
