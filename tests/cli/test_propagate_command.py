import numpy as np
import pytest
from PIL import Image

import vseg
from vseg.evaluation import jaccard


@pytest.fixture
def mask_file(scene, tmp_path):
    def write(index):
        path = tmp_path / f"mask {index}.png"
        colours = np.array([(0, 0, 0), (255, 0, 0), (0, 0, 255)], np.uint8)
        Image.fromarray(colours[scene.render(index)[1]]).save(path)
        return path

    return write


def test_masks_and_boxes_in_several_frames(cli, scene, frame_folder, mask_file, tmp_path):
    keys = ["--mask", mask_file(0), "--mask", f"3:{mask_file(3)}"]
    keys += ["--box", "6:36,28,44,36", "--box", "6:86,70,36,30"]
    status, out, _ = cli("propagate", frame_folder, *keys, "-o", tmp_path / "out")
    assert status == 0
    assert "2 objects in 8 frames" in out and "key frame" in out
    run = vseg.open_run(tmp_path / "out")
    assert run.options["key_frames"] == [0, 3, 6]
    for frame, truth in zip(run, scene.truths(), strict=True):
        assert min(jaccard(frame.labels == id, truth == id) for id in (1, 2)) > 0.8


def test_scribbles_default_to_the_first_frame_read(cli, scene, frame_folder, tmp_path):
    strokes = np.zeros((120, 160), bool)
    strokes[41:43, 32:60] = True
    Image.fromarray(strokes).save(tmp_path / "strokes.png")
    arguments = ["--scribbles", tmp_path / "strokes.png", "--first", 2, "--model", "hierarchy"]
    assert cli("propagate", frame_folder, *arguments, "-o", tmp_path / "out")[0] == 0
    first = next(iter(vseg.open_run(tmp_path / "out")))
    assert first.index == 2
    assert jaccard(first.labels, scene.render(2)[1] == 1) > 0.85


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "--mask, --box, --click or --scribbles"),
        (["--click", "40,40"], "--refine sam2"),
        (["--box", "93,62,137,98"], "--box-xyxy"),
        (["--box-xyxy", "93,62,44,36"], "ends before it starts"),
        (["--box", "1,2,3"], "left,top,width,height"),
        (["--mask", "MASK", "--mask", "0:MASK"], "frame 0 has two files"),
        (["--mask", "MASK", "--box", "1,2,3,4"], "only one of"),
        (["--mask", "MASK", "--background", "MASK"], "needs --scribbles"),
        (["--mask", "99:MASK"], "key frame 99 is past the end"),
    ],
)
def test_mistakes_get_one_line_and_write_nothing(
    cli, frame_folder, mask_file, tmp_path, arguments, message
):
    arguments = [each.replace("MASK", str(mask_file(0))) for each in arguments]
    status, _, err = cli("propagate", frame_folder, *arguments, "-o", tmp_path / "out")
    assert status == 1
    assert message in err and err.count("\n") == 1
    assert not (tmp_path / "out").exists()
