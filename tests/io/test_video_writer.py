from fractions import Fraction

import av
import numpy as np
import pytest

from tests.io.videos import IMAGES, NOTE, assert_shows, encode
from vseg import VsegError
from vseg.io import open_source
from vseg.io.video_writer import FinishedVideoWriter, ProResWriter, VideoWriter

SMALL = [image[:32, :32] for image in IMAGES]


def copy(source, path, writer=VideoWriter, cuts=()):
    """Write the source again, without the frames in `cuts`."""
    with writer(path, source.fps, source=source) as video:
        for frame in source:
            if frame.index in cuts:
                video.cut()
            else:
                alpha = [frame.image[..., :1]] if writer is ProResWriter else []
                video.write(np.dstack([frame.image, *alpha]), frame.time)
    return path


def times_in(path):
    with av.open(path) as file:
        return [frame.pts * frame.time_base for frame in file.decode(video=0)]


def notes_in(path):
    """Which note of the input is heard in the middle of each note's length."""
    with av.open(path) as file:
        frames = list(file.decode(audio=0))
    samples, rate = np.hstack([frame.to_ndarray()[0] for frame in frames]), frames[0].rate
    middles = np.arange(NOTE / 2, len(samples) / rate - NOTE / 4, NOTE) - frames[0].time
    windows = [samples[round((time - 0.025) * rate) :][: rate // 20] for time in middles]
    return [(np.abs(np.fft.rfft(window)).argmax() * 20 - 500) / 100 for window in windows]


def test_times_are_kept_and_odd_sides_padded(tmp_path):
    times = [5.0, 5.04, 5.2, 5.24]
    with VideoWriter(tmp_path / "a.mp4", 25) as video:
        for image, time in zip(IMAGES, times, strict=False):
            video.write(image[:95, :159], time)
    frames = list(open_source(tmp_path / "a.mp4"))
    assert_shows(frames, IMAGES[:4])
    assert [frame.time + 5 for frame in frames] == pytest.approx(times)


@pytest.mark.parametrize("rate", ["24000/1001", "60000/1001", "30", "25/2", "1/3600"])
def test_a_steady_rate_is_exact(tmp_path, rate):
    with VideoWriter(tmp_path / "a.mp4", float(Fraction(rate))) as video:
        for image in SMALL:
            video.write(image)
    assert times_in(tmp_path / "a.mp4") == [index / Fraction(rate) for index in range(16)]


@pytest.mark.parametrize("writer", [VideoWriter, FinishedVideoWriter, ProResWriter])
def test_a_gap_of_days_is_kept(tmp_path, writer):
    times = [0, 33, 70, 200_000_001, 200_000_040]
    source = open_source(encode(tmp_path / "in.mkv", SMALL[:5], times=times, encoder={"bf": "0"}))
    assert [time * 1000 for time in times_in(copy(source, tmp_path / "a.mov", writer))] == times


def test_a_gap_too_long_for_the_container_repeats_the_picture(tmp_path):
    with VideoWriter(tmp_path / "a.mp4", 25) as video:
        video.write(SMALL[0], 0)
        video.write(SMALL[1], 3e6)
    assert times_in(tmp_path / "a.mp4")[::2] == [0, 3e6]


@pytest.mark.parametrize(
    ("name", "codec", "writer", "output"),
    [
        ("in.mp4", "aac", VideoWriter, "a.mp4"),
        ("in.mkv", "aac", FinishedVideoWriter, "a.mp4"),
        ("in.ts", "aac", ProResWriter, "a.mov"),
        ("in.ts", "mp2", VideoWriter, "a.mp4"),
        ("in.avi", "pcm_s16le", FinishedVideoWriter, "a.mov"),
        ("in.mkv", "libopus", FinishedVideoWriter, "a.mp4"),
    ],
)
@pytest.mark.parametrize("first", [0, 60])
def test_the_sound_stays_with_its_frames(tmp_path, name, codec, writer, output, first):
    path = encode(tmp_path / name, SMALL * 5, audio=codec, encoder={"bf": "0"})
    written = copy(open_source(path, first=first, last=first + 14), tmp_path / output, writer)
    assert notes_in(written) == [first // 5 + note for note in range(3)]
    assert times_in(written) == [Fraction(index, 25) for index in range(15)]


@pytest.mark.parametrize("codec", ["aac", "pcm_s16le"])
def test_a_cut_takes_out_the_sound_too(tmp_path, codec):
    source = open_source(encode(tmp_path / "in.mov", SMALL * 5, audio=codec))
    written = copy(source, tmp_path / "a.mp4", cuts=range(10, 70))
    assert notes_in(written) == [0, 1, 14, 15]
    assert times_in(written) == [Fraction(index, 25) for index in range(20)]


def test_each_joined_recording_keeps_its_sound(tmp_path):
    part = encode(tmp_path / "a.ts", (SMALL * 2)[:24], audio="aac").read_bytes()
    (tmp_path / "joined.ts").write_bytes(part * 2)
    source = open_source(tmp_path / "joined.ts", first=29)
    assert notes_in(copy(source, tmp_path / "a.mp4"))[:3] == [1, 2, 3]


def test_a_late_part_of_joined_recordings_has_its_sound(tmp_path):
    part = encode(tmp_path / "a.ts", (SMALL * 7)[:99], audio="aac").read_bytes()
    (tmp_path / "joined.ts").write_bytes(part * 3)
    source = open_source(tmp_path / "joined.ts", first=2 * 99 + 70)
    assert notes_in(copy(source, tmp_path / "a.mp4"))[:3] == [14, 15, 16]


@pytest.mark.parametrize("width", [160, 159])
def test_a_finished_video_keeps_its_size_and_colours(tmp_path, width):
    with FinishedVideoWriter(tmp_path / "a.mp4", 25) as video:
        for _ in range(2):
            video.write(np.full((96, width, 3), (40, 200, 60), np.uint8))
    for frame in open_source(tmp_path / "a.mp4"):
        assert frame.image.shape == (96, width, 3)
        assert np.allclose(frame.image, (40, 200, 60), atol=3)
    with pytest.raises(VsegError, match=r"must end in.*\.mp4"):
        FinishedVideoWriter(tmp_path / "a.gif", 25)


@pytest.mark.parametrize("writer", [VideoWriter, FinishedVideoWriter, ProResWriter])
@pytest.mark.parametrize(
    ("colours", "expected"), [((9, 14), (9, 14)), ((12, 13), (12, 13)), ((9, 18), (1, 1))]
)
def test_a_video_looks_like_its_input(tmp_path, writer, colours, expected):
    source = open_source(
        encode(tmp_path / "in.mp4", IMAGES[:2], colours=colours, matrix=9, aspect=2)
    )
    written = copy(source, tmp_path / "a.mov", writer)
    with av.open(written) as file:
        frame, context = next(file.decode(video=0)), file.streams.video[0].codec_context
        assert {(each.color_primaries, each.color_trc) for each in (frame, context)} == {expected}
    before, after = (next(iter(each)).image for each in (source, open_source(written)))
    assert after.shape == before.shape == (96, 320, 3)
    assert after.mean() == pytest.approx(before.mean(), abs=0.4)


@pytest.mark.parametrize(
    ("rate", "stated", "first", "expected"),
    [
        (25, "10:00:00:00", 0, "10:00:00:00"),
        (25, "23:59:59:20", 7, "00:00:00:02"),
        (Fraction(30_000, 1001), "01:00:59;28", 2, "01:01:00;02"),
        (Fraction(30_000, 1001), "01:09:59;28", 2, "01:10:00;00"),
    ],
)
def test_the_timecode_is_that_of_the_first_frame(tmp_path, rate, stated, first, expected):
    path = encode(tmp_path / "in.mov", SMALL, rate=rate, metadata={"timecode": stated})
    for writer, name in ((ProResWriter, "a.mov"), (FinishedVideoWriter, "a.mp4")):
        with av.open(copy(open_source(path, first=first), tmp_path / name, writer)) as file:
            assert file.streams.video[0].metadata["timecode"] == expected


def test_a_timecode_survives_a_long_gap(tmp_path):
    times, tags = [0, 40, 80, 200_000_000, 200_000_040], {"timecode": "10:00:00:00"}
    path = encode(tmp_path / "in.mkv", SMALL[:5], times=times, encoder={"bf": "0"}, metadata=tags)
    with av.open(copy(open_source(path), tmp_path / "a.mov", ProResWriter)) as file:
        assert file.streams.video[0].metadata["timecode"] == "10:00:00:00"


def test_other_sizes_are_fitted_into_the_first(tmp_path):
    with VideoWriter(tmp_path / "a.mp4", 25) as video:
        video.write(IMAGES[0])
        video.write(np.full((300, 100, 3), 255, np.uint8))
    image = list(open_source(tmp_path / "a.mp4"))[1].image
    assert image[:, :60].max() < 20 < 235 < image[:, 68:92].min()


def test_a_failure_leaves_no_video(tmp_path):
    with pytest.raises(ZeroDivisionError), VideoWriter(tmp_path / "a.mp4", 25) as video:
        video.write(IMAGES[0])
        raise ZeroDivisionError
    assert not list(tmp_path.iterdir())
