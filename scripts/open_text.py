"""Gather the open text that the shipped models learn from: `python scripts/open_text.py FOLDER`.

It writes `open-text.txt`, which `span-parser` labels for the parsers and the language models, and
`more-text.txt`, the rest of the novels, for the acceptability encoder. Both have one tokenised
sentence a line. The corpora are found as data sets are, by name.
"""

import random
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from groundtree.engine.corpora.datasets import UNSEEN_NOVELS, files_of
from groundtree.engine.corpora.prose import read_prose, sentences_in
from groundtree.engine.corpora.text import read_text

Sentence = tuple[str, ...]

DIALECT_NOVELS = ("76_",)
LONGEST = 36
WORDS_OF_A_NOVEL = 11_000


def usable(sentences: Iterable[Sentence]) -> list[Sentence]:
    return [
        words
        for words in dict.fromkeys(sentences)
        if 3 <= len(words) <= LONGEST
        and words[-1] in ".?!"
        and not words[0][0].islower()
        and "<unk>" not in words
    ]


def cells(name: str, *columns: int) -> Iterator[Sentence]:
    for line in read_text(files_of(name)[0]).split("\n")[1:]:
        row = line.split("\t")
        for column in columns if len(row) > max(columns) else ():
            yield from sentences_in(re.sub(r"\b(ca|wo|\w+) n't", r"\1n't", row[column]))


def wikitext() -> Iterator[Sentence]:
    text = read_text(files_of("wikitext2/wiki.valid.tokens.gz")[0])
    text = re.sub(r" @([.,-])@ ", r"\1", text).replace("n 't", "n't")
    for line in text.split("\n"):
        yield from sentences_in(line)


def wordnet_examples() -> Iterator[Sentence]:
    """Those that are whole sentences: of verbs, or with a pronoun for their subject."""
    for path in files_of("wordnet30"):
        if path.name.startswith("data."):
            for example in re.findall(r'"([^"\n;`]+)"', read_text(path)):
                has_subject = re.match(r"(?i)(i|you|he|she|it|we|they) ", example)
                if has_subject or ("verb" in path.name and re.match(r"[A-Z]|th(e|is) ", example)):
                    end = "" if example[-1] in ".?!" else "."
                    yield from sentences_in(example[0].upper() + example[1:] + end)


def main(folder: Path) -> None:
    rng, chosen, rest = random.Random(0), [], []
    for path in files_of("gutenberg_novels"):
        if not path.name.startswith(UNSEEN_NOVELS + DIALECT_NOVELS):
            sentences, words = usable(words for _, words in read_prose(read_text(path))), 0
            for sentence in rng.sample(sentences, len(sentences)):
                words += len(sentence)
                (chosen if words <= WORDS_OF_A_NOVEL else rest).append(sentence)
    protocols = ("base", "contrast", "edit_other", "edit_premise")
    modern = (
        cells("multinli/mnli_train.tsv.gz", 0, 1),
        (s for name in protocols for s in cells(f"nli_new_protocols/{name}/train.txt.gz", 5)),
        cells("snli/train_sample_kaushik2020.tsv.gz", 0, 1),
        wikitext(),
        wordnet_examples(),
    )
    for sentences in map(usable, modern):
        print(f"{sum(map(len, sentences)):,} words", file=sys.stderr)
        chosen += sentences
    for name, sentences in (("open-text.txt", usable(chosen)), ("more-text.txt", rest)):
        (folder / name).write_text("".join(" ".join(s) + "\n" for s in sentences), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
