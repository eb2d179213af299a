"""Reading a text file, gzipped or not."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

from groundtree.engine.errors import InputError

MAX_BYTES, MAX_LINE = 512 * 2**20, 2**20


def format_suffix(path: Path) -> str:
    """The suffix that tells the format: `.mrg` for both `a.MRG` and `a.mrg.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            yield cast(BinaryIO, file)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path}: damaged gzip file ({error})") from None


def read_bytes(path: Path, count: int) -> bytes:
    with opened(path) as file:
        return file.read(count)


def read_text(path: Path, encoding: str = "utf-8-sig", errors: str = "strict") -> str:
    """The file's text with every kind of line end turned into a newline."""
    raw = read_bytes(path, MAX_BYTES + 1)
    if len(raw) > MAX_BYTES:
        raise InputError(f"{path}: larger than {MAX_BYTES >> 20} MB; split it into several files")
    try:
        text = raw.decode(encoding, errors)
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}:{line}: not UTF-8 text; save the file as UTF-8") from None
    if "\0" in text:
        raise InputError(f"{path}: not UTF-8 text (it holds NUL bytes); save the file as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_lines(path: Path, advice: str = "save the file as UTF-8") -> Iterator[tuple[int, str]]:
    """Numbered lines without their ends, for files of which only the start may be wanted."""
    with opened(path) as file:
        text = io.TextIOWrapper(file, "utf-8-sig", errors="surrogateescape")
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE), ""), 1):
            if "\0" in line or (not line.isascii() and re.search("[\udc80-\udcff]", line)):
                raise InputError(f"{path}:{number}: not UTF-8 text; {advice}")
            if len(line) == MAX_LINE:
                raise InputError(f"{path}:{number}: the line is longer than {MAX_LINE >> 20} MB")
            yield number, line.removesuffix("\n")
