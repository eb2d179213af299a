"""Public data sets, fetched from their publishers on request. Nothing else uses the network."""

import hashlib
import http.client
import shutil
import tarfile
import tempfile
import urllib.request
import zipfile
from collections.abc import Iterator
from pathlib import Path

from groundtree.engine.corpora.datasets import data_folder
from groundtree.engine.corpora.published import Download, Published, published
from groundtree.engine.errors import InputError, quote
from groundtree.engine.events import Event, Note, Progress

_CHUNK, _PATIENCE = 2**18, 30
_ARCHIVES = (".zip", ".tar.gz", ".tgz")


def _fetching(source: Download, target: Path) -> Iterator[Event]:
    digest, done = hashlib.sha256(), 0
    request = urllib.request.Request(source.url, headers={"User-Agent": "Groundtree"})
    with urllib.request.urlopen(request, timeout=_PATIENCE) as reply, target.open("wb") as file:
        total = int(reply.headers.get("Content-Length") or 0)
        while chunk := reply.read(_CHUNK):
            file.write(chunk)
            digest.update(chunk)
            done += len(chunk)
            yield Progress(done >> 10, total >> 10, f"kB of {target.name}")
    if done < total:
        raise ConnectionError(f"it broke off after {done:,} of {total:,} bytes")
    if source.sha256 and digest.hexdigest() != source.sha256:
        raise InputError(
            f"{source.url} is not the published file (its SHA-256 differs); nothing was kept"
        )


def _unpack(source: Download, file: Path, into: Path) -> None:
    if not file.name.endswith(_ARCHIVES):
        file.rename(into / file.name)
        return
    unpacked = Path(tempfile.mkdtemp(dir=file.parent))
    # Neither kind of archive can put a file outside the folder this way.
    if file.suffix == ".zip":
        with zipfile.ZipFile(file) as zipped:
            zipped.extractall(unpacked)
    else:
        with tarfile.open(file) as tarred:
            tarred.extractall(unpacked, filter="data")
    for pattern in source.kept:
        if not (found := sorted(unpacked.glob(pattern))):
            raise InputError(f"{source.url} no longer holds {pattern}; nothing was kept")
        for path in found:
            shutil.move(path, into / path.name)


def download(wanted: Published) -> Iterator[Event]:
    """The set's folder appears whole or not at all, and one that is there is never touched."""
    if wanted.is_here:
        yield Note(f"{wanted.name} is already in {wanted.folder}")
        return
    if not wanted.downloads:
        raise InputError(f"{wanted.name} cannot be downloaded here; {wanted.instructions}")
    yield Note(f"{wanted.name}: {wanted.credit}. Licence: {wanted.licence}")
    data_folder().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".download-", dir=data_folder()) as draft:
        (whole := Path(draft) / "whole").mkdir()
        for source in wanted.downloads:
            file = Path(draft) / source.url.rpartition("/")[2]
            try:
                yield from _fetching(source, file)
                yield Progress(0, 0, "unpacking")
                _unpack(source, file, whole)
            except (
                OSError,
                EOFError,
                http.client.HTTPException,
                zipfile.BadZipFile,
                tarfile.TarError,
            ) as error:
                cause = getattr(error, "reason", None) or error
                raise InputError(
                    f"{source.url} could not be fetched ({cause}); {wanted.instructions}"
                ) from None
        if wanted.folder.is_dir():
            wanted.folder.rmdir()  # it is empty
        whole.rename(wanted.folder)
    checked = (
        "its SHA-256 is right"
        if all(s.sha256 for s in wanted.downloads)
        else "no hash is known for it"
    )
    yield Note(f"{wanted.name} is now in {wanted.folder}; {checked}")


def downloading(name: str) -> Iterator[Event]:
    if name not in published():
        raise InputError(f"no data set is called {quote(name)}; `groundtree data` lists them")
    return download(published()[name])
