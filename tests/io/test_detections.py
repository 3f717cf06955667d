import json

import numpy as np
import pytest

from vseg import VsegError
from vseg.io import open_source
from vseg.io.detections import as_detections, open_detections
from vseg.io.video_writer import VideoWriter

SHAPE = (120, 160)
# Frame 1 has no box, nor has any after frame 2.
BOXES = {0: [[16, 12, 48, 60], [80, 30, 120, 90]], 2: [[20, 15, 52, 63]]}
SCORES = {0: [0.875, 0.5], 2: [0.25]}
MOT = """\
1,-1,17,13,32,48,0.875,-1,-1,-1
1,-1,81,31,40,60,0.5,-1,-1,-1
3,-1,21,16,32,48,.25,-1,-1,-1
"""
YOLO = {
    0: "0 0.2 0.3 0.2 0.4 0.875\n1 0.625 0.5 0.25 0.5 0.5\n",
    2: "0 0.225 0.325 0.2 0.4 0.25\n",
}


@pytest.fixture(scope="module")
def video(scene, tmp_path_factory):
    path = tmp_path_factory.mktemp("detections") / "walk.mp4"
    with VideoWriter(path, 25) as writer:
        for image in scene:
            writer.write(image)
    return path


def read(detections, clip, **selection):
    source = open_source(clip, **selection)
    lookup = open_detections(detections, source)
    found = {frame.index: lookup.at(frame.index, SHAPE) for frame in source}
    lookup.check_end(max(found))
    return {index: each for index, each in found.items() if each is not None}


def check(found, classes=None, scores=SCORES):
    assert found.keys() == BOXES.keys()
    for index, each in found.items():
        assert each.boxes.dtype == np.float32
        np.testing.assert_allclose(each.boxes, BOXES[index], atol=1e-3)
        np.testing.assert_allclose(each.scores, scores[index] if scores else 1)
    assert found[0].classes == classes


def write(path, text):
    path.parent.mkdir(exist_ok=True, parents=True)
    path.write_bytes(text.encode())
    return path


def write_yolo(folder, name, labels=YOLO):
    for index, text in labels.items():
        write(folder / name(index), text)
    return folder


def coco_results(image_id):
    return [
        {"image_id": image_id(index), "category_id": place + 1, "score": score}
        | {"bbox": [x0, y0, x1 - x0, y1 - y0]}
        for index, boxes in BOXES.items()
        for place, ((x0, y0, x1, y1), score) in enumerate(zip(boxes, SCORES[index], strict=True))
    ]


def as_numpy_saves(text):
    return "".join(
        " ".join(f"{float(cell):.18e}" for cell in line.split(",")) + "\n"
        for line in text.splitlines()
    )


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace("\n", "\r\n\r\n"),
        lambda text: text.replace(",", ", "),
        lambda text: text.replace(",", "\t"),
        lambda text: text.replace(",", ";").replace(".", ","),
        lambda text: text.replace(",", " ").replace(".", ","),
        lambda text: "Camera 3,,,,,,,,,\n" + text,
        lambda text: "Frame,ID,bb_left,bb_top,bb_width,bb_height,Score,x,y,z\n" + text,
        lambda text: "".join(np.roll(text.splitlines(keepends=True), 1)),
        as_numpy_saves,
    ],
)
def test_mot_text_as_people_save_it(saved, scene, tmp_path):
    check(read(write(tmp_path / "det.txt", saved(MOT)), scene))


