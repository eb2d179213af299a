"""Plain text with one sentence a line."""

from pathlib import Path

from groundtree.engine.corpora import toy_english
from groundtree.engine.corpora.datasets import files_of, locate
from groundtree.engine.corpora.plain_text import plain_lines
from groundtree.engine.corpora.text import format_suffix
from groundtree.engine.corpora.tokenize import Tokenizing, split_sentences
from groundtree.engine.corpora.treebank import Treebank, holds_trees
from groundtree.engine.errors import InputError, some
from groundtree.engine.trees.tree import Tree

WANTED = "bracketed trees or one sentence a line"


def is_plain_text(name: str) -> bool:
    return name != toy_english.NAME and not any(map(holds_trees, files_of(name)))


def read_sentences(name: str, tokenizing: Tokenizing) -> Treebank:
    """A file, or a folder's `.txt` files, as trees that have words and nothing else."""
    paths, bank = files_of(name), Treebank()
    if paths != [locate(name)]:
        if others := [path.name for path in paths if format_suffix(path) != ".txt"]:
            bank.notes.append(f"{name}: not read, as they are not .txt files: {some(others)}")
        paths = [path for path in paths if format_suffix(path) == ".txt"]
    for path in paths:
        lines = plain_lines(path, WANTED)
        split = split_sentences([line for _, line in lines], tokenizing)
        bank.trees += (Tree(words, ("",) * len(words), ()) for words in split)
        bank.places += (Path(place).name for place, _ in lines)
    if not bank.trees:
        raise InputError(f"{name}: no sentences or trees found")
    return bank
