"""CHILDES transcripts in the CHAT format: what is said to the child."""

import re
from collections.abc import Iterator
from pathlib import Path

from groundtree.engine.corpora.text import read_lines
from groundtree.engine.corpora.utterances import Pair, split_words
from groundtree.engine.errors import InputError, quote

# Pronouns count as nouns, as in the lexicon of Fazly et al.
_TAGS = dict.fromkeys(("n", "pro", "noun", "pron", "propn"), "N") | dict.fromkeys(
    ("v", "cop", "aux", "part", "verb"), "V"
)
# Retraced speech, codes in brackets, time marks, fragments, omitted and unintelligible words.
_UNSPOKEN = re.compile(
    r"(?:<[^<>]*>|\S+)\s*\[/+\]|\[[^\]]*\]|\x15[^\x15]*\x15|(?<!\S)[&0+]\S*|@\S+|[():^]"
    r"|\b(?:xxx|yyy|www)\b"
)


def _tiers(path: Path) -> list[tuple[str, str]]:
    tiers: list[tuple[str, str]] = []
    for number, line in read_lines(path):
        if match := re.match(r"([*%][\w-]+):\s*(.*)|(@[^:]+):?\s*(.*)", line):
            tiers.append((match[1] or match[3], match[2] or match[4] or ""))
        elif line[:1].isspace() and tiers:
            tiers[-1] = tiers[-1][0], f"{tiers[-1][1]} {line.strip()}"
        elif line.strip():
            raise InputError(
                f"{path}:{number}: a CHAT line starts with @, *NAME:, %tier: or a tab, "
                f"not {quote(line)}"
            )
    return tiers


def _lemmas(morphology: str) -> Iterator[str]:
    for item in re.split(r"[\s~$]+", morphology):
        category, bar, rest = item.partition("|")
        if bar and not category.startswith("0") and category not in ("cm", "beg", "end"):
            prefix, _, category = category.rpartition("#")
            stem = re.split(r"[-&=]", re.sub(r"\+[\w:]+\|", "", rest))[0]
            yield f"{prefix}{stem}".lower() + ":" + _TAGS.get(category.split(":")[0], "OTH")


def read_chat(path: Path) -> list[Pair]:
    """Lemmas where an utterance has a %mor tier, and the words as spoken elsewhere."""
    pairs: list[Pair] = []
    children, is_heard = {"*CHI"}, False
    for name, content in _tiers(path):
        if name == "@Participants":
            children |= {f"*{code}" for code in re.findall(r"(\w+)[^,]*Target_Child", content)}
        elif name[0] == "*":
            if is_heard := name not in children:
                pairs.append(Pair(split_words(_UNSPOKEN.sub("", content)), None))
        elif name == "%mor" and is_heard:
            pairs[-1] = Pair(tuple(_lemmas(content)), None)
    return pairs
