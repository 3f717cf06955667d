import av
import numpy as np
import pytest

from vseg import VsegError
from vseg.io import open_source
from vseg.io.time_of_day import recording_start, time_of_day

UTC_TAG = {"creation_time": "2025-06-01T19:30:00Z"}
APPLE_TAG = {"com.apple.quicktime.creationdate": "2025-06-01T21:30:00+0200"}


def tagged(path, tags):
    """Two seconds."""
    with av.open(path, "w", options={"movflags": "use_metadata_tags"}) as file:
        file.metadata.update(tags)
        stream = file.add_stream("mpeg4", 1, width=32, height=32)
        for _ in range(2):
            file.mux(stream.encode(av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8))))
        file.mux(stream.encode())
    return open_source(path)


@pytest.mark.parametrize(
    ("name", "tags", "expected"),
    [
        ("a.mkv", UTC_TAG, "2025-06-01T19:30:01.500+00:00"),
        ("a.mov", UTC_TAG | APPLE_TAG, "2025-06-01T21:30:01.500+02:00"),
        ("a.mp4", UTC_TAG | {"com.android.version": "14"}, "2025-06-01T19:29:59.500+00:00"),
        ("a.avi", {"date": "2025-06-01 21:30:00"}, "2025-06-01T21:30:01.500"),
        ("a.avi", {"date": "2025-06-01"}, None),
        ("a.mkv", {"creation_time": "1970-01-01T00:00:09Z"}, None),
        ("a.mp4", {}, None),
    ],
)
def test_a_recording_says_when_it_began(tmp_path, name, tags, expected):
    assert time_of_day(recording_start(tagged(tmp_path / name, tags)), 1.5) == expected


def test_the_users_time_comes_first_and_is_taken_as_written(tmp_path):
    source = tagged(tmp_path / "a.mp4", UTC_TAG)
    assert (
        time_of_day(recording_start(source, "2024-12-31 23:59:59"), 2) == "2025-01-01T00:00:01.000"
    )
    with pytest.raises(VsegError, match="start_time must be a date and time"):
        recording_start(source, "9 pm")
