import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter

from vseg import VsegError
from vseg.demo import Mover, Scene, glide
from vseg.evaluation import VOID, jaccard
from vseg.io import MaskReader, read_mask
from vseg.io.palette import VOC_PALETTE

PHOTO, LABELS = Scene(
    [
        Mover(glide((90, 100)), size=(110, 110), shape="star"),
        Mover(glide((170, 130)), size=(100, 70)),
        Mover(glide((270, 60)), size=(50, 60), shape="box"),
    ]
).render(0)
SHAPE = LABELS > 0
GREY = Image.fromarray(SHAPE.astype(np.uint8) * 255)
RED, GREEN, BLUE, BLACK, WHITE = (255, 0, 0), (0, 255, 0), (0, 0, 255), (0, 0, 0), (255,) * 3


def painted(*colours, labels=LABELS):
    return Image.fromarray(np.array(colours, np.uint8)[labels])


def indexed(labels, palette=VOC_PALETTE):
    image = Image.fromarray(labels.astype(np.uint8))
    image.putpalette(np.array(palette, np.uint8).tobytes())
    return image


def blurred(image, radius=1):
    return image.filter(ImageFilter.GaussianBlur(radius))


def saved(image, path):
    image.save(path)
    return path


ONE_OBJECT = {
    "grey.png": GREY,
    "dark_grey.png": GREY.point(lambda level: level // 4),
    "video_range.png": GREY.point(lambda level: 235 if level else 16),
    "one_bit.png": GREY.convert("1"),
    "white.png": GREY.convert("RGB"),
    "opaque.png": GREY.convert("RGBA"),
    "dark_blue.png": painted(BLACK, (0, 0, 128), labels=SHAPE.astype(int)),
    "red_on_white.png": painted(WHITE, RED, labels=SHAPE.astype(int)),
    "matte.png": Image.merge("RGBA", (*Image.fromarray(PHOTO).split(), GREY)),
    "soft_matte.png": Image.merge("RGBA", (*Image.fromarray(PHOTO).split(), blurred(GREY))),
    "cut_out.png": Image.fromarray(np.dstack([PHOTO * SHAPE[..., None], GREY])),
    "black_on_clear.png": Image.merge("LA", (Image.new("L", GREY.size), GREY)),
    "soft.png": blurred(GREY),
    "soft.gif": blurred(GREY),
    "soft_quantised.png": blurred(GREY).convert("RGB").quantize(16),
    "white_index_0.png": indexed(~SHAPE, [WHITE, BLACK]),
    "palette_255.png": indexed(SHAPE * 255),
    "two_valued.gif": GREY,
    "grey.jpg": GREY,
    "soft.jpg": blurred(GREY),
    "dark_red.jpg": painted(BLACK, (128, 0, 0), labels=SHAPE.astype(int)),
    "lossy.webp": GREY,
    "deep.png": Image.fromarray(SHAPE.astype(np.uint16) * 65535),
    "deep_soft.png": Image.fromarray(np.asarray(blurred(GREY), np.uint16) * 257),
    "float.tif": Image.fromarray(np.asarray(blurred(GREY), np.float32) / 255),
}
THREE_OBJECTS = {
    "palette.png": indexed(LABELS),
    "own_palette.png": indexed(LABELS, [BLACK, BLUE, WHITE, RED]),
    "ids.png": Image.fromarray(LABELS.astype(np.uint8)),
    "deep_ids.png": Image.fromarray(LABELS.astype(np.uint16)),
    "greys.png": Image.fromarray(LABELS.astype(np.uint8) * 85),
    "voc.png": indexed(LABELS).convert("RGB"),
    "voc.jpg": indexed(LABELS).convert("RGB"),
    "soft_voc.png": blurred(indexed(LABELS).convert("RGB")),
    "rgb.png": painted(BLACK, RED, GREEN, BLUE),
    "rgb.jpg": painted(BLACK, RED, GREEN, BLUE),
    "two_reds.png": blurred(painted(BLACK, (110, 0, 0), RED, BLUE)),
    "on_white.png": painted(WHITE, RED, GREEN, BLUE),
    "layer.png": Image.merge("RGBA", (*painted(BLACK, RED, GREEN, BLUE).split(), GREY)),
}


@pytest.mark.parametrize("name", ONE_OBJECT)
def test_a_mask_of_one_object_gives_its_shape(name, tmp_path):
    labels = read_mask(saved(ONE_OBJECT[name], tmp_path / name))
    assert labels.dtype == np.int32
    assert set(np.unique(labels)) == {0, 1}
    assert jaccard(labels, SHAPE) > 0.99


@pytest.mark.parametrize("name", THREE_OBJECTS)
def test_objects_stay_apart(name, tmp_path):
    labels = read_mask(saved(THREE_OBJECTS[name], tmp_path / name))
    assert set(np.unique(labels)) == {0, 1, 2, 3}
    assert min(jaccard(labels == id, LABELS == id) for id in (1, 2, 3)) > 0.97


def test_a_feathered_mask_is_cut_at_half_cover():
    feathered = np.asarray(blurred(GREY, 8))
    assert jaccard(read_mask(feathered), feathered > 127) > 0.99
    assert read_mask(feathered).max() == 1


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.int64, np.float32])
@pytest.mark.parametrize("ids", [(0, 7, 7, 7), (0, 40, 3, 200)])
def test_label_arrays_keep_their_ids(ids, dtype):
    labels = np.array(ids, dtype)[LABELS].T[::-1]
    assert np.array_equal(read_mask(labels), labels)
    assert read_mask(labels).flags.c_contiguous


