import csv
import json
import shutil
import signal
from dataclasses import replace

import av
import numpy as np
import pytest
from PIL import Image

import vseg
from tests.io.videos import encode
from vseg import VsegError
from vseg.errors import DamagedInputError
from vseg.io import open_source


def listing(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def contents(folder):
    return {name: (folder / name).read_bytes() for name in listing(folder)}


def test_a_run_holds_the_four_outputs(perfect, tmp_path):
    vseg.save(perfect(), tmp_path)
    masks = [f"masks/{index:05}.png" for index in range(8)]
    assert listing(tmp_path) == [*masks, "objects.csv", "overlay.mp4", "run.json"]
    record = json.loads((tmp_path / "run.json").read_text())
    assert (record["version"], record["frames"], record["complete"]) == (1, 8, True)
    assert record["options"] == {"lookahead": 3}
    with Image.open(tmp_path / masks[0]) as mask:
        assert mask.mode == "P"
        assert mask.getpalette()[:12] == [0, 0, 0, 128, 0, 0, 0, 128, 0, 128, 128, 0]


@pytest.mark.parametrize("ids", [(1, 2), (254, 256), (3, 40_000)])
def test_a_run_reads_back(perfect, frame_folder, tmp_path, ids):
    vseg.save(perfect(frame_folder, ids=ids, first=2), tmp_path / "out")
    run = vseg.open_run(tmp_path / "out")
    assert [frame.file_name for frame in run] == [f"{number}.png" for number in range(3, 9)]
    for read, made in zip(run.frames(), perfect(frame_folder, ids=ids, first=2), strict=True):
        assert (read.index, read.time, read.stem) == (made.index, made.time, made.stem)
        assert np.array_equal(read.labels, made.labels)
        assert np.array_equal(read.image, made.image)
        for found, wanted in zip(read.objects, made.objects, strict=True):
            assert found.centroid == pytest.approx(wanted.centroid, abs=1e-3)
            assert replace(found, centroid=wanted.centroid) == wanted


def test_the_overlay_suits_browsers_and_shows_the_objects(perfect, scene, tmp_path):
    vseg.save(perfect(ids=(2, 3)), tmp_path)
    with av.open(tmp_path / "overlay.mp4") as video:
        stream = video.streams.video[0]
        assert (stream.codec.name, stream.pix_fmt, stream.average_rate) == ("h264", "yuv420p", 25)
    data = (tmp_path / "overlay.mp4").read_bytes()
    assert data.index(b"moov") < data.index(b"mdat")
    shown = [frame.image for frame in open_source(tmp_path / "overlay.mp4")]
    image, labels = scene.render(7)
    change = np.abs(shown[7].astype(int) - image).mean(axis=2)
    assert len(shown) == 8
    assert np.median(change[labels == 0]) < 8 < 25 < np.median(change[labels == 1])


@pytest.mark.parametrize("name", ["=1+1", "-2", "'quoted", 'a,"b"\nc', "007", "Zürich 犬"])
def test_names_stay_text(perfect, tmp_path, name):
    run = vseg.save(perfect(name=name), tmp_path)
    assert {obj.name for frame in run for obj in frame.objects} == {name}
    with (tmp_path / "objects.csv").open(encoding="utf-8", newline="") as file:
        cells = {row["name"] for row in csv.DictReader(file)}
    assert cells == {"'" + name if name[0] in "=-'" else name}


def test_any_iterable_of_frames_can_be_saved(perfect, scene, tmp_path):
    run = vseg.save(list(perfect())[1::2], tmp_path)
    assert [frame.index for frame in run.frames(scene)] == [1, 3, 5, 7]


def test_used_results_are_refused(perfect, tmp_path):
    results = perfect()
    list(results)
    with pytest.raises(VsegError, match="only once"):
        vseg.save(results, tmp_path)


def test_a_folder_in_use_is_refused(perfect, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(VsegError, match=r"not empty.*--overwrite"):
        vseg.save(perfect(), tmp_path)
    with pytest.raises(VsegError, match="is a file"):
        vseg.save(perfect(), tmp_path / "notes.txt", overwrite=True)
    assert contents(tmp_path) == {"notes.txt": b"mine"}


def test_overwrite_removes_only_what_vseg_wrote(perfect, tmp_path):
    vseg.save(perfect(), tmp_path)
    shutil.copy(tmp_path / "masks/00003.png", tmp_path / "masks/00099.png")
    (tmp_path / "notes.txt").write_text("mine")
    vseg.save(perfect(last=1), tmp_path, overwrite=True)
    assert listing(tmp_path / "masks") == ["00000.png", "00001.png", "00099.png"]
    assert (tmp_path / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("name", ["objects.csv", "overlay.mp4", "run.json", "masks/00002.png"])
def test_overwrite_spares_a_users_file_of_the_same_name(perfect, tmp_path, name):
    (tmp_path / "masks").mkdir()
    (tmp_path / name).write_text("{}")
    with pytest.raises(VsegError, match="vseg did not write"):
        vseg.save(perfect(), tmp_path, overwrite=True)
    assert contents(tmp_path) == {name: b"{}"}


@pytest.mark.parametrize("noted", [True, False], ids=["noted", "as 0.1.0 left it"])
@pytest.mark.parametrize("name", ["objects.csv", "overlay.mp4"])
def test_overwrite_spares_a_file_that_took_the_place_of_the_runs(perfect, tmp_path, name, noted):
    def forget():
        record = json.loads((tmp_path / "run.json").read_text())
        (tmp_path / "run.json").write_text(json.dumps(record | ({} if noted else {"outputs": {}})))

    for _ in range(2):
        vseg.save(perfect(last=2), tmp_path, overwrite=True)
        forget()
    encode(tmp_path / "mine.mp4").replace(tmp_path / name)
    before = contents(tmp_path)
    with pytest.raises(VsegError, match=f"{name}: vseg did not write"):
        vseg.save(perfect(), tmp_path, overwrite=True)
    assert contents(tmp_path) == before


def test_overwrite_mends_a_table_cut_short_and_spares_one_with_notes(perfect, tmp_path):
    table = vseg.save(perfect(), tmp_path).path / "objects.csv"
    table.write_text(table.read_text()[:300])
    vseg.save(perfect(), tmp_path, overwrite=True)
    table.write_text(table.read_text() + "my notes")
    with pytest.raises(VsegError, match="vseg did not write"):
        vseg.save(perfect(), tmp_path, overwrite=True)


def test_a_folder_has_one_writer_and_readers_see_its_whole_frames(perfect, tmp_path):
    def frames():
        for frame in perfect():
            with pytest.raises(VsegError, match="another vseg is writing"):
                vseg.save(perfect(), tmp_path, overwrite=True)
            if frame.index:
                assert [len(each.objects) for each in vseg.open_run(tmp_path)] == [2] * frame.index
            yield frame

    assert vseg.save(frames(), tmp_path).complete


def test_a_frame_that_a_kill_cut_short_is_left_out(perfect, tmp_path):
    def frames():
        for frame in perfect():
            if frame.index == 4:
                shutil.copytree(tmp_path / "out", tmp_path / "killed")
            yield frame

    vseg.save(frames(), tmp_path / "out")
    journal = tmp_path / "killed/.frames.jsonl.vseg-part"
    journal.write_bytes(journal.read_bytes()[:-5])
    assert [len(frame.objects) for frame in vseg.open_run(tmp_path / "killed")] == [2, 2, 2]


def test_leftovers_block_nothing_and_a_refusal_leaves_nothing(perfect, tmp_path):
    with pytest.raises(VsegError, match="no frames"):
        vseg.save([], tmp_path / "new/out")
    with pytest.raises(VsegError, match="path is empty"):
        vseg.save(perfect(), "")
    assert not list(tmp_path.iterdir())
    for name in (".lock.vseg-part", ".run.json.vseg-part"):
        (tmp_path / name).touch()
    assert vseg.save(perfect(), tmp_path).complete
    assert not list(tmp_path.rglob(".*"))


@pytest.mark.parametrize(
    ("input", "cause"),
    [("overlay.mp4", "replace this input"), ("masks", "replace this input"), ("bad", "decode")],
)
def test_a_run_survives_an_overwrite_that_cannot_work(perfect, tmp_path, input, cause):
    vseg.save(perfect(), tmp_path)
    (tmp_path / "bad").mkdir()
    (tmp_path / "bad/1.png").write_text("no image")
    before = contents(tmp_path)
    with pytest.raises(VsegError, match=cause):
        vseg.save(perfect(tmp_path / input), tmp_path, overwrite=True)
    assert contents(tmp_path) == before


def test_frames_before_damage_are_kept(perfect, frame_folder, tmp_path):
    (frame_folder / "6.png").write_text("no image")
    with pytest.raises(DamagedInputError, match=r"6\.png"):
        vseg.save(perfect(frame_folder), tmp_path / "out")
    run = vseg.open_run(tmp_path / "out")
    assert (len(run), run.complete, len(list(run.frames()))) == (5, False, 5)
    assert len(list(open_source(run.path / "overlay.mp4"))) == 5
    with pytest.raises(VsegError, match=r"incomplete.*6\.png"):
        run.check_complete()


@pytest.fixture
def ctrl_c():
    """A shell starts its background jobs with SIGINT ignored."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)


@pytest.mark.usefixtures("ctrl_c")
def test_ctrl_c_inside_a_frame_leaves_the_files_in_step(perfect, tmp_path, monkeypatch):
    def interrupted_drawing(frame):
        if frame.index == 3:
            signal.raise_signal(signal.SIGINT)
        return frame.image

    monkeypatch.setattr("vseg.runs.saving.draw_overlay", interrupted_drawing)
    with pytest.raises(KeyboardInterrupt):
        vseg.save(perfect(), tmp_path)
    run = vseg.open_run(tmp_path)
    assert (len(run), run.complete, run.error) == (4, False, "interrupted")
    assert len(listing(tmp_path / "masks")) == len(list(open_source(tmp_path / "overlay.mp4"))) == 4
    assert all(frame.objects for frame in run)
