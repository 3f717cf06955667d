"""What `lookahead="all"` and `count` add, on rendered scenes."""

import signal
from dataclasses import replace

import numpy as np
import pytest

import vseg
from vseg.demo import Mover, Scene, glide, through
from vseg.errors import CountWarning, DamagedInputError
from vseg.evaluation import davis2017, jaccard
from vseg.pipeline.config import Config
from vseg.progress import reporter

SMALL = Scene(size=(200, 130), noise=1.5)
CROSSING = replace(
    SMALL,
    movers=[
        Mover(glide((30, 58), (4, 0)), size=(36, 36)),
        Mover(glide((170, 70), (-4, 0)), size=(36, 36), shape="box"),
    ],
    length=36,
)
SMALL_DISK = Config(disk_budget=2_000_000)


def segmented(images, **options):
    return list(vseg.segment(images, **{"lookahead": "all", **options}))


def worst_j(frames, scene):
    result = davis2017([frame.labels for frame in frames], scene.truths())
    assert result.spare_ids == 0
    return min(obj.j for obj in result.objects.values())


def ids(frames):
    return [[obj.id for obj in frame.objects] for frame in frames]


@pytest.mark.parametrize("camera", [glide((0, 0)), glide((0, 0), (0.8, 0))], ids=["fixed", "pan"])
def test_an_object_is_followed_back_to_where_it_rested(camera):
    late = Mover(through({30: (80, 65), 50: (160, 65)}), size=(44, 36))
    scene = replace(SMALL, movers=[late], camera=camera, length=50)
    assert not segmented(scene, lookahead=20)[0].objects
    frames = segmented(scene)
    assert ids(frames) == [[1]] * 50
    assert min(map(jaccard, (frame.labels for frame in frames), scene.truths())) > 0.8
    assert [frames[index].objects[0].moving for index in (5, 40)] == [False, True]
    assert frames[40].objects[0].motion[0] > 2.5


def test_a_parting_reaches_back_to_the_first_frame():
    together = {0: (40, 50), 26: (118, 50)}
    upper = Mover(through({**together, 44: (170, 22)}), size=(36, 30), shape="box")
    lower = Mover(through({0: (40, 80), 26: (118, 80), 44: (170, 108)}), size=(36, 30), shape="box")
    scene = replace(SMALL, movers=[upper, lower], length=44)
    assert len(segmented(scene, lookahead=20)[3].objects) == 1
    assert worst_j(segmented(scene), scene) > 0.8


def test_an_object_that_comes_out_from_behind_a_wall_is_not_there_before():
    wall = Mover(glide((50, 65)), size=(100, 130), shape="box")
    hider = Mover(through({14: (70, 65), 40: (170, 65)}), size=(36, 36))
    frames = segmented(replace(SMALL, movers=[hider, wall], length=40))
    assert ids(frames)[:12] == [[]] * 12
    assert ids(frames)[24:] == [[1]] * 16


def test_a_brief_stir_is_no_object():
    twitch = Mover(through({14: (100, 105), 18: (108, 105)}), size=(12, 12), look=4)
    walker = Mover(glide((40, 45), (3, 0)), size=(50, 50))
    scene = replace(SMALL, movers=[walker, twitch], length=36)
    assert max(map(len, ids(segmented(scene, lookahead=20)))) == 2
    assert ids(segmented(scene)) == [[1]] * 36


def test_ids_last_through_a_shot_that_is_decided_in_stretches():
    passes = []
    token = reporter.set(lambda title, done, total: passes.append((title, done)))
    try:
        frames = segmented(iter(CROSSING), config=SMALL_DISK)
    finally:
        reporter.reset(token)
    assert passes.count(("following back", 1)) == 2
    assert ("finding", 36) in passes
    assert all(np.array_equal(f.image, image) for f, image in zip(frames, CROSSING, strict=True))
    assert worst_j(frames, CROSSING) > 0.8


def test_stretches_do_not_depend_on_the_threads_and_drop_no_object():
    stops = Mover(through({0: (120, 40), 12: (182, 40)}), size=(36, 36))
    images = list(replace(CROSSING, movers=[stops, Mover(glide((30, 100), (3, 0)), size=(44, 44))]))
    one, four = (segmented(iter(images), threads=threads, config=SMALL_DISK) for threads in (1, 4))
    assert ids(one) == [[1, 2]] * len(images)
    np.testing.assert_array_equal([f.labels for f in one], [f.labels for f in four])


