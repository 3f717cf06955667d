import json
import shutil
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import vseg
from vseg import VsegError
from vseg.editing import Box, Brush, Clicks, Shape, Strokes, blank_run, saving
from vseg.editing.solving import Solver
from vseg.engine import measure_regions

DAB = Brush([(80, 20)], radius=5)  # On the background.


def masks(run):
    """As another program reads them, after checking that the table describes them."""
    frames = list(vseg.open_run(run))
    for frame in frames:
        measured = {id: (r.box, r.area) for id, r in measure_regions(frame.labels).items()}
        assert {obj.id: (obj.box, obj.area) for obj in frame.objects} == measured
    return np.array([frame.labels for frame in frames])


def files(run):
    return {path.name: path.read_bytes() for path in [*run.glob("masks/*"), run / "objects.csv"]}


def rows(run, id):
    return [obj for frame in vseg.open_run(run) for obj in frame.objects if obj.id == id]


def overlap(a, b):
    return (a & b).sum() / (a | b).sum()


@pytest.mark.parametrize("kind", ["mask", "box", "strokes"])
def test_an_added_object_is_followed_both_ways(kind, frame_folder, truth, tmp_path):
    run = blank_run(frame_folder, tmp_path / "run").path
    region = measure_regions(truth[3])[1]
    x, y = region.centroid
    strokes = Strokes([[(x - 18, y), (x + 18, y)], [(x, y - 14), (x, y + 14)]], [[(x, y + 30)]])
    mark = {"mask": truth[3] == 1, "box": Box(*region.box), "strokes": strokes}[kind]
    with vseg.edit(run) as editor:
        assert editor.add(3, mark) == 1
    assert min(overlap(a == 1, b == 1) for a, b in zip(masks(run), truth, strict=True)) > 0.75
    assert [obj.motion[0] for obj in rows(run, 1)] == pytest.approx([3] * 8, abs=0.7)


def test_a_correction_changes_one_object_between_its_anchors(run, truth):
    others = rows(run, 2)
    with vseg.edit(run) as editor:
        for frame in (1, 6):
            editor.correct(1, frame, truth[frame] == 1, follow=False)
        before = files(run)
        editor.correct(1, 3, np.roll(truth[3] == 1, 6, axis=0))
        assert editor.lives()[1].anchors == (1, 3, 6)
    changed = {name for name, content in files(run).items() if content != before[name]}
    assert {"4.png", "5.png"} <= changed <= {"3.png", "4.png", "5.png", "6.png", "objects.csv"}
    assert np.array_equal(masks(run)[3] == 1, np.roll(truth[3] == 1, 6, axis=0))
    assert np.array_equal(masks(run) == 2, np.equal(truth, 2))
    assert rows(run, 2) == others


def test_the_key_frames_of_propagate_are_anchors(frame_folder, truth, tmp_path):
    run = vseg.save(vseg.propagate(frame_folder, {2: truth[2]}), tmp_path / "run").path
    before = masks(run)
    with vseg.edit(run) as editor:
        editor.correct(1, 5, Brush([(55, 30), (55, 60)], radius=12, erase=True))
    assert np.array_equal(masks(run)[:3], before[:3])
    assert not np.array_equal(masks(run)[6], before[6])


def test_pixels_are_taken_from_another_object_only_when_asked(run, truth):
    with vseg.edit(run) as editor:
        editor.correct(2, 7, truth[7] == 2, follow=False)
        editor.correct(1, 3, truth[3] > 0)
        assert np.array_equal(masks(run) == 2, np.equal(truth, 2))
        with pytest.raises(VsegError, match="belongs to other objects"):
            editor.add(3, truth[3] == 2)
        new = editor.add(3, truth[3] == 2, take=True)
    after = masks(run)
    assert overlap(after[:7] == new, np.equal(truth[:7], 2)) > 0.8
    assert np.array_equal(after[7] == 2, truth[7] == 2)


def test_masks_beyond_a_loss_stay_only_if_they_were_on_the_object(run, truth, monkeypatch):
    follow = Solver.follow

    def losing(*arguments):
        for frame in follow(*arguments):
            yield frame if frame.index < 5 else replace(frame, labels=0 * frame.labels, objects=())

    monkeypatch.setattr(Solver, "follow", losing)
    with vseg.edit(run) as editor:
        editor.correct(1, 3, DAB)
        assert np.array_equal(masks(run)[5:], truth[5:])
        editor.correct(1, 3, np.roll(truth[3] == 1, 50, axis=0))
        assert not (masks(run)[5:] == 1).any()


