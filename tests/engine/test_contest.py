import numpy as np

from bench.ablations import without
from vseg._core.engine import Sighting, Track, share_out
from vseg.engine.engine import Engine, Proposal
from vseg.engine.moment import Moment
from vseg.engine.options import CONTEST
from vseg.frames import WorkingImage

SHAPE = (80, 120)


def moment_of(rgb):
    image = WorkingImage.of(np.full((*SHAPE, 3), rgb, np.uint8))
    return Moment(image.rgb, image, None, None)


def painted(boxes):
    labels = np.zeros(SHAPE, np.int32)
    for label, (left, top, width, height) in boxes.items():
        labels[top : top + height, left : left + width] = label
    return labels


def shared(boxes, blob):
    """Tracks of one colour, and their shares of a blob that holds them all."""
    moment, labels = moment_of((200, 40, 40)), painted(boxes)
    tracks = [Track(k, Sighting.of_label(moment, labels, k, box)) for k, box in boxes.items()]
    return tracks, share_out(moment, blob, np.ones(blob[:1:-1], bool), tracks, (), labels, CONTEST)


def test_a_small_object_does_not_take_what_a_blob_gains_beside_it():
    def small_share():
        return np.sum(shared({1: (20, 20, 40, 40), 2: (60, 35, 10, 10)}, (20, 20, 60, 40))[1] == 2)

    with without("contest growth"):
        unchecked = small_share()
    assert small_share() < 0.95 * unchecked


def test_the_members_of_a_blob_grow_with_it():
    def area():
        tracks, _ = shared({1: (30, 25, 20, 30), 2: (50, 25, 20, 30)}, (25, 20, 50, 40))
        return tracks[0].extent.area

    assert area() > 605
    with without("group scale"):
        assert area() == 600


def test_a_scrap_of_another_colour_is_not_the_object():
    def pixels_left():
        engine = Engine()
        for colour, side in (((200, 40, 40), 40), ((40, 160, 40), 10)):
            proposal = Proposal(painted({1: (20, 20, side, side)}))
            labels = engine.advance(moment_of(colour), lambda _, given=proposal: given).labels
        return np.count_nonzero(labels)

    assert pixels_left() == 0
    with without("remnants"):
        assert pixels_left() == 100
