from itertools import count

import numpy as np
import pytest

import vseg
from vseg.errors import VsegError
from vseg.evaluation import jaccard
from vseg.refinement.crops import mask_corners
from vseg.refinement.discovery import MoverSearch
from vseg.refinement.following import NetworkFollower
from vseg.refinement.seeds import Seed, completed


def labels_of(images, **options):
    return [frame.labels for frame in vseg.segment(images, threads=1, **options)]


def one(index):
    return {1: (30 + 3 * index, 40, 16, 14)}


def test_what_moves_with_an_object_but_is_no_thing_leaves_its_mask(by_colour, paint):
    images, truths = paint(17, one)
    for image, truth in zip(images, truths, strict=True):
        trail = np.roll(truth > 0, 12, axis=0) & (truth == 0)
        image[trail] = np.roll(image[..., :1], 12, axis=0)[trail]
    scores = [
        np.mean([jaccard(a > 0, b > 0) for a, b in zip(found, truths, strict=True)])
        for found in (labels_of(images, lookahead="all"), labels_of(images, refine="sam2"))
    ]
    assert scores[0] < 0.8 < 0.9 < scores[1]


def test_things_that_move_together_are_parted(by_colour, paint):
    images, _ = paint(17, lambda i: {1: (30 + 3 * i, 36, 16, 14), 2: (30 + 3 * i, 60, 16, 14)})
    labels = labels_of(images, refine="sam2")
    ids = [{int(labels[i][y, 30 + 3 * i]) for i in range(17)} for y in (36, 60)]
    assert len(ids[0]) == len(ids[1]) == 1 and len(ids[0] | ids[1] | {0}) == 3
    assert len(np.unique(labels_of(images, refine="sam2", count=1))) == 2


def test_an_object_that_comes_later_is_picked_up(by_colour, paint):
    images, truths = paint(25, lambda i: one(i) | {2: (210 - 5 * i, 75, 14, 12)})
    labels = labels_of(images, refine="sam2")
    assert len(np.unique(labels[4])) == 2
    assert jaccard(labels[20] == labels[20][75, 110], truths[20] == 2) > 0.9


@pytest.mark.parametrize(("quality", "share"), [(0.95, 1), (0.5, 0.5)])
def test_a_part_is_completed_if_the_network_is_sure(by_colour, paint, quality, share):
    (image,), (truth,) = paint(1, one)
    upper, by_colour.quality = (truth > 0) & (np.indices(truth.shape)[0] < 40), quality
    seed = completed(by_colour, image, Seed(0, upper, 1, parted=False), truth < 0)
    assert jaccard(seed.mask, truth > 0) == pytest.approx(share, abs=0.05)


@pytest.mark.parametrize(("moving_frames", "end"), [(25, 80), (9, 16)])
def test_only_what_has_proved_to_move_is_followed_while_it_rests(
    by_colour, paint, moving_frames, end
):
    images, truths = paint(80, lambda index: one(min(index, moving_frames)))
    with NetworkFollower(by_colour, images.__getitem__) as follower:
        found = MoverSearch(
            follower, lambda index: truths[index] * (index < moving_frames), range(80), count(2)
        ).run()
    assert [track.span for track in found.tracks] == [range(end)]


def test_an_unsure_network_leaves_the_masks_as_they_were(by_colour, paint):
    images, _ = paint(10, one)
    by_colour.quality = 0.3
    plain = labels_of(images, lookahead="all")
    assert plain[5].any() and np.array_equal(labels_of(images, refine="sam2"), plain)


def test_the_ignored_region_stays_empty(by_colour, paint):
    images, _ = paint(10, one)
    ignore = np.zeros((96, 160), bool)
    ignore[:32] = True
    labels = np.array(labels_of(images, refine="sam2", ignore=ignore))
    assert labels.any(axis=(1, 2)).all() and not labels[:, :32].any()


def test_a_live_stream_cannot_be_refined():
    with pytest.raises(VsegError, match="whole clip"):
        vseg.Segmenter(refine="sam2")


def test_boxes_make_a_rider_and_a_bike_two_objects(by_colour, paint):
    images, truths = paint(17, lambda i: {2: (40 + 3 * i, 60, 26, 14), 1: (40 + 3 * i, 42, 9, 20)})

    def detector(image):
        masks = by_colour.encode(image)
        return [[*mask_corners(mask).ravel(), 0.9, number] for number, mask in enumerate(masks)]

    frame = list(vseg.segment(images, detect="all", detector=detector, refine="sam2"))[8]
    assert sorted(obj.name for obj in frame.objects) == ["0", "1"]
    for obj in frame.objects:
        assert jaccard(obj.mask, truths[8] == int(obj.name) + 1) > 0.98


def test_small_objects_before_a_fixed_camera_keep_their_masks_and_ids(by_colour, paint):
    images, _ = paint(10, lambda index: {1: (30 + 3 * index, 40, 6, 6)})
    plain = labels_of(images, lookahead="all")
    assert plain[5].any() and np.array_equal(labels_of(images, refine="sam2"), plain)
    assert by_colour.looks == 0