@pytest.mark.parametrize("lookahead", ["all", 20])
def test_a_count_holds_no_object_over_a_cut(lookahead):
    first = replace(CROSSING, length=10)
    second = replace(first, movers=first.movers[:1], seed=5)
    with pytest.warns(CountWarning, match="frames 10 to 19$"):
        frames = segmented([*first, *second], count=2, lookahead=lookahead)
    assert ids(frames) == [[1, 2]] * 10 + [[1]] * 10


def test_a_cut_ends_the_ids():
    first = replace(CROSSING, movers=CROSSING.movers[:1], length=12)
    assert ids(segmented([*first, *replace(first, seed=5)])) == [[1]] * 12 + [[2]] * 12


def test_threads_change_nothing():
    scene = replace(CROSSING, camera=glide((0, 0), (1, 0)), length=14)
    for one, three in zip(segmented(scene, threads=1), segmented(scene, threads=3), strict=True):
        np.testing.assert_array_equal(one.labels, three.labels)
        assert one.objects == three.objects


@pytest.mark.parametrize(
    ("failure", "count"), [(DamagedInputError, 30), (KeyboardInterrupt, 8), (OSError, 8)]
)
def test_the_frames_so_far_survive_damage_and_ctrl_c(failure, count):
    def images():
        yield from replace(CROSSING, length=30)
        if failure is not DamagedInputError:
            raise failure
        yield np.zeros((9, 9, 3), np.uint8)

    frames = []
    with pytest.raises(failure):
        frames.extend(vseg.segment(images(), lookahead="all", threads=1))
    assert len(frames) >= count
    assert [frame.index for frame in frames] == list(range(len(frames)))
    assert ids(frames)[:8] == [[1, 2]] * 8


@pytest.mark.parametrize("lookahead", ["all", 20])
@pytest.mark.filterwarnings("ignore::vseg.errors.CountWarning")
def test_a_count_gives_exactly_those_objects_in_every_frame(lookahead):
    hidden = Mover(
        through({0: (30, 65), 14: (100, 65), 36: (100, 65), 50: (170, 30)}), size=(24, 24)
    )
    shelter = Mover(glide((100, 65)), size=(50, 50), shape="box")
    other = Mover(glide((20, 112), (3, 0)), size=(24, 24))
    scene = replace(SMALL, movers=[hidden, other, shelter], length=50)
    with pytest.warns(CountWarning):
        frames = segmented(scene, count=2, lookahead=lookahead)
    assert ids(frames) == [[1, 2]] * 50
    before, after = (frames[index].labels[scene.render(index)[1] == 1] for index in (2, 48))
    assert np.bincount(before).argmax() == np.bincount(after).argmax() != 0
    assert min(obj.confidence for obj in frames[25].objects) == 0
    assert ids(segmented(scene, count=1, lookahead=lookahead)) == [[1]] * 50


def test_a_count_names_the_frames_before_an_animal_is_put_in():
    late = Mover(glide((-100, 100), (5, 0)), size=(30, 30))
    scene = replace(CROSSING, movers=[CROSSING.movers[0], late])
    with pytest.warns(CountWarning, match=r"frames 0 to 1[6-9]$"):
        frames = segmented(scene, count=2)
    assert ids(frames)[:16] == [[1]] * 16
    assert ids(frames)[22:] == [[1, 2]] * 14


def test_ctrl_c_while_a_decided_shot_is_written_loses_none_of_it(tmp_path, monkeypatch):
    def interrupted_drawing(frame):
        if frame.index == 3:
            signal.raise_signal(signal.SIGINT)
        return frame.image

    monkeypatch.setattr("vseg.runs.saving.draw_overlay", interrupted_drawing)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            vseg.save(vseg.segment(replace(CROSSING, length=12), lookahead="all"), tmp_path)
    finally:
        signal.signal(signal.SIGINT, previous)
    assert ids(vseg.open_run(tmp_path)) == [[1, 2]] * 12


def test_a_live_stream_has_no_whole_shot():
    with pytest.raises(vseg.VsegError, match="lookahead in frames"):
        vseg.Segmenter(lookahead="all")


def test_the_command_sees_the_whole_shot_unless_told_otherwise(cli, frame_folder, tmp_path):
    assert cli("segment", frame_folder, "-o", tmp_path / "run", "--count", 2)[0] == 0
    options = vseg.open_run(tmp_path / "run").options
    assert (options["lookahead"], options["count"]) == ("all", 2)
