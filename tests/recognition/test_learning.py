import sys
from dataclasses import replace

import numpy as np
import pytest

import vseg
from vseg import VsegError
from vseg.recognition import classes, sampling
from vseg.recognition.classes import Occurrence, gather_classes
from vseg.recognition.options import SamplingOptions


@pytest.fixture
def saved(perfect, frame_folder, tmp_path):
    """A run with an input on disk."""
    return vseg.save(perfect(frame_folder, last=2), tmp_path / "out").path


def test_objects_with_one_name_form_one_class(run):
    found, _ = gather_classes([run, run, run], [{2: "box"}, " box ", None])
    assert {name: {(s.run, s.id) for s in seen} for name, seen in found.items()} == {
        "yard/1:1": {(0, 1)},
        "box": {(0, 2), (1, 1), (1, 2)},
        "yard/3:1": {(2, 1)},
        "yard/3:2": {(2, 2)},
    }


def test_unnamed_objects_can_be_left_out(run):
    assert list(gather_classes([run], [{2: "box"}], only_named=True)[0]) == ["box"]
    with pytest.raises(VsegError, match="none has a name"):
        vseg.learn([run], only_named=True)


def test_a_full_model_keeps_the_named_objects_and_says_so(run, scene, monkeypatch):
    monkeypatch.setattr(classes, "MOST_CLASSES", 1)
    with pytest.warns(UserWarning, match="1 unnamed"):
        assert vseg.learn([run], names={2: "box"}, inputs=[scene]).names == ("box",)
    with pytest.raises(VsegError, match="not 2 names"):
        vseg.learn([run], names={1: "ball", 2: "box"})


@pytest.mark.parametrize(("count", "runs"), [(1, 1), (100, 1), (100, 3000)])
def test_the_sample_is_bounded_however_much_was_seen(count, runs):
    seen = [Occurrence(frame % runs, frame, 1, 10**6) for frame in range(3000)]
    plan = sampling.plan_views([seen] * count, SamplingOptions())
    views = [view for each in plan.values() for view in each]
    for part in ([v for v in views if v.label], [v for v in views if not v.label]):
        assert len(part) <= sampling.MOST_VIEWS
        assert sum(view.exemplars for view in part) <= sampling.MOST_EXEMPLARS
    assert {view.label for view in views} == set(range(count + 1))


def test_any_number_of_threads_learns_the_same_file(run, scene, model_path, tmp_path):
    vseg.learn([run.path], names=[{1: "ball", 2: "box"}], inputs=[scene], threads=5).save(
        tmp_path / "again"
    )
    assert (tmp_path / "again").read_bytes() == model_path.read_bytes()


@pytest.mark.parametrize("region", [np.s_[:], np.s_[7, 9]], ids=["whole frame", "one pixel"])
def test_extreme_masks_in_blank_frames_give_a_working_model(perfect, tmp_path, region):
    frame = next(perfect())
    image, labels = np.zeros((40, 40, 3), np.uint8), np.zeros((40, 40), np.int32)
    labels[region] = 1
    objects = (replace(frame.objects[0], box=(0, 0, 40, 40)),)
    run = vseg.save([replace(frame, image=image, labels=labels, objects=objects)], tmp_path / "r")
    vseg.learn(run, inputs=[[image, image]]).save(tmp_path / "model")
    assert not next(vseg.find(tmp_path / "model", frame.image)).objects


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ({7: "cat"}, "no object 7"),
        ("Unknown", "another name"),
        (" ", "must be text"),
        ("a\x1b[2J", "control character"),
        (["a", "b"], "one entry for each"),
    ],
)
def test_bad_names_are_refused(run, names, message):
    with pytest.raises(VsegError, match=message):
        vseg.learn([run], names=names)


def test_runs_that_cannot_teach_are_refused(perfect, tmp_path):
    empty = (replace(frame, labels=frame.labels * 0, objects=()) for frame in perfect())
    with pytest.raises(VsegError, match=r"no objects.*propagate"):
        vseg.learn([vseg.save(empty, tmp_path / "empty")])
    with pytest.raises(VsegError, match=r"vseg\.save"):
        vseg.learn(perfect())
    with pytest.raises(VsegError, match="no runs"):
        vseg.learn([])


def test_a_missing_extra_is_named(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn", None)
    with pytest.raises(VsegError, match=r"learn extra: pip install scikit-learn"):
        vseg.learn([run])


def test_the_command_follows_a_moved_input_and_names_objects(cli, saved, frame_folder, tmp_path):
    moved, model = frame_folder.rename(tmp_path / "moved"), tmp_path / "model"
    status, _, err = cli("learn", saved, "-o", model)
    assert (status, "has moved" in err, "--input" in err) == (1, True, True)
    names = ("--name", "2=Kiste = groß", "--name", "out=ball")
    assert cli("learn", saved, "-o", model, "--input", moved, *names)[0] == 0
    assert vseg.open_model(model).names == ("ball", "Kiste = groß")
    assert "--overwrite" in cli("learn", saved, "-o", model)[2]


def test_the_command_refuses_a_changed_input(cli, saved, frame_folder, tmp_path):
    (frame_folder / "2.png").write_bytes((frame_folder / "8.png").read_bytes())
    status, _, err = cli("learn", saved, "-o", tmp_path / "model")
    assert (status, "has changed" in err, (tmp_path / "model").exists()) == (1, True, False)


@pytest.mark.parametrize("name", ["dog", "1=dog", "elsewhere:1=dog"])
def test_the_command_refuses_a_name_for_no_certain_object(cli, saved, run, tmp_path, name):
    status, _, err = cli("learn", saved, run.path, "-o", tmp_path / "model", "--name", name)
    assert (status, f"--name {name}" in err) == (1, True)