@pytest.mark.parametrize("array", [SHAPE, SHAPE * 255, SHAPE * 0.9, SHAPE[..., None]])
def test_two_valued_arrays_are_object_1(array):
    assert np.array_equal(read_mask(array), SHAPE)


def test_ids_of_files_are_kept(tmp_path):
    lone, large = SHAPE * 5, LABELS * 300
    assert np.array_equal(read_mask(saved(indexed(lone), tmp_path / "a.png")), lone)
    deep = Image.fromarray(large.astype(np.uint16))
    assert np.array_equal(read_mask(saved(deep, tmp_path / "b.png")), large)


def test_void_is_background_unless_asked_for():
    mask = indexed(np.array([0, 1, 2, 255])[LABELS])
    assert np.array_equal(read_mask(mask), np.array([0, 1, 2, 0])[LABELS])
    assert np.array_equal(MaskReader(void=VOID).read(mask), np.array([0, 1, 2, VOID])[LABELS])


def test_a_colour_keeps_its_id_from_mask_to_mask():
    reader = MaskReader()
    first = reader.read(painted(BLACK, BLACK, BLACK, BLUE))
    later = reader.read(blurred(painted(BLACK, RED, GREEN, BLUE)))
    assert [first[60, 270], later[60, 270], later[100, 90], later[130, 190]] == [1, 1, 2, 3]


def test_thin_soft_strokes_keep_their_colours():
    large = Image.new("RGB", (800, 400))
    for y, colour in ((100, RED), (300, GREEN)):
        ImageDraw.Draw(large).line((100, y, 700, y + 30), colour, 8)
    labels = read_mask(large.reduce(4))
    assert set(np.unique(labels[:50])) == {0, 1}
    assert set(np.unique(labels[50:])) == {0, 2}
    assert 500 < np.count_nonzero(labels) < 700


def test_jpeg_neither_merges_a_small_neighbour_nor_splits_off_a_pale_line(tmp_path):
    labels = (LABELS == 1).astype(int)
    labels[95:104, 130:170], labels[200:202, 20:300] = 2, 1
    read = read_mask(saved(painted(BLACK, RED, BLUE, labels=labels), tmp_path / "a.jpg"))
    assert set(np.unique(read)) == {0, 1, 2}
    assert min(jaccard(read == id, labels == id) for id in (1, 2)) > 0.85


@pytest.mark.parametrize(("level", "label"), [(0, 0), (255, 1)])
def test_a_uniform_mask_is_empty_or_full(level, label):
    assert (read_mask(Image.new("L", (40, 30), level)) == label).all()


@pytest.mark.parametrize(
    ("mask", "cause"),
    [
        (PHOTO, "looks like a photo"),
        (np.zeros((2, 8, 8)), "shape"),
        (np.zeros((0, 8)), "empty"),
        (np.full((8, 8), np.nan), "values from 0"),
        (np.full((8, 8), -3), "values from 0"),
        (np.full((8, 8), "a"), "numbers"),
        ([[0, 1]], "not list"),
        ("nowhere.png", "nowhere.png"),
    ],
)
def test_what_is_no_mask_is_refused(mask, cause):
    with pytest.raises(VsegError, match=cause):
        read_mask(mask)


def test_davis_2017_annotation(data):
    path = data / "davis2017-sample/Annotations/480p/tennis/00000.png"
    assert np.array_equal(read_mask(path), np.asarray(Image.open(path)) % 255)
