import numpy as np
import pytest

from vseg._core.engine import ContestOptions, Sighting, Track, share_out
from vseg.engine.moment import Moment, Neighbour
from vseg.frames import WorkingImage
from vseg.tracking.labelling import share_proposals
from vseg.tracking.options import TrackerConfig
from vseg.tracking.proposal import Proposal
from vseg.tracking.tracker import Tracker

SHAPE, RED = (80, 120), (200, 40, 40)


def moment_of(rgb):
    image = WorkingImage.of(np.full((*SHAPE, 3), rgb, np.uint8))
    still = np.zeros((*SHAPE, 2), np.float32)
    return Moment(image.rgb, image, Neighbour(image.rgb, still, still, still, 0.0), None)


def painted(boxes):
    labels = np.zeros(SHAPE, np.int32)
    for label, (left, top, width, height) in boxes.items():
        labels[top : top + height, left : left + width] = label
    return labels


def shared(boxes, blob):
    """Tracks of one colour, and their shares of a blob that holds them all."""
    moment, labels = moment_of(RED), painted(boxes)
    tracks = [Track(k, Sighting.of_label(moment, labels, k, box)) for k, box in boxes.items()]
    pixels = np.ones(blob[:1:-1], bool)
    return tracks, share_out(moment, blob, pixels, tracks, (), labels, ContestOptions())


def test_a_small_object_does_not_take_what_a_blob_gains_beside_it():
    _, labels = shared({1: (20, 20, 40, 40), 2: (60, 35, 10, 10)}, (20, 20, 60, 40))
    assert 100 <= np.sum(labels == 2) < 142  # By shape alone it would get 150.


def test_the_members_of_a_blob_grow_with_it():
    tracks, _ = shared({1: (30, 25, 20, 30), 2: (50, 25, 20, 30)}, (25, 20, 50, 40))
    assert tracks[0].extent.area > 605


@pytest.mark.parametrize(("scrap", "area"), [((40, 160, 40), 0), (RED, 100)])
def test_a_scrap_is_the_object_only_if_it_has_its_colour(scrap, area):
    tracker = Tracker(TrackerConfig())
    for colour, side in ((RED, 40), (scrap, 10)):
        moment = moment_of(colour)
        predicted = tracker.predict(moment)
        proposal = Proposal.of(moment, (20, 20, side, side), np.ones((side, side), bool))
        claims = tracker.associate([proposal], predicted)
        labels = share_proposals(moment, claims, predicted.carried, ContestOptions())
        tracker.update(moment, labels)
    assert np.sum(labels == 1) == area
