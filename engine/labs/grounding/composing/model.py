"""Montague grammar, as the rest of Groundtree sees it. A run holds only a grammar."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import product
from typing import Any

from groundtree.engine.corpora.datasets import files_of
from groundtree.engine.corpora.text import read_text
from groundtree.engine.errors import InputError, quote
from groundtree.engine.events import Event, Inspected, Learned, Note
from groundtree.engine.files import write_file
from groundtree.engine.labs.grounding import scoring
from groundtree.engine.labs.grounding.calculus.executor import Undefined, execute
from groundtree.engine.labs.grounding.calculus.notation import CLOSE, OPEN, read_term, show
from groundtree.engine.labs.grounding.calculus.terms import (
    free_names,
    normal_form,
    reductions,
)
from groundtree.engine.labs.grounding.calculus.types import Function, show_type, type_of
from groundtree.engine.labs.grounding.composing import english
from groundtree.engine.labs.grounding.composing.grammar import Grammar, Tuples, read_grammar
from groundtree.engine.labs.grounding.composing.readings import Node, readings
from groundtree.engine.labs.grounding.inputs import Typed, read_input, read_typed, words_of
from groundtree.engine.labs.grounding.scoring import Judged
from groundtree.engine.labs.grounding.settings import ENGLISH, GrammarOptions, GrammarSettings
from groundtree.engine.model import Model, Query
from groundtree.engine.results import Result
from groundtree.engine.results.meanings import Composition, Constituent, Listing, Rewrite, Rewriting
from groundtree.engine.results.requests import Request
from groundtree.engine.runs.arrays import save_arrays
from groundtree.engine.runs.folder import Data, Run

GRAMMAR, _UNTYPED = "grammar.txt", "untyped"
_grammar = lru_cache(maxsize=8)(read_grammar)


def _text_of(name: str) -> str:
    if name == ENGLISH:
        return english.GRAMMAR
    if len(paths := files_of(name)) != 1:
        raise InputError(f"{name} should be one file, with a grammar")
    return read_text(paths[0])


def _set(members: Tuples) -> str:
    said = (own[0] if len(own) == 1 else f"({', '.join(own)})" for own in sorted(members))
    return "{" + ", ".join(said) + "}"


def value_of(node: Node, grammar: Grammar) -> str:
    """A truth value, an entity, or the set of entities or pairs that a predicate is true of."""
    kind, arity = node.type, 0
    while isinstance(kind, Function) and kind.takes == "e" and arity < 2:
        kind, arity = kind.gives, arity + 1
    if kind != "t" and (kind != "e" or arity):
        return ""

    def holds(value: Any, entities: tuple[str, ...]) -> bool:
        return holds(value(entities[0]), entities[1:]) if entities else bool(value)

    try:
        value = execute(node.meaning, grammar.meanings)
        if not arity:
            return str(value).lower() if kind == "t" else str(value)
        return _set(
            frozenset(own for own in product(grammar.entities, repeat=arity) if holds(value, own))
        )
    except Undefined:
        return "undefined"


def _analyse(text: str, grammar: Grammar, typed: bool) -> tuple[Grammar, list[Node]]:
    """`sentence; rule; set; …`, or a term in place of the sentence."""
    sentence, *lines = text.split(";")
    if lines:
        grammar = grammar.extended((f"in {quote(line.strip(), 30)}", line) for line in lines)
    if not re.search(r"[λ\\(∀∃ι]|\b(lambda|forall|exists) ", sentence):
        return grammar, readings(grammar, [word for word in words_of(sentence) if word != ","])
    term = read_term(sentence)
    kind = type_of(term, grammar.types) if typed else _UNTYPED
    return grammar, [Node("term", "the term", term, (), term, normal_form(term), kind)]


def _composed(root: Node, value: str) -> tuple[Composition, Rewriting]:
    constituents, rewrites = list[Constituent](), list[Rewrite]()

    def visit(node: Node | str, parent: int | None) -> None:
        at = len(constituents)
        if isinstance(node, str):
            constituents.append(Constituent("", parent, node, "", "", 0))
            return
        is_leaf = not any(isinstance(child, Node) for child in node.children)
        words = " ".join(map(str, node.children)) if is_leaf else ""
        constituents.append(
            Constituent(node.label, parent, words, show(node.meaning), show_type(node.type), 0)
        )
        for child in () if is_leaf else node.children:
            visit(child, at)
        term, earlier = node.term, len(rewrites)
        if not is_leaf:
            rewrites.append(Rewrite(at, node.rule, ("", show(node.formula), ""), show(term)))
        for redex, reduced in reductions(term):
            left, middle, right = re.split(f"[{OPEN}{CLOSE}]", show(term, redex), maxsplit=2)
            parts = left, middle, right.replace(OPEN, "").replace(CLOSE, "")
            rewrites.append(Rewrite(at, f"β-reduce in {node.label}", parts, show(term := reduced)))
        constituents[at] = replace(
            constituents[at], ready=len(rewrites) * (len(rewrites) > earlier)
        )

    visit(root, None)
    if value:
        rewrites.append(Rewrite(0, "evaluate in the world", ("", show(root.meaning), ""), value))
    working = tuple(rewrite.constituent for rewrite in rewrites)
    return Composition(tuple(constituents), working), Rewriting(tuple(rewrites))


def _rules_used(node: Node) -> set[str]:
    return {node.rule}.union(*(_rules_used(own) for own in node.children if isinstance(own, Node)))


def _listings(grammar: Grammar, chosen: Node, text: str) -> dict[str, Result]:
    """What the reading uses comes first. A click copies a line to the input, to be edited there."""

    def editing(name: str, sign: str, definition: str) -> Request:
        parts = [part.strip() for part in text.split(";")]
        kept = [part for part in parts if part.partition(sign)[0].strip() != name] or parts
        line = name + f" {sign} {definition}" * bool(definition)
        return Request("copy it to the input, to edit it there", "; ".join([*kept, line]))

    def listing(headings: tuple[str, str], sign: str, lines: list[tuple[str, str]]) -> Listing:
        return Listing(headings, tuple(lines), tuple(editing(n, sign, own) for n, own in lines))

    shapes, names = _rules_used(chosen), free_names(chosen.meaning)
    rules = sorted(grammar.rules, key=lambda rule: rule.shape not in shapes)
    sets = sorted(grammar.sets.items(), key=lambda own: own[0] not in names)
    meanings = [(rule.shape, show(rule.meaning) if rule.meaning else "") for rule in rules]
    return {
        "grammar": listing(("rule", "meaning"), ":", meanings),
        "world": listing(("set", "members"), "=", [(name, _set(own)) for name, own in sets]),
    }


def _sentences(data: str) -> list[tuple[str, Typed]]:
    if data == ENGLISH:
        return [("", read_input(line)) for line in english.SENTENCES.splitlines()]
    return [each for path in files_of(data) for each in read_typed(path)]


def _judged(
    sentences: Sequence[tuple[str, Typed]], grammar: Grammar, is_typed: bool
) -> Iterator[Judged]:
    """A sentence that cannot be read is wrong, and its answer says why."""
    for _, typed in sentences:
        try:
            own, found = _analyse(typed.text, grammar, is_typed)
            answer, meaning = (
                ", ".join(value_of(n, own) for n in found),
                "; ".join(show(n.meaning) for n in found),
            )
        except InputError as error:
            answer, meaning = str(error), ""
        is_right = None if typed.gold is None else _agree(answer, typed.gold)
        yield Judged(typed, answer, typed.gold or "", meaning, is_right)


def _agree(answer: str, gold: str) -> bool:
    return re.findall(r"\w+", answer.lower()) == re.findall(r"\w+", gold.lower())


class Storing:
    """Training checks the grammar and keeps it."""

    device = "cpu"

    def __init__(self, settings: GrammarSettings, data: Sequence[str]) -> None:
        if len(data) != 1:
            raise InputError("montague takes one grammar")
        self.text, self.notes = _text_of(data[0]), list[str]()
        self.grammar = _grammar(self.text, data[0])
        self.sentences = _sentences(settings.sentences) if settings.sentences else []
        digest = hashlib.sha256(self.text.encode()).hexdigest()
        self.records = [Data(data[0], len(self.grammar.rules), digest)]

    def fit(self, run: Run) -> Iterator[Event]:
        write_file(run.path / GRAMMAR, self.text)
        row: dict[str, float] = {"step": 1, "rules": len(self.grammar.rules)}
        marks = [
            own.is_right
            for own in _judged(self.sentences, self.grammar, True)
            if own.is_right is not None
        ]
        run.write_history(
            history := [row | ({"accuracy": sum(marks) / len(marks)} if marks else {})]
        )
        for path in (run.weights(1), run.weights()):
            save_arrays(path, {})  # these files mark a run as usable
        yield Note("the grammar is well formed and stored; nothing is learned")
        yield Learned(history, run.snapshots())


class Montague(Model):
    def __init__(self, settings: object, run: Run, snapshot: int | None, device: str) -> None:
        self.path = str(run.path / GRAMMAR)

    @staticmethod
    def trainer(settings: GrammarSettings, data: Sequence[str], seed: int, device: str) -> Storing:
        return Storing(settings, data)

    def _grammar(self, options: GrammarOptions) -> Grammar:
        """Read each time, so that an edit to the file counts at once."""
        name = options.grammar or self.path
        return _grammar(_text_of(name), name)

    def inspect(self, query: Query, options: GrammarOptions, rival: Inspected | None) -> Inspected:
        typed = read_input(query.text, query.gold)
        grammar, found = _analyse(typed.text, self._grammar(options), options.typed)
        if query.choice >= len(found):
            raise InputError(f"there is no reading {query.choice + 1}; there are {len(found)}")
        chosen, values = found[query.choice], [value_of(node, grammar) for node in found]
        tree, rewriting = _composed(chosen, values[query.choice])
        lines = tuple(
            (value, show(node.meaning)) for value, node in zip(values, found, strict=True)
        )
        listing = Listing(("value", "reading"), lines, chosen=query.choice)
        results = {"tree": tree, "reductions": rewriting, "readings": listing}
        answer = ", ".join(values)
        parts = (
            f"reading {query.choice + 1} of {len(found)}" * (len(found) > 1),
            show(chosen.meaning) + f" ⇒ {values[query.choice]}" * bool(values[query.choice]),
            scoring.verdict(
                None if typed.gold is None else _agree(answer, typed.gold), typed.gold or ""
            ),
        )
        listings = _listings(grammar, chosen, typed.text)
        return Inspected(
            results | listings, scoring.summary(parts, rival), query.text, answer=answer
        )

    def predict(self, data: str, options: GrammarOptions) -> Iterator[Event]:
        sentences = _sentences(data)
        judged = _judged(sentences, self._grammar(options), options.typed)
        yield from scoring.predictions(judged, len(sentences))

    def evaluate(self, data: str, options: GrammarOptions, seed: int) -> Iterator[Event]:
        sentences = _sentences(data)
        scoring.require_answers([typed.gold is not None for _, typed in sentences], data)
        judged = _judged(sentences, self._grammar(options), options.typed)
        yield scoring.report((yield from scoring.listing(judged, len(sentences))), "sentences")
