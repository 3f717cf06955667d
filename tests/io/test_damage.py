"""Damage inside a video costs only the frames that it hits."""

import warnings

import av
import numpy as np
import pytest

from tests.io.videos import IMAGES, encode
from vseg.errors import DamagedInputError, DamageWarning
from vseg.io import open_source

LONG = [np.roll(IMAGES[index % 16], index, axis=1) for index in range(48)]
GOP = {"g": "12", "sc_threshold": "1000000000", "x264-params": "scenecut=0"}
TS_PACKET = 188  # Bytes.


def places(path):
    with av.open(path) as file:
        return [(packet.pos, packet.size) for packet in file.demux(video=0) if packet.size]


def damaged(path, start, end, filling=b""):
    data, copy = path.read_bytes(), path.with_stem("damaged")
    copy.write_bytes(data[:start] + filling + data[end:])
    return copy


def assert_true_beyond_the_damage(path, original):
    with pytest.warns(DamageWarning, match=r"damaged from 0:00:00.[4-7] to 0:00:0") as notes:
        source = open_source(path)
        frames, again = list(source), list(source.previews(rate=99, area=99, threads=2))
        sought = next(source.frames_from(40))
    assert len(notes) == 1
    truth = list(open_source(original))
    for found in (frames, again):
        assert [(f.index, f.time) for f in found] == [(f.index, f.time) for f in truth]
    for frame in (*frames[:9], *frames[36:], sought):
        assert np.array_equal(frame.image, truth[frame.index].image)


@pytest.mark.parametrize("codec", ["libx264", "libx265", "mpeg2video"])
@pytest.mark.parametrize("reordered", ["0", "2"])
@pytest.mark.parametrize("whole_frames", [0, 3])
def test_lost_packets_leave_numbers_and_times_true(tmp_path, codec, reordered, whole_frames):
    path = encode(tmp_path / "a.ts", LONG, codec, encoder=GOP | {"bf": reordered})
    start, end = (places(path)[number][0] + TS_PACKET for number in (16, 16 + whole_frames))
    end, data = end + TS_PACKET, path.read_bytes()
    end += TS_PACKET * (data[start + 3] == data[end + 3])  # The transport counts only up to 16.
    assert_true_beyond_the_damage(damaged(path, start, end), path)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_a_frame_that_cannot_be_decoded_keeps_its_place(tmp_path, name):
    path = encode(tmp_path / name, LONG, encoder=GOP | {"bf": "0"})
    start, size = places(path)[16]
    assert_true_beyond_the_damage(damaged(path, start + 4, start + size, bytes(size - 4)), path)


def test_a_broadcast_that_is_cut_off_in_a_frame_is_an_error(tmp_path):
    path = encode(tmp_path / "a.ts", encoder={"bf": "0"})
    frames = []
    with pytest.raises(DamagedInputError, match="cut off"):
        frames.extend(open_source(damaged(path, places(path)[9][0] + 2 * TS_PACKET, 10**9)))
    assert len(frames) == 9


@pytest.mark.parametrize("start", [0, 640, 60_000])
def test_a_join_is_no_damage(tmp_path, start):
    parts = [
        encode(
            tmp_path / "a.ts", times=range(first, first + 640, 40), encoder={"bf": "0"}
        ).read_bytes()
        for first in (0, start)
    ]
    (tmp_path / "joined.ts").write_bytes(b"".join(parts))
    with warnings.catch_warnings(action="error"):
        assert len(list(open_source(tmp_path / "joined.ts"))) == 32


def test_a_command_warns_and_succeeds(cli, tmp_path):
    path = encode(tmp_path / "a.ts", LONG, encoder=GOP | {"bf": "0"})
    start = places(path)[16][0] + TS_PACKET
    with pytest.warns(DamageWarning, match=r"to 0:00:01.0 \(frames 1[56] to 23\)"):
        assert cli("events", damaged(path, start, start + TS_PACKET), "--scan-only")[0] == 0
