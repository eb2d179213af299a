"""Splitting typed English into the tokens that the treebanks use (GUM's conventions)."""

import re
import unicodedata
from typing import Literal

Tokenizing = Literal["auto", "yes", "no"]

_ABBREVIATIONS = "Mr|Mrs|Ms|Dr|Prof|St|Jr|Sr|Inc|Ltd|Corp|Co|Fig|vs|etc|al|cf|approx"
_BOUND_PREFIXES = "anti|co|de|e|ex|inter|mid|multi|non|post|pre|pro|re|semi|sub|un"
_LETTER = r"[\w\u0300-\u036f\u0900-\u0dff]"  # with combining marks, which \w lacks
_TOKEN = re.compile(
    rf"""
      <unk[^\s<>]*> | -[LR][RSC]B-
    | (?:https?://|www\.)\S*[\w/] | [\w.+-]{{1,64}}@[\w-]+(?:\.[\w-]+)+
    | (?:[^\W\d_]\.){{2,}} | (?:{_ABBREVIATIONS})\.(?!\s*$) | [A-HJ-Z]\.(?=\s+[A-Z])
    | \d+(?:[.,:/]\d+)+\w*
    | (?i: can(?=not\b) | gon(?=na\b) | wan(?=na\b) | got(?=ta\b) )
    | (?i: [a-z]+?(?=n['’]t\b) | n['’]t\b | ['’](?:s|m|d|re|ve|ll)\b )
    | (?i:(?:{_BOUND_PREFIXES})-)?{_LETTER}+
      (?:(?i:['’](?!(?:s|m|d|re|ve|ll)\b)|&){_LETTER}+)*
    | \.{{2,}} | -{{2,}} | `` | '' | \S
    """,
    re.VERBOSE,
)
_SPACED_END = re.compile(r"""\s[.?!](?:\s+(?:["'”’)\]]|''|-RRB-))*\s*$""")


def tokenize(text: str) -> list[str]:
    return _TOKEN.findall(unicodedata.normalize("NFC", text))


def _split_on_spaces(text: str) -> list[str]:
    """No-break spaces stay inside their tokens, as in the treebanks."""
    return re.findall(r"\S+", text, re.ASCII)


def _already_tokenized(sentences: list[str]) -> bool:
    """Whether final punctuation mostly stands apart, as in `They applaud .`"""
    spaced = sum(bool(_SPACED_END.search(sentence[-40:])) for sentence in sentences)
    attached = sum(bool(re.search(r"\w[.?!]\W*$", sentence[-40:])) for sentence in sentences)
    return spaced > attached


def split_sentences(sentences: list[str], tokenizing: Tokenizing) -> list[tuple[str, ...]]:
    """`auto` decides once for all the sentences, so that a file is treated the same throughout."""
    keep = tokenizing == "no" or (tokenizing == "auto" and _already_tokenized(sentences))
    return [tuple((_split_on_spaces if keep else tokenize)(sentence)) for sentence in sentences]
