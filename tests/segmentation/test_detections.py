"""`segment` with a detector's boxes."""

from dataclasses import replace
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

import vseg
from vseg.demo import Mover, Scene, glide
from vseg.evaluation import davis2017, jaccard

LEFT = Mover(glide((40, 50), (3, 0)), size=(24, 50), shape="box")
RIGHT = Mover(glide((64, 50), (3, 0)), size=(24, 50), shape="box")
STANDING = Mover(glide((60, 106)), size=(44, 36))
SCENE = Scene([LEFT, RIGHT, STANDING], size=(200, 130), length=24, noise=1.5)
IMAGES, TRUTHS = list(SCENE), list(SCENE.truths())


def corners(truth, ids=(1, 2, 3)):
    boxes = np.array([cv2.boundingRect(np.uint8(truth == id)) for id in ids], float)
    boxes[:, 2:] += boxes[:, :2]
    return boxes


def assert_all_found(frames):
    result = davis2017([frame.labels for frame in frames], TRUTHS)
    assert min(obj.j for obj in result.objects.values()) > 0.8
    assert result.spare_ids == 0


@pytest.mark.parametrize("lookahead", ["all", 20])
@pytest.mark.parametrize("every", [1, 5], ids=["each frame", "skipped frames"])
def test_boxes_part_those_who_move_as_one_and_find_those_who_stand(lookahead, every):
    boxes = {index: corners(TRUTHS[index]) for index in range(0, len(TRUTHS), every)}
    assert_all_found(vseg.segment(IMAGES, detections=boxes, lookahead=lookahead))


@pytest.mark.parametrize("lookahead", ["all", 20])
def test_frames_in_which_the_detector_misses_an_object_are_bridged(lookahead):
    boxes = [corners(truth, (1,) if 8 <= i < 16 else (1, 2, 3)) for i, truth in enumerate(TRUTHS)]
    assert_all_found(vseg.segment(IMAGES, detections=boxes, lookahead=lookahead))


def test_an_undetected_mover_and_a_false_detection_are_no_objects():
    boxes = [corners(truth, (3,)) for truth in TRUTHS]
    boxes[10] = np.vstack([boxes[10], [150, 90, 180, 120]])
    frames = list(vseg.segment(IMAGES, detections=boxes, lookahead="all"))
    assert {obj.id for frame in frames for obj in frame.objects} == {1}
    assert jaccard(frames[10].labels, TRUTHS[10] == 3) > 0.8


@pytest.mark.parametrize("lookahead", ["all", 20])
def test_an_object_takes_the_class_that_it_was_given_most(lookahead):
    def detected(index):
        names = np.array(["person", "dog" if index == 12 else "person", "car"])
        return SimpleNamespace(
            xyxy=corners(TRUTHS[index]), confidence=None, class_id=None, data={"class_name": names}
        )

    frames = list(vseg.segment(IMAGES, detections=map(detected, range(24)), lookahead=lookahead))
    assert sorted(obj.name for obj in frames[12].objects) == ["car", "person", "person"]
    assert 0.9 < min(obj.score for obj in frames[-1].objects) < 1


def test_an_object_in_front_of_a_larger_one_is_found():
    bus, person = Mover(glide((90, 65), (1, 0)), size=(130, 100), shape="box"), RIGHT
    scene = replace(SCENE, movers=[bus, person], length=10)
    boxes = [corners(truth, (1, 2)) for truth in scene.truths()]
    *_, last = vseg.segment(scene, detections=boxes)
    assert jaccard(last.labels == 2, scene.render(9)[1] == 2) > 0.7


def test_a_stream_bridges_a_detector_that_runs_once_a_second():
    boxes = {index: corners(TRUTHS[index]) for index in (0, 22)}
    assert {len(frame.objects) for frame in vseg.segment(IMAGES, detections=boxes)} == {3}


@pytest.mark.parametrize("lookahead", ["all", 20])
def test_boxes_that_overlap_on_a_blank_frame(lookahead):
    boxes = np.array([[10, 10, 40, 40], [25, 15, 60, 45.0]])
    images = [np.zeros_like(IMAGES[0]), *IMAGES[:3]]
    frames = list(vseg.segment(images, detections=[boxes] * 4, lookahead=lookahead))
    assert len(frames[0].objects) == 2


def test_a_segmenter_takes_them_frame_by_frame():
    segmenter, frames = vseg.Segmenter(lookahead=1), []
    for image, truth in zip(IMAGES, TRUTHS, strict=True):
        frames += segmenter.push(image, detections=corners(truth))
    assert_all_found(frames + segmenter.finish())
    with vseg.Segmenter() as late, pytest.raises(vseg.VsegError, match="from the first frame"):
        late.push(IMAGES[0])
        late.push(IMAGES[1], detections=corners(TRUTHS[1]))


def test_a_row_beyond_the_clip_is_named_by_its_line(tmp_path):
    path = tmp_path / "boxes.txt"
    path.write_text("1,-1,29,26,24,50,0.9\n99,-1,29,26,24,50,0.9\n")
    with pytest.raises(vseg.VsegError, match="line 2"):
        list(vseg.segment(iter(replace(SCENE, length=4)), detections=path, lookahead="all"))
