"""The protocol that language models implement, and loading one by name.

```python
model = load_language_model("lstm-lm")
(log_probs,) = score(model, [Sentence.of("The dog barks.")])
```
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from groundtree.engine import catalog, hub
from groundtree.engine.corpora.stimuli import Sentence
from groundtree.engine.corpora.vocabulary import Vocabulary
from groundtree.engine.errors import InputError, quote
from groundtree.engine.hub import HUB
from groundtree.engine.model import load
from groundtree.engine.runs.folder import Run
from groundtree.engine.settings import build
from groundtree.engine.surprisal.options import DesignOptions, Search
lazy from groundtree.engine.surprisal.pretrained import open_pretrained

Floats = NDArray[np.float64]

# By name, with a value for each token and the end. `log_prob` is always among them.
Measures = dict[str, Floats]

END = "⟨end⟩"
PSEUDO = " (PLL)"  # after the name of a masked model, whose scores are pseudo-log-likelihoods

_DEFAULT, _DEFAULT_OPTIONS = Search(), DesignOptions()


class Analysis(NamedTuple):
    """A parse of the words so far."""

    brackets: str  # phrases that are still open have no closing bracket
    log_prob: float  # of the words and the parse
    parent: int  # which analysis of one word fewer it grew from


@dataclass(frozen=True)
class Trace:
    """A model's detailed output for one sentence of n tokens."""

    log_probs: Floats  # [n + 1]
    outcomes: Sequence[str]  # [V]: everything that could come next
    expected: NDArray[np.floating]  # [n + 1, V]: their probabilities before each token and the end
    analyses: Sequence[Sequence[Analysis]] = ()  # after each token and the end, best first
    units: NDArray[np.floating] | None = None  # [n, units]: activations after each token
    measures: Measures = field(default_factory=dict)  # any that only this kind of model has


@runtime_checkable
class LanguageModel(Protocol):
    @property
    def vocabulary(self) -> Vocabulary | None:
        """Return None for a model that has pieces in place of words."""

    def log_probs(
        self, sentences: Sequence[Sentence], search: Search
    ) -> Iterator[dict[int, Floats]]:
        """Yield the natural log probability of each token and of the end; NaN where undefined.

        They come a batch at a time in any order, keyed by the position of the sentence.
        """

    def trace(self, sentence: Sentence, search: Search) -> Trace: ...


@runtime_checkable
class Grammar(LanguageModel, Protocol):
    """A model of words and trees. Its `log_probs` sum over the trees in a beam."""

    def sampled_log_probs(
        self, sentences: Sequence[Sentence], proposal: str, samples: int, seed: int
    ) -> Iterator[dict[int, float]]:
        """Estimate each sentence's log probability by importance sampling from `proposal`."""


@runtime_checkable
class Measuring(Protocol):
    """A model that gives further measures faster than its traces would."""

    def measures(
        self, sentences: Sequence[Sentence], search: Search, *, entropy: bool
    ) -> Iterator[dict[int, Measures]]:
        """Yield batches as `log_probs` does. `entropy` is in bits, before each token."""


def is_masked(model: LanguageModel) -> bool:
    return bool(getattr(model, "is_masked", False))


def reads_running_text(model: LanguageModel) -> bool:
    """Return whether it was trained on documents, and not on one sentence at a time."""
    return bool(getattr(model, "reads_running_text", False))


def open_language_model(
    name: str, device: str = "cpu", options: DesignOptions = _DEFAULT_OPTIONS
) -> LanguageModel:
    """Open a model's id, a run folder, a Hugging Face model's folder, or `hf:` and its name.

    Only the prefix leads to a download, and only if the current command permits that one.
    """
    folder = Path(name).expanduser()
    if name.startswith(HUB) or (name not in catalog.specs() and (folder / "config.json").is_file()):
        return open_pretrained(name.removeprefix(HUB), device, options)
    if name not in catalog.specs() and not folder.is_dir():
        raise InputError(
            f"{quote(name)} is neither a model, such as lstm-lm or rnng, nor a folder; "
            f"write {HUB}NAME to fetch a model from Hugging Face"
        )
    if not isinstance(model := load(name, device), LanguageModel):
        raise InputError(f"{name} is not a language model: it gives words no probabilities")
    return model


def load_language_model(name: str, device: str = "cpu", **options: Any) -> LanguageModel:
    """Open a model that the caller names, downloading it first if it is `hf:NAME`.

    A pretrained model takes the options `word_boundary`, `start_mark` and `precision`.
    """
    with hub.permitting(name):
        return open_language_model(name, device, build(DesignOptions, options))


def score(
    model: LanguageModel, sentences: Sequence[Sentence], search: Search = _DEFAULT
) -> list[Floats]:
    """Return the model's `log_probs` of all the sentences, in order."""
    by_position = {
        at: row for batch in model.log_probs(sentences, search) for at, row in batch.items()
    }
    return [by_position[at] for at in range(len(sentences))]


def log_probs_in(batch: dict[int, Measures]) -> dict[int, Floats]:
    return {at: measures["log_prob"] for at, measures in batch.items()}


def bits(log_probs: Floats) -> Floats:
    return np.maximum(log_probs / -math.log(2), 0.0)  # rounding can put a certain word below zero


def entropy_of(probs: NDArray[np.floating]) -> Floats:
    """Return the entropy in bits of each row, once it sums to one. A row of zeros has none."""
    totals = probs.sum(axis=1, dtype=np.float64)
    totals[totals == 0] = np.nan
    weighted = np.vecdot(probs, np.log2(probs.clip(min=1e-30)))
    entropies: Floats = np.maximum(np.log2(totals) - weighted / totals, 0)
    return entropies


def unknown_classes(model: LanguageModel, tokens: Sequence[str]) -> tuple[str, ...]:
    """Return the spelling class that the model reads for each token, or "" if it is known."""
    return model.vocabulary.stand_ins(tokens) if model.vocabulary else ("",) * len(tokens)


def unknown_words(tokens: Sequence[str], classes: Sequence[str]) -> list[str]:
    return [token for token, unknown_class in zip(tokens, classes, strict=True) if unknown_class]


def known_tokens(model: LanguageModel) -> frozenset[str] | None:
    """Return what must be equal for models' scores to compare; None if it can spell any word."""
    if is_masked(model):
        return frozenset([PSEUDO])
    vocabulary = model.vocabulary
    return frozenset(vocabulary.tokens) if vocabulary and not vocabulary.is_open else None


def name_of_run(run: Run) -> str:
    shipped = (
        spec.id for spec in catalog.specs().values() if spec.shipped.path.absolute() == run.path
    )
    return next(shipped, str(run.path))


def label_of(name: str) -> str:
    return Run(Path(name.removeprefix(HUB))).label or name
