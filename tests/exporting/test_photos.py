"""Exports of photos that carry an EXIF orientation, read back as other tools read them."""

import json

import numpy as np
import pytest
from PIL import ExifTags, Image
from pycocotools import mask as rle

import vseg

STORING = {
    1: lambda shown: shown,
    2: np.fliplr,
    3: lambda shown: np.rot90(shown, 2),
    4: np.flipud,
    5: lambda shown: shown.swapaxes(0, 1),
    6: np.rot90,
    7: lambda shown: np.rot90(shown, 2).swapaxes(0, 1),
    8: lambda shown: np.rot90(shown, -1),
}


def photo_run(perfect, scene, folder, suffix=".jpg"):
    """Photo `n` has the orientation `n`."""
    (photos := folder / "photos").mkdir()
    for (orientation, store), image in zip(STORING.items(), scene, strict=True):
        exif = Image.Exif()
        exif[ExifTags.Base.Orientation] = orientation
        Image.fromarray(store(image).copy()).save(photos / f"{orientation}{suffix}", exif=exif)
    return vseg.save(perfect(photos), folder / "run")


def stored_truth(scene, orientation):
    return STORING[orientation](scene.render(orientation - 1)[1])


def test_colmap_masks_fit_the_exported_photos_as_stored(perfect, scene, tmp_path):
    run = photo_run(perfect, scene, tmp_path)
    images = vseg.export(run, "frames", tmp_path / "images")
    masks = vseg.export(run, "colmap", tmp_path / "masks")
    for orientation in STORING:
        name = f"{orientation}.jpg"
        assert (images / name).read_bytes() == (tmp_path / "photos" / name).read_bytes()
        with Image.open(masks / f"{name}.png") as mask:
            assert np.array_equal(np.asarray(mask) == 0, stored_truth(scene, orientation) > 0)


@pytest.mark.parametrize("suffix", [".jpg", ".tif"])
def test_colmap_finds_no_feature_on_a_mover(perfect, scene, tmp_path, suffix):
    pycolmap = pytest.importorskip("pycolmap")
    run = photo_run(perfect, scene, tmp_path, suffix)
    images = vseg.export(run, "frames", tmp_path / "images")
    masks = vseg.export(run, "colmap", tmp_path / "masks", margin=1)

    def shares_on_movers(name, **reading):
        pycolmap.extract_features(
            tmp_path / name,
            images,
            reader_options=pycolmap.ImageReaderOptions(**reading),
            extraction_options=pycolmap.FeatureExtractionOptions(num_threads=1),
        )
        with pycolmap.Database.open(tmp_path / name) as database:
            for image in database.read_all_images():
                x, y = database.read_keypoints(image.image_id)[:, :2].astype(int).T
                yield (stored_truth(scene, int(image.name[0]))[y, x] > 0).mean()

    assert min(shares_on_movers("plain.db")) > 0
    assert list(shares_on_movers("masked.db", mask_path=masks)) == [0] * 8


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".tif"])
def test_coco_masks_fit_the_photos_as_pillow_loads_them(perfect, scene, tmp_path, suffix):
    run = photo_run(perfect, scene, tmp_path, suffix)
    document = json.loads(vseg.export(run, "coco", tmp_path / "coco.json", ids=[1]).read_text())
    for index, (entry, annotation) in enumerate(
        zip(document["images"], document["annotations"], strict=True)
    ):
        with (tmp_path / "photos" / entry["file_name"]).open("rb") as file:
            loaded = np.asarray(Image.open(file).convert("RGB"))
        mask, (image, truth) = rle.decode(annotation["segmentation"]) > 0, scene.render(index)
        assert (entry["height"], entry["width"]) == mask.shape == loaded.shape[:2]
        assert loaded[mask].mean(axis=0) == pytest.approx(image[truth == 1].mean(axis=0), abs=8)
        rows, columns = np.nonzero(mask)
        assert annotation["bbox"][:2] == [columns.min(), rows.min()]
    assert len(document["annotations"]) == 8
