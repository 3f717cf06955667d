import numpy as np
import pytest

import vseg
from tests.io.videos import encode
from vseg.evaluation import jaccard
from vseg.progress import reporting_to


def two(index):
    return {1: (30 + 3 * index, 28, 16, 14), 2: (130 - 3 * index, 72, 12, 12)}


def stopped_run(results, folder):
    with pytest.raises(KeyboardInterrupt):
        vseg.save(results, folder)
    run = vseg.open_run(folder)
    assert run.error == "interrupted"
    assert [frame.index for frame in run] == list(range(len(run)))
    return run


@pytest.mark.parametrize("from_file", [False, True])
@pytest.mark.parametrize("title", ["finding cuts", "outlining objects"])
def test_ctrl_c_leaves_the_masks_of_motion(by_colour, paint, tmp_path, from_file, title):
    def interrupt(reported, done, total):
        if reported == title:
            raise KeyboardInterrupt

    images, _ = paint(17, two)
    clip = encode(tmp_path / "in.mp4", images) if from_file else images
    with reporting_to(interrupt):
        run = stopped_run(vseg.segment(clip, refine="sam2", threads=1), tmp_path / "run")
    assert len(run) == len(images) or (title, from_file) == ("finding cuts", False)
    plain = vseg.segment(clip, lookahead="all", threads=1)
    assert all(np.array_equal(a.labels, b.labels) for a, b in zip(run, plain, strict=False))
    assert run[-1].objects


def test_ctrl_c_keeps_the_objects_that_the_network_has_finished(by_colour, paint, tmp_path):
    images, truths = paint(17, two)
    whole = list(vseg.segment(images, refine="sam2", threads=1))
    by_colour.looks, by_colour.interrupted_look = 0, by_colour.looks
    run = stopped_run(vseg.segment(images, refine="sam2", threads=1), tmp_path / "run")
    id = whole[8].labels[28, 54]
    assert np.array_equal(run[8].labels == id, whole[8].labels == id)
    assert len(run) == 17 and jaccard(run[8].labels > 0, truths[8] > 0) > 0.7


@pytest.mark.parametrize("key", [0, 6])
def test_ctrl_c_leaves_every_object_as_far_as_it_was_followed(by_colour, paint, tmp_path, key):
    images, truths = paint(33, two)
    by_colour.interrupted_look = 8
    results = vseg.propagate(images, {key: truths[key]}, refine="sam2", threads=1)
    run = stopped_run(results, tmp_path / "run")
    assert 8 < len(run) < 33
    for frame, truth in zip(run, truths, strict=False):
        assert min(jaccard(frame.labels == id, truth == id) for id in (1, 2)) > 0.8
