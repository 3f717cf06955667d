import av
import numpy as np
import pytest

from tests.io.videos import IMAGES, assert_shows, encode
from vseg import VsegError
from vseg.errors import DamagedInputError
from vseg.io import open_source


def read_until_error(path, cause):
    frames = []
    with pytest.raises(DamagedInputError, match=cause):
        frames.extend(open_source(path))
    return frames


@pytest.mark.parametrize(
    ("name", "how"),
    [
        ("plain.mp4", {}),
        ("été à Zürich: 100%d.MP4", {}),
        ("fragmented.mp4", {"muxer": {"movflags": "frag_keyframe+empty_moov"}}),
        ("bt709.mp4", {"matrix": 1}),
        ("longer_audio.mkv", {"audio": "aac"}),
        ("deep.mp4", {"codec": "libx265", "pix_fmt": "yuv420p10le"}),
        ("vp9.webm", {"codec": "libvpx-vp9"}),
        ("live.webm", {"codec": "libvpx-vp9", "muxer": {"live": "1"}}),
        ("mjpeg.avi", {"codec": "mjpeg", "pix_fmt": "yuvj420p"}),
        ("prores.mov", {"codec": "prores_ks", "pix_fmt": "yuv422p10le"}),
        ("broadcast.ts", {}),
        ("raw.h264", {}),
        ("b_frames.avi", {"encoder": {"bf": "2", "x264-params": "b-adapt=0"}}),
        ("divx.avi", {"codec": "mpeg4", "encoder": {"bf": "2", "qmax": "2"}}),
        ("b_frames.asf", {"encoder": {"bf": "2", "x264-params": "b-adapt=0"}}),
        ("dvd.mpg", {"codec": "mpeg2video", "encoder": {"bf": "2", "qmax": "2"}}),
    ],
)
def test_every_frame_comes_in_order(tmp_path, name, how):
    frames = list(open_source(encode(tmp_path / name, **how)))
    assert_shows(frames, IMAGES)
    assert [frame.time for frame in frames] == pytest.approx(np.arange(16) / 25)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_frames_are_upright(tmp_path, turns, mirrored):
    stored = [np.rot90(image[:, ::-1] if mirrored else image, -turns) for image in IMAGES[:3]]
    path = encode(tmp_path / "phone.mov", stored, display=(90 * turns, mirrored))
    assert_shows(list(open_source(path)), IMAGES[:3])


def test_wide_pixels_are_stretched(tmp_path):
    path = encode(tmp_path / "dv.mp4", [image[:, ::2] for image in IMAGES], aspect=2)
    assert {frame.image.shape for frame in open_source(path)} == {(96, 160, 3)}


