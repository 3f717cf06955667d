import hashlib
import json
import pickle

import numpy as np
import pytest

import vseg
from vseg import VsegError
from vseg._core.recognition import DESCRIPTOR_LENGTH, FEATURE_LENGTH
from vseg.recognition import classes, model_file, sampling
from vseg.recognition.crops import ObjectCrop
from vseg.recognition.features import Projection
from vseg.recognition.signatures import ATOMS, signature


def forged(path, *, start=b"", end=b"", **changes):
    """A file with a right digest, as a stranger could make it."""
    version, header, body = path.read_bytes()[:-32].split(b"\n", 2)
    body = start + body[len(start) : len(body) - len(end)] + end
    content = b"\n".join([version, json.dumps(json.loads(header) | changes).encode(), body])
    return content + hashlib.sha256(content).digest()


FAULTS = {
    "cut short": lambda path: path.read_bytes()[:-1000],
    "one bit": lambda path: path.read_bytes().replace(b"ball", b"call", 1),
    "empty": lambda path: b"",
    "a pickle": lambda path: pickle.dumps({"names": ["ball"]}),
    "a huge count": lambda path: forged(path, exemplars=10**30),
    "a negative count": lambda path: forged(path, portraits=-1),
    "a small count": lambda path: forged(path, exemplars=5),
    "no names": lambda path: forged(path, names=[]),
    "an escape code": lambda path: forged(path, names=["ball", "\x1b[2J"]),
    "not a number": lambda path: forged(path, start=np.float32("nan").tobytes()),
    "a label without a class": lambda path: forged(path, end=b"\x03"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_damaged_model_is_refused(model_path, tmp_path, fault):
    (tmp_path / "bad").write_bytes(FAULTS[fault](model_path))
    with pytest.raises(VsegError, match=r"bad: .*damaged.*learn"):
        vseg.open_model(tmp_path / "bad")


def test_forging_alone_does_no_damage(model_path):
    assert forged(model_path) == model_path.read_bytes()


def test_a_newer_format_asks_for_an_upgrade(cli, frame_folder, tmp_path):
    (tmp_path / "new").write_bytes(b"vseg-model 2\nanything")
    status, _, err = cli("segment", frame_folder, "--names", tmp_path / "new", "-o", tmp_path / "o")
    assert (status, "upgrade vseg" in err, (tmp_path / "o").exists()) == (1, True, False)


def test_saving_replaces_only_a_model_and_only_on_request(model, tmp_path):
    model.save(tmp_path / "model")
    with pytest.raises(VsegError, match="--overwrite"):
        model.save(tmp_path / "model")
    model.save(tmp_path / "model", overwrite=True)
    (tmp_path / "clip.mp4").write_bytes(b"precious")
    with pytest.raises(VsegError, match="will not replace"):
        model.save(tmp_path / "clip.mp4", overwrite=True)
    assert (tmp_path / "clip.mp4").read_bytes() == b"precious"


def test_the_largest_model_can_be_opened(tmp_path):
    names = [f"{number:\U0001f415>200}" for number in range(classes.MOST_CLASSES)]
    layout = model_file._layout(len(names), 2 * sampling.MOST_EXEMPLARS, 2 * sampling.MOST_VIEWS)
    arrays = {name: np.ones(shape, dtype) for name, (dtype, shape) in layout.items()}
    model_file.write(tmp_path / "model", names, arrays)
    assert vseg.open_model(tmp_path / "model").names == tuple(names)


def test_features_and_signatures_mean_what_they_did_in_stored_models():
    def pattern(*shape):
        return np.sin(np.arange(np.prod(shape)) ** 1.5).reshape(shape).astype(np.float32)

    projection = Projection(pattern(DESCRIPTOR_LENGTH), pattern(DESCRIPTOR_LENGTH, FEATURE_LENGTH))
    lab = np.round(128 + 90 * pattern(6, 6, 3)).astype(np.uint8).repeat(5, 0).repeat(5, 1)
    portrait = ObjectCrop(lab, np.array([[4, 6], [15, 14], [25, 20]], np.int32))
    vector = signature(portrait, portrait.features(projection), pattern(ATOMS, FEATURE_LENGTH) / 4)
    features = projection.features(lab, portrait.points)
    digests = [each.ravel() @ pattern(each.size) for each in (features, vector)]
    assert digests == pytest.approx([-89.666, 0.034547], rel=1e-3)
