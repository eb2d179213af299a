"""Subject-verb agreement under the four objectives of Linzen, Dupoux and Goldberg (2016).

An LSTM predicts the verb's number from the words before it (number prediction), or from those and
the singular form (verb inflection); says whether a whole sentence agrees (grammaticality); or gives
the right form more probability than the wrong one (language model). Accuracy is broken down by the
number of attractors. Ours is tested on Linzen's test set, but trained on verbs from other text.
"""

import re
from collections.abc import Generator, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from groundtree.engine.corpora.datasets import files_of
from groundtree.engine.corpora.minimal_pairs import read_stimuli
from groundtree.engine.corpora.prose import read_prose, sentences_in
from groundtree.engine.corpora.sampling import BucketSampler
from groundtree.engine.corpora.stimuli import Sentence
from groundtree.engine.corpora.text import read_text
from groundtree.engine.corpora.treebank import read_treebank
from groundtree.engine.corpora.vocabulary import Vocabulary
from groundtree.engine.events import Event, Metrics, Progress, Report
from groundtree.engine.labs.syntax.data import Words
from groundtree.engine.labs.syntax.models.lstm_lm import LSTMLM
from groundtree.engine.labs.syntax.rating import Bools
from groundtree.engine.labs.syntax.settings import LSTMLMSettings
from groundtree.engine.results import Column, Result, Row, Table
from groundtree.engine.results.curves import Means
from groundtree.engine.surprisal.design import Design
from groundtree.engine.surprisal.language import load_language_model
from groundtree.engine.surprisal.options import DesignOptions, SurprisalOptions
from groundtree.engine.surprisal.report import series_of
from groundtree.engine.surprisal.scoring import Scorer
from groundtree.engine.surprisal.statistics import TIE, rate_of
from groundtree.engine.training.trials import train_in_memory

OBJECTIVES = ("number prediction", "verb inflection", "grammaticality", "language model")

_IRREGULAR = {"is": "are", "was": "were", "has": "have", "does": "do", "goes": "go"}
_SINGULAR_OF = {plural: singular for singular, plural in _IRREGULAR.items()}
_COPULAS = {"is": False, "was": False, "are": True, "were": True}  # whether each is plural
_PRONOUNS = frozenset(("i", "you", "he", "she", "it", "we", "they", "there", "this", "what"))
_MAX_LENGTH, _VOCABULARY, _SHIPPED_ITEMS = 35, 5000, 500


class AgreementCase(NamedTuple):
    """A verb in its right and wrong number, with the words before and after it."""

    before: Words
    right: str
    wrong: str
    after: Words

    @property
    def is_plural(self) -> bool:
        return self.right in _SINGULAR_OF or (
            self.right not in _IRREGULAR and len(self.right) < len(self.wrong)
        )


def other_form(verb: str, is_plural: bool) -> str:
    if is_plural:
        regular = re.sub(r"(?<=[^aeiou])y$", "ie", re.sub(r"(s|x|z|ch|sh)$", r"\1e", verb)) + "s"
        return _SINGULAR_OF.get(verb, regular)
    regular = re.sub(r"(ss|x|zz|ch|sh)es$|s$", r"\1", re.sub(r"(?<=..)ies$", "ys", verb))
    return _IRREGULAR.get(verb, regular)


def _cases_in(words: Sequence[str], tags: Sequence[str] = ()) -> Iterator[AgreementCase]:
    """Yield the verbs that show number. Without tags, only the copula is sure to be finite."""
    lowered = tuple(word.lower() for word in words)
    for at in range(2, len(words) if len(words) <= _MAX_LENGTH else 0):
        verb = lowered[at]
        is_plural = _COPULAS.get(verb, {"VBZ": False, "VBP": True}.get(tags[at] if tags else ""))
        follows_pronoun = not _PRONOUNS.isdisjoint(lowered[at - 2 : at])
        if is_plural is not None and verb.isalpha() and not follows_pronoun:
            yield AgreementCase(lowered[:at], verb, other_form(verb, is_plural), lowered[at + 1 :])


