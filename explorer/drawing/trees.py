"""What all views of trees share: the links between their parts, and the notes under them."""

from groundtree.engine.trees.tree import Span, Tree, Visit
from groundtree.explorer.drawing.canvas import Link
from groundtree.explorer.drawing.key import Entry

UNKNOWN_WORDS = Entry("italics: unknown to the model", "faint")
HEADS = Entry("heavy branch: the head, by the model's attention", "faint")


def word_link(position: int) -> Link:
    return "word", position


def links_within(span: Span) -> list[Link]:
    return list(map(word_link, range(span.start, span.end)))


def link_of(tree: Tree, visit: Visit) -> Link:
    kind, index = visit
    return word_link(index) if kind == "word" else tree.spans[index]
