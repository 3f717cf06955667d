import shutil
import sys
from dataclasses import replace

import av
import numpy as np
import pytest
from PIL import Image
from pycocotools.coco import COCO

import vseg
from tests.io.videos import encode
from vseg import VsegError
from vseg.engine import finish_frame
from vseg.errors import DamagedInputError
from vseg.exporting import FORMATS


@pytest.fixture
def run(perfect, frame_folder, tmp_path):
    return vseg.save(perfect(frame_folder, ids=(7, 300), name='=Zoë, "007"'), tmp_path / "run")


@pytest.fixture
def dest(tmp_path):
    return tmp_path / "dest"


def pixels(path, mode):
    with Image.open(path) as image:
        assert image.mode == mode
        return np.asarray(image)


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_binary(run, scene, dest):
    vseg.export(run, "binary", dest)
    assert names(dest) == [f"{number}.png" for number in range(1, 9)]
    assert np.array_equal(pixels(dest / "3.png", "L"), (scene.render(2)[1] > 0) * 255)


def test_davis_keeps_the_ids(perfect, scene, tmp_path, dest):
    vseg.export(vseg.save(perfect(ids=(254, 5)), tmp_path / "run"), "davis", dest)
    assert np.array_equal(
        pixels(dest / "00002.png", "P"), np.array([0, 254, 5])[scene.render(2)[1]]
    )


def test_davis_renumbers_the_ids_if_one_is_too_large(run, scene, dest):
    vseg.export(run.path, "davis", dest)
    assert np.array_equal(pixels(dest / "3.png", "P"), scene.render(2)[1])


def test_davis_refuses_more_than_254_objects(perfect, tmp_path, dest):
    frame = next(perfect())
    labels = np.arange(120 * 160, dtype=np.int32).reshape(120, 160) % 256
    run = vseg.save([finish_frame(frame, frame.image, labels, {})], tmp_path / "run")
    with pytest.raises(VsegError, match="255 objects"):
        vseg.export(run, "davis", dest)
    vseg.export(run, "davis", dest, ids=range(2, 256))
    assert pixels(dest / "00000.png", "P").max() == 254


def test_colmap_blacks_out_the_movers_with_a_margin(run, scene, dest):
    vseg.export(run, "colmap", dest, ids=[300], margin=5)
    assert names(dest) == [f"{number}.png.png" for number in range(1, 9)]
    mask = pixels(dest / "1.png.png", "L")
    rows, columns = np.nonzero(scene.render(0)[1] == 2)
    assert np.flatnonzero(mask[85] == 0).tolist() == [*range(columns.min() - 5, columns.max() + 6)]
    assert mask[rows.min() - 4, columns.min() - 4] == mask[40, 40] == 255


def test_the_frames_of_a_video_line_up_with_its_colmap_masks(perfect, scene, tmp_path, dest):
    run = vseg.save(perfect(), tmp_path / "run")
    images = vseg.export(run, "frames", tmp_path / "images", input=scene)
    assert names(vseg.export(run, "colmap", dest)) == [f"{name}.png" for name in names(images)]
    assert np.array_equal(pixels(images / "00004.png", "RGB"), scene.render(4)[0])


def test_a_stride_keeps_each_image_with_its_name_and_labels(perfect, scene, cli, tmp_path):
    run = vseg.save(perfect(encode(tmp_path / "in.mp4", list(scene))), tmp_path / "run")
    whole = vseg.export(run, "yolo", tmp_path / "whole")
    said = cli("export", run.path, "-f", "yolo", "-o", tmp_path / "some", "--stride", 3)[1]
    frames = vseg.export(run, "frames", tmp_path / "frames", stride=3)
    assert "3 frames" in said and names(frames) == ["00000.png", "00003.png", "00006.png"]
    assert names(tmp_path / "some/images") == names(frames)
    for path in (tmp_path / "some").glob("*/*"):
        assert path.read_bytes() == (whole / path.parent.name / path.name).read_bytes()
    assert (frames / "00003.png").read_bytes() == (whole / "images/00003.png").read_bytes()


@pytest.mark.parametrize(("format", "stride"), [("yolo", 0), ("frames", 1.5), ("colmap", 2)])
def test_a_stride_that_cannot_be_used_is_refused(run, dest, format, stride):
    with pytest.raises(VsegError, match="stride"):
        vseg.export(run, format, dest, stride=stride)


