import cv2
import numpy as np
import pytest

import vseg
from vseg.demo import Mover, Scene, glide
from vseg.errors import VsegError
from vseg.evaluation import jaccard
from vseg.propagation import Boxes, Scribbles


@pytest.fixture(scope="module", params=[(0, 0), (3, 1)], ids=["still", "moving"])
def pair(request):
    movers = [
        Mover(glide((45, 45), request.param), size=(56, 56), shape="star"),
        Mover(glide((115, 80), request.param), size=(44, 36)),
    ]
    return Scene(movers, camera=glide((0, 0), (1, 0)), size=(160, 120), length=3)


def assert_found(frames, scene, ids=(1, 2)):
    for frame, truth in zip(frames, scene.truths(), strict=True):
        for true_id, id in enumerate(ids, 1):
            assert jaccard(frame.labels == id, truth == true_id) > 0.85


def test_boxes_give_the_objects_in_them(pair):
    boxes = [(17, 17, 56, 56), (93, 62, 44, 36)]
    assert_found(vseg.propagate(pair, {0: Boxes(boxes)}), pair)
    assert_found(vseg.propagate(pair, {0: Boxes({7: boxes[0], 3: boxes[1]})}), pair, (7, 3))


def test_strokes_give_the_objects_under_them(pair):
    strokes = np.zeros((120, 160), np.int32)
    cv2.line(strokes, (31, 31), (59, 59), 1, 2)
    cv2.line(strokes, (100, 80), (130, 80), 2, 2)
    assert_found(vseg.propagate(pair, {0: Scribbles(strokes)}), pair)


def test_background_strokes_take_a_part_away():
    images = np.full((2, 120, 160, 3), 60, np.uint8)
    images[:, 40:80, 30:100], images[:, 40:80, 100:120] = (220, 60, 60), (205, 60, 60)
    on, off = np.zeros((2, 120, 160), bool)
    on[59:61, 36:94] = off[44:76, 109:111] = True
    assert next(vseg.propagate(images, {0: Scribbles(on)})).labels[40:80, 100:120].mean() > 0.9
    labels = next(vseg.propagate(images, {0: Scribbles(on, off)})).labels
    assert labels[40:80, 30:100].mean() > 0.9
    assert labels[40:80, 100:120].mean() < 0.1


@pytest.mark.parametrize("box", [(-20, -20, 60, 60), (5, 5, 1, 1), (-1e9, -1e9, 1e10, 1e10)])
def test_a_box_on_a_blank_frame_still_gives_an_object_inside_it(box):
    blank = np.full((2, 60, 80, 3), 90, np.uint8)
    (found,) = next(vseg.propagate(blank, {0: Boxes([box])})).objects
    left, top, width, height = found.box
    assert box[0] <= left and left + width <= box[0] + box[2]
    assert box[1] <= top and top + height <= box[1] + box[3]


@pytest.mark.parametrize(
    ("key", "message"),
    [
        (Boxes([]), "empty"),
        (Boxes([(5, 5, 0, 9)]), "empty"),
        (Boxes((5, 5, 9, 9)), "left, top, width and height"),
        (Boxes([(5, 5, np.nan, 9)]), "left, top, width and height"),
        (Boxes([(160, 5, 9, 9)]), "outside the 160x120 frame"),
        (Boxes({255: (5, 5, 9, 9)}), "an id must be"),
        (Scribbles(np.zeros((120, 160))), "scribble image of frame 0 is empty"),
        (Scribbles(np.eye(120, 160), np.eye(9)), "background .* size 9x9"),
    ],
)
def test_bad_hints_are_named(scene, key, message):
    with pytest.raises(VsegError, match=message):
        next(vseg.propagate(scene, {0: key}))
