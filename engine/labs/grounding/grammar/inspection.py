"""The results that show a reading: its tree, its reductions, its value and its grammar."""

import re
from dataclasses import replace
from itertools import product
from typing import Any

from groundtree.engine.labs.grounding.calculus.executor import Undefined, execute
from groundtree.engine.labs.grounding.calculus.notation import CLOSE, OPEN, show, show_tuples
from groundtree.engine.labs.grounding.calculus.terms import free_names, reductions
from groundtree.engine.labs.grounding.calculus.types import FunctionType, show_type
from groundtree.engine.labs.grounding.grammar.cooper_storage import MeaningNode
from groundtree.engine.labs.grounding.grammar.rules import SemanticGrammar, Tuples
from groundtree.engine.labs.grounding.results import (
    Constituent,
    FormulaList,
    MeaningTree,
    Rewrite,
    Rewriting,
)
from groundtree.engine.results import Result
from groundtree.engine.results.requests import Request


def show_set(members: Tuples) -> str:
    return "{" + show_tuples(sorted(members)) + "}"


def value_of(node: MeaningNode, grammar: SemanticGrammar) -> str:
    """Return a truth value, an entity, or the entities or pairs that a predicate is true of."""
    type_, arity = node.type, 0
    while isinstance(type_, FunctionType) and type_.domain == "e" and arity < 2:
        type_, arity = type_.codomain, arity + 1
    if type_ != "t" and (type_ != "e" or arity):
        return ""

    def holds(value: Any, entities: tuple[str, ...]) -> bool:
        return holds(value(entities[0]), entities[1:]) if entities else bool(value)

    try:
        value = execute(node.meaning, grammar.meanings)
        if not arity:
            return str(value).lower() if type_ == "t" else str(value)
        tuples = product(grammar.entities, repeat=arity)
        return show_set(frozenset(member for member in tuples if holds(value, member)))
    except Undefined:
        return "undefined"


def composition_results(root: MeaningNode, value: str) -> tuple[MeaningTree, Rewriting]:
    constituents, rewrites = list[Constituent](), list[Rewrite]()

    def visit(node: MeaningNode | str, parent: int | None) -> None:
        index = len(constituents)
        if isinstance(node, str):
            constituents.append(Constituent("", parent, node, "", "", 0))
            return
        is_leaf = not any(isinstance(child, MeaningNode) for child in node.children)
        words = " ".join(map(str, node.children)) if is_leaf else ""
        meaning, shown_type = show(node.meaning), show_type(node.type)
        constituents.append(Constituent(node.label, parent, words, meaning, shown_type, 0))
        for child in () if is_leaf else node.children:
            visit(child, index)
        term, earlier = node.term, len(rewrites)
        if not is_leaf:
            rewrites.append(Rewrite(index, node.rule, ("", show(node.formula), ""), show(term)))
        for redex, reduced in reductions(term):
            left, middle, right = re.split(f"[{OPEN}{CLOSE}]", show(term, redex), maxsplit=2)
            parts = left, middle, right.replace(OPEN, "").replace(CLOSE, "")
            term = reduced
            rewrites.append(Rewrite(index, f"β-reduce in {node.label}", parts, show(term)))
        if len(rewrites) > earlier:
            constituents[index] = replace(constituents[index], ready=len(rewrites))

    visit(root, None)
    if value:
        rewrites.append(Rewrite(0, "evaluate in the world", ("", show(root.meaning), ""), value))
    working = tuple(rewrite.constituent for rewrite in rewrites)
    return MeaningTree(tuple(constituents), working), Rewriting(tuple(rewrites))


def _rules_used(node: MeaningNode) -> set[str]:
    daughters = (child for child in node.children if isinstance(child, MeaningNode))
    return {node.rule}.union(*map(_rules_used, daughters))


def grammar_listings(
    grammar: SemanticGrammar, chosen: MeaningNode | None, text: str
) -> dict[str, Result]:
    """List the rules and sets, with those in use first. A click copies a line to the input."""

    def copy_request(name: str, sign: str, definition: str) -> Request:
        parts = [part.strip() for part in text.split(";")]
        kept = [part for part in parts if part.partition(sign)[0].strip() != name] or parts
        line = f"{name} {sign} {definition}" if definition else name
        return Request("copy it to the input, to edit it there", "; ".join([*kept, line]))

    def listing(headings: tuple[str, str], sign: str, lines: list[tuple[str, str]]) -> FormulaList:
        return FormulaList(
            headings, tuple(lines), tuple(copy_request(n, sign, body) for n, body in lines)
        )

    shapes, names = (_rules_used(chosen), free_names(chosen.meaning)) if chosen else ((), ())
    rules = sorted(grammar.rules, key=lambda rule: rule.shape not in shapes)
    sets = sorted(grammar.sets.items(), key=lambda item: item[0] not in names)
    meanings = [(rule.shape, show(rule.meaning) if rule.meaning else "") for rule in rules]
    return {
        "grammar": listing(("rule", "meaning"), ":", meanings),
        "world": listing(("set", "members"), "=", [(n, show_set(items)) for n, items in sets]),
    }
