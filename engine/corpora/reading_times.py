"""Read a table of reading times, with a word a row."""


def holds_reading_times(name: str) -> bool:
    return False
