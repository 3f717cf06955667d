"""Image files of every depth and orientation show what a viewer shows."""

import struct
import zlib
from importlib.util import find_spec
from io import BytesIO

import av
import cv2
import numpy as np
import pytest
import tifffile
from PIL import ExifTags, Image, ImageOps

from tests.io.videos import IMAGES, encode
from vseg.errors import DamagedInputError, VsegError
from vseg.io import open_source, read_mask
from vseg.io.levels import Levels
from vseg.io.orientation import as_shown, as_stored

PICTURE = IMAGES[0][:48, :64].copy()
PICTURE[0, :2] = [[0], [255]]
GREY = PICTURE[..., 1]


def shown(path):
    return [frame.image for frame in open_source(path, stills=True)]


def widened(image, bits):
    return (image * ((2**bits - 1) / 255)).round().astype(np.uint16)


def exif(orientation):
    tags = Image.Exif()
    tags[ExifTags.Base.Orientation] = orientation
    return tags


def lzw(data):
    file = BytesIO()
    Image.frombytes("L", (len(data), 1), data).save(file, "TIFF", compression="tiff_lzw")
    page = tifffile.TiffFile(BytesIO(file.getvalue())).pages.first
    return file.getvalue()[page.dataoffsets[0] :][: page.databytecounts[0]]


def write_tiff(path, samples, *, compression=None, **how):
    """As tifffile does, which has no LZW of its own."""
    tifffile.imwrite(path, samples, compression=compression and "zlib", **how)
    if compression != "lzw":
        return
    with tifffile.TiffFile(path, mode="r+b") as tiff:
        page, file = tiff.pages.first, tiff.filehandle
        deflated = list(file.read_segments(page.dataoffsets, page.databytecounts))
        segments = [lzw(zlib.decompress(data)) for data, _ in deflated]
        sizes = list(map(len, segments))
        offsets = file.seek(0, 2) + np.cumsum([0, *sizes[:-1]])
        file.write(b"".join(segments))
        kind = "Tile" if page.is_tiled else "Strip"
        page.tags[f"{kind}Offsets"].overwrite(offsets.tolist())
        page.tags[f"{kind}ByteCounts"].overwrite(sizes)
        page.tags["Compression"].overwrite(tifffile.COMPRESSION.LZW)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientations_agree_with_pillows(orientation):
    image = Image.fromarray(PICTURE)
    image.info["exif"] = exif(orientation).tobytes()
    upright = np.asarray(ImageOps.exif_transpose(image))
    assert np.array_equal(as_shown(PICTURE, orientation), upright)
    assert np.array_equal(as_stored(upright, orientation), PICTURE)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("compression", [None, "lzw"])
@pytest.mark.parametrize("samples", [GREY, PICTURE, widened(GREY, 16), widened(PICTURE, 12)])
def test_a_tiff_is_upright(tmp_path, orientation, compression, samples):
    tag = (274, "H", 1, orientation)
    stored = as_stored(samples, orientation)
    write_tiff(tmp_path / "a.tif", stored, compression=compression, extratags=[tag])
    assert (
        shown(tmp_path / "a.tif")[0] == np.atleast_3d(PICTURE if samples.ndim == 3 else GREY)
    ).all()
    assert open_source(tmp_path / "a.tif", stills=True).orientation(0) == orientation


PLANAR = {"photometric": "rgb", "planarconfig": "separate"}
LZW = {"compression": "lzw", "predictor": True, "rowsperstrip": 7}


