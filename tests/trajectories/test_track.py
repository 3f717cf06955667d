import numpy as np
import pytest

import vseg
from vseg.demo.paths import glide
from vseg.demo.scene import Mover, Scene
from vseg.evaluation import score_labels

SCENE = Scene(
    [Mover(glide((70, 70), (3, 2)), size=(90, 80))],
    camera=glide((0, 0), (1, 0)),
    size=(200, 150),
    length=6,
)
MOVES = np.array([(-1, 0), (2, 2)])  # Of the ground and the mover, in the image.


@pytest.mark.parametrize("kind", ["dense", "sift", "lk"])
def test_each_kind_follows_the_scene_and_clusters_into_its_two_motions(kind):
    tracks = vseg.track(SCENE, kind=kind, threads=1)
    table, masks = tracks.to_array(), np.array(list(SCENE.truths()))
    index, frame = np.nonzero(~np.isnan(table[:, 1:, 0] + table[:, :-1, 0]))
    x, y = table[index, frame].round().astype(int).T
    truth = masks[frame, y, x]
    errors = np.linalg.norm(table[index, frame + 1] - table[index, frame] - MOVES[truth], axis=1)
    assert np.mean(errors < 0.5) > 0.85
    assert tracks.lengths.min() >= 2
    assert tracks.lengths.max() == (2 if kind == "lk" else len(SCENE))
    for method in ("rigid", "aem"):
        labels = vseg.cluster(tracks, method=method).labels[index]
        assert score_labels(labels, truth).f > 0.85


def test_tracks_are_in_the_pixels_and_frames_of_the_input():
    scene = Scene(camera=glide((0, 0), (4, 0)), size=(900, 500), length=4)
    tracks = vseg.track(scene, first=2, spacing=40)
    assert set(tracks.frames) == {2, 3}
    assert 100 < len(tracks) < 350
    assert tracks.points[:, 0].max() > 800
    np.testing.assert_allclose(
        np.median(np.diff(tracks.to_array()[:, 2:], axis=1), (0, 1)), (-4, 0), atol=0.2
    )


@pytest.mark.parametrize("kind", ["dense", "sift", "lk"])
def test_blank_frames_have_no_tracks(kind):
    assert len(vseg.track(np.zeros((3, 20, 50, 3), np.uint8), kind=kind)) == 0


def test_own_flow_carries_tracks_until_it_is_unknown_or_contradicted():
    forward = np.full((3, 40, 60, 2), (2.0, 1.0))
    table = vseg.Tracks.from_flow(forward, spacing=10).to_array()
    np.testing.assert_array_equal(table[0], [(5, 5), (7, 6), (9, 7), (11, 8)])
    backward = -forward
    backward[1] = 0
    assert vseg.Tracks.from_flow(forward, backward, spacing=10).lengths.max() == 2
    forward[2] = np.nan
    assert vseg.Tracks.from_flow(forward, spacing=10).lengths.max() == 3


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: vseg.track(SCENE, kind="orb"), "kind must be"),
        (lambda: vseg.track(SCENE, spacing=0), "spacing must be"),
        (lambda: vseg.Tracks.from_flow([]), "no flow"),
        (lambda: vseg.Tracks.from_flow(np.zeros((1, 2, 40, 60))), "height, width, 2"),
        (lambda: vseg.Tracks.from_flow([np.zeros((9, 9, 2)), np.zeros((9, 8, 2))]), "flow 1"),
        (lambda: vseg.Tracks.from_flow(np.zeros((2, 9, 9, 2)), np.zeros((1, 9, 9, 2))), "as many"),
    ],
)
def test_bad_input_is_named(make, message):
    with pytest.raises(vseg.VsegError, match=message):
        make()
