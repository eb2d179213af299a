"""Montague grammar (Montague 1973), the classical perspective of Hill's lecture.

Every word denotes a typed lambda term, and every rule combines its daughters' terms, by default
with function application: ⟦A B⟧ = ⟦A⟧(⟦B⟧) or ⟦B⟧(⟦A⟧), whichever the types allow. The sentence's
term is beta-reduced and evaluated in a finite model.

Unlike Montague's, this grammar is extensional, and quantifiers take scope by Cooper storage
(`grammar/cooper_storage.py`). Nothing is learned, so a run holds only the grammar's text.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from groundtree.engine import catalog
from groundtree.engine.corpora.datasets import only_file
from groundtree.engine.corpora.folders import data_files
from groundtree.engine.corpora.letters import LETTERS
from groundtree.engine.corpora.read_log import log_count
from groundtree.engine.corpora.text import read_text
from groundtree.engine.errors import InputError, helped_by, quote
from groundtree.engine.events import Event, Inspected, Note, Verdict
from groundtree.engine.files import write_file
from groundtree.engine.labs.grounding import scoring
from groundtree.engine.labs.grounding.calculus.notation import read_term, show
from groundtree.engine.labs.grounding.calculus.terms import normal_form
from groundtree.engine.labs.grounding.calculus.types import type_of
from groundtree.engine.labs.grounding.grammar import english
from groundtree.engine.labs.grounding.grammar.cooper_storage import MeaningNode, readings
from groundtree.engine.labs.grounding.grammar.inspection import (
    composition_results,
    grammar_listings,
    value_of,
)
from groundtree.engine.labs.grounding.grammar.rules import SemanticGrammar, read_grammar
from groundtree.engine.labs.grounding.inputs import Utterance, read_input, read_inputs, words_of
from groundtree.engine.labs.grounding.results import FormulaList
from groundtree.engine.labs.grounding.scoring import ScoredAnswer
from groundtree.engine.labs.grounding.settings import ENGLISH, GrammarOptions, GrammarSettings
from groundtree.engine.model import Model, Query
from groundtree.engine.normalization import fold_case, normalize_text
from groundtree.engine.runs.folder import Data, Run
from groundtree.engine.training.metrics_log import finish_without_weights

GRAMMAR_FILE, _UNTYPED = "grammar.txt", "untyped"
_cached_grammar = lru_cache(maxsize=8)(read_grammar)


def _grammar_text(name: str) -> str:
    if name == ENGLISH:
        return (catalog.specs()["montague"].shipped.path / GRAMMAR_FILE).read_text("utf-8")
    return read_text(only_file(name))


def _analyse(
    text: str, grammar: SemanticGrammar, check_types: bool
) -> tuple[SemanticGrammar, list[MeaningNode]]:
    """Return the grammar and readings of `sentence; rule; set; …`. The sentence may be a term."""
    sentence, *lines = normalize_text(text).split(";")
    if lines:
        grammar = grammar.extended((f"in {quote(line.strip(), 30)}", line) for line in lines)
    if not re.search(r"[λ\\(∀∃ι]|\b(lambda|forall|exists) ", sentence):
        return grammar, readings(grammar, [word for word in words_of(sentence) if word != ","])
    term = read_term(sentence)
    term_type = type_of(term, grammar.types) if check_types else _UNTYPED
    return grammar, [MeaningNode("term", "the term", term, (), term, normal_form(term), term_type)]


def _read_sentences(data: str) -> list[Utterance]:
    if data == ENGLISH:
        return list(map(read_input, english.SENTENCES.splitlines()))
    return [sentence for path in data_files(data) for _, sentence in read_inputs(path)]


def _answer(sentence: Utterance, grammar: SemanticGrammar, check_types: bool) -> ScoredAnswer:
    """A sentence that cannot be analysed counts as wrong, and its answer says why."""
    try:
        grammar, nodes = _analyse(sentence.text, grammar, check_types)
        answer = ", ".join(value_of(node, grammar) for node in nodes)
        meaning = "; ".join(show(node.meaning) for node in nodes)
    except InputError as error:
        answer, meaning = str(error), ""
    gold = sentence.gold
    return ScoredAnswer(sentence, answer, gold or "", meaning, _is_right(answer, gold))


def _is_right(answer: str, gold: str | None) -> bool | None:
    if gold is None:
        return None
    return re.findall(LETTERS, fold_case(answer)) == re.findall(LETTERS, fold_case(gold))


class MontagueTrainer:
    """Training only checks the grammar and saves it."""

    device = "cpu"

    def __init__(
        self, settings: GrammarSettings, data: Sequence[str], seed: int, device: str
    ) -> None:
        if len(data) != 1:
            raise InputError("montague takes one grammar")
        self.text, self.notes = _grammar_text(data[0]), list[str]()
        self.grammar = _cached_grammar(self.text, data[0])
        log_count(data[0], len(self.grammar.rules), "rule")
        self.sentences = _read_sentences(settings.sentences) if settings.sentences else []
        self.records = [Data.of_text(data[0], len(self.grammar.rules), self.text).with_inputs([])]

    def fit(self, run: Run) -> Iterator[Event]:
        write_file(run.path / GRAMMAR_FILE, self.text)
        row: dict[str, float] = {"step": 1, "rules": len(self.grammar.rules)}
        answers = (_answer(sentence, self.grammar, True) for sentence in self.sentences)
        if scores := [answer.is_right for answer in answers if answer.is_right is not None]:
            row["accuracy"] = sum(scores) / len(scores)
        yield Note("the grammar is well formed and stored; nothing is learned")
        yield finish_without_weights(run, [row])


class Montague(Model):
    trainer = MontagueTrainer

    def __init__(self, settings: object, run: Run, snapshot: int | None, device: str) -> None:
        self.path = str(run.path / GRAMMAR_FILE)

    def _grammar(self, options: GrammarOptions) -> SemanticGrammar:
        """The file is read each time, so that an edit to it counts at once."""
        name = options.grammar or self.path
        grammar = _cached_grammar(_grammar_text(name), name)
        if options.grammar:
            log_count(name, len(grammar.rules), "rule")
            log_count(name, len(grammar.sets), "set")
        return grammar

    def inspect(self, query: Query, options: GrammarOptions, rival: Inspected | None) -> Inspected:
        given, choice = self._grammar(options), query.choice
        with helped_by(lambda: grammar_listings(given, None, query.text.partition("=>")[0])):
            sentence = read_input(query.text, query.gold)
            grammar, nodes = _analyse(sentence.text, given, options.typed)
        if choice >= len(nodes):
            count = "is only 1" if len(nodes) == 1 else f"are {len(nodes)}"
            raise InputError(f"there is no reading {choice + 1}; there {count}")
        lines = tuple((value_of(node, grammar), show(node.meaning)) for node in nodes)
        (value, meaning), answer = lines[choice], ", ".join(value for value, _ in lines)
        tree, rewriting = composition_results(nodes[choice], value)
        listing = FormulaList(("value", "reading"), lines, chosen=choice)
        results = {"tree": tree, "reductions": rewriting, "readings": listing}
        results |= grammar_listings(grammar, nodes[choice], sentence.text)
        is_right, gold = _is_right(answer, sentence.gold), sentence.gold or ""
        parts = (
            f"reading {choice + 1} of {len(nodes)}" if len(nodes) > 1 else "",
            f"{meaning} ⇒ {value}" if value else meaning,
            scoring.correctness(is_right, gold),
        )
        verdict = Verdict.of(answer if gold else value or meaning, is_right, gold)
        summary = scoring.summary(parts, rival)
        return Inspected(results, summary, query.text, answer=answer, verdict=verdict)

    def predict(self, data: str, options: GrammarOptions) -> Iterator[Event]:
        sentences, grammar = _read_sentences(data), self._grammar(options)
        answers = (_answer(sentence, grammar, options.typed) for sentence in sentences)
        yield from scoring.predictions(answers, len(sentences))

    def evaluate(self, data: str, options: GrammarOptions, seed: int) -> Iterator[Event]:
        sentences, grammar = _read_sentences(data), self._grammar(options)
        scoring.require_answers([sentence.gold is not None for sentence in sentences], data)
        answers = (_answer(sentence, grammar, options.typed) for sentence in sentences)
        yield scoring.report((yield from scoring.listing(answers, len(sentences))), "sentence")
