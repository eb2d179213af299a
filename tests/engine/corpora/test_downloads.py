"""Against a server that the test runs on this machine."""

import hashlib
import io
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from groundtree.engine.corpora.downloads import download
from groundtree.engine.corpora.labelled import read_labelled
from groundtree.engine.corpora.published import Download, Published, listing, published
from groundtree.engine.errors import InputError
from groundtree.engine.events import Progress

TREES = b"(3 (2 It) (4 works))\n"


def zipped():
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("trees/dev.txt", TREES)
        archive.writestr("trees/notes.bin", bytes(2**19))
    return content.getvalue()


def tarred():
    with tarfile.open(fileobj=(content := io.BytesIO()), mode="w:gz") as archive:
        (entry := tarfile.TarInfo("trees/dev.txt")).size = len(TREES)
        archive.addfile(entry, io.BytesIO(TREES))
    return content.getvalue()


FILES = {
    "/a.zip": zipped(),
    "/a.tar.gz": tarred(),
    "/dev.txt": TREES,
    "/cut.zip": b"PK",
    "/page.zip": b"<html>",
}


class Publisher(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path not in FILES:
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Length", str(len(FILES[self.path]) + 9 * ("cut" in self.path)))
        self.end_headers()
        return self.wfile.write(FILES[self.path])

    def log_message(self, *_):
        pass


@pytest.fixture
def offered(tmp_path, monkeypatch):
    monkeypatch.setenv("GROUNDTREE_DATA", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Publisher) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

        def entry(path, kept=("trees/*.txt",), sha256=""):
            source = Download(f"http://127.0.0.1:{server.server_port}{path}", kept, sha256)
            return Published("sst", "1 tree", "CC0", "this test", "dev.txt", downloads=(source,))

        yield entry
        server.shutdown()


@pytest.mark.parametrize("path", ["/a.zip", "/a.tar.gz", "/dev.txt"])
def test_a_download_can_then_be_used_by_name(offered, path, tmp_path):
    wanted = offered(path, sha256=hashlib.sha256(FILES[path]).hexdigest())
    events = list(download(wanted))
    assert "SHA-256 is right" in events[-1].text
    assert max(e.done for e in events if isinstance(e, Progress)) == len(FILES[path]) >> 10
    assert [p.name for p in tmp_path.rglob("*")] == ["sst", "dev.txt"]
    assert read_labelled("sst:dev").items[0].label == "positive"
    assert "already" in next(download(offered("/absent"))).text


@pytest.mark.parametrize(
    ("path", "more", "message"),
    [
        ("/a.zip", {"sha256": "0" * 64}, "SHA-256 differs"),
        ("/a.zip", {"kept": ("other/*",)}, "no longer holds"),
        ("/cut.zip", {}, "broke off after 2 of 11 bytes.*put dev.txt in .*sst"),
        ("/page.zip", {}, "not a zip file"),
        ("/absent.zip", {}, "Not Found.*put dev.txt in .*sst"),
    ],
)
def test_a_failed_download_leaves_nothing(offered, path, more, message, tmp_path):
    with pytest.raises(InputError, match=message):
        list(download(offered(path, **more)))
    assert not list(tmp_path.iterdir())


def test_a_cancelled_download_leaves_nothing(offered, tmp_path):
    events = download(offered("/a.zip"))
    next(event for event in events if isinstance(event, Progress))
    events.close()
    assert not list(tmp_path.iterdir())


def test_every_listed_set_has_a_licence_and_a_source(offered):
    assert all(
        each.licence and each.size and "http" in each.instructions for each in published().values()
    )
    assert {row[1] for row in listing().rows} == {"download", "by hand"}
