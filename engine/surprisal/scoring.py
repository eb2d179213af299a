"""Scoring a data set with one or several language models: a row for each word, or a report."""

from collections.abc import Collection, Generator, Iterator, Sequence
from dataclasses import replace
from itertools import batched, chain

from groundtree.engine.corpora.minimal_pairs import read_stimuli
from groundtree.engine.corpora.read_log import log_choice
from groundtree.engine.corpora.reading_times import holds_reading_times
from groundtree.engine.corpora.stimuli import Sentence, Stimuli
from groundtree.engine.events import Event, Listed, Note, Progress, Report, Scored
from groundtree.engine.results import Cell, Column, Row
from groundtree.engine.surprisal.design import Design, comma_separated
from groundtree.engine.surprisal.factorial import Factorial
from groundtree.engine.surprisal.language import (
    PSEUDO,
    Floats,
    Grammar,
    LanguageModel,
    bits,
    is_masked,
    known_tokens,
    label_of,
    open_language_model,
    unknown_classes,
    unknown_words,
)
from groundtree.engine.surprisal.options import SurprisalOptions
from groundtree.engine.surprisal.prediction import predicting, rounded
from groundtree.engine.surprisal.reading import commands as reading
from groundtree.engine.surprisal.report import (
    NamedModel,
    StimulusScores,
    StimulusSummary,
    vocabulary_warning,
)
from groundtree.engine.surprisal.suites.outcomes import Outcomes, item_listing
from groundtree.engine.surprisal.suites.paper import published_accuracies
from groundtree.engine.surprisal.suites.predictions import (
    Item,
    predicted_items,
    regions_named,
    tokens_needed,
)
from groundtree.engine.surprisal.suites.report import Accuracies
from groundtree.engine.tasks.streaming import ROWS_IN_EVENT, stream_listing

SHIPPED = ("lstm-lm", "rnng", "ngram", "transformer-lm")  # each keeps its place here as its colour
_MAX_ITEM_SENTENCES = 6


class Scorer:
    """It scores sentences with one language model and any that stand beside it."""

    def __init__(
        self,
        name: str,
        model: LanguageModel,
        options: SurprisalOptions,
        device: str,
        defaults: Sequence[str] = (),
        compared: str = "",
    ) -> None:
        """Score with `defaults` beside this model, unless the options name others."""
        self.options, self.models = options, list[NamedModel]()
        self._add(name, model)
        names = comma_separated(options.beside)
        requested = (defaults if other == "auto" else [other] for other in names)
        for other in (compared, *chain.from_iterable(requested)):
            if other not in (name, "none", ""):
                self._add(other, open_language_model(other, device, options))

    def _add(self, name: str, model: LanguageModel) -> None:
        if any(model is entry.model for entry in self.models):
            return
        label = label_of(name) + PSEUDO * is_masked(model)
        others = sum(m.style >= len(SHIPPED) for m in self.models)
        style = SHIPPED.index(name) if name in SHIPPED else len(SHIPPED) + others
        while label in (entry.name for entry in self.models):
            label += "′"
        beam = f"{self.options.beam}/{self.options.word_beam}" if isinstance(model, Grammar) else ""
        first = self.models[0].model if self.models else model
        is_comparable = known_tokens(model) == known_tokens(first)
        self.models.append(NamedModel(label, style, model, beam, is_comparable))

    @property
    def warning(self) -> str:
        return vocabulary_warning(self.models)

    def read(self, data: str, seed: int = 0) -> Stimuli:
        stimuli = read_stimuli(
            data,
            tokenizing=self.options.tokenize != "no",
            max_length=self.options.max_length,
            seed=seed,
            layout=self.options.layout,
            region_columns=comma_separated(self.options.region_columns),
        )
        if stimuli.suites and self.options.start_mark == "auto":
            for at, entry in enumerate(self.models):
                if unmarked := getattr(entry.model, "without_start_mark", None):
                    self.models[at] = replace(entry, model=unmarked())
                    choice = "pretrained models get no start mark, as in the published scores"
                    log_choice(stimuli.source, f"{choice} (start_mark=yes gives them one)")
        return stimuli

    def scoring(
        self, sentences: Sequence[Sentence]
    ) -> Generator[Event, None, list[StimulusScores]]:
        """Score with every model."""
        distinct, scores = list(dict.fromkeys(sentences)), []
        for number, entry in enumerate(self.models):
            bits_of: dict[Sentence, Floats] = {}
            label = entry.name if len(self.models) > 1 else ""
            for batch in entry.model.log_probs(distinct, self.options):
                bits_of |= {distinct[at]: bits(log_probs) for at, log_probs in batch.items()}
                done = len(sentences) * (number + len(bits_of) / len(distinct)) / len(self.models)
                yield Progress(int(done), len(sentences), label)
            classes = [unknown_classes(entry.model, sentence.tokens) for sentence in sentences]
            ordered = [bits_of[sentence] for sentence in sentences]
            scores.append(StimulusScores(**vars(entry), bits=ordered, unknown_classes=classes))
        return scores

    def predict(self, data: str) -> Iterator[Event]:
        if holds_reading_times(data):
            return reading.predicting(self.models, data, self.options)
        return predicting(self.models, self.read(data), self.options)

    def design(self, data: str, seed: int) -> tuple[Stimuli, Design]:
        stimuli = self.read(data, seed)
        design = Design.of(stimuli, self.options)
        return stimuli, design.sample(self.options.items, seed) if self.options.items else design

    def judging(self, items: Sequence[Item]) -> Generator[Event, None, list[Outcomes]]:
        """Score only as much of each sentence as the predictions depend on."""
        stimuli = {at: stimulus for item in items for at, stimulus in item.stimuli.items()}
        needed, is_whole = tokens_needed(items), any(is_masked(own.model) for own in self.models)
        sentences = [
            stimuli[at].sentence if is_whole else stimuli[at].sentence.beginning(count)
            for at, count in needed.items()
        ]
        return _outcomes(items, needed, (yield from self.scoring(sentences)))

    def _summarizing(
        self, design: Design, factorial: Factorial | None
    ) -> Generator[Event, None, StimulusSummary]:
        scores = yield from self.scoring([stimulus.sentence for stimulus in design.stimuli])
        return StimulusSummary(design, scores, self.options.intervals == "within", factorial)

    def _describing(self, stimuli: Stimuli, design: Design) -> Generator[Event, None, Report]:
        design.log_irregular(stimuli.source)
        factorial = Factorial.of(design, stimuli.source)
        listing = _Listing(design, [entry.name for entry in self.models])
        yield from listing.listed()
        summary = yield from self._summarizing(design, factorial)
        yield from listing.scored(summary)
        return summary.report()

    def _testing(
        self, stimuli: Stimuli, design: Design, items: Sequence[Item]
    ) -> Generator[Event, None, Report]:
        """Test the predictions. One suite or sheet is also summarised, in the regions they name."""
        is_own = not self.options.prediction.strip()
        published = published_accuracies(stimuli.suites.values()) if is_own else None
        if len(stimuli.suites) > 1:
            outcomes, described = (yield from self.judging(items)), Report({}, "")
        else:
            compared = design.compared if self.options.region else regions_named(items)
            design = replace(design, compared=compared, is_grammatical=[None] * len(design.items))
            design.log_irregular(stimuli.source)
            summary = yield from self._summarizing(design, Factorial.of(design, stimuli.source))
            outcomes = _outcomes(items, range(len(design.items)), summary.scores)
            described = summary.report()
        group = "suite" if stimuli.suites else design.by
        yield from item_listing(outcomes, group)
        tested = Accuracies(outcomes, group, published, are_suites=bool(stimuli.suites)).report()
        metrics = tested.metrics | described.metrics | tested.metrics
        return Report(metrics, tested.headline, tested.results | described.results)

    def evaluate(self, data: str, seed: int) -> Iterator[Event]:
        yield Progress(0, 0, "reading the data")
        if holds_reading_times(data):
            yield from reading.evaluating(self.models, data, self.options, seed)
            return
        stimuli, design = self.design(data, seed)
        items = predicted_items(stimuli, design, self.options.prediction)
        yield from map(Note, stimuli.notes)
        job = self._testing(stimuli, design, items) if items else self._describing(stimuli, design)
        report = yield from job
        yield replace(report, metrics={"model": self.models[0].name} | report.metrics)


