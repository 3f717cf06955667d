import pytest

from vseg.addresses import without_login


@pytest.mark.parametrize(
    ("address", "shown"),
    [
        ("rtsp://camera:554/1?channel=2", "rtsp://camera:554/1?channel=2"),
        ("rtsp://admin:p@ss/w:rd@camera/1", "rtsp://camera/1"),
        ("rtsp:/admin:secret@camera/1", "rtsp:/camera/1"),
        ("rtsp://camera/user=admin_password=secret_1", "rtsp://camera/user=admin_password=..."),
        ("rtsp://camera/1?pwd=se@cret", "rtsp://..."),
    ],
)
def test_no_part_of_a_password_is_shown(address, shown):
    assert without_login(address) == shown