def test_mot_classes_and_scores(scene, tmp_path):
    rows = ["1,1,17,13,32,48,{},1,1", "1,2,81,31,40,60,{},2,0.5", "3,1,21,16,32,48,{},1,1"]
    path = write(tmp_path / "gt.txt", "\n".join(rows).format(-1, -1, -1))
    check(read(path, scene), ("1", "2"), scores=None)
    write(tmp_path / "labels.txt", "person\nchien\n")
    write(path, "\n".join(rows).format(3, 1, -1))
    check(read(path, scene), ("person", "chien"), {0: [1, 0.75], 2: [0.5]})


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("2,-1,17,13,wide,48,1,-1,-1,-1", "line 4: width must be a number, not 'wide'"),
        ("2,-1,17,13", "line 4: 4 values"),
        ("2,-1,17,,32,48,1,-1,-1,-1", "line 4: a value is missing"),
        ("2,-1,17,13,-32,48,1,-1,-1,-1", "line 4: the box has a negative"),
        ("2.5,-1,17,13,32,48,1,-1,-1,-1", "line 4: frame must be a whole number"),
        ("0,-1,17,13,32,48,1,-1,-1,-1", "line 4: MOT text counts frames from 1"),
        ("9,-1,17,13,32,48,1,-1,-1,-1", "line 4: its frame is beyond the 8 frames"),
        ("2,-1,400,13,32,48,1,-1,-1,-1", "line 4: the box is empty or outside the 160x120"),
    ],
)
def test_a_bad_mot_row_is_named(row, message, scene, tmp_path):
    with pytest.raises(VsegError, match=f"det.txt: {message}"):
        read(write(tmp_path / "det.txt", MOT + row), scene)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,-1,x,13,32,48,1,-1,-1,-1\n" + MOT, "line 1: left must be a number"),
        ("1,-1,17\n" + MOT, "line 1: too few values"),
        ("frame,id,x1,y1,x2,y2\n1,1,10,10,50,50\n", "line 1: no column is named left"),
        ("1,1,0.1,0.2,0.3,0.4\n", "line 1: the boxes are fractions"),
        ("", "holds no detections"),
    ],
)
def test_what_is_not_mot_text_is_refused(text, message, scene, tmp_path):
    with pytest.raises(VsegError, match=message):
        read(write(tmp_path / "det.txt", text), scene)


def test_a_rare_box_outside_the_frame_is_left_out(scene, tmp_path):
    text = MOT + "4,-1,150,100,40,40,1,-1,-1,-1\n" * 9 + "5,-1,400,13,32,48,1,-1,-1,-1\n"
    found = read(write(tmp_path / "det.txt", text), scene)
    assert list(found) == [0, 2, 3]
    assert found[3].boxes[0].tolist() == [149, 99, 189, 139]


def test_frames_beyond_a_video_are_refused_before_it_is_read(video, tmp_path):
    path = write(tmp_path / "det.txt", MOT + "9,-1,17,13,32,48,1,-1,-1,-1")
    with pytest.raises(VsegError, match="line 4: its frame is beyond the 8 frames"):
        open_detections(path, open_source(video, last=3))


def test_a_range_keeps_the_clips_own_indices(video, tmp_path):
    path = write(tmp_path / "det.txt", MOT + "8,-1,17,13,32,48,1,-1,-1,-1")
    assert list(read(path, video, first=1, last=3)) == [2]


@pytest.mark.parametrize(
    "name",
    [
        lambda index: f"walk_{index + 1}.txt",
        lambda index: f"{index:05}.txt",
        lambda index: f"frame_{index:06}.txt",
        lambda index: f"{index + 1:04}.TXT",
        lambda index: f"walk_mp4-{index:04}_jpg.rf.9f3a{index}.txt",
    ],
)
def test_yolo_labels_of_a_video(name, video, tmp_path):
    check(read(write_yolo(tmp_path, name), video), ("0", "1"))


@pytest.mark.parametrize(("name", "frame"), [("walk_3", 2), ("00001", 1), ("00008", 7)])
def test_yolo_numbering_when_the_first_frame_has_no_file(name, frame, video, tmp_path):
    write(tmp_path / f"{name}.txt", YOLO[2])
    assert list(read(tmp_path, video)) == [frame]


