"""Running text, such as a novel, as sentences."""

import re
from collections.abc import Iterator
from itertools import dropwhile

from groundtree.engine.corpora.tokenize import tokenize

_QUOTES = frozenset("\"“”‘’'")
_ENDS = frozenset(".?!")


def is_hard_wrapped(text: str) -> bool:
    """Whether lines mostly break inside sentences, with empty lines between paragraphs."""
    lines = [line for line in text[:200_000].split("\n") if line.strip()]
    unfinished = sum(bool(re.search(r"[a-z,]\s*$", line)) for line in lines)
    capitals = sum(line.lstrip()[0].isupper() for line in lines)
    return (
        "\n\n" in text
        and unfinished > len(lines) / 3
        and len(lines) / 20 < capitals < 0.7 * len(lines)
    )


def sentences_in(paragraph: str) -> Iterator[tuple[str, ...]]:
    """Tokenised. Quotation marks that enclose a whole sentence, or lack their pair, are dropped."""
    tokens, start = tokenize(paragraph.replace("_", "")), 0
    for end in range(1, len(tokens) + 1):
        following = next((token for token in tokens[end : end + 3] if token not in _QUOTES), "A")
        if end == len(tokens) or (tokens[end - 1] in _ENDS and following[0].isupper()):
            words, start = list(dropwhile(_QUOTES.__contains__, tokens[start:end])), end
            marks = [at for at, word in enumerate(words) if word in '"“”']
            if (
                len(marks) % 2
                and words[marks[0] - 1] in ",?!;"
                and tokens[start - len(words) - 1] in _QUOTES
            ):
                words = ['"', *words]  # the speech that opens the sentence ends inside it
            elif len(marks) % 2:
                words = [word for word in words if word not in '"“”']
            if words:
                yield tuple(words)


def read_prose(text: str) -> Iterator[tuple[int, tuple[str, ...]]]:
    """Each sentence, with the line on which its paragraph begins."""
    line = 1
    for paragraph in re.split(r"(?<=\n)[ \t]*\n", text):
        yield from ((line, words) for words in sentences_in(paragraph))
        line += paragraph.count("\n") + 1
