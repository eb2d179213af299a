"""A server on this machine that stands in for a data set's publisher."""

import io
import tarfile
import zipfile
from http.server import BaseHTTPRequestHandler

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
