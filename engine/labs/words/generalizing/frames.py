"""What the generalizer's views show after each example."""

import math
from collections import Counter
from collections.abc import Sequence

import networkx as nx

from groundtree.engine.labs.words.generalizing.learner import LEVELS, Generalizer
from groundtree.engine.labs.words.generalizing.people import PEOPLE
from groundtree.engine.labs.words.generalizing.taxonomy import (
    GROUPS,
    Kind,
    Taxonomy,
    condition_of,
    matches,
    thing,
    things,
)
from groundtree.engine.labs.words.settings import GeneralizerOptions
from groundtree.engine.results import Column, Result, Table, show_number
from groundtree.engine.results.bars import BarRow, Bars
from groundtree.engine.results.graph import Edge, Graph, Node
from groundtree.engine.results.requests import Request


def _graph(
    taxonomy: Taxonomy, learner: Generalizer, examples: Sequence[Kind], prefix: str
) -> Graph:
    def request(title: str, kinds: Sequence[Kind]) -> Request:
        return Request(title, prefix + ", ".join(kind[2] for kind in kinds))

    tree, counts = taxonomy.tree, Counter[tuple[str, ...]](examples)
    paths = [path for path in nx.dfs_preorder_nodes(tree, ()) if path]
    leaves = [path for path in paths if len(path) == 3]
    heights = {leaf: at / max(len(leaves) - 1, 1) for at, leaf in enumerate(leaves)}
    for path in nx.dfs_postorder_nodes(tree, ()):
        if below := [heights[child] for child in tree[path]]:
            heights[path] = (below[0] + below[-1]) / 2
    logs = {path: learner.log_extension(thing(path)) for path in paths}
    best, nodes = max(logs.values()), []
    for path in paths:
        is_leaf, value = len(path) == 3, math.exp(logs[path] - best) if examples else 0.0
        what = f"another {path[-1]}" if is_leaf else f"a kind of {path[-1]} that is not an example"
        more = request("add it as an example", [*examples, path]) if is_leaf else None
        label = path[-1] + f" ×{counts[path]}" * bool(counts[path])
        tip = f"{what}: {show_number(value)}"
        place = (len(path) - 1) / 2, heights[path]
        nodes.append(Node(label, *place, LEVELS[len(path) - 1], value, path in counts, tip, more))
    index = {path: at for at, path in enumerate(paths)}
    edges = tuple(Edge(index[above], index[below]) for above, below in tree.edges if above)
    offers = request("Undo", examples[:-1]), request("Clear", [])
    return Graph(tuple(nodes), edges, "extension", offers=offers * bool(examples))


def _beside_people(learner: Generalizer, examples: Sequence[Kind]) -> Bars:
    series, absence = ("sub.", "basic", "super."), "Click a kind to make it the first example."
    if not examples:
        return Bars("match", series, (), absence=absence)
    condition = condition_of(examples)
    rows = [BarRow("model", tuple(learner.generalization(matches(examples[0]))))]
    rows += (
        BarRow(who, own[condition], tip=condition)
        for who, own in PEOPLE.items()
        if condition in own
    )
    return Bars("match", series, tuple(rows))


def _groups(learner: Generalizer) -> Table:
    columns = Column("level"), Column("types", "count"), Column("γ", "number")
    rows = tuple(
        (
            name,
            len(counts := learner.counts[group]),
            learner.gamma(group),
            learner.probability(group, counts.most_common(1)[0][0]) if counts else None,
            learner.probability(group, ""),
        )
        for name, group in zip(("super.", "basic", "sub.", "instance"), GROUPS, strict=True)
    )
    return Table((*columns, Column("met", "number"), Column("not", "number")), rows)


def frames(
    taxonomy: Taxonomy, examples: Sequence[Kind], options: GeneralizerOptions, prefix: str
) -> dict[str, Result]:
    """`prefix` starts the input that a click asks for."""
    learner = Generalizer(things(examples), options)
    return {
        "taxonomy": _graph(taxonomy, learner, examples, prefix),
        "people": _beside_people(learner, examples),
        "groups": _groups(learner),
    }
