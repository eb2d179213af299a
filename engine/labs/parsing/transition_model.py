"""The base class of the two RNNGs' models, with the results that show a derivation."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from groundtree.engine import catalog
from groundtree.engine.errors import InputError, counted, quote
from groundtree.engine.events import Metrics
from groundtree.engine.labs.parsing.beam_search import Parse, beam_search
from groundtree.engine.labs.parsing.data import Words
from groundtree.engine.labs.parsing.inspection import ParseResults
from groundtree.engine.labs.parsing.parser_model import ParserModel
from groundtree.engine.labs.parsing.settings import MAX_WORDS, ParsingOptions
from groundtree.engine.labs.parsing.transition_parser import TransitionParser
from groundtree.engine.labs.parsing.transitions import VIOLATIONS, WORD, tree_of, violations_along
from groundtree.engine.model import Query, load
from groundtree.engine.results import (
    Choices,
    Column,
    Derivation,
    ParseTree,
    Result,
    StackAndBuffer,
    Table,
    show_number,
)
from groundtree.engine.trees.tree import Tree
lazy from groundtree.engine.labs.parsing.models.rnng import RNNG  # for annotations only

_MAX_MOVES = 10 * MAX_WORDS


def _forced_actions(moves: Sequence[str], names: Sequence[str], length: int) -> list[int]:
    """Return the actions that the user's moves name, if they can begin a derivation."""
    if len(moves) > _MAX_MOVES:
        raise InputError(f"there are {len(moves):,} moves; the limit is {_MAX_MOVES:,}")
    action_ids = {name: action for action, name in enumerate(names)}
    actions = []
    for move in moves:
        name = re.sub(r"(?i)^(gen|shift)(\(.*\))?$", names[WORD], move)
        if (action := action_ids.get(name, action_ids.get(name.upper()))) is None:
            raise InputError(f"no action is called {quote(move)}; there are {', '.join(names)}")
        actions.append(action)
    violations = violations_along(np.array(actions, np.int64), length, len(names))
    for step, action in enumerate(actions):
        if reason := VIOLATIONS[violations[step, action]]:
            raise InputError(f"move {step + 1}, {names[action]}, is illegal: {reason}")
    return actions


def _difference(best: Tree, other: Tree) -> str:
    """Say in a few words how an alternative differs from the best parse."""
    words, old, new = best.plain_words, Counter(best.spans), Counter(other.spans)
    for sign, spans in (("+", new - old), ("−", old - new)):
        if spans:
            label, start, end = min(spans, key=lambda span: (span.end - span.start, span))
            more = (new - old).total() + (old - new).total() - 1
            return f"{sign}({label} {' '.join(words[start:end])})" + (
                f" and {more} more" if more else ""
            )
    return "the same phrases, nested in another order"


def _beam_table(trees: list[Tree], log_probs: list[float], chosen: int, caption: str) -> Table:
    shares = np.exp(np.array(log_probs) - np.logaddexp.reduce(log_probs)).tolist()
    rows = tuple(
        (rank + 1, log_probs[rank], shares[rank], _difference(trees[0], tree) if rank else "")
        for rank, tree in enumerate(trees)
    )
    columns = Column("#", "count"), Column("log p", "number"), Column("share", "rate")
    return Table((*columns, Column("against the best")), rows, caption, chosen)


class TransitionModel[Settings, Options: ParsingOptions](ParserModel[Settings, "RNNG", Options]):
    network: RNNG

    @cached_property
    def parser(self) -> TransitionParser:
        return TransitionParser(self.network)

    def load_partner(self, name: str, role: str, model_id: str) -> TransitionParser:
        """Load an RNNG of the other kind."""
        model = load(name, self.device)
        if catalog.find(name)[0].id != model_id or not isinstance(model, TransitionModel):
            raise InputError(f"the {role} must be {model_id} or a run of it, and {name} is not")
        return model.parser

    def search_options(self, options: Options) -> Metrics:
        return {"beam": options.beam, "word_beam": options.word_beam, "slack": options.slack}

    def parse(self, sentences: Sequence[Words], options: Options) -> Iterator[dict[int, Tree]]:
        return self.parser.parse(sentences, options)

    def n_best(self, words: Words, options: Options, forced: list[int]) -> tuple[list[Parse], str]:
        """Return parses that begin with `forced`, best first, and a caption for their list."""
        (parses,) = beam_search(self.network, [self.parser.encode(words)], options, forced)
        # The search leaves out what all the parses share: the spelling, and any forced actions.
        offset = float(self.parser.spelling_log_probs([words])[0].sum())
        if forced:
            offset = self.parser.log_probs([words], [parses[0].actions]).item() - parses[0].log_prob
        return [Parse(actions, log_prob + offset) for actions, log_prob in parses], ""

    def parse_results(self, query: Query, options: Options, words: Words) -> ParseResults:
        parser, generative = self.parser, self.network.generative
        labels = parser.inventory.labels
        names = "GEN" if generative else "SHIFT", "REDUCE", *(f"NT({label})" for label in labels)
        forced = _forced_actions(query.moves, names, len(words))
        parses, caption = self.n_best(words, options, forced)
        if not 0 <= query.choice < len(parses):
            held = counted(len(parses), "parse")
            raise InputError(f"the beam holds {held}, so that one cannot be chosen")
        actions = np.array(parses[query.choice].actions)
        scores = parser.score([words], [actions.tolist()])
        (tree,) = parser.trees([words], [actions.tolist()], scores)

        generated = iter(tree.plain_words)
        spelling = parser.spelling_log_probs([words])[0][:-1]
        word_log_probs = iter(
            [] if scores.words is None else (scores.words.cpu().numpy() + spelling).tolist()
        )
        state = StackAndBuffer(tree, parser.vocabulary.stand_ins(words), generative)
        derivation = Derivation(
            state,
            tuple(f"GEN({next(generated)})" if names[a] == "GEN" else names[a] for a in actions),
            tuple(scores.taken(actions).tolist()),
            tuple(next(word_log_probs, None) if action == WORD else None for action in actions),
            len(forced),
        )
        probs = scores.actions.exp().cpu().numpy()
        violations = violations_along(actions, len(words), len(names))
        trees = [tree_of(parse.actions, labels, words, tree.tags) for parse in parses]
        results: dict[str, Result] = {
            "stack": state,
            "next": Choices(names, probs, tuple(actions.tolist()), violations, VIOLATIONS),
            "beam": _beam_table(trees, [parse.log_prob for parse in parses], query.choice, caption),
            "derivation": derivation,
        }
        quantity = "log p(words, tree)" if generative else "log p(tree | words)"
        summary = f"{quantity} = {show_number(float(scores.total(actions)) + spelling.sum())}"
        attention = parser.attention(tree) if options.heads else ()
        return ParseTree(tree, state.read_as, attention), results, summary
