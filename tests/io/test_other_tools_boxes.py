"""Labels as Ultralytics, CVAT, supervision, Roboflow and MOTChallenge write them."""

import json

import numpy as np
import pytest
from PIL import Image

from vseg import VsegError
from vseg.io import open_source
from vseg.io.detections import open_detections
from vseg.io.video_writer import VideoWriter

SHAPE, LENGTH = (120, 160), 40
CORNERS = [80, 30, 120, 90]
BOX = "0.625 0.5 0.25 0.5"
POLYGON = "0.5 0.25 0.5 0.75 0.6 0.7 0.75 0.75 0.7 0.25"


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    path = tmp_path_factory.mktemp("boxes") / "Gate 2.mp4"
    with VideoWriter(path, 25) as writer:
        for _ in range(LENGTH):
            writer.write(np.zeros((*SHAPE, 3), np.uint8))
    return path


@pytest.fixture
def read(video, tmp_path):
    """Writes files, and gives by frame the detections at `place`."""

    def detections(files, place="", clip=video):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            text = content if isinstance(content, str) else json.dumps(content)
            (tmp_path / name).write_text(text)
        lookup = open_detections(tmp_path / place, open_source(clip))
        return {index: each for index in range(LENGTH) if (each := lookup.at(index, SHAPE))}

    return detections


def labels(shapes):
    return {f"{index}.txt": f"0 {shape}\n" for index, shape in enumerate(shapes)}


def words(values):
    return " ".join(f"{value:g}" for value in np.ravel(values))


def check(found, scores, corners=CORNERS):
    np.testing.assert_allclose([each.scores[0] for each in found.values()], scores, rtol=1e-5)
    boxes = np.array([each.boxes[0] for each in found.values()])
    np.testing.assert_allclose(boxes, np.broadcast_to(corners, boxes.shape), atol=0.01)


def pose(count, *visibility):
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
    points = [(0.625 + 0.1 * np.cos(a), 0.5 + 0.2 * np.sin(a), *visibility) for a in angles]
    return f"{BOX} {words(points)}"


@pytest.mark.parametrize(
    "shape",
    [BOX, POLYGON, pose(17, 2), pose(17, 0.9), pose(17), pose(4, 1), pose(5, 0.3), pose(12)],
    ids=lambda shape: str(len(shape.split())),
)
@pytest.mark.parametrize(
    ("tails", "scores"),
    [
        (["", ""], [1, 1]),
        (["0.9", "1", "0"], [0.9, 1, 0]),
        (["0.15", "0.9 1", "1 1"], [0.15, 0.9, 1]),
        (["0.6 1", "0.7 1"], [0.6, 0.7]),
        (["0.6 0", "0.7 0"], [0.6, 0.7]),
        (["0.6 -1", "0.7 12"], [0.6, 0.7]),
        (["0", "0"], [1, 1]),
        (["", "0", "1"], [1, 1, 1]),
        (["2", "35"], [1, 1]),
    ],
    ids=str,
)
def test_scores_and_ids_after_every_shape(read, shape, tails, scores):
    check(read(labels(f"{shape} {tail}" for tail in tails)), scores)


@pytest.mark.parametrize(
    ("shape", "corners"),
    [
        ("0.25 0.5 0.5 0.5 0.5 1 0.25 1", [40, 60, 80, 120]),
        ("0.25 0 0.25 0.5 0.5 0.5 0.5 0", [40, 0, 80, 60]),
    ],
)
def test_a_vertex_on_the_frames_edge_is_no_id(read, shape, corners):
    check(read(labels([shape] * 2)), [1, 1], corners)


@pytest.mark.parametrize("points", [" 0.1 0.9 2" * 5, " 0.1 0.3 0.8" * 17], ids=len)
def test_key_points_may_lie_outside_their_box(read, points):
    check(read(labels([BOX + points] * 2)), [1, 1])


def test_an_empty_mask_among_polygons_is_left_out(read):
    assert list(read(labels([f"{POLYGON} 0.9 1", "0.8 1", f"{POLYGON} 0.9 1"]))) == [0, 2]


@pytest.mark.parametrize("width", [2, 3])
@pytest.mark.parametrize("count", [2, 4, 13, 17, 24])
def test_any_skeleton_anywhere_gives_its_box(read, count, width):
    random = np.random.default_rng(count)
    centres, sizes = random.uniform(0.2, 0.8, (20, 2)), random.uniform(0.05, 0.3, (20, 2))
    points = centres[:, None] + sizes[:, None] * random.uniform(-0.5, 0.5, (20, count, 2))
    points = np.dstack([points, random.uniform(0.5, 1, (20, count))])[..., :width]
    points[random.random((20, count)) < 0.2] = 0
    lines = np.c_[centres, sizes, points.reshape(20, -1), np.full(20, 0.75)]
    corners = np.c_[centres - sizes / 2, centres + sizes / 2] * [160, 120, 160, 120]
    check(read(labels(map(words, lines))), 0.75, corners)


