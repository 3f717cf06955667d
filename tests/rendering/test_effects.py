from dataclasses import replace

import av
import cv2
import numpy as np
import pytest
from PIL import Image

import vseg
from tests.io.videos import encode
from vseg import VsegError
from vseg.demo import Mover, Scene, glide
from vseg.engine import ObjectState, finish_frame
from vseg.io import open_source
from vseg.results import Results

MOVERS = [
    Mover(glide((30, 30), (9, 0)), size=(28, 24)),
    Mover(glide((140, 92), (-6, 0)), size=(28, 24), shape="box"),
]
PAN = Scene(MOVERS, camera=glide((0, 0), (1.5, 0)), size=(160, 120), length=14)
TIMES = [0, 40, 80, 160, 200, 240, 280, 400, 440, 480, 520, 560, 600, 640]
IMAGES, TRUTHS = np.array(list(PAN)), np.array(list(PAN.truths()))


def saved(input, truths, folder):
    source, states = open_source(input), {1: ObjectState((7.5, 0)), 2: ObjectState((-7.5, 0))}
    frames = (finish_frame(each, each.image, truths[each.index], states) for each in source)
    return vseg.save(Results(frames, source, "segment", {}), folder)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rendering")
    return saved(
        encode(folder / "in.mp4", IMAGES, times=TIMES, audio="aac"), TRUTHS, folder / "run"
    )


@pytest.fixture
def rendered(tmp_path):
    def images(run, effect, **options):
        path = vseg.render(run, effect, tmp_path / "out.mp4", overwrite=True, **options).path
        return np.array([frame.image for frame in open_source(path)])

    return images


def error(images, expected, where):
    return np.abs(images.astype(int) - expected)[where].mean()


def inner(masks, pixels=3):
    square = np.ones((2 * pixels + 1,) * 2)
    return np.array([cv2.erode(mask.view(np.uint8), square) > 0 for mask in masks])


def detail(images, where):
    return np.abs([cv2.Laplacian(image, cv2.CV_32F) for image in images])[where].mean()


def test_a_video_keeps_its_times_and_sound(run, cli, tmp_path):
    assert cli("render", run.path, "--effect", "blur", "-o", tmp_path / "out.mov")[::2] == (0, "")
    assert [round(1000 * frame.time) for frame in open_source(tmp_path / "out.mov")] == TIMES
    with av.open(tmp_path / "out.mov") as file:
        assert file.streams.audio[0].frames > 5


@pytest.mark.parametrize("effect", ["blur", "pixelate"])
def test_only_the_chosen_side_is_obscured(run, rendered, effect):
    first, second, ground = inner(TRUTHS == 1), inner(TRUTHS == 2), inner(TRUTHS == 0)
    images = rendered(run, effect, ids=[1])
    assert error(images, IMAGES, first) > 1.5 * error(images, IMAGES, second)
    if effect == "blur":
        assert detail(images, first) < detail(IMAGES, first) / 2
    images = rendered(run, effect, invert=True)
    assert error(images, IMAGES, ground) > 1.5 * error(images, IMAGES, second)


def test_blur_covers_a_gap_and_warns_of_it(cli, tmp_path):
    truths = (TRUTHS == 1).astype(np.int32)
    truths[2:12] = 0
    run = saved(encode(tmp_path / "in.mp4", IMAGES), truths, tmp_path / "run")
    status, _, warning = cli("render", run.path, "--effect", "blur", "-o", tmp_path / "out.mp4")
    assert status == 0 and "10 frames" in warning and "2-11" in warning
    images = np.array([frame.image for frame in open_source(tmp_path / "out.mp4")])
    hidden = (TRUTHS == 1)[6:8]
    assert detail(images[6:8], hidden) < detail(IMAGES[6:8], hidden) / 3


def test_remove_shows_the_ground_under_a_pan_and_keeps_other_objects(run, rendered):
    images, wanted = rendered(run, "remove", ids=[1]), np.array(list(replace(PAN, movers=[])))
    assert error(images, wanted, TRUTHS == 1) < error(IMAGES, wanted, TRUTHS == 1) / 8
    assert error(images, IMAGES, inner(TRUTHS == 2)) < 8


def test_remove_takes_the_shadow_and_inpaints_what_no_frame_shows(rendered, tmp_path):
    scene = Scene([MOVERS[0], Mover(glide((80, 92)), size=(20, 20))], size=(161, 121), length=14)
    images, truths = np.array(list(scene)), np.array(list(scene.truths()))
    shadows = np.roll(truths == 1, 14, axis=1) & (truths == 0)
    images[shadows] //= 2
    result = rendered(saved(images, truths, tmp_path / "run"), "remove", input=images)
    wanted = np.array(list(replace(scene, movers=[])))
    assert result.shape == images.shape
    assert error(result, wanted, shadows) < error(images, wanted, shadows) / 8
    assert error(result, wanted, truths == 2) < error(images, wanted, truths == 2) / 2


