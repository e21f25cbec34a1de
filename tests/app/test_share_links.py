import pytest

from knnviz.app.ui.share_links import get_public_url

FAKE_LAN_ADDRESS = "192.0.2.7"  # Reserved for documentation. Nothing here connects to it.


@pytest.mark.parametrize(
    ("page", "bind_address", "expected"),
    [
        ("http://localhost:8501/lessons", "0.0.0.0", f"http://{FAKE_LAN_ADDRESS}:8501/lessons"),
        ("http://0.0.0.0:8501/", None, f"http://{FAKE_LAN_ADDRESS}:8501/"),
        ("http://[::1]:8501/", "::", f"http://{FAKE_LAN_ADDRESS}:8501/"),
        ("http://localhost:8501/", "localhost", None),
        ("http://127.0.0.1:8501/", "127.0.0.1", None),
        ("https://knn.example/", "127.0.0.1", "https://knn.example/"),
    ],
)
def test_public_url_depends_on_the_bind_address(page, bind_address, expected, monkeypatch):
    monkeypatch.setattr("streamlit.net_util.get_internal_ip", lambda: FAKE_LAN_ADDRESS)
    assert get_public_url(page, bind_address) == expected


def test_offline_computer_has_no_public_url(monkeypatch):
    monkeypatch.setattr("streamlit.net_util.get_internal_ip", lambda: "127.0.0.1")
    assert get_public_url("http://localhost:8501/", "0.0.0.0") is None