def test_split_merge_and_delete(run, truth):
    with vseg.edit(run) as editor:
        assert editor.split(1, 5) == 3
        assert [life.frames for life in editor.lives().values()][::2] == [
            (0, 1, 2, 3, 4),
            (5, 6, 7),
        ]
        editor.correct(1, 2, truth[2] == 1, take=True)
        assert np.array_equal(masks(run)[5:] == 3, np.equal(truth[5:], 1))
        editor.undo()
        editor.merge(1, 3)
        assert np.array_equal(masks(run), truth)
        assert editor.lives()[1].anchors == ()
        editor.merge(2, 1)
        assert np.array_equal(masks(run), 2 * np.greater(truth, 0))
        editor.delete(2, first=6)
        editor.correct(2, 4, truth[4] == 2)
        assert masks(run).any((1, 2)).tolist() == [True] * 6 + [False] * 2
        editor.delete(2)
        assert not masks(run).any()
        assert editor.lives() == {}


def test_a_name_stays_text_and_survives_corrections(run):
    name = '=HYPERLINK("x"), <b>ü</b>\n'
    with vseg.edit(run) as editor:
        editor.rename(1, name)
        editor.correct(1, 2, DAB)
    assert {obj.name for obj in rows(run, 1)} == {name}
    assert {obj.name for obj in rows(run, 2)} == {None}


def test_undo_and_redo_restore_every_byte_even_after_reopening(run):
    edits = [
        lambda editor: editor.correct(1, 3, DAB),
        lambda editor: editor.rename(2, "crate"),
        lambda editor: editor.split(2, 4),
        lambda editor: editor.merge(1, 3),
        lambda editor: editor.delete(1),
    ]
    states = [files(run)]
    with vseg.edit(run) as editor:
        for each in edits:
            each(editor)
            states.append(files(run))
    with vseg.edit(run) as editor:
        for state in states[-2::-1]:
            editor.undo()
            assert files(run) == state
        with pytest.raises(VsegError, match="nothing to undo"):
            editor.undo()
        for state in states[1:]:
            editor.redo()
            assert files(run) == state
        editor.undo()
        editor.rename(1, "ball")
        with pytest.raises(VsegError, match="nothing to redo"):
            editor.redo()


def test_the_history_is_bounded(run, monkeypatch):
    monkeypatch.setattr(saving, "HISTORY_LENGTH", 2)
    with vseg.edit(run) as editor:
        for name in "abcdef":
            editor.rename(1, name)
        editor.undo()
        editor.undo()
        assert (editor.lives()[1].name, editor.journal.done) == ("d", ())
    assert len(list(run.glob("edits/history/*"))) <= 3


def test_deferred_passes_pause_resume_and_cancel(run, truth):
    with vseg.edit(run, defer=True) as editor:
        editor.delete(1)
        id = editor.add(2, truth[2] == 1)
        assert editor.lives()[id].frames == (2,)
        editor.resume(until=lambda: editor.progress.frame == 4)
        assert editor.lives()[id].frames == (2, 3, 4)
        editor.rename(id, "ball")
    with vseg.edit(run, defer=True) as editor:
        editor.resume(until=lambda: editor.progress.frame == 1)
        editor.cancel()
        editor.resume()
    assert [obj.name for obj in rows(run, id)] == ["ball"] * 7
    assert not (masks(run)[0] == id).any()


KILLED_WHILE_SAVING = """
import os, pathlib, signal, sys
import vseg

editor = vseg.edit(sys.argv[1])
editor.rename(2, "confirmed")
move = pathlib.Path.replace
def move_and_die(path, target):
    move(path, target)
    if sys.argv[2] in str(target):
        os.kill(os.getpid(), signal.SIGKILL)
pathlib.Path.replace = move_and_die
editor.delete(1)
"""


@pytest.mark.parametrize(("moment", "ids"), [(".vseg-part/masks", {1, 2}), ("run/masks", {2})])
def test_a_kill_leaves_the_run_whole_and_loses_nothing_confirmed(run, moment, ids):
    process = subprocess.run([sys.executable, "-c", KILLED_WHILE_SAVING, run, moment], check=False)
    assert process.returncode == -signal.SIGKILL
    assert all(set(np.unique(labels)) == {0, *ids} for labels in masks(run))
    with vseg.edit(run) as editor:
        assert editor.lives()[2].name == "confirmed"
        editor.undo()
    assert set(np.unique(masks(run))) == {0, 1, 2}


def test_closing_draws_the_overlay_anew(run):
    before = (run / "overlay.mp4").read_bytes()
    with vseg.edit(run) as editor:
        editor.delete(1)
    assert (run / "overlay.mp4").read_bytes() != before
    with pytest.raises(VsegError, match="closed"):
        editor.delete(2)


def test_a_part_of_a_clip_of_arrays_with_large_ids(perfect, scene, truth, tmp_path):
    run = vseg.save(perfect(ids=(1, 254), first=2, last=6), tmp_path / "run").path
    with vseg.edit(run, input=iter(scene)) as editor:
        editor.delete(1)
        assert editor.add(4, truth[4] == 1) == 256
        assert editor.lives()[256].frames == (2, 3, 4, 5, 6)
    assert overlap(masks(run) == 256, np.equal(truth[2:7], 1)) > 0.8


def test_a_run_has_one_writer(run, perfect, frame_folder):
    with vseg.edit(run):
        with pytest.raises(VsegError, match="another"):
            vseg.edit(run)
        with pytest.raises(VsegError, match="another"):
            vseg.save(perfect(frame_folder), run, overwrite=True)


