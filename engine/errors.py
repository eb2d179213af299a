"""Failures that are the user's to mend, as opposed to bugs."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

_NO_MEMORY = re.compile("out of memory|can't allocate memory|not enough memory")


class InputError(Exception):
    """Bad input. The message is one line that names the cause, and the place if there is one."""


class MissingData(InputError):
    """Published data sets or `hf:` models are needed but absent. `names` lists them."""

    def __init__(self, message: str, names: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.names = names


class Refusal(InputError):
    """Input that a model cannot read, with results that show what it can, by their views."""

    def __init__(self, message: str, helpful: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.helpful = helpful or {}


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put a file and line before the message of any bad input."""
    try:
        yield
    except InputError as error:
        message = f"{place}: {error}" if place else str(error)
        if isinstance(error, MissingData):
            raise MissingData(message, error.names) from None
        if isinstance(error, Refusal):
            raise Refusal(message, error.helpful) from None
        raise InputError(message) from None


@contextmanager
def helped_by(helpful: Callable[[], dict[str, Any]]) -> Iterator[None]:
    """Turn bad input into a `Refusal` with these results, which are made only then."""
    try:
        yield
    except MissingData, Refusal:
        raise
    except InputError as error:
        raise Refusal(str(error), helpful()) from None


def _is_out_of_memory(error: BaseException) -> bool:
    """Recognise a lack of memory, which torch words differently on each kind of device."""
    said = isinstance(error, RuntimeError) and _NO_MEMORY.search(str(error))
    return isinstance(error, MemoryError) or bool(said)


def is_foreseen(error: BaseException) -> bool:
    """Return whether one line says all that the user needs to know."""
    return isinstance(error, InputError | OSError) or _is_out_of_memory(error)


def describe(error: BaseException) -> str:
    if _is_out_of_memory(error):
        device = "the GPU" if re.search("CUDA|MPS", str(error)) else "the computer"
        return f"{device} ran out of memory; use a smaller batch_size, model or input"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error)


def quote(text: str, limit: int = 40) -> str:
    """Return a piece of the user's text that is short enough for a one-line message."""
    return repr(text if len(text) <= limit else text[:limit] + "…")


def some(names: list[str]) -> str:
    """Return the first few names, and how many others there are."""
    return ", ".join(names[:3]) + (f" and {len(names) - 3:,} more" if len(names) > 3 else "")


def counted(count: int, noun: str, plural: str = "") -> str:
    """Return a count with its noun, such as "1 tree" or "1,200 trees"."""
    return f"1 {noun}" if count == 1 else f"{count:,} {plural or noun + 's'}"
