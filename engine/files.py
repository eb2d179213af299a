"""Writing files so that a crash leaves either the old one or the new one, never half of one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_data_path

from groundtree.engine.errors import InputError

DRAFT_SUFFIX = ".draft"


def home_folder() -> Path:
    """Where the app keeps what the user makes in it."""
    return Path(os.environ.get("GROUNDTREE_HOME") or user_data_path("groundtree")).absolute()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft to write to, which takes the place of `path` if the block succeeds."""
    if not path.parent.is_dir():
        raise InputError(f"{path}: the folder {path.parent} does not exist")
    if path.is_dir():
        raise InputError(f"{path} is a folder")
    draft = path.with_name(f".{path.name}.{os.getpid()}{DRAFT_SUFFIX}")
    try:
        draft.touch()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    try:
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_file(path: Path, content: bytes | str) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
