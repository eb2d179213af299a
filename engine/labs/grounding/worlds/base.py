"""What a world offers to the semantic parser and to the reading policy.

A logical form is a list of clauses. A clause starts from a constant and applies functions to it,
one after another. In a world with actions it ends in one, which changes the state; otherwise there
is one clause, and its value is the answer.
"""

import re
from abc import ABC, abstractmethod
from collections import ChainMap
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

from groundtree.engine.errors import InputError, quote
from groundtree.engine.labs.grounding.calculus.executor import Meanings, execute
from groundtree.engine.labs.grounding.calculus.notation import read_term, show
from groundtree.engine.labs.grounding.calculus.terms import Term, spine
from groundtree.engine.labs.grounding.calculus.types import Function, Type, show_type, type_of
from groundtree.engine.labs.grounding.inputs import Typed, split_words, stem
from groundtree.engine.results import Result

ACT = "act"  # the type of actions: functions from a state to the next, or to None if impossible
Form = tuple[Term, ...]
State = Any  # hashable, as values and outcomes are
Outcome = Hashable


@dataclass(frozen=True)
class Entry:
    """A piece that forms are built from. No word is tied to it beforehand."""

    name: str
    family: str  # entries of one family share some of their weights
    term: Term | None  # None if it stands for any of the database's names of one sort
    takes: Type | None  # None for a constant
    gives: Type
    spelling: frozenset[str]  # the stems of the words in its name; with none, no word says it


class Token(NamedTuple):
    text: str
    key: str  # what features call it: its stem, or the sorts of thing that it names
    names: tuple[tuple[str, Term], ...] = ()  # entries that only it can stand for


@dataclass(frozen=True)
class Example:
    text: str
    start: State
    outcome: Outcome  # None if it is not known
    form: Form | None = None
    kind: str = ""
    place: str = ""
    continues: bool = False  # whether it goes on from the example before, in one paragraph


def show_form(form: Form) -> str:
    return "; ".join(map(show, form)) or "do nothing"


class World(ABC):
    name: ClassVar[str]
    has_actions: ClassVar[bool] = True
    types: dict[str, Type]
    meanings: dict[str, Any]
    families: dict[str, Sequence[str]]  # the entries, as terms

    def __init__(self, files: dict[str, str]) -> None:
        self.files = files  # the texts that it is built from, by file name; a run keeps them

    @cached_property
    def entries(self) -> tuple[Entry, ...]:
        return tuple(
            self.entry(text, family) for family, own in self.families.items() for text in own
        )

    def entry(self, text: str, family: str) -> Entry:
        term = read_term(text)
        kind, head = type_of(term, self.types), show(spine(term)[0])
        takes, gives = kind if isinstance(kind, Function) else (None, kind)
        spelling = map(stem, split_words(re.sub("(?<=[a-z])(?=[A-Z])", " ", head)))
        return Entry(text, family, term, takes, gives, frozenset(spelling))

    def tokens(self, words: Sequence[str]) -> list[Token]:
        return [Token(word, stem(word)) for word in words]

    def indexicals(self, state: State) -> Meanings:
        """The constants whose meaning depends on the state."""
        return {}

    def denote(self, term: Term, state: State) -> Any:
        return execute(term, ChainMap(dict(self.indexicals(state)), self.meanings))

    def read_form(self, text: str) -> Form:
        form = tuple(map(read_term, text.split(";")))
        for clause in form:
            kind = type_of(clause, self.types)
            if isinstance(kind, Function) or (kind == ACT) != self.has_actions:
                wanted = "an action" if self.has_actions else "an answer"
                said = quote(show(clause))
                raise InputError(f"ill-typed: {said} is of type {show_type(kind)}, not {wanted}")
        if len(form) > 1 and not self.has_actions:
            raise InputError("a question has one clause, so no semicolon")
        return form

    def run(self, form: Form, state: State) -> list[State]:
        """The states that a list of actions passes through, from the first."""
        states = [state]
        for clause in form:
            if (state := self.denote(clause, state)(state)) is None:
                raise InputError(f"{quote(show(clause), 60)} cannot be done here")
            states.append(state)
        return states

    def end_of(self, form: Form, state: State) -> Any:
        return self.run(form, state)[-1] if self.has_actions else self.denote(form[0], state)

    def outcome_of(self, form: Form, state: State) -> Outcome:
        return self.outcome(self.end_of(form, state))

    def example(self, typed: Typed) -> Example:
        """The right answer may be an outcome or a form."""
        start, gold = self.read_start(typed.start), typed.gold
        if gold and "(" in gold:
            form = self.read_form(gold)
            return Example(typed.text, start, self.outcome_of(form, start), form)
        return Example(typed.text, start, None if gold is None else self.read_outcome(gold, start))

    def typed(self, example: Example) -> Typed:
        gold = None if example.outcome is None else self.show_outcome(example.outcome)
        gold = show_form(example.form) if example.form else gold
        return Typed(self.show_start(example.start), example.text, gold)

    def sort(self, value: Any) -> Hashable:
        """Finer than its type: all that `fits` needs to know of a value."""
        return None

    def fits(self, entry: Entry, sort: Any) -> bool:
        """Whether the search should try an entry whose type is right."""
        return True

    def ends_alike(self, first: Outcome, second: Outcome) -> bool:
        """At the end of a paragraph."""
        return first == second

    @abstractmethod
    def effect(self, before: Any, after: Any) -> str:
        """A feature of one step: from a value (or None) to a value, or from a state to a state."""

    @abstractmethod
    def traits(self, start: State, end: Any) -> tuple[str, ...]:
        """Features of a whole form's last state, or of its value if there are no actions."""

    @abstractmethod
    def outcome(self, end: Any) -> Outcome:
        """All that supervision by outcomes sees of that end."""

    @abstractmethod
    def read_start(self, text: str) -> State: ...

    @abstractmethod
    def show_start(self, state: State) -> str: ...

    @abstractmethod
    def read_outcome(self, text: str, start: State) -> Outcome: ...

    @abstractmethod
    def show_outcome(self, outcome: Any) -> str: ...

    @abstractmethod
    def picture(self, example: Example, form: Form) -> Result:
        """What the form does."""


class Percept(NamedTuple):
    """What a policy is given of a state. It has no predicates to build descriptions from."""

    facts: tuple[str, ...]  # which may matter together with a word
    actions: tuple[tuple[str, ...], ...]  # for each primitive action, its attributes
    cues: tuple[str, ...] = ()  # which may matter whatever the words


class Habitat(World):
    """A world that a policy can act in, one primitive action at a time."""

    actions: tuple[str, ...]
    attributes: tuple[str, ...]  # all that an action can have

    @abstractmethod
    def act(self, state: State, action: int) -> State:
        """An impossible action leaves the state as it was."""

    @abstractmethod
    def perceive(self, state: State, mentioned: frozenset[str]) -> Percept:
        """`mentioned` holds the stems of the words being read."""

    @abstractmethod
    def sense(self, state: State) -> list[bool]:
        """The state as an observation of fixed length."""

    @abstractmethod
    def progress(self, state: State, goal: Any) -> float | None:
        """The share of the reward earned on the way here, or None if the goal is out of reach."""

    @abstractmethod
    def draw(self, example: Example, states: Sequence[State]) -> Result: ...

    def picture(self, example: Example, form: Form) -> Result:
        return self.draw(example, self.run(form, example.start))
