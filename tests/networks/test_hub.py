"""Downloads from a stand-in for the hub, on the loopback address."""

import os
import threading
from dataclasses import replace
from functools import partial
from hashlib import sha1
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from vseg.errors import VsegError
from vseg.networks.hub import FILES, Catalogue

huggingface_hub = pytest.importorskip("huggingface_hub", reason="the sam extra is not installed")

PINNED, LATEST, NEXT = "a" * 40, "b" * 40, "c" * 40
MODELS = Catalogue(option="--model", choices="a name", revisions={"maker/net": PINNED})


class Hub(BaseHTTPRequestHandler):
    """Each file holds its commit. The branch `main` moves once the first file is taken."""

    def do_CONNECT(self):
        self.send_error(407)

    def do_HEAD(self):
        self.server.requests += 1
        *_, revision, file = self.path.split("/")
        commit = revision if len(revision) == 40 else LATEST if file == FILES[0] else NEXT
        self.send_response(self.server.status)
        etag = sha1(f"{commit}/{file}".encode()).hexdigest()
        headers = {"X-Repo-Commit": commit, "ETag": etag, "Content-Length": "40"}
        for header in (headers | {"X-Error-Code": self.server.code}).items():
            self.send_header(*header)
        self.end_headers()
        if self.command == "GET" and not self.server.hangs_up:
            self.wfile.write(commit.encode())

    do_GET = do_HEAD

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setattr("time.sleep", lambda _: None)  # Between retries.
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY", True)
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.status, server.code, server.hangs_up, server.requests = 200, "", False, 0
        server.address = f"127.0.0.1:{server.server_port}"
        download = partial(
            huggingface_hub.hf_hub_download,
            endpoint=f"http://{server.address}",
            cache_dir=tmp_path,
            token=False,
        )
        monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        huggingface_hub.close_session()  # A session reads the proxy's settings once.
        yield server
        huggingface_hub.close_session()
        server.shutdown()


@pytest.mark.parametrize(
    ("name", "commit"), [("maker/net", PINNED), (f"maker/net@{NEXT}", NEXT), ("maker/own", LATEST)]
)
def test_all_files_come_from_one_commit(hub, name, commit):
    folder = MODELS.folder(name)
    assert [(folder / file).read_text() for file in FILES] == [commit] * len(FILES)


def test_a_pinned_model_is_used_from_the_cache_without_asking(hub):
    folder, requests = MODELS.folder("maker/net"), hub.requests
    assert (MODELS.folder("maker/net"), hub.requests) == (folder, requests)
    assert replace(MODELS, revisions={"maker/net": NEXT}).folder("maker/net") != folder


@pytest.mark.parametrize(
    ("status", "code", "message"),
    [
        (404, "RepoNotFound", "no such weights; --model takes a name"),
        (404, "RevisionNotFound", "no such weights"),
        (404, "EntryNotFound", "no such weights"),
        (401, "GatedRepo", "restrict access"),
        (407, "", "407 .* check the name and the connection"),
        (503, "", "503 .* or give --model a folder"),
    ],
)
def test_a_refusal_is_one_line(hub, status, code, message, caplog):
    hub.status, hub.code = status, code
    with pytest.raises(VsegError, match=f"^maker/net: .*{message}.*$"):
        MODELS.folder("maker/net")
    assert not caplog.messages


def test_a_download_that_broke_off_can_be_tried_again(hub, caplog):
    hub.hangs_up = True
    with pytest.raises(VsegError, match=r"the download failed .* try again"):
        MODELS.folder("maker/net")
    assert not caplog.messages
    hub.hangs_up = False
    assert (MODELS.folder("maker/net") / FILES[0]).read_text() == PINNED


@pytest.mark.parametrize(("scheme", "message"), [("http", "ProxyError: 407"), ("ftp", "proxy URL")])
def test_a_proxy_that_is_in_the_way_is_named(hub, monkeypatch, scheme, message):
    monkeypatch.setenv("HTTPS_PROXY", f"{scheme}://me:secret@{hub.address}")
    huggingface_hub.hf_hub_download.keywords["endpoint"] = f"https://{hub.address}"
    with pytest.raises(VsegError, match=message) as caught:
        MODELS.folder("maker/net")
    assert "secret" not in str(caught.value)
