import asyncio
import gzip
import random
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from knnviz.app.http import assets, static_files
from tests.server import APP, ROOT, Server


@pytest.fixture(scope="module")
def fetch():
    with Server(APP, "--server.baseUrlPath", "class/knn") as server, requests.Session() as http:
        http.trust_env = False

        def get(asset_path, encodings="gzip", method="GET"):
            url = f"{server.url}/class/knn/{asset_path}"
            return http.request(method, url, headers={"Accept-Encoding": encodings})

        yield get


@pytest.mark.parametrize(
    ("encodings", "expected_encoding"),
    [
        ("gzip, deflate, br", "gzip"),
        ("br, GZIP; q=0.5", "gzip"),
        ("gzip;q=0, br", None),
        ("gzip;q=0.000", None),
        ("identity", None),
        ("", None),
    ],
)
def test_compression_follows_accept_encoding(fetch, encodings, expected_encoding):
    package_url, streamlit_url = (
        assets.get_asset_url(assets.MAIN_MODULE),
        assets.find_streamlit_chunk("BidiComponent"),
    )
    paths = {
        package_url: ROOT / "knnviz" / assets.MAIN_MODULE,
        streamlit_url: assets.find_streamlit_assets()[streamlit_url],
    }
    for asset_path, path in paths.items():
        response = fetch(asset_path, encodings)
        assert response.content == path.read_bytes()
        assert response.headers.get("Content-Encoding") == expected_encoding
        assert response.headers["Vary"] == "Accept-Encoding"
        assert response.headers["Content-Type"].startswith("text/javascript")
        assert "immutable" in response.headers["Cache-Control"]
        head = fetch(asset_path, encodings, "HEAD")
        assert head.headers["Content-Length"] == response.headers["Content-Length"]


@pytest.mark.parametrize("page", ["", "lessons", "?s=a"])
def test_page_is_not_cached_and_links_current_assets(fetch, page):
    response = fetch(page)
    assert response.headers["Cache-Control"] == "no-cache"
    assert f'href="./{assets.get_asset_url(assets.MAIN_MODULE)}"' in response.text


@pytest.mark.parametrize(
    "asset_path", [f"knnviz/0/{assets.MAIN_MODULE}", assets.get_asset_url("app/main.py")]
)
def test_other_versions_and_python_files_are_not_served(fetch, asset_path):
    response = fetch(asset_path)  # Streamlit responds to an unknown URL with index.html.
    assert response.headers["Content-Type"].startswith("text/html")
    assert response.headers["Cache-Control"] == "no-cache"


def test_changing_one_module_changes_all_asset_urls(tmp_path):
    def get_main_url():
        code = "from knnviz.app.http import assets;"
        code += "print(assets.get_asset_url(assets.MAIN_MODULE), end='')"
        return subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)

    shutil.copytree(ROOT / "knnviz", tmp_path / "knnviz")
    assert get_main_url() == assets.get_asset_url(assets.MAIN_MODULE)
    (tmp_path / "knnviz/frontend/board/live_element.js").write_text("// Changed.")
    assert get_main_url() != assets.get_asset_url(assets.MAIN_MODULE)


def test_concurrent_requests_share_one_compression_off_the_event_loop(monkeypatch):
    content, threads, compress = random.Random(0).randbytes(1_000_000), [], gzip.compress
    file = static_files.StaticFile(content, ".js")

    def record_thread(*args, **options):
        threads.append(threading.current_thread())
        return compress(*args, **options)

    async def read_body():
        return b"".join([chunk async for chunk in (await file.make_gzip_response()).body_iterator])

    async def read_concurrently():
        return threading.current_thread(), await asyncio.gather(*(read_body() for _ in range(100)))

    monkeypatch.setattr(gzip, "compress", record_thread)
    with ThreadPoolExecutor() as pool:  # A browser test may have left a loop on this thread.
        loop_thread, bodies = pool.submit(asyncio.run, read_concurrently()).result()
    assert [gzip.decompress(body) for body in set(bodies)] == [content]
    assert len(threads) == 1 and threads[0] is not loop_thread
