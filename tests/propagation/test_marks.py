import cv2
import numpy as np
import pytest

import vseg
from vseg.demo import Mover, Scene, glide
from vseg.errors import VsegError
from vseg.evaluation import jaccard
from vseg.propagation import Boxes, Clicks, PromptWarning, Scribbles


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


@pytest.mark.filterwarnings("error")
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


def test_corners_give_the_same_objects(pair):
    corners = np.array([(17, 17, 73, 73), (93, 62, 137, 98)], np.float32)
    assert_found(vseg.propagate(pair, {0: Boxes.from_xyxy(corners)}), pair)
    with pytest.raises(VsegError, match=r"93,62,44,36 ends before it starts.*width and a height"):
        Boxes.from_xyxy([(93, 62, 44, 36)])


@pytest.mark.parametrize("box", [(50, 30, 58, 54), (53, 33, 56, 56), (48, 28, 62, 56)])
def test_a_box_that_clips_a_plain_animal_still_gives_its_body(box):
    image = np.full((120, 160, 3), 200, np.uint8)
    body = cv2.circle(np.zeros((120, 160), np.uint8), (80, 60), 30, 1, -1) > 0
    image[body] = 20
    labels = next(vseg.propagate([image, image], {0: Boxes([box])})).labels
    assert jaccard(labels > 0, body) > 0.85


def test_objects_that_touch_share_out_their_boxes():
    image, truth = np.full((120, 160, 3), 110, np.uint8), np.zeros((120, 160), np.uint8)
    for id, centre, colour in ((1, (60, 50), (200, 60, 60)), (2, (88, 72), (60, 60, 200))):
        cv2.circle(image, centre, 28, colour, -1)
        cv2.circle(truth, centre, 28, id, -1)
    boxes = Boxes([(32, 22, 57, 57), (60, 44, 57, 57)])
    labels = next(vseg.propagate([image, image], {0: boxes})).labels
    assert min(jaccard(labels == id, truth == id) for id in (1, 2)) > 0.9


def test_a_box_that_gave_an_implausible_mask_is_reported_with_its_frame():
    blank = np.full((4, 60, 80, 3), 90, np.uint8)
    with pytest.warns(PromptWarning, match="frame 2: the box of object 7 gave"):
        list(vseg.propagate(blank, {2: Boxes({7: (10, 10, 30, 30)})}))


@pytest.mark.filterwarnings("ignore::vseg.propagation.PromptWarning")
@pytest.mark.parametrize("box", [(-20, -20, 60, 60), (5, 5, 1, 1), (0, 0, 80, 60)])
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
        (Boxes([(93, 62, 137, 98)]), "93,62,137,98 of frame 0 runs far outside .* two corners"),
        (Boxes([(100, 80, 400, 300)]), "far outside .* a larger or a turned picture"),
        (Boxes([(0.2, 0.2, 0.7, 0.6)]), "fractions"),
        (Clicks([(5, 5)]), "--refine sam2"),
        (Boxes({255: (5, 5, 9, 9)}), "an id must be"),
        (Scribbles(np.zeros((120, 160))), "scribble image of frame 0 is empty"),
        (Scribbles(np.eye(120, 160), np.eye(9)), "background .* size 9x9"),
    ],
)
def test_bad_hints_are_named(scene, key, message):
    with pytest.raises(VsegError, match=message):
        next(vseg.propagate(scene, {0: key}))