def test_moving_only_drops_an_object_while_it_rests(run, scene, dest):
    vseg.export(run, "binary", dest, moving_only=True)
    assert np.array_equal(pixels(dest / "4.png", "L") > 0, scene.render(3)[1] > 0)
    assert np.array_equal(pixels(dest / "5.png", "L") > 0, scene.render(4)[1] == 1)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_coco_loads_in_pycocotools(run, scene, dest):
    coco = COCO(vseg.export(run, "coco", dest))
    assert (len(coco.imgs), len(coco.anns)) == (8, 16)
    assert coco.imgs[3] == {"id": 3, "file_name": "3.png", "width": 160, "height": 120}
    for annotation, obj in zip(coco.imgToAnns[3], list(run)[2].objects, strict=True):
        truth = scene.render(2)[1] == {7: 1, 300: 2}[annotation["track_id"]]
        assert np.array_equal(coco.annToMask(annotation), truth)
        assert (annotation["bbox"], annotation["area"]) == (list(obj.box), obj.area)
        assert coco.cats[annotation["category_id"]]["name"] == '=Zoë, "007"'


def test_coco_says_what_to_install(run, dest, monkeypatch):
    monkeypatch.setitem(sys.modules, "pycocotools", None)
    with pytest.raises(VsegError, match="pip install pycocotools"):
        vseg.export(run, "coco", dest)


def test_mot_counts_from_1(run, dest):
    dest.mkdir()
    lines = vseg.export(run, "mot", dest, ids=[300]).read_text().splitlines()
    assert names(dest) == [".tracks.txt.vseg", "tracks.txt"]
    assert (len(lines), lines[0]) == (8, "1,300,113,71,36,30,0.5,-1,-1,-1")


def test_rgba_holds_the_objects_and_nothing_of_the_background(run, scene, dest):
    vseg.export(run, "rgba", dest)
    (image, labels), cut = scene.render(2), pixels(dest / "3.png", "RGBA")
    alpha = cut[..., 3]
    assert np.count_nonzero((alpha > 127) != (labels > 0)) < 0.03 * np.count_nonzero(labels)
    assert np.abs(cut[alpha == 255, :3].astype(int) - image[alpha == 255]).max() <= 1
    assert not cut[alpha == 0].any()
    assert len(np.unique(alpha)) > 20


def test_prores_equals_rgba(run, dest, tmp_path):
    wanted = pixels(vseg.export(run, "rgba", dest) / "3.png", "RGBA").astype(int)
    with av.open(vseg.export(run, "prores", tmp_path / "cut.mov")) as video:
        assert video.streams.video[0].codec_context.codec_tag == "ap4h"
        frames = list(video.decode())
    assert [frame.time for frame in frames] == pytest.approx(np.arange(8) / 25)
    error = np.abs(frames[2].to_ndarray(format="rgba") - wanted)
    assert error[..., 3].max() <= 2
    assert error[wanted[..., 3] > 0].mean() < 1.5


@pytest.mark.parametrize("format", FORMATS)
def test_a_run_without_objects_is_exported(perfect, scene, tmp_path, dest, format):
    frames = [replace(frame, labels=frame.labels * 0, objects=()) for frame in perfect(last=1)]
    written = vseg.export(vseg.save(frames, tmp_path / "run"), format, dest, input=scene)
    assert len(list(written.rglob("*.png"))) == 2 if written.is_dir() else written.is_file()


@pytest.mark.parametrize("format", ["rgba", "coco", "prores"])
def test_a_failed_export_leaves_nothing(run, tmp_path, dest, format):
    (run.path / "masks/6.png").unlink()
    with pytest.raises(VsegError, match=r"6\.png"):
        vseg.export(run, format, dest)
    assert names(tmp_path) == ["frames", "run"]


def test_overwrite_replaces_an_export_and_nothing_else(run, dest):
    vseg.export(run, "colmap", dest)
    (dest / "mine.png").write_text("mine")
    with pytest.raises(VsegError, match="--overwrite"):
        vseg.export(run, "binary", dest)
    vseg.export(run, "binary", dest, overwrite=True)
    assert names(dest) == [*(f"{number}.png" for number in range(1, 9)), "mine.png"]


