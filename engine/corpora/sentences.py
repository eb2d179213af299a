"""Plain text with one sentence a line."""

from pathlib import Path

from groundtree.engine.corpora import toy_english
from groundtree.engine.corpora.datasets import files_of, files_under, locate
from groundtree.engine.corpora.text import format_suffix, read_text
from groundtree.engine.corpora.tokenize import Tokenizing, split_sentences
from groundtree.engine.corpora.treebank import Treebank, holds_trees, refuse_other_formats
from groundtree.engine.errors import InputError, some
from groundtree.engine.trees.tree import Tree


def is_plain_text(name: str) -> bool:
    found = [] if name == toy_english.NAME else locate(name)
    if isinstance(found, list):
        return False
    return not any(map(holds_trees, files_of(name)))


def read_sentences(name: str, tokenizing: Tokenizing) -> Treebank:
    """A file, or a folder's `.txt` files, as trees that have words and nothing else."""
    found, bank = locate(name), Treebank()
    assert isinstance(found, Path)
    paths = [found]
    if found.is_dir():
        paths = [path for path in files_under(found) if format_suffix(path) == ".txt"]
        if others := [path.name for path in files_under(found) if format_suffix(path) != ".txt"]:
            bank.notes.append(f"{name}: not read, as they are not .txt files: {some(others)}")
    for path in paths:
        refuse_other_formats(path)
        lines = {n: line for n, line in enumerate(read_text(path).split("\n"), 1) if line.strip()}
        for number, words in zip(
            lines, split_sentences(list(lines.values()), tokenizing), strict=True
        ):
            bank.trees.append(Tree(words, ("",) * len(words), ()))
            bank.places.append(f"{path.name}:{number}")
    if not bank.trees:
        raise InputError(f"{name}: no sentences or trees found")
    return bank