def test_the_plate_is_the_first_view_without_objects(run, tmp_path):
    plate = np.array(Image.open(vseg.render(run, "plate", tmp_path / "plate.png").path))
    wanted = replace(PAN, movers=[]).render(0)[0]
    assert error(plate, wanted, TRUTHS[0] > 0) < 10
    assert error(plate, wanted, TRUTHS[0] == 0) < 6


def test_a_background_is_a_colour_an_image_or_a_video_that_loops(run, rendered, tmp_path):
    objects, ground = inner(TRUTHS > 0), inner(TRUTHS == 0)
    Image.new("RGB", (30, 50), "blue").save(tmp_path / "sky.png")
    for background in ("#0000ff", (0, 0, 255), tmp_path / "sky.png"):
        images = rendered(run, "background", background=background)
        assert error(images, (0, 0, 255), ground) < 3 and error(images, IMAGES, objects) < 8
    greys = encode(tmp_path / "greys.mp4", [np.full((32, 32, 3), 50 * n, "u1") for n in range(5)])
    corners = rendered(run, "background", background=greys)[:, 0, 0, 0]
    assert corners == pytest.approx([50 * (time // 40 % 5) for time in TIMES], abs=4)


def test_a_matte_grows_by_its_margin(run, rendered):
    assert np.mean((rendered(run, "matte")[..., 0] > 127) != (TRUTHS > 0)) < 0.002
    grown = rendered(run, "matte", ids=[2], margin=4, invert=True)[5, 92, :, 0] < 127
    assert grown.sum() == (TRUTHS[5, 92] == 2).sum() + 8


def test_a_trail_stays_on_the_ground(run, rendered):
    red = rendered(run, "trails")[-1, 30].astype(int) @ [1, -1, 0] > 100
    assert np.flatnonzero(red)[0] == pytest.approx(30 - 13 * 1.5, abs=3)


def test_a_run_of_still_pictures_is_refused(perfect, frame_folder, tmp_path):
    stills = vseg.save(perfect(frame_folder, stills=True), tmp_path / "run")
    with pytest.raises(VsegError, match="unrelated pictures"):
        vseg.render(stills, "trails", tmp_path / "out.mp4")


def test_bad_requests_are_named_and_leave_nothing(run, tmp_path):
    for effect, name, options, message in [
        ("sepia", "a.mp4", {}, "choose from blur"),
        ("blur", "a.mp4", {"ids": [9]}, "no object 9"),
        ("blur", "a.mp4", {"margin": -1}, "margin must be"),
        ("blur", "a.mp4", {"feather": 1e300}, "feather must be"),
        ("blur", "a.gif", {}, "must end in"),
        ("plate", "a.mp4", {}, "must end in"),
        ("remove", "a.mp4", {"invert": True}, "not for remove"),
        ("background", "a.mp4", {"background": "beach.jpg"}, "neither a file nor a colour"),
        ("blur", run.input, {"overwrite": True}, "would replace this input"),
    ]:
        with pytest.raises(VsegError, match=message):
            vseg.render(run, effect, tmp_path / name, **options)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("effect", ["blur", "remove", "background", "trails"])
def test_the_threads_do_not_change_the_pictures(run, rendered, effect):
    assert np.array_equal(rendered(run, effect, threads=1), rendered(run, effect, threads=6))


def test_nor_do_they_where_the_encoder_must_search_far(rendered, tmp_path):
    ground = cv2.resize(IMAGES[0], (64, 1600))
    images = [ground[top : top + 640] for top in np.cumsum([0, 20, 40, 70, 100, 140, 180, 220])]
    run = saved(images, np.zeros((8, 640, 64), np.int32), tmp_path / "run")
    one, many = (rendered(run, "trails", input=images, threads=count) for count in (1, 16))
    assert np.array_equal(one, many)


def test_a_large_object_is_removed_as_exactly_as_a_small_one(rendered, tmp_path):
    mover = Mover(glide((130, 250), (110, 0)), size=(200, 260))
    scene = Scene([mover], camera=glide((0, 0), (3, 0)), size=(803, 501), length=6)
    images, truths = np.array(list(scene)), np.array(list(scene.truths()))
    states = {1: ObjectState((107, 0))}
    frames = (finish_frame(f, f.image, truths[f.index], states) for f in open_source(images))
    result = rendered(vseg.save(frames, tmp_path / "run"), "remove", input=images)
    wanted = np.array(list(replace(scene, movers=[])))
    assert error(result, wanted, truths == 1) < error(images, wanted, truths == 1) / 8


def test_a_bad_number_of_threads_is_refused(run, cli, tmp_path):
    asked = ("render", run.path, "--effect", "blur", "-o", tmp_path / "out.mp4", "--threads", 0)
    assert "threads must be" in cli(*asked)[2]