@pytest.mark.parametrize(
    ("format", "place"),
    [
        ("rgba", "frames"),
        ("colmap", "frames"),
        ("binary", "run/masks"),
        ("mot", "run/objects.csv"),
        ("mot", "frames/1.png"),
    ],
)
def test_an_export_never_replaces_the_run_or_its_input(run, tmp_path, format, place):
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    with pytest.raises(VsegError, match="replace"):
        vseg.export(run, format, tmp_path / place, overwrite=True)
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before


@pytest.mark.parametrize(
    ("format", "name"),
    [
        ("mot", "tracks.txt"),
        ("coco", "annotations.json"),
        ("prores", "cutout.mov"),
        ("frames", "3.png"),
        ("yolo", "labels/3.txt"),
        ("yolo", "data.yaml"),
    ],
)
def test_overwrite_replaces_its_own_file_until_someone_edits_it(run, dest, format, name):
    dest.mkdir()
    vseg.export(run, format, dest)
    vseg.export(run, format, dest, overwrite=True)
    (dest / name).write_text("mine")
    before = {path: path.is_file() and path.read_bytes() for path in dest.rglob("*")}
    with pytest.raises(VsegError, match="did not write"):
        vseg.export(run, format, dest, overwrite=True)
    assert {path: path.is_file() and path.read_bytes() for path in dest.rglob("*")} == before


def test_one_format_replaces_another_whole(run, dest):
    vseg.export(run, "yolo", dest)
    vseg.export(run, "binary", dest, overwrite=True)
    assert names(dest) == [f"{number}.png" for number in range(1, 9)]


def test_what_a_killed_export_left_blocks_nothing(run, tmp_path, dest):
    def copy_midway(frames):
        for count, frame in enumerate(frames):
            if count == 3:
                shutil.copytree(tmp_path / "first", dest)
                with pytest.raises(VsegError):
                    vseg.export(run, "davis", tmp_path / "first", overwrite=True)
            yield frame

    vseg.export(run, "yolo", tmp_path / "first", watch=copy_midway)
    assert list(dest.rglob("*.png"))
    assert names(vseg.export(run, "binary", dest)) == [f"{number}.png" for number in range(1, 9)]


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("damage", ["lost rows", "lost mask"])
def test_a_damaged_run_is_never_exported_short(run, dest, format, damage):
    if damage == "lost rows":
        table = run.path / "objects.csv"
        table.write_bytes(b"".join(table.read_bytes().splitlines(keepends=True)[:-1]))
    else:
        (run.path / "masks/8.png").unlink()
    with pytest.raises(VsegError, match=r"objects\.csv|8\.png"):
        vseg.export(run.path, format, dest, partial=True)
    assert not dest.exists()


def test_an_incomplete_run_is_exported_only_on_request(perfect, frame_folder, tmp_path, dest):
    (frame_folder / "4.png").write_text("no image")
    with pytest.raises(DamagedInputError):
        vseg.save(perfect(frame_folder), tmp_path / "run")
    with pytest.raises(VsegError, match=r"incomplete.*--partial"):
        vseg.export(tmp_path / "run", "rgba", dest)
    assert len(names(vseg.export(tmp_path / "run", "rgba", dest, partial=True))) == 3


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["-f", "voc"], 1, "choose from binary"),
        (["-f", "mot", "--margin", "3"], 1, "not to mot"),
        (["-f", "colmap", "--margin", "-3"], 1, "0 or more"),
        (["-f", "mot", "--ids", "7,8"], 1, "no object 8"),
        (["-f", "mot", "--ids", "seven"], 2, "whole numbers"),
        (["-f", "mot", "--ids", "7", "--ids", "300", "--moving-only"], 0, "Wrote 8 frames as mot"),
    ],
)
def test_the_command(cli, run, dest, arguments, status, message):
    exit_status, out, err = cli("export", run.path, "-o", dest, *arguments)
    assert (exit_status, dest.exists()) == (status, status == 0)
    assert message in out + err


@pytest.mark.parametrize("format", ["rgba", "yolo", "coco", "prores"])
def test_the_threads_do_not_change_the_files(run, tmp_path, format):
    def files(threads):
        (folder := tmp_path / str(threads)).mkdir()
        vseg.export(run, format, folder, threads=threads)
        return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*.*") if p.is_file()}

    assert files(1) == files(5) != {}
