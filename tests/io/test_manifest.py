import pytest

from vseg import VsegError
from vseg.io.manifest import claimed_file, staged_folder


def fill(folder, names, overwrite=False, inputs=()):
    with staged_folder(folder, "test", names[:1], overwrite=overwrite, inputs=inputs) as staging:
        for name in names:
            (staging / name).write_text(name)


def write(path, text, overwrite=False, inputs=()):
    with claimed_file(path, overwrite=overwrite, inputs=inputs):
        path.write_text(text)


def test_overwriting_a_folder_removes_only_unchanged_results(tmp_path):
    fill(tmp_path, ["a", "b", "edited"])
    (tmp_path / "edited").write_text("mine")
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(VsegError, match="not empty"):
        fill(tmp_path, ["a"])
    with pytest.raises(VsegError, match="would replace this input"):
        fill(tmp_path, ["a"], overwrite=True, inputs=[tmp_path / "b"])
    for names in (["notes"], ["a", "edited"]):
        with pytest.raises(VsegError, match="did not write"):
            fill(tmp_path, names, overwrite=True)
    fill(tmp_path, ["a"], overwrite=True)
    shown = {path.name: path.read_text() for path in tmp_path.glob("[!.]*")}
    assert shown == {"a": "a", "edited": "mine", "notes": "mine"}


def test_a_failure_leaves_nothing(tmp_path):
    with pytest.raises(VsegError, match="cannot write"):
        fill(tmp_path / "out", ["a", "missing/b"])
    assert not any(tmp_path.iterdir())


def test_a_file_is_replaced_only_on_request_and_only_if_vseg_wrote_it(tmp_path):
    path = tmp_path / "tracks.txt"
    write(path, "first")
    with pytest.raises(VsegError, match="--overwrite"):
        write(path, "second")
    with pytest.raises(VsegError, match="would replace this input"):
        write(path, "second", overwrite=True, inputs=[path])
    write(path, "second", overwrite=True)
    path.write_text("mine")
    with pytest.raises(VsegError, match="did not write"):
        write(path, "third", overwrite=True)
    assert path.read_text() == "mine"
