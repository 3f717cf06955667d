import json
import pickle
import sys
import weakref
from dataclasses import asdict, replace

import numpy as np
import pytest

from vseg import VsegError


@pytest.fixture
def frame(perfect):
    return next(perfect(ids=(7, 300), first=5))


def test_each_object_has_its_own_mask(frame, scene):
    for copy in (frame, pickle.loads(pickle.dumps(frame))):
        for true_id, obj in enumerate(copy.objects, 1):
            assert obj.mask.dtype == bool
            assert np.array_equal(obj.mask, scene.render(5)[1] == true_id)


def test_a_kept_object_does_not_keep_its_frames_labels(frame):
    copy = replace(frame, labels=frame.labels.copy())
    labels, obj = weakref.ref(copy.labels), copy.objects[0]
    del copy
    assert labels() is None
    assert obj.mask.sum() == obj.area


def test_an_object_is_still_plain_values(frame):
    obj = frame.objects[0]
    assert json.loads(json.dumps(asdict(obj)))["id"] == 7
    assert replace(obj) == obj
    with pytest.raises(VsegError, match="no frame"):
        _ = replace(obj, id=8).mask


def test_supervision_draws_a_frames_objects(frame):
    sv = pytest.importorskip("supervision")
    first, second = frame.objects
    frame = replace(frame, objects=(first, replace(second, name="cart")))
    found = frame.to_supervision(["dog", "cart"])
    assert (found.tracker_id.tolist(), found.class_id.tolist()) == ([7, 300], [2, 1])
    assert (found["class_name"].tolist(), found["moving"].tolist()) == (["object", "cart"], [1, 0])
    assert (found.area.tolist(), found.confidence.tolist()) == ([first.area, second.area], [1, 0.5])
    assert found.box_area.tolist() == [obj.box[2] * obj.box[3] for obj in frame.objects]
    assert tuple(found.xyxy[0, :2]) == first.box[:2]
    drawn = sv.MaskAnnotator().annotate(frame.image.copy(), frame.to_supervision())
    assert np.array_equal((drawn != frame.image).any(axis=2), frame.labels > 0)
    assert len(sv.Detections.merge([replace(frame, objects=()).to_supervision(), found])) == 2


def test_to_supervision_says_what_to_install(frame, monkeypatch):
    monkeypatch.setitem(sys.modules, "supervision", None)
    with pytest.raises(VsegError, match="pip install supervision"):
        frame.to_supervision()