@pytest.mark.parametrize("count", [3, 4, 5, 8, 19, 28])
@pytest.mark.parametrize("centre", [(0.5, 0.5), (0.2, 0.2), (0.8, 0.3)])
def test_polygons_of_one_length_are_no_poses(read, count, centre):
    angles = np.add.outer(np.linspace(0, 6, 20), np.linspace(0, 2 * np.pi, count, endpoint=False))
    points = centre + np.dstack([0.05 * np.cos(angles), 0.1 * np.sin(angles)])
    corners = np.c_[points.min(axis=1), points.max(axis=1)] * [160, 120, 160, 120]
    check(read(labels(map(words, points))), 1, corners)


def test_the_data_set_file_settles_a_doubt_about_key_points(read):
    lines = labels([f"{BOX} 0.6 0.4 0.65 0.6", *["0.5 0.5 0.5 0.5 0.6 0.6 0.7 0.6"] * 2])
    with pytest.raises(VsegError, match="polygons, or boxes with key points"):
        read(lines)
    assert read({"data.yaml": "names: [fly]"})[1].boxes.tolist() == [[80, 60, 112, 72]]
    assert read({"data.yaml": "kpt_shape: [2, 2]"})[1].boxes.tolist() == [[40, 30, 120, 90]]
    with pytest.raises(VsegError, match=r"kpt_shape in .*data\.yaml, 55 values .* has 8"):
        read({"data.yaml": "kpt_shape: [17, 3]"})


@pytest.mark.parametrize(
    ("name", "first"),
    [
        ("frame_{:06}", 0),
        ("Gate-2_MP4-{:04}_jpg.rf.Fa3", 0),
        ("Gate 2_{}", 1),
        ("gate_2_frame_{:04}", 1),
        ("img{:03}", 1),
    ],
)
def test_each_tools_first_frame(read, name, first):
    found = read({f"{name.format(number)}.txt": f"0 {BOX}" for number in (1, 30)})
    assert list(found) == [1 - first, 30 - first]


def test_ffmpegs_frames_count_from_one_in_cvats_form(read):
    found = read({f"frame_{number:06}.txt": f"0 {BOX}" for number in (1, LENGTH)})
    assert list(found) == [0, LENGTH - 1]


def test_roboflows_samples_are_not_taken_for_frames(read):
    with pytest.raises(VsegError, match="may count samples"):
        read({f"Gate-2_mp4-{number:04}_jpg.rf.a1.txt": f"0 {BOX}" for number in range(2)})


def test_label_studios_hashes_name_no_video(read):
    assert list(read({f"5e{n}fa0c1-{n:04}.txt": f"0 {BOX}" for n in range(3)})) == [0, 1, 2]


@pytest.mark.parametrize(
    ("folders", "beside"),
    [
        (
            ["labels/train", "labels/Validation"],
            {"train.txt": "a.png", "data.yaml": "names: [ant]"},
        ),
        (["obj_train_data"] * 2, {"train.txt": "data/a.png", "obj.names": "ant"}),
        (
            ["train/labels", "valid/labels"],
            {"README.roboflow.txt": "", "data.yaml": "names: [ant]"},
        ),
        (["train", "test"], {"train/_darknet.labels": "ant", "test/_darknet.labels": "ant"}),
    ],
)
def test_an_exported_data_set_is_read_from_its_root(read, folders, beside):
    files = {f"{folder}/frame_{n:06}.txt": f"0 {BOX}" for n, folder in enumerate(folders)}
    assert [each.classes for each in read(files | beside).values()] == [("ant",)] * 2


def coco(names, *changes, **more):
    """A box on each image, then one on the first for each change."""
    box = {"category_id": 1, "bbox": [80, 30, 40, 60], "image_id": 0}
    return {
        "set.json": {
            "images": [{"id": id, "file_name": name} for id, name in enumerate(names)],
            "annotations": [box | {"image_id": id} for id in range(len(names))]
            + [box | change for change in changes],
            **more,
        }
    }


@pytest.mark.parametrize(
    "name", ["yard_{}", "Gate 20_{}", "Gate 2_b_{}", "yard_mp4-{:04}_jpg.rf.a1", "yard-{:06}"]
)
def test_another_videos_labels_are_refused(read, name):
    stems = [name.format(number) for number in (1, 2, 30)]
    message = r"the labels are for '(yard|Gate 2.).*', not for 'Gate 2'"
    with pytest.raises(VsegError, match=message):
        read({f"{stem}.txt": f"0 {BOX}" for stem in stems})
    with pytest.raises(VsegError, match=message):
        read(coco([f"{stem}.jpg" for stem in stems]), "set.json")