@pytest.mark.parametrize(
    ("samples", "how"),
    [
        (np.moveaxis(PICTURE, 2, 0), PLANAR),
        (np.moveaxis(widened(PICTURE, 16), 2, 0), PLANAR | LZW),
        (widened(PICTURE, 14), LZW | {"byteorder": ">", "tile": (32, 48), "bigtiff": True}),
        (np.dstack([widened(PICTURE, 16), widened(GREY, 16)]), LZW | {"photometric": "rgb"}),
        (~widened(GREY, 16), LZW | {"photometric": "miniswhite"}),
        ((widened(GREY, 12) - 2048.0).astype(np.int16), LZW),
        (PICTURE / np.float32(255), {"photometric": "rgb", "compression": "lzw"}),
        (widened(PICTURE, 16), {"compression": "zlib", "predictor": True}),
        (widened(PICTURE, 10), {"byteorder": ">", "tile": (16, 16)}),
        (np.dstack([widened(PICTURE, 12), widened(GREY, 16)]), {"photometric": "rgb"}),
        (PICTURE / np.float32(255), {"photometric": "rgb", "bigtiff": True}),
        (255 - GREY, {"photometric": "miniswhite"}),
        (~widened(GREY, 16), {"photometric": "miniswhite"}),
        ((GREY - 128.0).astype(np.int8), {}),
        ((widened(GREY, 12) - 2048.0).astype(np.int16), {}),
        ((widened(PICTURE, 16) - 32_768.0).astype(np.int16), {"photometric": "rgb"}),
        (GREY / 127.5 - 1, {}),
    ],
)
def test_a_tiff_of_any_layout_shows_its_picture(tmp_path, samples, how):
    write_tiff(tmp_path / "a.tif", samples, **how)
    wanted = PICTURE if samples.ndim == 3 else GREY[..., None]
    assert (shown(tmp_path / "a.tif")[0] == wanted).all()


def test_a_tiff_of_packed_bits_shows_its_picture(tmp_path):
    bits = np.unpackbits(widened(GREY, 12).astype(">u2")[..., None].view(np.uint8), axis=2)
    tifffile.imwrite(tmp_path / "a.tif", np.packbits(bits[..., 4:]).reshape(len(GREY), -1))
    with tifffile.TiffFile(tmp_path / "a.tif", mode="r+b") as tiff:
        tiff.pages.first.tags["ImageWidth"].overwrite(GREY.shape[1])
        tiff.pages.first.tags["BitsPerSample"].overwrite(12)
    assert (shown(tmp_path / "a.tif")[0] == GREY[..., None]).all()


def test_a_truncated_lzw_tiff_is_refused(tmp_path):
    write_tiff(path := tmp_path / "a.tif", widened(PICTURE, 16), **LZW)
    path.write_bytes(path.read_bytes()[:-500])
    with pytest.raises(VsegError, match=r"a\.tif.*truncated"):
        shown(path)


@pytest.mark.skipif(bool(find_spec("imagecodecs")), reason="imagecodecs is installed")
def test_a_rare_tiff_names_the_package_that_reads_it(tmp_path):
    write_tiff(tmp_path / "a.tif", GREY / np.float16(255), compression="lzw")
    with pytest.raises(VsegError, match=r"a\.tif.*LZW.*pip install imagecodecs"):
        shown(tmp_path / "a.tif")


