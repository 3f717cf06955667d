"""Video frames look as they do in a player."""

import struct

import av
import cv2
import numpy as np
import pytest

from tests.io.videos import IMAGES, assert_shows, encode
from vseg import VsegError
from vseg.errors import DamagedInputError
from vseg.io import open_source


def write_frames(path, frames, codec="ffv1", **options):
    with av.open(path, "w") as file:
        stream = file.add_stream(codec, 25, options)
        stream.width, stream.height = frames[0].width, frames[0].height
        stream.pix_fmt = frames[0].format.name
        for index, frame in enumerate(frames):
            frame.pts = index
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    return path


def flat_yuv(values, size, pixel_format="yuv444p"):
    frame = av.VideoFrame(*size, pixel_format)
    for plane, value in zip(frame.planes, values, strict=True):
        np.frombuffer(plane, "u1" if pixel_format == "yuv444p" else "<u2")[:] = value
    return frame


def first_pixel(path):
    return next(iter(open_source(path))).image[8, 8].astype(int)


@pytest.mark.parametrize(
    ("size", "tags", "yuv"),
    [
        ((1280, 16), {}, (150, 83, 63)),
        ((16, 578), {}, (150, 83, 63)),
        ((720, 16), {}, (133, 90, 68)),
        ((1280, 16), {"colorspace": "smpte170m"}, (133, 90, 68)),
    ],
)
def test_an_untagged_matrix_is_guessed_from_the_size(tmp_path, size, tags, yuv):
    path = write_frames(tmp_path / "a.mkv", [flat_yuv(yuv, size)], **tags)
    assert first_pixel(path) == pytest.approx((40, 200, 60), abs=3)


@pytest.mark.parametrize(("tag", "name"), [("ycgco", "YCgCo"), ("ictcp", "ICtCp")])
def test_a_rare_matrix_is_named(tmp_path, tag, name):
    path = write_frames(tmp_path / "a.mkv", [flat_yuv((99, 99, 99), (16, 16))], colorspace=tag)
    with pytest.raises(VsegError, match=f"colour matrix, {name},"):
        first_pixel(path)


@pytest.mark.parametrize(
    ("transfer", "grey", "white", "bright", "green"),
    # BT.2408's levels for 18% grey and for white, then 1,000 nits and BT.709's green, in 10 bits.
    [
        ("smpte2084", 397, 573, 723, (529, 424, 474)),
        ("arib-std-b67", 397, 721, 940, (631, 330, 429)),
    ],
)
def test_hdr_is_tone_mapped(tmp_path, transfer, grey, white, bright, green):
    tags = {"color_primaries": "bt2020", "color_trc": transfer, "colorspace": "bt2020nc"}
    colours = [(grey, 512, 512), (white, 512, 512), (bright, 512, 512), green]
    frames = [flat_yuv(colour, (16, 16), "yuv444p10le") for colour in colours]
    shown = [f.image[8, 8] for f in open_source(write_frames(tmp_path / "a.mkv", frames, **tags))]
    assert 90 < shown[0][1] < 130 and 215 < shown[1][1] < shown[2][1] - 15
    assert np.ptp(shown[:3], axis=1).max() <= 2
    assert shown[3][1] > 200 and shown[3][::2].max() < 50


@pytest.mark.parametrize(("pixel_format", "bits"), [("gray16le", 10), ("rgb48le", 12)])
def test_fewer_bits_in_a_deep_video_are_not_dark(tmp_path, pixel_format, bits):
    wanted = np.array(IMAGES[:3]) if pixel_format == "rgb48le" else np.array(IMAGES[:3])[..., :1]
    wanted[0] //= 20  # Alone, it would pass for fewer bits.
    deep = (wanted * ((2**bits - 1) / 255)).round().astype(np.uint16).squeeze()
    frames = [av.VideoFrame.from_ndarray(image, pixel_format) for image in deep]
    path = write_frames(tmp_path / "a.nut", frames, "rawvideo")
    assert (np.array([frame.image for frame in open_source(path)]) == wanted).all()


def with_clean_aperture(path, width, height, left, top):
    """Add a `clap` box to a sample entry of 160x96, in a file whose index is at its end."""
    offsets = (2 * left + width - 160, 2, 2 * top + height - 96, 2)
    clap = struct.pack(">I4s8i", 40, b"clap", width, 1, height, 1, *offsets)
    data = bytearray(path.read_bytes())
    for kind in (b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsd", b"avc1"):
        start = data.rindex(kind) - 4
        size = int.from_bytes(data[start : start + 4])
        data[start : start + 4] = (size + len(clap)).to_bytes(4)
    path.write_bytes(data[: start + size] + clap + data[start + size :])
    return path


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_the_containers_crop_is_applied(tmp_path, suffix):
    path = with_clean_aperture(encode(tmp_path / "in.mp4", IMAGES[:3]), 120, 80, left=6, top=12)
    with av.open(path) as original, av.open(tmp_path / f"a.{suffix}", "w") as copy:
        stream = copy.add_stream_from_template(original.streams[0])
        for packet in filter(lambda packet: packet.size, original.demux()):
            packet.stream = stream
            copy.mux(packet)
    frames = list(open_source(tmp_path / f"a.{suffix}"))
    assert_shows(frames, [image[12:92, 6:126] for image in IMAGES[:3]])
    assert av.logging.get_level() is None


@pytest.mark.parametrize("top_first", [True, False])
def test_interlaced_video_has_no_combs(tmp_path, top_first):
    fields = np.zeros((16, 96, 160, 3), np.uint8)
    for index, field in enumerate(fields):
        field[:, 8 * index : 8 * index + 24] = 255
    woven, later = fields[::2].copy(), np.s_[:, int(top_first) :: 2]
    woven[later] = fields[1::2][later]
    graph = av.filter.Graph()
    graph.link_nodes(
        graph.add("buffer", "video_size=160x96:pix_fmt=rgb24:time_base=1/25"),
        graph.add("setfield", "tff" if top_first else "bff"),
        graph.add("format", "yuv422p"),
        graph.add("buffersink"),
    ).configure()
    frames = [graph.push(av.VideoFrame.from_ndarray(image)) or graph.pull() for image in woven]
    path = write_frames(tmp_path / "a.mkv", frames)
    shown = list(open_source(path))
    assert [frame.time for frame in shown] == pytest.approx(np.arange(8) / 25)
    assert np.abs([frame.image for frame in shown] - fields[::2].astype(int)).mean() < 2
    assert np.array_equal(next(iter(open_source(path, first=4))).image, shown[4].image)
    with av.open(path) as file:
        path.write_bytes(path.read_bytes()[: list(file.demux())[5].pos])
    with pytest.raises(DamagedInputError, match="after frame 4"):
        list(open_source(path))


def test_a_mask_drawn_on_wide_pixels_is_stretched_as_the_frames_are(tmp_path):
    source = open_source(encode(tmp_path / "a.mp4", [i[:, ::2] for i in IMAGES[:2]], aspect=2))
    stored = np.zeros((96, 80), np.int32)
    stored[10:20, 30:50] = 300
    fitted = source.fit_mask(stored)
    assert cv2.boundingRect((fitted == 300).view(np.uint8)) == (60, 10, 40, 10)
    assert fitted.shape == (96, 160) and source.fit_mask(fitted) is fitted