def test_times_come_from_the_timestamps(tmp_path):
    times = [40 * index + 120 * (index // 5) for index in range(16)]
    frames = list(open_source(encode(tmp_path / "uneven.mp4", times=times), first=4, last=11))
    assert [frame.stem for frame in frames] == [f"{index:05}" for index in range(4, 12)]
    assert [frame.time * 1000 for frame in frames] == pytest.approx(times[4:12])


@pytest.mark.parametrize("at_packet", [False, True])
@pytest.mark.parametrize(
    ("name", "how"),
    [
        ("a.mp4", {"muxer": {"movflags": "faststart"}}),
        ("a.mkv", {}),
        ("a.webm", {"codec": "libvpx-vp9"}),
        ("a.avi", {"codec": "mjpeg", "pix_fmt": "yuvj420p"}),
    ],
)
def test_a_truncated_file_gives_its_frames_and_an_error(tmp_path, name, how, at_packet):
    path = encode(tmp_path / name, **how)
    with av.open(path) as file:
        cut = list(file.demux())[11]
    path.write_bytes(path.read_bytes()[: cut.pos + (0 if at_packet else cut.size // 2)])
    frames = read_until_error(path, "truncated")
    assert 9 <= len(frames) <= 11
    assert_shows(frames, IMAGES[: len(frames)])


def test_a_recording_cut_between_key_frames_starts_at_the_next(tmp_path):
    path = encode(tmp_path / "a.ts", encoder={"g": "8", "bf": "0"})
    with av.open(path) as file:
        start = list(file.demux())[3].pos
    path.write_bytes(path.read_bytes()[start:])
    assert_shows(list(open_source(path)), IMAGES[8:])


@pytest.mark.parametrize("codec", ["libx264", "libx265", "mpeg2video"])
def test_joined_recordings_play_as_one(tmp_path, codec):
    parts = [encode(tmp_path / "a.ts", IMAGES[i : i + 5], codec).read_bytes() for i in (0, 5, 10)]
    (tmp_path / "joined.ts").write_bytes(b"".join(parts))
    frames = list(open_source(tmp_path / "joined.ts"))
    assert_shows(frames, IMAGES[:15])
    assert [frame.time for frame in frames] == pytest.approx(np.arange(15) / 25)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
@pytest.mark.parametrize("at", [1, 8])
def test_a_pause_does_not_change_the_rate(tmp_path, name, at):
    times = [40 * index + 600_000 * (index >= at) for index in range(16)]
    source = open_source(encode(tmp_path / name, times=times, encoder={"bf": "0"}))
    assert source.fps == pytest.approx(25)
    assert [frame.time * 1000 for frame in source] == pytest.approx(times)


def test_a_browsers_recording_has_the_rate_of_its_frames_not_of_its_clock(tmp_path):
    times = np.cumsum([28, 38, 31, 35] * 4).tolist()
    path = encode(tmp_path / "a.webm", codec="libvpx-vp9", times=times, rate=1000)
    assert open_source(path).fps == pytest.approx(30, abs=1)


@pytest.mark.parametrize(
    ("name", "how", "rate"),
    [
        ("a.h264", {"rate": 10}, 10),
        ("a.hevc", {"codec": "libx265", "rate": 5}, 5),
        ("a.m2v", {"codec": "mpeg2video", "rate": 50}, 50),
        ("a.mjpeg", {"codec": "mjpeg", "pix_fmt": "yuvj420p"}, 25),
    ],
)
def test_a_bare_stream_has_the_rate_that_it_states_or_is_given(tmp_path, name, how, rate):
    path = encode(tmp_path / name, **how)
    for fps in (None, 2):
        source = open_source(path, first=f"{5 / (fps or rate)}s", fps=fps)
        assert [frame.time * (fps or rate) for frame in source] == pytest.approx(range(5, 16))


def test_unusable_files_name_the_cause(tmp_path):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "text.mp4").write_text("not a video")
    (tmp_path / "notes.txt").write_text("a line of text\n" * 2000)
    (tmp_path / "cut.mp4").write_bytes(encode(tmp_path / "whole.mp4").read_bytes()[:3000])
    (tmp_path / "huge.y4m").write_bytes(b"YUV4MPEG2 W12000 H12000 F25:1 C420\nFRAME\n" + bytes(99))
    encode(tmp_path / "sound.mp4", [], audio="aac")
    encode(tmp_path / "one.mp4", IMAGES[:1])
    causes = {
        "missing.mp4": "no such file",
        "empty.mp4": "is empty",
        "text.mp4": "not a video",
        "notes.txt": "video",
        "cut.mp4": "truncated",
        "huge.y4m": "too large",
        "sound.mp4": "no video stream",
        "one.mp4": "single frame",
    }
    for name, cause in causes.items():
        with pytest.raises(VsegError, match=f"{name}.*{cause}"):
            list(open_source(tmp_path / name))


@pytest.mark.parametrize(("name", "count"), [("tree.avi", 68), ("box.mp4", 455)])
def test_a_wrong_frame_count_in_a_healthy_file_is_no_damage(data, name, count):
    assert sum(1 for _ in open_source(data / "clips" / name)) == count
