import av
import numpy as np
import pytest
from PIL import Image

import vseg
from vseg.demo import Mover, Scene, glide

LARGE = Mover(glide((70, 70), (3, 0)), size=(80, 60))
SMALL = Mover(glide((250, 180), (-3, 0)), size=(30, 30))
IMAGES = list(Scene([LARGE, SMALL], length=12))


def counts(frames):
    return {len(frame.objects) for frame in frames}


def test_min_area_drops_small_objects():
    assert counts(vseg.segment(IMAGES)) == {2}
    assert counts(vseg.segment(IMAGES, min_area=1500)) == {1}


def test_sensitivity_finds_slower_motion():
    creeping = Scene([Mover(glide((150, 120), (0.012, 0)))], length=32, noise=1)
    assert counts(vseg.segment(creeping)) == {0}
    assert 0 not in counts(vseg.segment(creeping, sensitivity=4))


def test_nothing_is_found_in_the_ignored_region(tmp_path):
    region = np.zeros((240, 320), bool)
    region[:, 100:] = True
    Image.fromarray(region).save(tmp_path / "region.png")
    for ignore in (region, tmp_path / "region.png"):
        frames = list(vseg.segment(IMAGES, ignore=ignore))
        assert not any(frame.labels[region].any() for frame in frames)
        assert counts(frames) == {1}


def test_an_ignored_region_of_another_size_is_refused():
    with pytest.raises(vseg.VsegError, match=r"50x40.*320x240"):
        list(vseg.segment(IMAGES, ignore=np.ones((40, 50), bool)))


def test_first_and_last_select_frames():
    assert [frame.index for frame in vseg.segment(IMAGES, first=3, last=7)] == [3, 4, 5, 6, 7]


def test_the_debug_video_has_every_frame_and_replaces_nothing(tmp_path):
    path = tmp_path / "debug.mp4"
    list(vseg.segment(IMAGES, debug_video=path))
    with av.open(str(path)) as video:
        assert sum(1 for _ in video.decode(video=0)) == len(IMAGES)
    with pytest.raises(vseg.VsegError, match="exists"):
        vseg.segment(IMAGES, debug_video=path)


@pytest.mark.parametrize(
    "option",
    [
        {"lookahead": 0},
        {"lookahead": 2.5},
        {"lookahead": "most"},
        {"count": 0},
        {"sensitivity": 1e-300},
        {"sensitivity": 0},
        {"sensitivity": float("nan")},
        {"min_area": -1},
        {"preset": "slow"},
        {"threads": 0},
    ],
    ids=str,
)
def test_a_bad_option_is_named(option):
    with pytest.raises(vseg.VsegError, match=next(iter(option))):
        vseg.segment(IMAGES, **option)


def test_the_command_passes_its_options_on(cli, frame_folder, tmp_path):
    out, debug = tmp_path / "run", tmp_path / "debug.mp4"
    flags = ["--lookahead", 3, "--min-area", 50, "--last", 5, "--debug-video", debug]
    status, _, _ = cli("segment", frame_folder, "-o", out, *flags)
    run = vseg.open_run(out)
    assert (status, len(run), run.options["lookahead"], run.options["min_area"]) == (0, 6, 3, 50)
    assert debug.exists()