def test_a_deep_stack_has_one_scale_and_its_truncation_shows(tmp_path):
    path, pages = tmp_path / "a.tif", [GREY // 20, GREY, GREY, GREY]
    for page in pages:
        tifffile.imwrite(path, widened(page, 12), append=True)
    assert np.array_equal(np.array(shown(path))[..., 0], pages)
    path.write_bytes(path.read_bytes()[: tifffile.TiffFile(path).pages[3].offset])
    with pytest.raises(DamagedInputError, match="after frame 2"):
        shown(path)


@pytest.mark.parametrize("suffix", ["png", "ppm", "jp2"])
@pytest.mark.parametrize("bits", [10, 12, 16])
def test_deep_colour_is_not_dark(tmp_path, suffix, bits):
    lossless = [cv2.IMWRITE_JPEG2000_COMPRESSION_X1000, 1000] if suffix == "jp2" else []
    cv2.imwrite(tmp_path / f"a.{suffix}", widened(PICTURE, bits)[..., ::-1], lossless)
    assert np.array_equal(shown(tmp_path / f"a.{suffix}")[0], PICTURE)


def test_an_avif_shows_its_picture(tmp_path):
    Image.fromarray(PICTURE).save(tmp_path / "a.avif", quality=100, subsampling="4:4:4")
    assert np.abs(shown(tmp_path / "a.avif")[0].astype(int) - PICTURE).max() < 4


def test_a_narrow_band_is_stretched_but_widened_bytes_are_not():
    thermal = 7800 + 2 * GREY.astype(np.uint16) + np.arange(64, dtype=np.uint16) % 2
    thermal[5, 5] = 16_000
    levels = Levels.of([thermal])
    assert np.ptp(np.percentile(levels.apply(thermal), [1, 99])) > 130
    assert levels.black < np.percentile(thermal, 1) < np.percentile(thermal, 99) < levels.white
    assert Levels.of([widened(GREY // 8 + 130, 16)]) == Levels(0, 65_535)


def test_an_animations_poster_is_no_frame(tmp_path):
    frames = [Image.fromarray(image) for image in IMAGES[:3]]
    poster = Image.new("RGB", frames[0].size, "red")
    poster.save(tmp_path / "a.png", save_all=True, append_images=frames, default_image=True)
    assert np.array_equal(shown(tmp_path / "a.png"), IMAGES[:3])


def box(kind, *parts):
    return struct.pack(">I4s", 8 + sum(map(len, parts)), kind) + b"".join(parts)


def write_heic(path, image, quarter_turns):
    """One HEVC key frame, with the properties that ISO/IEC 23008-12 asks for."""
    still = {"x265-params": "log-level=none:keyint=1:info=0"}
    video = encode(path.with_name(".still.mp4"), [image] * 4, "libx265", encoder=still)
    with av.open(video) as file:
        config, picture = file.streams[0].codec_context.extradata, bytes(next(file.demux()))
    size = box(b"ispe", struct.pack(">3I", 0, *image.shape[1::-1]))
    properties = box(b"ipco", box(b"hvcC", config), size, box(b"irot", bytes([quarter_turns])))
    head = box(b"ftyp", b"heic\0\0\0\0mif1heic")
    meta = box(
        b"meta",
        bytes(4),
        box(b"hdlr", struct.pack(">8x4s13x", b"pict")),
        box(b"pitm", struct.pack(">4xH", 1)),
        box(b"iloc", struct.pack(">4xBx2H2xH2I", 0x44, 1, 1, 1, len(head) + 8, len(picture))),
        box(b"iinf", struct.pack(">4xH", 1), box(b"infe", struct.pack(">B3xH2x5s", 2, 1, b"hvc1"))),
        box(b"iprp", properties, box(b"ipma", struct.pack(">4xIH4B", 1, 1, 3, 0x81, 2, 0x83))),
    )
    path.write_bytes(head + box(b"mdat", picture) + meta)


def test_a_phones_photos_are_upright_whatever_their_names_and_count_once(tmp_path):
    write_heic(tmp_path / "1.HEIC", np.rot90(IMAGES[0], -1), quarter_turns=1)
    for name in ("2.jpg", "3.heic"):
        (tmp_path / name).write_bytes((tmp_path / "1.HEIC").read_bytes())
    Image.fromarray(IMAGES[0]).save(tmp_path / "3.png")
    assert [path.name for path in open_source(tmp_path).files] == ["1.HEIC", "2.jpg", "3.png"]
    assert np.abs(np.array(shown(tmp_path), int) - IMAGES[0]).mean(axis=(1, 2, 3)).max() < 8
    (tmp_path / "2.jpg").write_bytes((tmp_path / "1.HEIC").read_bytes()[:500])
    with pytest.raises(DamagedInputError, match=r"2\.jpg"):
        shown(tmp_path)


@pytest.mark.parametrize("suffix", ["png", "tif"])
@pytest.mark.parametrize("white", [1, 255, 4095, 65_535])
@pytest.mark.parametrize("colour", [(1, 1, 1), (1, 1, 1, 1)])
def test_a_deep_colour_mask_shows_its_object(tmp_path, suffix, white, colour):
    mask = np.zeros((40, 40), np.uint16)
    mask[8:30, 10:25] = 1
    cv2.imwrite(tmp_path / f"a.{suffix}", mask[..., None] * np.uint16(colour) * white)
    assert np.array_equal(read_mask(tmp_path / f"a.{suffix}"), mask)
