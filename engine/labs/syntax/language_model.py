"""The commands that the language models without trees share."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from groundtree.engine.corpora.stimuli import Sentence
from groundtree.engine.corpora.vocabulary import Vocabulary
from groundtree.engine.events import Event, Inspected
from groundtree.engine.labs.syntax.data import VOCABULARY, Words
from groundtree.engine.labs.syntax.inspection import inspect_text, preview_text
from groundtree.engine.model import Model, Query
from groundtree.engine.runs.folder import Run
from groundtree.engine.surprisal.language import END, Floats, LanguageModel, Trace, name_of_run
from groundtree.engine.surprisal.options import Search, SurprisalOptions
from groundtree.engine.surprisal.scoring import Scorer
from groundtree.engine.surprisal.spelling import spelling_model, with_spelling


class SequentialLanguageModel(Model, LanguageModel):
    """A subclass sets `run` and `device`, and scores tokens. Their spelling is added here."""

    run: Run
    device: str

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return self.run.read(VOCABULARY, Vocabulary)

    @cached_property
    def outcomes(self) -> tuple[str, ...]:
        return *self.vocabulary.tokens, END

    @abstractmethod
    def token_log_probs(self, sentences: Sequence[Words]) -> Iterator[dict[int, Floats]]: ...

    @abstractmethod
    def token_trace(self, words: Words) -> Trace: ...

    def log_probs(
        self, sentences: Sequence[Sentence], search: Search
    ) -> Iterator[dict[int, Floats]]:
        words = [sentence.tokens for sentence in sentences]
        return with_spelling(self.vocabulary, words, self.token_log_probs(words))

    def trace(self, sentence: Sentence, search: Search) -> Trace:
        trace = self.token_trace(sentence.tokens)
        (spelling,) = spelling_model(self.vocabulary).log_probs([sentence.tokens])
        return replace(trace, log_probs=trace.log_probs + spelling)

    def inspect(
        self, query: Query, options: SurprisalOptions, rival: Inspected | None
    ) -> Inspected:
        return inspect_text(name_of_run(self.run), self, query, options, rival)

    def preview(self, query: Query, options: SurprisalOptions) -> Inspected | None:
        return preview_text(name_of_run(self.run), self, query, options)

    def predict(self, data: str, options: SurprisalOptions) -> Iterator[Event]:
        return Scorer(name_of_run(self.run), self, options, self.device).predict(data)

    def evaluate(self, data: str, options: SurprisalOptions, seed: int) -> Iterator[Event]:
        return Scorer(name_of_run(self.run), self, options, self.device).evaluate(data, seed)
