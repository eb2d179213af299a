"""The options for a table of reading times."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ReadingOptions:
    pass