def _training_cases(quick: bool) -> Iterator[AgreementCase]:
    for name in ("gum:dev",) if quick else ("gum", "masc", "craft:train"):
        for tree in read_treebank(name, skip_broken=True).trees:
            yield from _cases_in(tree.plain_words, tree.tags)
    for path in () if quick else files_of("wikitext2"):
        for line in read_text(path).split("\n") if "tokens" in path.name else ():
            for words in sentences_in(line.replace("@", "")):
                yield from _cases_in(words)
    for path in () if quick else files_of("gutenberg_novels")[::2]:
        for _, words in read_prose(read_text(path)):
            yield from _cases_in(words)


class AgreementNetwork(nn.Module):
    """One LSTM for every objective: a language model, whose last state may be classified."""

    def __init__(self, objective: str, settings: LSTMLMSettings, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.objective, self.vocabulary = objective, vocabulary
        self.lstm = LSTMLM(settings, vocabulary)
        self.output = nn.Linear(settings.hidden_size, 1)

    def encode(self, case: AgreementCase, is_flipped: bool) -> tuple[list[int], bool]:
        """Return the input's ids and its label. A flipped verb has the wrong number."""
        words, label = case.before, case.is_plural
        if self.objective == "verb inflection":
            words = (*words, case.wrong if label else case.right)
        elif self.objective != "number prediction":
            words = *words, case.wrong if is_flipped else case.right, *case.after
            label = is_flipped
        return self.vocabulary.encode(words), label

    def _last_states(self, sentences: Sequence[Sequence[int]], embeddings: Tensor) -> Tensor:
        ends = np.cumsum([len(ids) + 1 for ids in sentences]) - 1
        return self.lstm.states(sentences, embeddings)[ends]

    def classify(self, sentences: Sequence[Sequence[int]]) -> Tensor:
        logits: Tensor = self.output(self._last_states(sentences, self.lstm.embeddings()))
        return logits[:, 0].float()

    @torch.inference_mode()
    def is_correct(self, cases: Sequence[AgreementCase], flipped: Bools) -> Bools:
        if self.objective == "language model":
            encode, embeddings = self.vocabulary.encode, self.lstm.embeddings()
            states = self._last_states([encode(case.before) for case in cases], embeddings)
            forms = torch.tensor([encode([case.right, case.wrong]) for case in cases])
            right, wrong = self.lstm.logits(states, embeddings).gather(1, forms).T
            return np.asarray(right > wrong)
        inputs, labels = zip(*map(self.encode, cases, flipped.tolist(), strict=True), strict=True)
        return np.asarray((self.classify(inputs) > 0).numpy() == np.array(labels))


class _AgreementTask:
    def __init__(self, network: AgreementNetwork, cases: list[AgreementCase], size: int) -> None:
        self.network, self.cases = network, cases
        lengths = [len(network.encode(case, False)[0]) for case in cases]
        self.sampler = BucketSampler([lengths], "", size, seed=1, pool=4)

    def loss(self, step: int, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
        network, batch = self.network, [self.cases[at] for _, at in self.sampler.batch(step)]
        flipped = (rng.random(len(batch)) < 0.5) & (network.objective == "grammaticality")
        encoded = map(network.encode, batch, flipped.tolist(), strict=True)
        sentences, labels = zip(*encoded, strict=True)
        if network.objective == "language model":
            loss = -network.lstm.forward(sentences).mean()
        else:
            logits = network.classify(sentences)
            loss = functional.binary_cross_entropy_with_logits(logits, logits.new_tensor(labels))
        return loss, loss

    def validate(self) -> dict[str, float]:
        return {}


def _test_cases(design: Design) -> tuple[list[AgreementCase], list[str]]:
    cases = []
    for good, bad in design.pairs:
        before, right, after = (
            Sentence.of(" ".join(r.words).lower()).tokens for r in design.stimuli[good].regions
        )
        wrong = design.stimuli[bad].regions[1].words[0]
        cases.append(AgreementCase(before, right[0], wrong, after))
    return cases, [design.groups[good] for good, _ in design.pairs]


def _shipped_outcomes(design: Design) -> Generator[Event, None, dict[str, Bools]]:
    """Test the shipped models. Nothing after the verb bears on its surprisal, so that is cut."""
    options = SurprisalOptions(beside="ngram")
    scorer = Scorer("lstm-lm", load_language_model("lstm-lm"), options, "cpu")
    starts = (design.stimuli[at].regions[:2] for pair in design.pairs for at in pair)
    scores = yield from scorer.scoring(
        [Sentence.of(" ".join(a.words + b.words)) for a, b in starts]
    )
    verbs = {model.name: np.array([bits[-2] for bits in model.bits]) for model in scores}
    return {name: bits[1::2] - bits[::2] > TIE for name, bits in verbs.items()}


def _results(
    title: str, outcomes: dict[str, Bools], groups: list[str], caption: str
) -> dict[str, Result]:
    levels, series, rows = sorted(set(groups)), [], list[Row]()
    for style, (name, correct) in enumerate(outcomes.items()):
        rates = [rate_of(correct[np.array(groups) == level].tolist()) for level in levels]
        series.append(series_of(name, style, dict(enumerate(rates))))
        rows.append((name, *(rate.mean for rate in rates)))
    headings = (f"{level} (n = {groups.count(level):,})" for level in levels)
    columns = Column("attractors"), *Column.rates(*headings)
    plot_caption = f"{caption} 95% Wilson intervals."
    plot = Means("attractors", "accuracy", tuple(series), None, plot_caption, tuple(levels))
    return {title: plot, f"{title}, as a table": Table(columns, tuple(rows), caption)}


def run(quick: bool) -> Iterator[Event]:
    yield Progress(0, 0, "finding verbs to train on")
    design = Design.of(read_stimuli("agreement_linzen"), DesignOptions())
    tests, groups = _test_cases(design.sample(20, 0) if quick else design)
    unseen = {case.before for case in tests}
    cases = [case for case in _training_cases(quick) if case.before not in unseen]
    sentences = [(*case.before, case.right, *case.after) for case in cases]
    vocabulary = Vocabulary.by_dispersion(sentences, _VOCABULARY)
    flipped = np.random.default_rng(0).random(len(tests)) < 0.5
    outcomes = {}
    for objective in OBJECTIVES:
        settings = LSTMLMSettings(
            steps=10 if quick else 2000, learning_rate=0.01, word_size=50, hidden_size=50, dropout=0
        )
        torch.manual_seed(1)
        network = AgreementNetwork(objective, settings, vocabulary)
        task = _AgreementTask(network, cases, settings.batch_size)
        yield from train_in_memory(task, settings, 1, objective)
        parts = (slice(start, start + 500) for start in range(0, len(tests), 500))
        outcomes[objective] = np.concatenate(
            [network.is_correct(tests[at], flipped[at]) for at in parts]
        )
    outcomes["always singular"] = np.array([not case.is_plural for case in tests])
    sample = design.sample(2 if quick else _SHIPPED_ITEMS, 0)
    shipped = yield from _shipped_outcomes(sample)

    metrics: Metrics = {"n": len(tests), "training_verbs": len(cases)}
    for name, correct in outcomes.items():
        for level in sorted(set(groups)):
            accuracy = float(correct[np.array(groups) == level].mean())
            metrics[f"{name.replace(' ', '_')}_{level}"] = accuracy
    metrics |= {f"{name}_accuracy": float(correct.mean()) for name, correct in shipped.items()}
    listing = (
        f"{x} {metrics[x.replace(' ', '_') + '_0']:.0%} → {metrics[x.replace(' ', '_') + '_4']:.0%}"
        for x in OBJECTIVES
    )
    trained = f"One LSTM of 50 units for each objective, trained on {len(cases):,} verbs."
    compared = (
        "The shipped sequential models: whether the right verb is the likelier. A tie is wrong."
    )
    yield Report(
        metrics,
        f"From no attractors to four: {', '.join(listing)}",
        _results("Four objectives", outcomes, groups, trained)
        | _results("Shipped models", shipped, _test_cases(sample)[1], compared),
    )
