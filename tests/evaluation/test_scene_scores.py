import numpy as np
import pytest

from bench.scene_scores import score
from vseg.io.png import label_image


def row(*ids):
    return np.int32([ids])


def test_masks_are_scored_as_one_and_by_id(tmp_path):
    (tmp_path / "masks").mkdir()
    for index, truth in {0: row(1, 1, 0, 0, 0), 2: row(1, 1, 2, 2, 0)}.items():
        image = label_image(truth)
        image.putpixel((4, 0), 255)
        image.save(tmp_path / f"masks/{index:05}.png")
    results = [row(7, 7, 0, 0, 7), row(9, 9, 9, 9, 9), row(7, 7, 7, 0, 0)]
    expected = {"J": 87.5, "F": 1000 / 11, "id_J": 100 * (1 + 2 / 3) / 4, "ids": 2, "true": 2}
    assert score(tmp_path, results) == pytest.approx(expected)
    prompted = score(tmp_path, results, prompted=True)
    assert (prompted["J"], prompted["id_J"], prompted["true"]) == (100, 100, 1)


def test_a_match_with_an_unscored_box_counts_neither_way(tmp_path):
    rows = "frame,id,left,top,width,height,scored\n0,1,0,0,2,1,1\n0,2,2,0,2,1,0\n"
    (tmp_path / "boxes.csv").write_text(rows)
    assert score(tmp_path, [row(5, 5, 6, 6, 0)])["IDF1"] == 100
    assert score(tmp_path, [row(5, 5, 0, 0, 6)])["IDF1"] == pytest.approx(200 / 3)


def test_a_point_matches_a_mask_nearby(tmp_path):
    (tmp_path / "points.csv").write_text("frame,id,x,y\n0,1,5,0\n1,1,6,0\n")
    assert score(tmp_path, [row(3, *[0] * 9)] * 2)["IDF1"] == 50
