"""Whatever a run misses of an object, a blurred video does not show it."""

import cv2
import numpy as np
import pytest

import vseg
from tests.io.videos import encode
from vseg import VsegError
from vseg.demo import Mover, Scene, glide, through
from vseg.engine import ObjectState, finish_frame
from vseg.io import open_source
from vseg.results import Results

LENGTH = 36
TIMES = [100 * index for index in range(LENGTH)]  # Milliseconds.
WALK = glide((20, 50), (3, 0))
EVERY_FRAME = range(LENGTH)


def scene_of(*routes, **options):
    movers = [Mover(route, size=(26, 26), shape="box") for route in routes]
    return Scene(movers, size=(160, 120), length=LENGTH, **options)


def kept_detail(before, after, where):
    """The share of the fine detail that is left."""
    old, new = (
        (grey - cv2.GaussianBlur(grey, (0, 0), 1.5))[where].ravel()
        for grey in (before.mean(axis=2), after.mean(axis=2))
    )
    return old @ new / (old @ old)


class Blurred:
    """A scene, blurred by a run that has each id only in the frames that `seen` gives for it."""

    def __init__(self, folder, scene, seen, command="propagate", times=TIMES, **options):
        self.images, self.truths = list(scene), list(scene.truths())
        source = open_source(encode(folder / "in.mp4", self.images, times=times))
        states = dict.fromkeys(seen, ObjectState())

        def frames():
            for frame, truth in zip(source, self.truths, strict=True):
                labels = truth * np.isin(truth, [id for id in seen if frame.index in seen[id]])
                yield finish_frame(frame, frame.image, labels, states)

        self.run = vseg.save(Results(frames(), source, command, {}), folder / "run")
        result = vseg.render(self.run, "blur", folder / "out.mp4", **options)
        self.doubts = result.doubtful_frames
        self.results = [frame.image for frame in open_source(result.path)]

    def showing(self, id=1):
        """The frames in which the object keeps its detail."""
        insides = (cv2.erode(np.uint8(truth == id), np.ones((5, 5))) > 0 for truth in self.truths)
        return [
            index
            for index, (*pair, inside) in enumerate(
                zip(self.images, self.results, insides, strict=True)
            )
            if inside.sum() > 50 and kept_detail(*pair, inside) > 0.3
        ]

    def ground_is_sharp(self, where=np.s_[100:]):
        pairs = zip(self.images, self.results, strict=True)
        return all(kept_detail(*pair, where) > 0.6 for pair in pairs)


@pytest.mark.parametrize(
    ("route", "seen"),
    [
        pytest.param(WALK, [0, 1, 34, 35], id="lost for three seconds"),
        pytest.param(through({0: (20, 70), 18: (70, 14), 35: (140, 70)}), [0, 35], id="a detour"),
        pytest.param(glide((20, 5), (3, 0)), [0, 1, 2], id="lost at the edge"),
        pytest.param(through({20: (40, 50), 35: (100, 50)}), range(24, 36), id="there at first"),
        pytest.param(through({0: (20, 50), 10: (60, 50)}), range(10), id="comes to rest"),
        pytest.param(glide((-30, 50), (6, 0)), range(16, 20), id="comes and goes unseen"),
    ],
)
@pytest.mark.parametrize("pan", [0, 1])
def test_an_object_is_hidden_where_the_run_does_not_have_it(tmp_path, route, seen, pan):
    blurred = Blurred(tmp_path, scene_of(route, camera=glide((0, 0), (pan, 0))), {1: seen})
    assert blurred.showing() == []
    assert blurred.ground_is_sharp(np.s_[110:])


@pytest.mark.parametrize("pause_before", [3, 15, 33])
def test_a_pause_uncovers_nothing(tmp_path, pause_before):
    times = [time + 600_000 * (index >= pause_before) for index, time in enumerate(TIMES)]
    blurred = Blurred(tmp_path, scene_of(WALK), {1: [*range(6), *range(30, 36)]}, times=times)
    assert blurred.showing() == []
    assert blurred.doubts == list(range(6, 30))


@pytest.mark.parametrize(
    ("route", "pan"), [(WALK, 0), (WALK, 1.5), (through({28: (80, 50), 35: (130, 50)}), 0)]
)
def test_what_segment_never_gave_an_id_is_hidden(tmp_path, route, pan):
    scene = scene_of(route, camera=glide((0, 0), (pan, 0)), noise=2)
    blurred = Blurred(tmp_path, scene, {}, "segment")
    assert blurred.showing() == []
    assert blurred.ground_is_sharp() and blurred.doubts == list(EVERY_FRAME)


@pytest.mark.parametrize(("command", "ids"), [("segment", [1]), ("propagate", None)])
def test_what_was_not_chosen_stays_sharp(tmp_path, command, ids):
    scene = scene_of(glide((20, 20), (3, 0)), glide((140, 95), (-3, 0)))
    blurred = Blurred(tmp_path, scene, {1: EVERY_FRAME}, command, ids=ids)
    assert (blurred.showing(1), blurred.showing(2)) == ([], list(EVERY_FRAME))


def test_an_object_that_has_left_is_no_longer_covered_or_warned_of(tmp_path):
    scene = scene_of(through({0: (40, 50), 8: (-40, 50), 27: (-40, 50), 35: (40, 50)}))
    blurred = Blurred(tmp_path, scene, {1: EVERY_FRAME}, "segment")
    assert blurred.showing() == blurred.doubts == []
    assert kept_detail(blurred.images[18], blurred.results[18], blurred.truths[5] > 0) > 0.7


@pytest.mark.parametrize(
    ("routes", "command", "ids"),
    [([], "segment", None), ([WALK], "review", None), ([WALK], "segment", [])],
)
def test_a_blur_that_would_hide_nothing_is_refused(tmp_path, routes, command, ids):
    with pytest.raises(VsegError, match="no object to hide"):
        Blurred(tmp_path, scene_of(*routes, noise=3), {}, command, ids=ids)
    assert not list(tmp_path.glob("*out*"))


@pytest.mark.parametrize("effect", ["pixelate", "remove"])
def test_frames_may_come_only_once(perfect, scene, tmp_path, effect):
    run = vseg.save(perfect(list(scene)), tmp_path / "run")
    once, listed = (
        vseg.render(run, effect, tmp_path / name, input=frames).path
        for name, frames in (("once.mp4", iter(scene)), ("listed.mp4", list(scene)))
    )
    assert once.read_bytes() == listed.read_bytes()
