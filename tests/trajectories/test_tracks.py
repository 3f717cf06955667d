import numpy as np
import pytest

from vseg import Tracks, VsegError

NAN = np.nan
POINTS = np.array([[(1, 2), (NAN, NAN), (3.25, 4)], [(NAN, NAN)] * 3, [(5, 6), (7, 8), (9, 10)]])
SEEN = ~np.isnan(POINTS[..., 0])


def test_gaps_and_empty_tracks_survive_a_round_trip():
    tracks = Tracks.from_array(POINTS)
    assert (len(tracks), tracks.n_frames, tracks.lengths.tolist()) == (3, 3, [2, 0, 3])
    np.testing.assert_array_equal(tracks.to_array(), POINTS)


def test_flags_masks_and_strides_give_the_same_tracks():
    filled = np.nan_to_num(POINTS)
    for tracks in (
        Tracks.from_array(filled, SEEN),
        Tracks.from_array(np.ma.array(filled, mask=np.isnan(POINTS))),
        Tracks.from_array(np.asfortranarray(POINTS)),
        Tracks.from_cotracker(filled.swapaxes(0, 1)[None], SEEN.T[None]),
        Tracks.from_tapvid((filled + 0.5) / (16, 32), ~SEEN, (16, 32)),
    ):
        np.testing.assert_array_equal(tracks.to_array(), POINTS)


def test_observations_come_in_any_order():
    tracks = Tracks.from_observations([70, 7, 70], [2, 1, 0], [(1, 1), (2, 2), (3, 3)])
    assert tracks.ids.tolist() == [7, 70]
    np.testing.assert_array_equal(tracks.to_array()[..., 0], [(NAN, 2, NAN), (3, NAN, 1)])


def test_a_selection_keeps_ids_and_labels():
    tracks = Tracks.from_array(POINTS).with_labels([0, -1, 1]).select([False, True, True])
    assert (tracks.ids.tolist(), tracks.labels.tolist()) == ([1, 2], [-1, 1])
    np.testing.assert_array_equal(tracks.to_array(), POINTS[1:])


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Tracks.from_array(np.zeros((4, 2))), "shape"),
        (lambda: Tracks.from_array([[(1, 2)], [(1, 2), (3, 4)]]), "rectangular"),
        (lambda: Tracks.from_array("tracks.csv"), "real numbers"),
        (lambda: Tracks.from_array(np.full((1, 2, 2), -np.inf)), "infinite"),
        (lambda: Tracks.from_array(np.full((1, 2, 2), 1e300)), "too large"),
        (lambda: Tracks.from_array(POINTS, SEEN * 0.7), "threshold"),
        (lambda: Tracks.from_cotracker(np.zeros((2, 3, 4, 2)), np.ones((2, 3, 4))), "one clip"),
        (lambda: Tracks.from_observations([1, 1], [0, 0], np.zeros((2, 2))), "frame 0 twice"),
        (lambda: Tracks.from_observations([1], [-1], np.zeros((1, 2))), "frame -1"),
        (lambda: Tracks.from_array(POINTS).with_labels([0, 1]), "2 labels for 3"),
    ],
)
def test_bad_input_is_named(make, message):
    with pytest.raises(VsegError, match=message):
        make()
