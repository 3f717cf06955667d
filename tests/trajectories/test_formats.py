import numpy as np
import pytest
from scipy.io import savemat

from vseg import Tracks, VsegError

POINTS = np.array([[(1.5, 2), (np.nan, np.nan), (3.25, 4)], [(5, 6), (7, 8), (1009.1, 10)]], "f")
SEEN = ~np.isnan(POINTS[..., 0])
CSV = "track,frame,x,y\n0,0,1.5,2\n0,2,3.25,4\n1,0,5,6\n1,1,7,8\n1,2,1009.1,10\n"


def read(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return Tracks.read(path)


@pytest.mark.parametrize("suffix", [".npz", ".csv", ".dat", ".CSV"])
def test_what_is_written_reads_back_exactly(tmp_path, suffix):
    points = POINTS * np.float32(np.pi)
    Tracks.from_array(points).with_labels([1, -1]).write(tmp_path / f"a{suffix}")
    tracks = Tracks.read(tmp_path / f"a{suffix}")
    np.testing.assert_array_equal(tracks.to_array(), points)
    assert tracks.labels.tolist() == [1, -1]


@pytest.mark.parametrize("suffix", [".npz", ".csv", ".dat"])
def test_ids_survive_every_format(tmp_path, suffix):
    ids = [-3, 30, 2**55 + 1]
    Tracks.from_observations(ids, [0, 1, 0], np.ones((3, 2))).write(tmp_path / f"a{suffix}")
    assert Tracks.read(tmp_path / f"a{suffix}").ids.tolist() == ids


def test_tracks_numbered_from_0_give_a_plain_brox_file(tmp_path):
    Tracks.from_array([[(1, 2), (3, 4)]]).write(tmp_path / "a.dat")
    assert (tmp_path / "a.dat").read_text() == "2\n1\n0 2\n1.0 2.0 0\n3.0 4.0 1\n"


def test_a_file_is_replaced_only_on_request(tmp_path):
    tracks = read(tmp_path / "a.csv", CSV)
    with pytest.raises(VsegError, match="exists"):
        tracks.select([True, False]).write(tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text() == CSV
    tracks.select([False, True]).write(tmp_path / "a.csv", overwrite=True)
    assert Tracks.read(tmp_path / "a.csv").ids.tolist() == [1]


def test_format_1_stays_readable_and_a_newer_one_is_refused(tmp_path):
    fields = {"ids": [9, 4], "lengths": [2, 3], "frames": [0, 2, 0, 1, 2], "n_frames": 3}
    np.savez(tmp_path / "1.npz", vseg_tracks=1, points=POINTS[SEEN], **fields)
    np.savez(tmp_path / "2.npz", vseg_tracks=2)
    tracks = Tracks.read(tmp_path / "1.npz")
    np.testing.assert_array_equal(tracks.to_array(), POINTS)
    assert tracks.ids.tolist() == [9, 4]
    with pytest.raises(VsegError, match="newer vseg"):
        Tracks.read(tmp_path / "2.npz")


def test_the_arrays_of_other_trackers(tmp_path):
    filled = np.nan_to_num(POINTS)
    np.save(tmp_path / "plain.npy", POINTS)
    np.savez(tmp_path / "co.npz", tracks=filled.swapaxes(0, 1)[None], visibility=SEEN.T[None])
    corner = filled + 0.5  # TAP-Vid's origin is the corner of the first pixel, not its centre.
    np.savez(tmp_path / "tap.npz", points=corner / (2048, 16), occluded=~SEEN, size=(2048, 16))
    for path in tmp_path.iterdir():
        np.testing.assert_array_equal(Tracks.read(path).to_array(), POINTS)


def test_pickles_are_not_loaded(tmp_path):
    np.savez(tmp_path / "a.npz", points=np.array([{}], object))
    with pytest.raises(VsegError, match="plain arrays"):
        Tracks.read(tmp_path / "a.npz")


def test_the_benchmarks_mat_files(tmp_path):
    filled = np.nan_to_num(POINTS)
    y = np.concatenate([filled.transpose(2, 0, 1), np.ones((1, 2, 3))])
    driving = {"ySparse": y, "visibleSparse": SEEN, "GtLabel": [[2], [1]]}
    cases = [
        ({"y": y, "x": y / 100, "s": [[2], [1]]}, filled, [1, 0]),
        ({"Data": driving}, POINTS, [1, 0]),
        ({"data": np.r_[y[..., 0], y[..., 2]], "label": [0, 1]}, filled[:, ::2], [-1, 0]),
    ]
    for variables, points, labels in cases:
        savemat(tmp_path / "a.mat", variables)
        tracks = Tracks.read(tmp_path / "a.mat")
        np.testing.assert_array_equal(tracks.to_array(), points)
        assert tracks.labels.tolist() == labels


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CSV.replace("\n", "\r\n"),
        CSV.replace("\n", "\r"),
        CSV.replace(",", "\t").upper(),
        CSV.replace(",", ";").replace(".", ","),
        CSV.replace(",", " , "),
        "My tracks,,,\n\n" + CSV.replace("\n", "\n,,,\n\n"),
        CSV + "0,1,,\n",
        CSV + "0,1,NA,NA\n",
        CSV + "0,1,#N/A,#N/A\n",
        CSV.replace("\n", ",\n").replace("y,", "y,label"),
        CSV.replace("3.25", "325e\N{MINUS SIGN}2"),
        '"Y",note,"X",Frame,Track\n'
        '2,"a, b",1.5,0,0\n4,,3.25,2.0,0\n6,,5,0,1\n10,,1009.1,2,1\n8,,7,1,1',
    ],
)
def test_csv_as_a_spreadsheet_saves_it(tmp_path, text):
    np.testing.assert_array_equal(read(tmp_path / "a.csv", text).to_array(), POINTS)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", CSV.replace("frame", "time"), "line 1: no column is named frame"),
        ("a.csv", CSV.replace("3.25", "3,25"), "line 3: 5 values"),
        ("a.csv", CSV.replace("3.25", "#REF!"), "line 3: x must be a number"),
        ("a.csv", CSV.replace("1009.1", '"1,009"'), "line 6: .* comma"),
        ("a.csv", 'track,frame,x,y\n0,0,"1,009",5\n', "line 2: .* decimals or thousands"),
        ("a.csv", CSV.replace("0,2,", "0,1.5,"), "line 3: frame must be a whole number"),
        ("a.csv", CSV + "0,2,1,1\n", "line 7: the same track and frame as on line 3"),
        ("a.csv", CSV + "0,1,1,\n", "line 7: only one of x and y"),
        ("a.csv", CSV.encode("utf-16"), "line 1 is not UTF-8"),
        ("a.csv", "", "empty"),
        ("a.dat", "3 2\n0 1\n1 2 0\n", "ends before"),
        ("a.dat", "3 1\n0 1\n1 2 7\n", "frame 7"),
        ("a.dat", "3 1e12", "ends before"),
        ("a.dat", "3 1\n0 1\n1 2 0\n# ids 4 5", "each of the 1 tracks"),
        ("a.npz", "PK\x03\x04 and no more", "damaged"),
        ("a.mat", "not a MAT file" * 20, "not a MAT file"),
        ("a.xlsx", CSV, "must end in"),
    ],
)
def test_errors_name_the_file_and_the_cause(tmp_path, name, content, message):
    with pytest.raises(VsegError, match=f"{name}: .*{message}"):
        read(tmp_path / name, content)
