import json

import numpy as np
import pytest
from PIL import Image

import vseg
from vseg import VsegError
from vseg.runs.record import ADDED_KEYS
from vseg.runs.rewriting import rewriting


@pytest.fixture
def run(perfect, frame_folder, tmp_path):
    return vseg.save(perfect(frame_folder), tmp_path / "out")


def test_a_run_and_its_input_move_together(run, tmp_path):
    (tmp_path / "project").mkdir()
    for name in ("frames", "out"):
        (tmp_path / name).rename(tmp_path / "project" / name)
    assert len(list(vseg.open_run(tmp_path / "project/out").frames())) == 8


def test_a_moved_input_is_asked_for(run, frame_folder, tmp_path):
    moved = frame_folder.rename(tmp_path / "elsewhere")
    with pytest.raises(VsegError, match=r"has moved.*--input"):
        run.frames()
    assert len(list(run.frames(moved))) == 8


def test_a_changed_input_is_refused(run, frame_folder):
    (frame_folder / "5.png").write_bytes((frame_folder / "4.png").read_bytes())
    with pytest.raises(VsegError, match="has changed"):
        run.frames()


def test_arrays_must_be_given_again(perfect, scene, tmp_path):
    run = vseg.save(perfect(), tmp_path)
    with pytest.raises(VsegError, match="made from arrays"):
        run.frames()
    with pytest.raises(VsegError, match="another clip"):
        list(run.frames(list(scene)[::-1]))
    assert len(list(run.frames(scene))) == 8


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "newer vseg"),
        ({"format": "other"}, "damaged"),
        ({"frames": 9}, "damaged"),
        ({"stems": ["../up"] * 8}, "damaged"),
        ({"files": ["/root"] * 8}, "damaged"),
        ({"input": 5}, "damaged"),
        ({"input": "a\0"}, "damaged"),
        ({"fps": 0}, "damaged"),
        ({"times": [float("nan")] * 8}, "damaged"),
        ({"indices": ["0"] * 8}, "damaged"),
        ({"options": []}, "damaged"),
        ({"complete": "no"}, "damaged"),
        ({"orientations": [9] * 8}, "damaged"),
        ({"outputs": {"objects.csv": 1}}, "damaged"),
    ],
)
def test_a_record_that_cannot_be_trusted_is_refused(run, change, cause):
    path = run.path / "run.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(VsegError, match=cause):
        vseg.open_run(run.path)


def test_other_folders_are_no_runs(tmp_path):
    with pytest.raises(VsegError, match="not a run"):
        vseg.open_run(tmp_path)
    with pytest.raises(VsegError, match="no such folder"):
        vseg.open_run(tmp_path / "nowhere")


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda rows: rows[::-1], "order"),
        (lambda rows: [*rows[:3], "1,x"], "line 5"),
        (lambda rows: rows[:-1], "15 rows of 16"),
        (lambda rows: rows[:4] + rows[6:], "14 rows of 16"),
    ],
)
def test_an_altered_table_is_not_misread(run, edit, cause):
    header, *rows = (run.path / "objects.csv").read_text().splitlines()
    (run.path / "objects.csv").write_text("\n".join([header, *edit(rows)]))
    with pytest.raises(VsegError, match=cause):
        list(run)


def as_first_release_wrote_it(run):
    path = run.path / "run.json"
    values = json.loads(path.read_text())
    path.write_text(json.dumps({key: values[key] for key in values if key not in ADDED_KEYS}))
    return vseg.open_run(run.path)


def test_a_run_of_the_first_release_shows_lost_rows_by_its_masks(run):
    assert list(as_first_release_wrote_it(run)) == list(run)
    table = run.path / "objects.csv"
    table.write_text("".join(table.read_text().splitlines(keepends=True)[:-1]))
    with pytest.raises(VsegError, match="rows are missing for mask 8"):
        vseg.open_run(run.path)[0]


def test_a_mask_of_another_size_or_none_is_damage(run):
    Image.new("P", (80, 60)).save(run[3].mask_path)
    with pytest.raises(VsegError, match=r"4\.png: the run is damaged.*80x60.*160x120"):
        _ = run[3].labels
    run[3].mask_path.unlink()
    with pytest.raises(VsegError, match=r"4\.png: the run is damaged.*missing"):
        run.check_complete()


def test_a_run_is_a_sequence(perfect, frame_folder, tmp_path):
    run = vseg.save(perfect(frame_folder, first=2, name="two\nlines"), tmp_path / "out")
    assert [run[position].index for position in (4, 0, -1, np.int64(1))] == [6, 2, 7, 3]
    assert list(reversed(run)) == list(run)[::-1]
    assert [frame.index for frame in run.frames(start=4)] == [6, 7]
    assert run[2].objects[1].mask.sum() == run[2].objects[1].area
    with pytest.raises(IndexError):
        run[6]


def test_an_open_run_follows_an_edit(run):
    header, *rows = (run.path / "objects.csv").read_text().splitlines(keepends=True)
    assert len(run[0].objects) == 2
    with rewriting(run.path) as staging:
        (staging / "objects.csv").write_text("".join([header, *rows[1:]]))
    assert [obj.id for obj in run[0].objects] == [2]


def test_the_rate_and_channel_order_of_arrays_are_remembered(perfect, scene, tmp_path):
    bgr = [image[..., ::-1] for image in scene]
    run = vseg.save(perfect(bgr, fps=10, bgr=True), tmp_path)
    assert (run.fps, run[5].time, run.source(bgr).fps) == (10, 0.5, 10)
    assert np.array_equal(next(run.frames(bgr, start=5)).image, scene.render(5)[0])


def test_the_orientation_of_photos_is_remembered(perfect, frame_folder, scene, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 3
    Image.fromarray(scene.render(1)[0][::-1, ::-1]).save(frame_folder / "2.png", exif=exif)
    run = vseg.save(perfect(frame_folder, last=2), tmp_path / "out")
    assert run.orientations() == as_first_release_wrote_it(run).orientations() == [1, 3, 1]