def test_yolo_labels_go_by_the_names_of_a_folders_frames(frame_folder, tmp_path):
    labels = write_yolo(tmp_path / "set/labels", lambda index: f"{index + 1}.txt")
    write(labels / "._1.txt", "\0\5")
    write(tmp_path / "set/data.yaml", "names:\n  0: no\n  1: 'Müller: dog'\n")
    check(read(tmp_path / "set", frame_folder), ("no", "Müller: dog"))
    write(labels / "classes.txt", "cat\r\ndog\r\n")
    check(read(labels, frame_folder), ("cat", "dog"))
    write(labels / "9.txt", YOLO[2])
    with pytest.raises(VsegError, match=r"9\.txt names no frame"):
        read(labels, frame_folder)


def test_yolo_labels_of_other_videos_are_left_out(video, tmp_path):
    write_yolo(tmp_path, lambda index: f"walk_{index + 1}.txt")
    write(tmp_path / "run_2.txt", YOLO[2])
    check(read(tmp_path, video), ("0", "1"))


@pytest.mark.parametrize("polygon", [False, True])
@pytest.mark.parametrize("scored", [False, True])
@pytest.mark.parametrize("tracked", [False, True])
def test_every_kind_of_yolo_line(polygon, scored, tracked, scene, tmp_path):
    def lines(index):
        for place, box in enumerate(BOXES[index]):
            x0, y0, x1, y1 = np.divide(box, [160, 120] * 2)
            centred = [(x0 + x1) / 2, (y0 + y1) / 2, x1 - x0, y1 - y0]
            shape = [x0, y0, x1, y0, x1, y1] if polygon else centred
            yield [place, *shape, *[SCORES[index][place]] * scored, *[place + 1] * tracked]

    texts = {i: "\n".join(" ".join(map(str, line)) for line in lines(i)) for i in BOXES}
    found = read(write_yolo(tmp_path, "{}.txt".format, texts), scene)
    check(found, ("0", "1"), SCORES if scored else None)


def test_yolo_poses_give_their_boxes(scene, tmp_path):
    write(tmp_path / "0.txt", "0 0.2 0.3 0.2 0.4" + " 0.2 0.3 0.9" * 17 + " 0.5")
    found = read(tmp_path, scene)[0]
    np.testing.assert_allclose([*found.boxes[0], *found.scores], [*BOXES[0][0], 0.5], atol=1e-3)


@pytest.mark.parametrize(
    ("name", "line", "message"),
    [
        ("1.txt", "0 0.5 0.5 0.1", r"1\.txt: line 2: expected a class number"),
        ("1.txt", "0 32 36 32 48", r"1\.txt: line 2: YOLO boxes are fractions"),
        ("1.txt", "0 0.5 nan 0.1 0.1", r"1\.txt: line 2: a value is missing"),
        ("20.txt", "0 0.5 0.5 0.1 0.1", r"20\.txt: line 2: its frame is beyond"),
        ("notes.txt", "", "notes.txt has neither"),
        ("02.txt", "", "name the same frame"),
    ],
)
def test_a_bad_yolo_line_is_named(name, line, message, scene, tmp_path):
    write(write_yolo(tmp_path, "{}.txt".format) / name, "\n" + line)
    with pytest.raises(VsegError, match=message):
        read(tmp_path, scene)


@pytest.mark.parametrize("image_id", [lambda i: i, lambda i: i + 1, lambda i: f"walk_{i + 1}"])
def test_coco_results(image_id, video, tmp_path):
    path = write(tmp_path / "results.json", json.dumps(coco_results(image_id)))
    check(read(path, video), ("1", "2"))


