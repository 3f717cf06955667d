import subprocess
import sys

import pytest

import vseg
from vseg.errors import VsegError
from vseg.refinement import RefineOptions, load_network
from vseg.refinement.weights import MODELS, SIZES, model_name, weights_folder


def test_without_refine_no_part_of_the_extra_is_imported():
    program = (
        "import sys, vseg; vseg.segment, vseg.propagate;"
        "sys.exit(any(name in sys.modules for name in ('torch', 'huggingface_hub')))"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


@pytest.mark.parametrize("options", [["--click", "9,9"], ["--box", "9,9,9,9", "--refine", "sam2"]])
def test_a_missing_extra_says_what_to_install(cli, frame_folder, tmp_path, monkeypatch, options):
    monkeypatch.setitem(sys.modules, "torch", None)
    status, _, err = cli("propagate", frame_folder, *options, "-o", tmp_path / "out")
    assert status == 1 and "sam extra: pip install" in err


@pytest.mark.parametrize(
    ("options", "message"),
    [({"refine": "sam"}, "must be 'sam2'"), ({"weights": "small"}, "add --refine sam2")],
)
def test_bad_options_are_named(scene, options, message):
    with pytest.raises(VsegError, match=message):
        vseg.segment(scene, **options)


def test_a_size_stands_for_its_name_on_the_hub():
    assert model_name("base-plus") == "facebook/sam2.1-hiera-base-plus"


def test_a_folder_without_safetensors_is_refused(tmp_path):
    (tmp_path / "config.json").write_text("{}")
    with pytest.raises(VsegError, match=r"must hold model\.safetensors"):
        weights_folder(tmp_path)


def test_every_size_is_pinned_to_a_commit():
    assert [len(bytes.fromhex(MODELS.revisions[model_name(size)])) for size in SIZES] == [20] * 4


def test_a_missing_folder_is_not_sought_on_the_hub():
    pytest.importorskip("huggingface_hub", reason="the sam extra is not installed")
    with pytest.raises(VsegError, match="no such folder; --weights takes tiny"):
        weights_folder("/no/such/folder")


@pytest.mark.parametrize("config", ["[]", '{"vision_config": 3}', "<html>"])
def test_a_foreign_configuration_is_named(sam2, tmp_path, config):
    (tmp_path / "config.json").write_text(config)
    (tmp_path / "model.safetensors").symlink_to(weights_folder(None) / "model.safetensors")
    with pytest.raises(VsegError, match="cannot be read as SAM 2"):
        load_network(RefineOptions(refine="sam2", weights=tmp_path))


def test_a_device_that_torch_does_not_see_is_refused(sam2):
    with pytest.raises(VsegError, match=r"no device 'cuda:99'.*cpu"):
        load_network(RefineOptions(refine="sam2", device="cuda:99"))


def test_weights_that_were_cut_short_are_named(sam2, tmp_path):
    for file in weights_folder(None).iterdir():
        with file.open("rb") as whole:
            (tmp_path / file.name).write_bytes(whole.read(100_000))
    with pytest.raises(VsegError, match="cannot be read as SAM 2"):
        load_network(RefineOptions(refine="sam2", weights=tmp_path))
