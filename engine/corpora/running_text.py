"""Sentences from whatever holds them: a treebank, a sentence a line, or a book."""

from groundtree.engine.corpora.datasets import files_of
from groundtree.engine.corpora.plain_text import refuse_other_data
from groundtree.engine.corpora.prose import is_hard_wrapped, read_prose
from groundtree.engine.corpora.sentences import is_plain_text, read_sentences
from groundtree.engine.corpora.text import format_suffix, read_text
from groundtree.engine.corpora.tokenize import Tokenizing
from groundtree.engine.corpora.treebank import Treebank, read_treebank
from groundtree.engine.trees.tree import Tree


def read_running_text(
    name: str, tokenizing: Tokenizing = "auto", *, skip_broken: bool = False, seed: int = 0
) -> Treebank:
    """Plain text gives trees that have words and nothing else."""
    if not is_plain_text(name):
        return read_treebank(name, skip_broken=skip_broken, seed=seed)
    books = {path: read_text(path) for path in files_of(name) if format_suffix(path) == ".txt"}
    if not books or not all(map(is_hard_wrapped, books.values())):
        return read_sentences(name, tokenizing)
    bank = Treebank(notes=[f"{name}: lines break inside sentences, so it was read by paragraphs"])
    for path, text in books.items():
        refuse_other_data(path, "running text")
        for line, words in read_prose(text):
            bank.trees.append(Tree(words, ("",) * len(words), ()))
            bank.places.append(f"{path.name}:{line}")
    return bank
