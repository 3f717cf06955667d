import json

import pytest

import vseg
from vseg import VsegError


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
    [(lambda rows: rows[::-1], "order"), (lambda rows: [*rows[:3], "1,x"], "line 5")],
)
def test_an_altered_table_is_not_misread(run, edit, cause):
    header, *rows = (run.path / "objects.csv").read_text().splitlines()
    (run.path / "objects.csv").write_text("\n".join([header, *edit(rows)]))
    with pytest.raises(VsegError, match=cause):
        list(run)