def test_another_videos_labels_are_refused_for_its_frames(read, frame_folder, tmp_path):
    (tmp_path / "named").mkdir()
    for path in frame_folder.glob("*.png"):
        (tmp_path / f"named/gate_{path.name}").write_bytes(path.read_bytes())
    files = {"yard_1.txt": f"0 {BOX}"}
    assert list(read(files, clip=frame_folder)) == [0]
    with pytest.raises(VsegError, match="for 'yard', not for 'gate'"):
        read(files, clip=tmp_path / "named")
    with pytest.raises(VsegError, match="several videos"):
        read({"gate_2.txt": f"0 {BOX}"}, clip=frame_folder)


def test_a_coco_set_of_several_videos_gives_this_ones_boxes(read):
    assert list(read(coco(["yard.mp4/0.jpg", "Gate 2.mp4/0.jpg"]), "set.json")) == [0]
    files = coco(["a/1.jpg", "b/2.jpg", "b/1.jpg"], videos=[{"id": 7, "name": "clips/Gate 2.mp4"}])
    files["set.json"]["images"][1]["video_id"] = 7
    assert list(read(files, "set.json")) == [2]


def test_labels_of_a_longer_video_are_refused_though_no_box_is_beyond(read):
    with pytest.raises(VsegError, match=r"frame_000099\.txt is for a video of 100 frames or more"):
        read({"frame_000000.txt": f"0 {BOX}", "frame_000099.txt": ""})
    files = coco(["0.png"])
    files["set.json"]["images"].append({"id": 9, "file_name": "99.png"})
    with pytest.raises(VsegError, match=r"100 frames or more, and .* has 40"):
        read(files, "set.json")


def test_a_mot_sequence_states_its_length_and_size(read):
    info = "[Sequence]\nseqLength={}\nimWidth=320\nimHeight=240\n"
    files = {"det/det.txt": "1,-1,161,61,80,120,0.5", "seqinfo.ini": info.format(LENGTH)}
    check(read(files, "det/det.txt"), 0.5)
    for length in (20, 600):
        with pytest.raises(VsegError, match=rf"seqinfo\.ini is for a video of {length} frames"):
            read({"seqinfo.ini": info.format(length)}, "det/det.txt")


@pytest.mark.parametrize(
    ("written", "scores"),
    [
        *(([0.9, none, 0.05], [0.9, 1, 0.05]) for none in ("-1", "-1.00", "", "nan")),
        ([0, 0], [1, 1]),
        ([1, 0], [1, 0]),
        ([1.0001, 0.05], [1, 0.05]),
    ],
)
def test_a_missing_mot_score_changes_no_other(read, written, scores):
    rows = (f"{n},-1,81,31,40,60,{score},-1,-1,-1\n" for n, score in enumerate(written, 1))
    check(read({"det.txt": "".join(rows)}, "det.txt"), scores)


def test_a_trackers_mot_classes_count_from_zero(read):
    rows = "1,1,81,31,40,60,0.9,0,-1\n1,2,11,31,40,60,0.9,1,-1\n"
    found = read({"det.txt": rows, "classes.txt": "person\nbike\n"}, "det.txt")
    assert found[0].classes == ("person", "bike")


def test_a_missing_coco_score_changes_no_other(read):
    found = read(coco(["0.png"], {"score": -1}, {"score": 0.25}), "set.json")
    assert found[0].scores.tolist() == [1, 1, 0.25]


def test_cvats_rotated_box_is_enclosed(read):
    found = read(coco(["0.png"], {"attributes": {"rotation": 90.0}}), "set.json")
    np.testing.assert_allclose(found[0].boxes, [CORNERS, [70, 40, 130, 80]], atol=1e-3)


@pytest.mark.filterwarnings("error:.*crowds")
def test_supervisions_mask_with_a_hole_is_one_object(read, tmp_path):
    sv = pytest.importorskip("supervision")
    mask = np.zeros((1, *SHAPE), bool)
    mask[0, 30:90, 80:120] = True
    mask[0, 50:60, 90:100] = False
    ring = sv.Detections(np.array([CORNERS], float), mask, class_id=np.array([0]))
    image = str(tmp_path / "0.png")
    Image.new("RGB", SHAPE[::-1]).save(image)
    dataset = sv.DetectionDataset(["ring"], [image], {image: ring})
    dataset.as_coco(annotations_path=str(tmp_path / "set.json"))
    assert json.loads((tmp_path / "set.json").read_text())["annotations"][0]["iscrowd"]
    check(read({}, "set.json"), 1)


@pytest.mark.parametrize("segmentation", [[], {"counts": [0, 19200], "size": SHAPE}])
def test_a_real_crowd_is_left_out_with_a_warning(read, segmentation):
    crowd = {"iscrowd": 1, "bbox": [0, 0, 160, 120], "segmentation": segmentation}
    with pytest.warns(UserWarning, match="crowds are left out .* annotation 3"):
        found = read(coco(["0.png"], {"bbox": [5, 5, 20, 20], "iscrowd": "0"}, crowd), "set.json")
    assert len(found[0]) == 2