def test_a_coco_data_set_goes_by_file_names_and_its_own_size(frame_folder, tmp_path):
    annotations = coco_results(lambda index: 70 - index)
    for each in annotations:
        each["bbox"] = [value / 2 for value in each["bbox"]]
    images = [
        {"id": 70 - index, "file_name": f"img\\{index + 1}.jpg", "width": 80, "height": 60}
        for index in range(8)
    ]
    document = {
        "images": images,
        "annotations": annotations,
        "categories": [{"id": 2, "name": "犬"}, {"id": 1, "name": "cat"}],
    }
    path = write(tmp_path / "set.json", json.dumps(document))
    check(read(path, frame_folder), ("cat", "犬"))
    images[0] |= {"width": 60, "height": 80}
    with pytest.raises(VsegError, match="annotation 1: its image lies on its side"):
        read(write(path, json.dumps(document)), frame_folder)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"bbox": [1, 2, 3]}, "annotation 2: expected an image_id, a bbox"),
        ({"score": "high"}, "annotation 2: expected"),
        ({"image_id": 40}, "annotation 2: its frame is beyond"),
        ({"category_name": "\x1b[2J"}, "annotation 2: the class .* holds a control character"),
    ],
)
def test_a_bad_coco_annotation_is_named(change, message, scene, tmp_path):
    results = coco_results(lambda index: index + 1)
    results[1] |= change
    with pytest.raises(VsegError, match=message):
        read(write(tmp_path / "results.json", json.dumps(results)), scene)


@pytest.mark.parametrize(
    ("text", "message"), [("[\n{,]", "line 2: not valid JSON"), ("{}", "expected COCO's")]
)
def test_what_is_not_coco_is_refused(text, message, scene, tmp_path):
    with pytest.raises(VsegError, match=message):
        read(write(tmp_path / "results.json", text), scene)


def arrays():
    return {
        index: np.c_[boxes, SCORES[index], [0, 16][: len(boxes)]] for index, boxes in BOXES.items()
    }


def per_frame():
    return [arrays().get(index, None if index % 2 else []) for index in range(8)]


@pytest.mark.parametrize("given", [arrays, per_frame, lambda: iter(per_frame())])
def test_arrays(given, scene):
    check(read(given(), scene), ("0", "16"))


def test_an_iterator_is_read_as_needed_and_gives_frames_again(scene):
    values = iter(per_frame())
    lookup = open_detections(values, open_source(scene))
    assert [len(lookup.at(index, SHAPE)) for index in (2, 0, 2)] == [1, 2, 1]
    assert len(list(values)) == 5


def test_one_empty_box_does_not_stop_a_stream():
    assert len(as_detections([[5, 5, 5, 30], *BOXES[2]], SHAPE)) == 1
    with pytest.raises(VsegError, match="another size"):
        as_detections([[200, 5, 240, 30]] * 3, SHAPE)


def test_supervision_detections(scene):
    sv = pytest.importorskip("supervision")
    given = {
        index: sv.Detections(
            rows[:, :4],
            confidence=rows[:, 4],
            class_id=rows[:, 5].astype(int),
            data={"class_name": np.array(["person", "dog"][: len(rows)])},
        )
        for index, rows in arrays().items()
    }
    check(read(given | {1: sv.Detections.empty()}, scene), ("person", "dog"))
    bare = as_detections(sv.Detections(np.array(BOXES[0])), SHAPE)
    assert (bare.scores.tolist(), bare.classes) == ([1, 1], None)
    with pytest.raises(VsegError, match="an entry for each frame"):
        read(given[0], scene)


@pytest.mark.parametrize("wrap", [list, iter])
@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([None] * 3, "end after 3 frames"),
        ([None] * 8 + [BOXES[0]], "frame 8, box 0: its frame is beyond"),
        ([None, [[1, 1, 9, 9], [50, 50, 20, 20]]], "frame 1, box 1: the box has a negative"),
        ([np.ones((2, 3))], r"frame 0 must be .* ndarray \(2, 3\)"),
        (["a box"], "frame 0 must be"),
        ([[[1, 1, 9, 9, 80]]], "the score is not from 0 to 1"),
        ([[[0.1, 0.1, 0.4, 0.5]]], "fractions of the frame"),
    ],
)
def test_bad_arrays_are_named(wrap, values, message, scene):
    with pytest.raises(VsegError, match=message):
        read(wrap(values), scene)
