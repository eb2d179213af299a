"""Failures that are the user's to mend, as opposed to bugs."""


class InputError(Exception):
    """Bad input. The message is one line that names the cause, and the place if there is one."""


def describe(error: InputError | OSError) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error)


def quote(text: str, limit: int = 40) -> str:
    """A piece of the user's text, short enough for a one-line message."""
    return repr(text if len(text) <= limit else text[:limit] + "…")


def some(names: list[str]) -> str:
    """The first few of what may be very many."""
    return ", ".join(names[:3]) + (f" and {len(names) - 3:,} more" if len(names) > 3 else "")