def test_a_new_run_in_the_folder_does_not_inherit_the_edits(run, perfect, frame_folder):
    with vseg.edit(run) as editor:
        editor.delete(1)
    with vseg.edit(vseg.save(perfect(frame_folder), run, overwrite=True)) as editor:
        assert editor.journal.done == ()
    assert not (run / "edits").exists()


def test_the_users_files_among_the_edits_outlast_editing_and_overwriting(
    run, perfect, frame_folder
):
    def edit_twice():
        with vseg.edit(run) as editor:
            editor.delete(1)
            editor.undo()
            editor.delete(2)
            editor.rename(1, "cat")

    edit_twice()
    names = ["notes.txt", "history/3/masks/mine.png", "history/4/objects.csv", "history/2nd/a"]
    mine = {run / "edits" / name for name in names}
    for path in mine:
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")
    for _ in range(2):
        vseg.save(perfect(frame_folder), run, overwrite=True)
        assert {path for path in (run / "edits").rglob("*") if path.is_file()} == mine
        edit_twice()
    assert {path.read_text() for path in mine} == {"mine"}


def test_overwriting_spares_a_journal_that_is_not_an_editors(run, perfect, frame_folder):
    (run / "edits").mkdir()
    (run / "edits/journal.json").write_text('{"monday": "rain"}')
    vseg.save(perfect(frame_folder), run, overwrite=True)
    assert (run / "edits/journal.json").exists()


def test_a_name_is_read_back_whole_or_refused(run, perfect, frame_folder, tmp_path):
    longest = "=" * 131_071
    with vseg.edit(run) as editor:
        editor.rename(1, longest)
        with pytest.raises(VsegError, match="name of object 1 has more than"):
            editor.rename(1, longest + "=")
    assert vseg.open_run(run)[0].objects[0].name == longest
    with pytest.raises(VsegError, match="name of object 1 has more than"):
        vseg.save(perfect(frame_folder, name=longest + "="), tmp_path / "other")


def test_a_run_of_the_first_release_can_be_edited(tmp_path):
    run = shutil.copytree(Path(__file__).parents[1] / "released/0.1.0", tmp_path / "old") / "run"
    before, labels = files(run), masks(run)
    with vseg.edit(run) as editor:
        editor.correct(labels[3].max(), 3, Brush([(2, 2)], radius=2))
        assert masks(run)[3, 2, 2] == labels[3].max() != labels[3, 2, 2]
        editor.undo()
    assert files(run) == before


def test_what_a_user_has_put_in_the_run_is_not_lost(run):
    (run / "overlay.mp4").write_text("mine")
    with vseg.edit(run) as editor:
        editor.delete(1)
    assert (run / "overlay.mp4").read_text() == "mine"
    table = run / "objects.csv"
    table.write_text(table.read_text().replace("\n", ",note\n"))
    with pytest.raises(VsegError, match="columns that were added"):
        vseg.edit(run)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda e: e.correct(9, 0, DAB), "no object 9"),
        (lambda e: e.correct(1, 8, DAB), "no frame 8; it has 0 to 7"),
        (lambda e: e.correct(1, 0, np.ones((10, 20), bool)), "size 20x10"),
        (lambda e: e.add(0, Box(500, 0, 10, 10)), "outside"),
        (lambda e: e.add(0, Brush([(500, 0)], 3)), "covers nothing"),
        (lambda e: e.add(0, Brush([(float("nan"), 0)], 3)), "pairs of x and y"),
        (lambda e: e.add(0, Brush([(5, 5)], -1)), "radius"),
        (lambda e: e.add(0, Strokes([])), "draw a stroke"),
        (lambda e: e.add(0, Clicks([(5, 5)])), "refine"),
        (lambda e: e.merge(1, 1), "itself"),
        (lambda e: e.split(1, 0), "before frame 0"),
        (lambda e: e.rename(1, 5), "must be text"),
        (lambda e: e.set_shapes([Shape("a", ((0, 0), (1, 1)))] * 2), "name of its own"),
    ],
)
def test_a_bad_edit_is_refused_and_changes_nothing(run, edit, message):
    before = files(run)
    with vseg.edit(run) as editor, pytest.raises(VsegError, match=message):
        edit(editor)
    assert files(run) == before
    assert not (run / "edits").exists()


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("journal.json", "{", "damaged"),
        ("journal.json", json.dumps({"version": 2}), "newer vseg"),
        ("history", "mine", "did not write"),
    ],
)
def test_a_strange_edits_folder_is_refused(run, name, text, message):
    (run / "edits").mkdir()
    (run / "edits" / name).write_text(text)
    with pytest.raises(VsegError, match=message):
        vseg.edit(run)


def test_frames_come_in_any_order(run, frame_folder):
    with vseg.edit(run) as editor:
        for index in (5, 4, 7, 0):
            assert np.array_equal(
                editor.image(index), Image.open(frame_folder / f"{index + 1}.png")
            )