def _outcomes(
    items: Sequence[Item], positions: Collection[int], scores: Sequence[StimulusScores]
) -> list[Outcomes]:
    """`positions` are those in the design of the stimuli that were scored."""
    return [
        Outcomes(own.name, own.style, items, dict(zip(positions, own.bits, strict=True)))
        for own in scores
    ]


def item_input(design: Design, index: int) -> str:
    """Return the stimulus and the others of its item, a line each."""
    members = design.members[design.items[index]]
    kept = members if len(members) <= _MAX_ITEM_SENTENCES else [index]
    return "".join(design.stimuli[at].sentence.text + "\n" for at in kept)


class _Listing:
    """The stimuli as rows. A pair's margin is how much less surprising its good sentence is."""

    def __init__(self, design: Design, models: Sequence[str]) -> None:
        self.design, self.models = design, models
        self.labels = {
            name: values
            for name, values in (("condition", design.conditions), (design.by, design.groups))
            if any(values)
        }

    def _row(self, at: int, numbers: Sequence[Cell], unknown: str) -> Row:
        stimulus, labels = self.design.stimuli[at], (values[at] for values in self.labels.values())
        return *numbers, *labels, stimulus.sentence.text, unknown, stimulus.place.rpartition("/")[2]

    def listed(self) -> Iterator[Listed]:
        """List the stimuli at once, without scores. That is not progress, so none is reported."""
        design, count = self.design, len(self.design.stimuli)
        numbers = [*(["margin"] if design.pairs else []), *(f"{m} bits" for m in self.models)]
        texts = *self.labels, "sentence", "unknown", "place"
        events = stream_listing(
            (*(Column(name, "number") for name in numbers), *map(Column, texts)),
            range(count),
            count,
            lambda at: self._row(at, [None] * len(numbers), ""),
            lambda at: item_input(design, at),
            worst_first=bool(design.pairs),
        )
        return (event for event in events if isinstance(event, Listed))

    def scored(self, summary: StimulusSummary) -> Iterator[Scored]:
        first, pairs = summary.surprisals[self.models[0]], self.design.pairs
        margins = {at: rounded(first[b] - first[g]) for g, b in pairs for at in (g, b)}

        def row(at: int) -> Row:
            numbers = [rounded(values[at]) for values in summary.surprisals.values()]
            classes = zip(*(model.unknown_classes[at] for model in summary.scores), strict=True)
            tokens = self.design.stimuli[at].sentence.tokens
            unknown = " ".join(unknown_words(tokens, list(map("".join, classes))))
            numbers = [margins.get(at), *numbers] if pairs else numbers
            return at + 1, *self._row(at, numbers, unknown)

        for chunk in batched(range(len(first)), ROWS_IN_EVENT, strict=False):
            yield Scored({at: row(at) for at in chunk})
