"""A seek gives the frames that reading from the start gives."""

from datetime import timedelta
from itertools import islice

import numpy as np
import pytest

from tests.io.videos import IMAGES, encode
from vseg import VsegError
from vseg.io import decoding, open_source

LONG = [np.roll(IMAGES[index % 16][:64, :96], index, axis=1) for index in range(120)]
UNEVEN = [40 * index + 120 * (index // 5) for index in range(120)]
GOP = {"g": "12", "bf": "2", "sc_threshold": "1000000000"}


@pytest.mark.parametrize(
    ("name", "how"),
    [
        ("a.mp4", {"encoder": GOP, "times": UNEVEN}),
        ("open_gop.mkv", {"encoder": GOP | {"x264-params": "open-gop=1"}}),
        ("a.mov", {"codec": "libx265", "encoder": {"g": "12"}}),
        ("a.webm", {"codec": "libvpx-vp9", "encoder": {"g": "12"}}),
        ("a.ts", {"encoder": GOP}),
        ("mpeg2.ts", {"codec": "mpeg2video", "encoder": GOP}),
        ("a.avi", {"encoder": GOP}),
        ("divx.avi", {"codec": "mpeg4", "encoder": GOP}),
        ("mjpeg.avi", {"codec": "mjpeg", "pix_fmt": "yuvj420p"}),
        ("edit_list.mp4", {"encoder": GOP, "times": range(-200, 4600, 40)}),
        ("refresh.mp4", {"encoder": {"x264-params": "keyint=12:intra-refresh=1:scenecut=0"}}),
        ("raw.h264", {"encoder": GOP}),
    ],
)
def test_a_seek_finds_the_same_frames_without_decoding_the_rest(tmp_path, monkeypatch, name, how):
    path = encode(tmp_path / name, LONG, **how)
    frames, source = list(open_source(path)), open_source(path)
    for index in (1, 11, 12, 13, 59, 100, len(frames) - 2, len(frames) - 1, len(frames)):
        found = list(islice(source.frames_from(index), 3))
        for one, other in zip(found, frames[index : index + 3], strict=True):
            assert (one.index, one.time) == (other.index, pytest.approx(other.time))
            assert np.array_equal(one.image, other.image)
    assert open_source(path, first=timedelta(seconds=frames[77].time)).first == 77
    assert open_source(path, last=f"{frames[-2].time + 0.01}s").last == len(frames) - 2

    packets, read = [], decoding.VideoPackets
    monkeypatch.setattr(
        decoding, "VideoPackets", lambda *a: (packets.append(p) or p for p in read(*a))
    )
    next(source.frames_from(100))
    assert len(packets) < 50 or name == "raw.h264"


@pytest.mark.parametrize(
    ("first", "last", "indices"),
    [("0:01", "2s", (2, 4)), ("0.7s", "0:00:02.4", (2, 4)), ("3", "1:01:01", (3, 7322))],
)
def test_times_select_the_frames_between_them(frame_folder, first, last, indices):
    source = open_source(frame_folder, first=first, last=last, fps=2)
    assert (source.first, source.last) == indices
    assert next(iter(source)).time == indices[0] / 2


@pytest.mark.parametrize("first", ["1:60", "1.5", "-3s", "soon", 1.5, timedelta(-1), 10**30])
def test_what_is_no_position_is_refused(frame_folder, first):
    with pytest.raises(VsegError, match="frame index of 0 or more, or a time"):
        open_source(frame_folder, first=first)


def test_fps_and_bgr_are_refused_where_they_mean_nothing(tmp_path, frame_folder):
    with pytest.raises(VsegError, match="times of its own"):
        open_source(encode(tmp_path / "a.mp4", IMAGES[:2]), fps=30)
    with pytest.raises(VsegError, match="bgr is for arrays"):
        open_source(frame_folder, bgr=True)
    for fps in (0, float("nan"), "30"):
        with pytest.raises(VsegError, match="fps must be"):
            open_source(frame_folder, fps=fps)


@pytest.mark.parametrize("threads", [1, 2])
def test_previews_are_fewer_and_smaller(tmp_path, threads):
    for input in (encode(tmp_path / "a.mp4"), IMAGES):
        source = open_source(input, first=1, last=12)
        frames = list(source.previews(rate=12.5, area=80 * 48, threads=threads))
        assert [frame.index for frame in frames] == [1, 3, 5, 7, 9, 11]
        wanted = IMAGES[5].reshape(48, 2, 80, 2, 3).mean(axis=(1, 3))
        assert np.abs(frames[2].image - wanted).mean() < 6
