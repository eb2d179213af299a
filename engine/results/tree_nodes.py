"""Apply a style to trees. What is left is drawn, or written for LaTeX."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from groundtree.engine.results.tree_style import TreeStyle
from groundtree.engine.trees.tree import Span, Tree, unescape

Attention = Sequence[Sequence[float]]  # for each phrase, its weights on its children


@dataclass(eq=False)
class Node:
    """A phrase, a tag or a word. The children of a collapsed phrase are its words."""

    kind: Literal["phrase", "tag", "word"]
    index: int  # of the span or the word, in the whole tree
    span: Span  # with its text as the label
    name: str
    opened: int  # the step of `Tree.walk` at which it appears
    closed: int  # and at which it is complete
    parent: Node | None = field(repr=False)
    children: list[Node] = field(default_factory=list, repr=False)
    weights: Sequence[float] = ()
    is_head: bool = False
    is_collapsed: bool = False
    is_highlighted: bool = False
    is_branch_highlighted: bool = False

    @property
    def text(self) -> str:
        return self.span.label

    @property
    def has_branch(self) -> bool:
        """Whether a line leads to it, which none does from a tag or under a triangle."""
        return bool(self.parent and self.parent.kind == "phrase" and not self.parent.is_collapsed)

    def is_within(self, other: Node) -> bool:
        return other.span.start <= self.span.start and self.span.end <= other.span.end


def _all_nodes(tree: Tree, attention: Attention) -> list[Node]:
    nodes: list[Node] = []
    unclosed: list[Node] = []
    seen = Counter[str]()

    def named(text: str, place: str) -> str:
        seen[name := f"{text} {place}".lstrip()] += 1
        return name if seen[name] == 1 else f"{name} #{seen[name]}"

    for step, (visit, index) in enumerate(tree.walk(), 1):
        parent = unclosed[-1] if unclosed else None
        if visit == "close":
            unclosed.pop().closed = step
        elif visit == "open":
            span = tree.spans[index]
            name = named(span.label, f"{span.start + 1}-{span.end}")
            weights = attention[index] if attention else ()
            nodes.append(Node("phrase", index, span, name, step, step, parent, weights=weights))
            unclosed.append(nodes[-1])
        else:
            word = Span(unescape(tree.words[index]), index, index + 1)
            name = named(word.label, str(index + 1))  # before its tag, which may be spelt the same
            if tag := tree.tags[index]:
                span, tag_name = word._replace(label=tag), named(tag, str(index + 1))
                nodes.append(parent := Node("tag", index, span, tag_name, step, step, parent))
            nodes.append(Node("word", index, word, name, step, step, parent))
    return nodes


def _mark_heads(nodes: Sequence[Node]) -> None:
    places = Counter[Node]()
    for node in nodes:
        if (parent := node.parent) and parent.kind == "tag":
            node.is_head = parent.is_head  # for when the tag is hidden
        elif parent and len(parent.weights) > 1:
            node.is_head = places[parent] == parent.weights.index(max(parent.weights))
            places[parent] += 1


def _restyled(nodes: Sequence[Node], style: TreeStyle) -> list[Node]:
    shown: list[Node] = []
    nearest: dict[Node | None, Node | None] = {}  # itself, or the nearest ancestor that is shown
    for node in nodes:
        node.parent = nearest[node] = parent = nearest.get(node.parent)
        is_covered = parent and parent.is_collapsed and node.kind != "word"
        if is_covered or (node.kind == "tag" and not style.tags):
            continue
        shown.append(node)
        nearest[node] = node
        node.is_collapsed = node.name in style.collapse
        node.is_highlighted = node.name in style.highlight
        node.is_branch_highlighted = node.name in style.branches
        if parent:
            parent.children.append(node)
            if parent.kind == "tag":
                parent.is_branch_highlighted |= node.is_branch_highlighted
    return shown


def styled(trees: Sequence[Tree], style: TreeStyle, attention: Attention = ()) -> list[list[Node]]:
    """Return the nodes to show of each tree over the same words, parents before children.

    A tree that lacks the phrase which another is cropped to keeps what it has within those words.
    """
    wholes = [_all_nodes(tree, attention) for tree in trees]
    roots = [next((n for n in nodes if n.name == style.root), None) for nodes in wholes]
    crop = next(filter(None, roots), None)
    shown = []
    for nodes, root in zip(wholes, roots, strict=True):
        if style.heads:
            _mark_heads(nodes)
        later = nodes[nodes.index(root) :] if root else nodes
        shown.append(_restyled([n for n in later if not crop or n.is_within(crop)], style))
    return shown


def arrows_between(nodes: Sequence[Node], style: TreeStyle) -> list[tuple[Node, Node]]:
    """Return the ends of each arrow. Short ones come first, to be drawn inside the others."""
    named = {node.name: node for node in nodes}
    ends = ((named[a], named[b]) for a, b in style.arrows if a in named and b in named)
    return sorted(ends, key=lambda pair: abs(pair[0].span.start - pair[1].span.start))
