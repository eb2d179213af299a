"""A local stand-in for Hugging Face, which serves one model and lists the requests made of it.

The same files are also a gated model, one whose weights are a pickle, and one that translates.
"""

import hashlib
import json
import re
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

NAME, COMMIT = "colleague/my-local-model", "a" * 40
GATED, PICKLED, TRANSLATOR = "colleague/gated", "colleague/pickled", "colleague/translator"


@contextmanager
def serving(folder):
    """Yield the hub's address, and the list of the paths that it has been asked for."""
    files, requests = {path.name: path.read_bytes() for path in folder.iterdir()}, []
    tags = {name: hashlib.sha1(content).hexdigest() for name, content in files.items()}

    def answer(path):
        """Return the content, or the code of an error."""
        api, model, rest = re.fullmatch(r"(/api/models)?/([^/]*/?[^/]*)(.*)", path).groups()
        if model not in (NAME, GATED, PICKLED, TRANSLATOR):
            return "RepoNotFound"
        if model == GATED and (not api or rest == "/auth-check"):
            return "GatedRepo"
        if not api:
            return files.get(rest.rpartition("/")[2], "EntryNotFound")
        suffix = ".bin" if model == PICKLED else ".safetensors"
        listed = {name.replace(".safetensors", suffix): name for name in files}
        if rest.startswith("/tree"):
            tree = [
                {"type": "file", "path": shown, "size": len(files[name]), "oid": tags[name]}
                for shown, name in listed.items()
            ]
            return json.dumps(tree).encode()
        config = json.loads(files["config.json"])
        config |= {"architectures": ["MarianMTModel"]} if model == TRANSLATOR else {}
        info = {"id": model, "sha": COMMIT, "gated": model == GATED and "manual", "config": config}
        info |= {"cardData": {"license": "mit"}, "siblings": [{"rfilename": n} for n in listed]}
        return json.dumps(info).encode()

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(path := urlsplit(self.path).path)
            if isinstance(content := answer(path), str):
                self.send_response(404 if content == "EntryNotFound" else 401)
                self.send_header("X-Error-Code", content)
                content = b""
            else:
                self.send_response(200)
            self.send_header("X-Repo-Commit", COMMIT)
            self.send_header("ETag", tags.get(path.rpartition("/")[2], "none"))
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            if self.command == "GET":
                with suppress(ConnectionError):  # a cancelled download
                    self.wfile.write(content)

        def do_HEAD(self):
            self.do_GET()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", requests
        server.shutdown()
