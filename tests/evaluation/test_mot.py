import numpy as np
import pytest

import vseg

MEASURES = ("IDF1", "HOTA", "DetA", "AssA")


def write_rows(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    return path


def walker(id, frames, left=10, *tail):
    return [(frame, id, left, 10, 20, 40, *(tail or (1, -1, -1, -1))) for frame in frames]


def test_an_id_that_changes_half_way(evaluate, tmp_path):
    truth = write_rows(tmp_path / "gt.txt", walker(1, range(1, 9)))
    result = write_rows(tmp_path / "out.txt", walker(5, range(1, 5)) + walker(6, range(5, 9)))
    (scores,) = evaluate(result, truth)["clips"].values()
    assert scores == pytest.approx(
        {"objects": 1, "ids": 2, "IDF1": 0.5, "HOTA": 0.5**0.5, "DetA": 1, "AssA": 0.5}
    )
    assert evaluate(write_rows(result, []), truth)["mean"] == dict.fromkeys(MEASURES, 0)


def test_distractors_count_neither_way_unless_the_classes_are_the_users(evaluate, tmp_path):
    truth = write_rows(
        tmp_path / "gt.txt", walker(1, [1], 10, 1, 1, 1) + walker(2, [1], 90, 1, 7, 1)
    )
    both = write_rows(tmp_path / "both.txt", walker(1, [1]) + walker(2, [1], 90))
    one = write_rows(tmp_path / "one.txt", walker(1, [1]))
    assert [evaluate(result, truth)["mean"]["IDF1"] for result in (both, one)] == [1, 1]
    (tmp_path / "labels.txt").write_text("cat\ndog\n")
    assert [evaluate(result, truth)["mean"]["IDF1"] for result in (both, one)] == [1, 2 / 3]


def test_a_run_scores_as_its_own_export(cli, evaluate, perfect, tmp_path):
    run = vseg.save(perfect(ids=(4, 300)), tmp_path / "results/walk")
    vseg.export(run, "mot", tmp_path / "truth/walk/gt/gt.txt", ids=[4])
    write_rows(tmp_path / "truth/other/gt/gt.txt", walker(1, [1]))
    report = evaluate(tmp_path / "results", tmp_path / "truth")
    assert (report["rule"], report["missing"]) == ("mot", ["other"])
    assert report["mean"] == pytest.approx(
        {"IDF1": 2 / 3, "HOTA": 0.5**0.5, "DetA": 0.5, "AssA": 1}
    )
    assert evaluate(tmp_path / "results", tmp_path / "truth/walk")["clips"] == report["clips"]
    short = vseg.save(perfect(last=5), tmp_path / "short")
    status, _, err = cli("eval", short.path, tmp_path / "truth/walk")
    assert (status, "line 7" in err, "does not have this frame" in err) == (1, True, True)


def test_detections_are_no_tracks(cli, tmp_path):
    path = write_rows(tmp_path / "det.txt", walker(-1, [1]) + walker(-1, [1], 90))
    status, _, err = cli("eval", path, path)
    assert (status, "line 2: its frame has this id already" in err) == (1, True)


def crowd(rng, classes):
    """Truth of people who cross, and tracks that jitter, drop out, swap ids and see ghosts."""
    truth, result = [], []
    places, steps = rng.uniform(0, 120, (12, 2)), rng.normal(0, 2, (12, 2))
    kinds, ids = rng.choice([1, 1, 1, 1, 3, 6, 7, 12], 12), np.arange(12)
    for frame in (*range(1, 20), *range(22, 41)):
        for person, place in enumerate(places + frame * steps):
            tail = (kinds[person], 1) if classes else (-1, -1, -1)
            if rng.random() < 0.9:
                truth.append((frame, person + 1, *place.round(), 30, 60, int(person > 0), *tail))
            if rng.random() < 0.8:
                box = (np.r_[place, 30, 60] + rng.normal(0, 4, 4)).round()
                result.append((frame + (frame == 19), ids[person] + 1, *box, 1, -1, -1, -1))
        ids[rng.integers(12)] = 12 + frame
        ids[:2] = rng.permutation(ids[:2])
    return truth, result


@pytest.mark.parametrize("benchmark_name", ["MOT15", "MOT17", "MOT20"])
def test_scores_equal_trackevals(benchmark_name, evaluate, tmp_path):
    trackeval = pytest.importorskip("trackeval")
    names, rng = [f"{benchmark_name}-0{n}" for n in (1, 2)], np.random.default_rng(5)
    for name in names:
        truth, result = crowd(rng, classes=benchmark_name != "MOT15")
        write_rows(tmp_path / "truth" / name / "gt/gt.txt", truth)
        write_rows(tmp_path / "trackers/ours/data" / f"{name}.txt", result)
    report = evaluate(tmp_path / "trackers/ours/data", tmp_path / "truth")
    dataset = trackeval.datasets.MotChallenge2DBox(
        {
            "GT_FOLDER": str(tmp_path / "truth"),
            "TRACKERS_FOLDER": str(tmp_path / "trackers"),
            "BENCHMARK": benchmark_name,
            "SKIP_SPLIT_FOL": True,
            "SEQ_INFO": dict.fromkeys(names, 40),
        }
    )
    clips = {
        name: dataset.get_preprocessed_seq_data(
            dataset.get_raw_seq_data("ours", name), "pedestrian"
        )
        for name in names
    }
    ours, compared = {**report["clips"], "all": report["mean"]}, 0
    for metric in (trackeval.metrics.HOTA(), trackeval.metrics.Identity()):
        theirs = {name: metric.eval_sequence(clip) for name, clip in clips.items()}
        for name, scores in {**theirs, "all": metric.combine_sequences(theirs)}.items():
            for measure in scores.keys() & MEASURES:
                assert 0.05 < ours[name][measure] == pytest.approx(np.mean(scores[measure]))
                compared += 1
    assert compared == 12
