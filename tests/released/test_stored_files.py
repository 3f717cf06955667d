"""What releases stored opens whole. The expected values come from plain readers of the files."""

import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import vseg
from vseg.evaluation import jaccard

FIXTURES = Path(__file__).parent / "0.1.0"


@pytest.fixture(params=["demo scene", "real footage"])
def stored(request):
    if request.param == "demo scene":
        return FIXTURES
    return request.getfixturevalue("data") / "released/0.1.0"


def check_run(folder, release):
    record = json.loads((folder / "run.json").read_text())
    with (folder / "objects.csv").open(encoding="utf-8") as file:
        rows = list(csv.reader(file))[1:]
    run = vseg.open_run(folder)
    assert (record["vseg"], run.complete, run.command) == (release, True, "segment")
    assert (run.fps, run.options) == (record["fps"], record["options"])
    frames = list(run.frames())
    assert [(f.index, f.time) for f in frames] == list(enumerate(record["times"]))
    for frame in frames:
        with Image.open(folder / f"masks/{frame.index:05}.png") as mask:
            assert np.array_equal(frame.labels, mask)
    objects = [(frame, obj) for frame in frames for obj in frame.objects]
    assert len(rows) >= len(frames) >= 8
    for (frame, obj), (index, _, *numbers, name, score) in zip(objects, rows, strict=True):
        found = [obj.id, *obj.box, obj.area, *obj.centroid, *obj.motion, obj.moving, obj.confidence]
        assert (frame.index, found) == (int(index), [*map(float, numbers)])
        assert (obj.name, obj.score) == (name or None, float(score) if score else None)


def masks_in(folder):
    return {int(path.stem): np.array(Image.open(path)) for path in folder.glob("masks/*.png")}


def test_a_run_opens_whole(stored):
    check_run(stored / "run", "0.1.0")


def test_an_edited_run_opens_whole(data):
    check_run(data / "released/0.2.0/run", "0.2.0")


def test_stored_edits_are_undone_and_redone(data, tmp_path):
    stored = data / "released/0.2.0"
    copy = tmp_path / "copy"
    for path in filter(Path.is_file, stored.rglob("*")):  # Without their modes: it must be written.
        (target := copy / path.relative_to(stored)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, target)
    masks = masks_in(stored / "run")
    with vseg.edit(copy / "run", threads=1) as editor:
        titles = [edit.title for edit in editor.journal.done]
        assert titles == ["Add object 2", "Rename object 2", "Correct object 1"]
        assert editor.journal.anchors.frames == {1: {4}, 2: {2}}
        for number, names in ((3, [None, "crate"]), (2, [None, None]), (1, [None])):
            editor.undo()
            masks |= masks_in(stored / f"run/edits/history/{number}")
            np.testing.assert_equal(masks_in(copy / "run"), masks)
            assert [obj.name for obj in editor.objects(4)] == names
        for _ in titles:
            editor.redo()
    np.testing.assert_equal(masks_in(copy / "run"), masks_in(stored / "run"))
    assert (copy / "run/objects.csv").read_text() == (stored / "run/objects.csv").read_text()


def test_a_run_is_exported_and_can_be_replaced(tmp_path):
    copy = shutil.copytree(FIXTURES, tmp_path / "copy", ignore=shutil.ignore_patterns("*.vseg"))
    lines = vseg.export(copy / "run", "mot", tmp_path / "tracks.txt").read_text().splitlines()
    assert (len(lines), lines[0]) == (16, "1,1,37,17,52,54,0.9971,-1,-1,-1")
    frames = list(vseg.open_run(copy / "run").frames())[:2]
    assert len(vseg.save(frames, copy / "run", overwrite=True)) == 2
    assert len(list((copy / "run/masks").glob("*.png"))) == 2


def test_tracks_open_whole(stored):
    tracks = vseg.Tracks.read(stored / "tracks.npz")
    with np.load(stored / "tracks.npz") as arrays:
        assert arrays["vseg_tracks"] == 1
        assert len(tracks) > 100
        for name in set(arrays) - {"vseg_tracks"}:
            assert np.array_equal(getattr(tracks, name), arrays[name])


def test_a_model_opens_whole_and_finds_its_object(stored):
    model = vseg.open_model(next(stored.glob("*.vseg")))
    assert model.names == (("Étoile",) if stored == FIXTURES else ("Rex",))
    (found,) = vseg.find(model, stored / "clip.mp4", first=3, last=3, threads=1)
    assert [obj.name for obj in found.objects] == list(model.names)
    assert jaccard(found.labels, list(vseg.open_run(stored / "run"))[3].labels == 1) > 0.7
