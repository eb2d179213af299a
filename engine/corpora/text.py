"""Reading UTF-8 text: gzipped or not, perhaps after a byte-order mark, with any line ends."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO, cast

from groundtree.engine.errors import InputError

MAX_BYTES, MAX_LINES, MAX_LINE = 512 * 2**20, 10_000_000, 2**20
_OPENING, _UTF_8 = 8192, "utf-8-sig"
_SAVE_AS = {
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods", ".numbers"), "save its sheet as CSV UTF-8"),
    **dict.fromkeys((".docx", ".doc", ".odt", ".rtf", ".pages", ".pdf"), "save it as plain text"),
    **dict.fromkeys((".zip", ".tar", ".tgz", ".bz2", ".xz", ".7z"), "unpack it first"),
}
_ADVICE = "if it is text, save it as UTF-8 (in Excel, as CSV UTF-8)"
# Bytes that are not text are marked rather than refused at once, so that their line can be named.
_MARKING, _UNDECODED = "surrogateescape", re.compile("[\0\udc80-\udcff]")


def format_suffix(path: Path) -> str:
    """The suffix that tells the format: `.mrg` for both `a.MRG` and `a.mrg.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def opened(path: Path) -> Iterator[io.BufferedReader]:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            yield cast(io.BufferedReader, file)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path}: damaged gzip file ({error})") from None


@contextmanager
def decoded(path: Path, errors: str, encoding: str = _UTF_8) -> Iterator[TextIO]:
    with opened(path) as file:
        try:
            yield io.TextIOWrapper(file, encoding, errors)
        except UnicodeError:
            raise InputError(f"{path}: not UTF-8 text; {_ADVICE}") from None


def opening(path: Path) -> str:
    """Enough of any file to tell its format by."""
    with decoded(path, "replace") as file:
        return file.read(_OPENING).replace("\ufeff", "")


def _pieces(
    path: Path, encoding: str, errors: str, advice: str, most_bytes: int
) -> Iterator[tuple[int, str]]:
    """Whole lines, many at a time, with the number of the first. A very long line comes in parts,
    so that a file which passes a limit is refused before more of it is held."""
    if remedy := _SAVE_AS.get(format_suffix(path)):
        raise InputError(f"{path}: {format_suffix(path)} files are not read; {remedy}")
    size, number = 0, 1
    with decoded(path, errors, encoding) as file:
        while piece := file.read(_OPENING) + file.readline(MAX_LINE):
            if ("\0" in piece or not piece.isascii()) and (bad := _UNDECODED.search(piece)):
                line = number + piece.count("\n", 0, bad.start())
                raise InputError(f"{path}:{line}: not UTF-8 text; {advice}")
            size, first, number = size + len(piece), number, number + piece.count("\n")
            if size > most_bytes or number > MAX_LINES + 1:
                limit = f"{most_bytes >> 20} MB" if size > most_bytes else f"{MAX_LINES:,} lines"
                raise InputError(f"{path}: larger than {limit}; split it into several files")
            yield first, piece


def read_text(path: Path, encoding: str = _UTF_8, errors: str = _MARKING) -> str:
    """Without the byte-order marks that joining files leaves inside the text."""
    pieces = _pieces(path, encoding, errors, _ADVICE, MAX_BYTES)
    return "".join([piece.replace("\ufeff", "") for _, piece in pieces])


def read_lines(
    path: Path, advice: str = _ADVICE, most_bytes: int = MAX_BYTES
) -> Iterator[tuple[int, str]]:
    """Numbered lines without their ends. No more of the file is read than is asked for."""
    for first, piece in _pieces(path, _UTF_8, _MARKING, advice, most_bytes):
        for number, line in enumerate(piece.removesuffix("\n").split("\n"), first):
            if len(line) >= MAX_LINE:
                raise InputError(f"{path}:{number}: the line is longer than {MAX_LINE >> 20} MB")
            yield number, line.replace("\ufeff", "")


def filled_lines(path: Path) -> Iterator[tuple[str, str]]:
    """Each line that is not blank, stripped, after its place: "file:line"."""
    return ((f"{path}:{n}", text) for n, line in read_lines(path) if (text := line.strip()))
