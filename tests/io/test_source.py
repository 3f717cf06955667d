import struct
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image

from vseg import VsegError
from vseg.errors import DamagedInputError
from vseg.io import open_source


@pytest.fixture(scope="module")
def images(scene):
    return np.array(list(scene) + [image[::-1] for image in scene])


def read(input, **selection):
    return np.array([frame.image for frame in open_source(input, **selection)])


def write_all(folder, images, name, **options):
    for number, image in enumerate(images, 1):
        Image.fromarray(image).save(folder / name.format(number), **options)


@pytest.mark.parametrize("name", ["{}.png", "IMG_{:04}.PNG", "frame {}.bmp", "{}.tif"])
def test_a_folder_is_read_in_natural_order_without_its_clutter(images, tmp_path, name):
    write_all(tmp_path, images, name)
    for clutter in (".DS_Store", "Thumbs.db", "._1.png", "notes.txt"):
        (tmp_path / clutter).write_bytes(bytes(80))
    (tmp_path / "more.png").mkdir()
    assert np.array_equal(read(tmp_path), images)


@pytest.mark.parametrize("name", ["{}.jpg", "{}.tif"])
def test_exif_orientation_is_applied(images, tmp_path, name):
    exif = Image.Exif()
    exif[0x0112] = 6
    write_all(tmp_path, np.rot90(images[:2], axes=(1, 2)), name, exif=exif)
    assert np.abs(read(tmp_path).astype(int) - images[:2]).mean() < 7


@pytest.mark.parametrize("suffix", ["png", "tif"])
@pytest.mark.parametrize("white", [65535, 4095])
@pytest.mark.parametrize("colour", [False, True])
def test_deep_frames_share_one_scale(images, tmp_path, suffix, white, colour):
    wanted = images[:3].copy() if colour else images[:3, ..., [0, 0, 0]]
    wanted[0] //= 20  # Alone, it would pass for fewer bits.
    for number, image in enumerate(wanted):
        deep = (image * (white / 255)).round().astype(np.uint16)
        cv2.imwrite(str(tmp_path / f"{number}.{suffix}"), deep[..., :: -1 if colour else 3])
    assert np.array_equal(read(tmp_path), wanted)


@pytest.mark.parametrize("name", ["pages.tif", "clip.gif", "clip.png"])
def test_a_file_with_pages_is_a_clip(images, tmp_path, name):
    first, *rest = map(Image.fromarray, images[:4])
    first.save(tmp_path / name, save_all=True, append_images=rest, duration=100)
    assert np.abs(read(tmp_path / name).astype(int) - images[:4]).mean() < 4
    assert list(open_source(tmp_path / name))[3].time == pytest.approx(
        0.12 if name == "pages.tif" else 0.3
    )


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", ["pages.tif", "clip.gif", "clip.png"])
def test_a_truncated_file_with_pages_gives_its_frames_and_an_error(images, tmp_path, name):
    first, *rest = map(Image.fromarray, images[:4])
    first.save(tmp_path / name, save_all=True, append_images=rest)
    data = (tmp_path / name).read_bytes()
    (tmp_path / name).write_bytes(data[: len(data) * 7 // 10])
    frames = []
    with pytest.raises(DamagedInputError, match=name):
        frames.extend(open_source(tmp_path / name))
    assert len(frames) == 2


def test_stems_never_collide(images, tmp_path):
    for name in ("a.png", "a.bmp", "b.png"):
        Image.fromarray(images[0]).save(tmp_path / name)
    assert [frame.stem for frame in open_source(tmp_path)] == ["a.bmp", "a.png", "b"]


def test_frames_of_different_sizes_are_refused_unless_they_are_stills(images, frame_folder):
    Image.fromarray(images[0, :60]).save(frame_folder / "5.png")
    with pytest.raises(DamagedInputError, match=r"different sizes: 5\.png is 160x60"):
        read(frame_folder)
    assert len(list(open_source(frame_folder, stills=True))) == 8


@pytest.mark.parametrize("size", [(20_000, 10), (10_000, 8_500), (60_000, 60_000)])
def test_a_size_claimed_in_a_header_is_refused(frame_folder, size):
    data = bytearray((frame_folder / "1.png").read_bytes())
    data[16:24] = struct.pack(">II", *size)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    (frame_folder / "1.png").write_bytes(data)
    with pytest.raises(VsegError, match="too large; the limit is"):
        read(frame_folder)


def test_arrays_of_any_stride_are_copied(images):
    for view in (images[:, ::-1, ::2, ::-1], np.asfortranarray(images), images[..., 0]):
        frames = list(open_source(view))
        assert all(frame.image.flags.c_contiguous for frame in frames)
        assert not any(np.shares_memory(frame.image, view) for frame in frames)
        assert (np.atleast_3d(view[3]) == frames[3].image).all()


@pytest.mark.parametrize(
    ("input", "cause"),
    [
        (np.zeros((2, 40, 40, 3)), "dtype uint8"),
        (np.zeros((2, 3, 40, 40), np.uint8), "shape"),
        (np.zeros((2, 40, 40, 4), np.uint8), "shape"),
        (np.zeros((40, 40, 3), np.uint8), "single frame"),
        (np.broadcast_to(np.uint8(0), (2, 20_000, 20_000, 3)), "too large"),
        (["a.png", "b.png"], "NumPy array"),
        ([], "no frames"),
        (7, "path or arrays"),
        ("", "empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_wrong_input_is_refused(input, cause):
    with pytest.raises(VsegError, match=cause):
        read(input)


@pytest.mark.parametrize(
    ("selection", "cause"),
    [
        ({"first": -1}, "0 or more"),
        ({"first": 3, "last": 2}, "before"),
        ({"first": 8}, "no frames"),
    ],
)
def test_a_wrong_range_is_refused(frame_folder, selection, cause):
    with pytest.raises(VsegError, match=cause):
        read(frame_folder, **selection)
