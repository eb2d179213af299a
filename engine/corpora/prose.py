"""Split running text, such as a novel, into sentences."""

import re
from collections.abc import Iterator, Sequence
from itertools import dropwhile, pairwise
from typing import Annotated, Literal

from msgspec import Meta

from groundtree.engine.corpora.tokenize import tokenize

Layout = Annotated[
    Literal["auto", "lines", "prose"],
    Meta(description="Plain text has one sentence a line, or is prose whose lines break anywhere"),
]

_QUOTES = frozenset("\"“”‘’'")
_ENDS = frozenset(".?!。？！؟।")
_SENTENCE = re.compile(r"(\w)[^.?!]*+([.?!]?)")
_LINE_BREAK = re.compile(r"\n\s*(?=(\S))")
_NARROWEST_WRAP, _WIDEST_WRAP, _LONGEST_SENTENCE = 30, 200, 800  # in characters
_ITALICS = re.compile(r"_(?:(?<![^\W_]_)|(?![^\W_])|[a-z]+_)")  # unlike that of `max_length`


def paragraphs_in(text: str) -> Iterator[tuple[int, str]]:
    """Yield what stands between blank lines, with the number of its first line."""
    line = 1
    for paragraph in re.split(r"(?<=\n)[ \t]*\n", text):
        yield line, paragraph
        line += paragraph.count("\n") + 1


def _line_breaks(paragraph: str) -> tuple[int, int]:
    """Count the line breaks that fall inside a sentence, and all of them.

    Such a sentence runs from a capital to final punctuation, and a long line of it goes on in lower
    case. Sentences that lack capitals or punctuation, or are tokenized, have none.
    """
    paragraph, inside = paragraph.strip(), 0
    lines = paragraph.split("\n")
    if len(lines) == 1 or max(map(len, lines)) > _WIDEST_WRAP:
        return 0, len(lines) - 1
    for sentence in _SENTENCE.finditer(paragraph):
        is_whole = sentence[2] and not sentence[1].islower() and not sentence[0].endswith(" .")
        if is_whole and len(sentence[0]) < _LONGEST_SENTENCE:
            for gap in _LINE_BREAK.finditer(paragraph, *sentence.span()):
                at = gap.start()
                is_long = at - paragraph.rfind("\n", 0, at) > _NARROWEST_WRAP
                inside += (is_long and gap[1].islower()) or paragraph[at - 1] == ","
    return inside, len(lines) - 1


def is_wrapped(paragraph: str) -> bool:
    """Return whether this paragraph shows by itself that its lines break inside sentences."""
    inside, every = _line_breaks(paragraph)
    return inside > 0 and 3 * inside >= every


def is_hard_wrapped(text: str) -> bool:
    """Return whether the text as a whole is prose, as a book is.

    One wrapped paragraph does not tell.
    """
    counts = [_line_breaks(paragraph) for _, paragraph in paragraphs_in(text[:200_000])]
    inside, every = map(sum, zip(*counts, strict=True))
    return sum(count > 0 for count, _ in counts) > 1 and 4 * inside > every


def _may_begin_sentence(token: str) -> bool:
    return token[0].isupper() or (token[0].isalpha() and not token[0].islower())


def sentences_in(paragraph: str) -> Iterator[tuple[str, ...]]:
    """Yield tokenised sentences, dropping quotation marks that are unpaired or enclose one."""
    if _ITALICS.search(paragraph):
        paragraph = paragraph.replace("_", "")
    # In books ‘ is always a token of its own. Runs record a hash of the tokens, to resume by.
    tokens, start = tokenize(paragraph.replace("‘", " ‘")), 0
    for end in range(1, len(tokens) + 1):
        following = next((token for token in tokens[end : end + 3] if token not in _QUOTES), "A")
        if end == len(tokens) or (tokens[end - 1] in _ENDS and _may_begin_sentence(following)):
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


def sentence_ends(words: Sequence[str]) -> list[int]:
    """Return the position after each sentence among words as typed, none of which is dropped."""
    # A word is split as if another followed, or an abbreviation would lose its full stop.
    split = (tokenize(f"{word} x")[:-1] for word in words)
    tokens = [[t for t in own if t not in _QUOTES and t not in "()[]"] for own in split]
    inner = (
        at
        for at, (own, following) in enumerate(pairwise(tokens), 1)
        if own and own[-1] in _ENDS and _may_begin_sentence(following[0] if following else "a")
    )
    return [*inner, len(words)]


def read_prose(text: str) -> Iterator[tuple[int, tuple[str, ...]]]:
    """Yield each sentence, with the line on which its paragraph begins."""
    for line, paragraph in paragraphs_in(text):
        yield from ((line, words) for words in sentences_in(paragraph))
