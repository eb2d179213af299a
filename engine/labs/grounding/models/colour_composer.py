"""Colour modifiers as composed grounding functions, after Andreas's lecture.

The last word of a name is a point in CIELAB, and each word before it is an affine map of colours,
c ↦ c + g ⊙ (r − c) + Mc + b, where r is the colour that the word derives from, as `reddish` does
from `red`. A word with no such colour has g = 0, and the additive baseline has b alone. The loss is
the distance ΔE to the named colour, with an L2 penalty on the modifiers.

Axes: B names, T words from the last to the first, and the 3 coordinates of CIELAB.
"""

import difflib
import math
import re
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import torch
from torch import Tensor, nn

from groundtree.engine.corpora.read_log import log_omitted
from groundtree.engine.errors import InputError, Refusal, counted, quote, some
from groundtree.engine.events import Event, Inspected, Listed, Metrics, Note, Report, Verdict
from groundtree.engine.labs.grounding import scoring
from groundtree.engine.labs.grounding.cielab import Colours, hex_of, lab_of
from groundtree.engine.labs.grounding.data.colour_names import (
    ColourName,
    name_words,
    read_hex,
    read_names,
)
from groundtree.engine.labs.grounding.data.splits import unseen_part
from groundtree.engine.labs.grounding.inputs import Utterance, read_input
from groundtree.engine.labs.grounding.results import ColourMoves, Swatch, Swatches
from groundtree.engine.labs.grounding.settings import PAINTS, ColourOptions, ColourSettings
from groundtree.engine.model import Query, Trainer
from groundtree.engine.nn.functions import pad_stack
from groundtree.engine.results import Column, Result, Row, Table
from groundtree.engine.results.composite import Film
from groundtree.engine.results.requests import Request
from groundtree.engine.runs.folder import Data, Run
from groundtree.engine.tasks.streaming import stream_csv
from groundtree.engine.tasks.word_list import word_list
from groundtree.engine.training.dependencies import resumed_run
from groundtree.engine.training.neural import NeuralModel, NeuralTrainer

VOCABULARY_FILE = "words.json"
_GREY, _UNIT = np.array([60, 0, 0]), 50  # the network's origin, and its unit in ΔE
_BOUNDS = torch.tensor((np.array([[0, -128, -128], [100, 128, 128]]) - _GREY) / _UNIT).float()
_BASIC = "red", "orange", "yellow", "green", "teal", "blue", "purple", "pink", "brown", "grey"
_MAX_WORDS = 8
_COLUMNS = Column("name"), Column("colour"), Column("right colour"), Column("ΔE", "number")


@dataclass(frozen=True)
class ColourVocabulary:
    """A vocabulary in which word 0 is padding, and stands for any unknown word: it does nothing."""

    all: tuple[str, ...]
    heads: tuple[str, ...]  # those that ended a name, and so have a colour of their own

    def root(self, word: str) -> int:
        """Return the id of the colour that a word is or derives from, or else 0."""
        stem = re.sub(r"(ish|y)$", "", word)
        roots = (form for form in (word, stem, stem + "e", stem[:-1]) if form in self.heads)
        return self.all.index(next(roots, ""))

    def encode(self, names: Sequence[Sequence[str]]) -> Tensor:
        """Return word ids [B, T], from the last word to the first."""
        ids = {word: i for i, word in enumerate(self.all)}
        return pad_stack([[ids.get(word, 0) for word in reversed(name)] for name in names])


class ColourNetwork(nn.Module):
    def __init__(self, vocabulary: ColourVocabulary, is_additive: bool) -> None:
        super().__init__()
        count, self.vocabulary, self.is_additive = len(vocabulary.all), vocabulary, is_additive
        # In the equation, b is `shifts`, M is `maps`, and g is `usual_pull` plus `pulls`.
        self.colours, self.shifts = (nn.Parameter(torch.zeros(count, 3)) for _ in range(2))
        self.maps = nn.Parameter(torch.zeros(count, 3, 3))
        self.pulls = nn.Parameter(torch.zeros(count, 1))
        self.usual_pull = nn.Parameter(torch.zeros(3))
        self.roots = torch.tensor(list(map(vocabulary.root, vocabulary.all)))
        self.is_head = torch.tensor([word in vocabulary.heads for word in vocabulary.all])

    def modify(self, words: Tensor, colours: Tensor) -> Tensor:
        """Apply words [B] to colours [B, 3]."""
        offset = self.shifts[words]
        if not self.is_additive:
            roots = self.roots[words]
            gate = (self.usual_pull + self.pulls[words]) * (roots > 0)[:, None]
            offset = offset + gate * (self.colours[roots] - colours)
            offset = offset + (self.maps[words] @ colours[..., None])[..., 0]
        return (colours + offset * (words > 0)[:, None]).clamp(*_BOUNDS)

    def forward(self, words: Tensor) -> Tensor:
        """Return the colour [B, T, 3] after each word. A head with no colour modifies grey."""
        last, *others = words.unbind(1)
        of_grey = self.modify(last, torch.zeros(len(last), 3))
        path = [torch.where(self.is_head[last, None], self.colours[last], of_grey)]
        for word in others:
            path.append(self.modify(word, path[-1]))
        return torch.stack(path, 1)

    @torch.no_grad()
    def paths(self, names: Sequence[Sequence[str]]) -> Colours:
        """Return the colours [B, T, 3] in CIELAB. A shorter name repeats its last colour."""
        paths: Colours = self(self.vocabulary.encode(names)).numpy() * _UNIT + _GREY
        return paths


class ColourComposerTrainer(NeuralTrainer[ColourSettings, ColourNetwork]):
    def __init__(
        self, settings: ColourSettings, data: dict[str, list[ColourName]], seed: int
    ) -> None:
        super().__init__(settings, seed, "cpu")  # the network is too small to gain from any other
        for source, names in data.items():
            text, inputs = repr([colour[:2] for colour in names]), [colour.name for colour in names]
            self.records.append(Data.of_text(source, len(names), text, inputs))
        names = list(chain(*data.values()))
        for name, rgb, place in names:
            if not rgb:
                raise InputError(f"{place}: {quote(name)} has no colour to learn from")
        phrases = [name_words(colour.name) for colour in names]
        heads = tuple(sorted({phrase[-1] for phrase in phrases}))
        vocabulary = ColourVocabulary(("", *sorted(set(chain(*phrases)))), heads)
        self.network = ColourNetwork(vocabulary, settings.composition == "additive")
        self.inputs = vocabulary.encode(phrases)
        self.targets = torch.tensor((gold_colours(names) - _GREY) / _UNIT).float()

    def prepare(self, run: Run) -> None:
        run.write(VOCABULARY_FILE, self.network.vocabulary)

    def _errors(self, rows: np.typing.NDArray[np.int64]) -> Tensor:
        differences = self.network(self.inputs[rows])[:, -1] - self.targets[rows]
        errors: Tensor = (differences.square().sum(-1) + 1e-4).sqrt()
        return errors

    def loss(self, step: int, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
        network, count = self.network, len(self.inputs)
        error = self._errors(rng.permutation(count)[: self.settings.batch_size]).mean()
        norm = sum(table.square().sum() for table in (network.shifts, network.pulls, network.maps))
        return error + self.settings.penalty * norm / count, _UNIT * error

    @torch.no_grad()
    def validate(self) -> dict[str, float]:
        errors = _UNIT * self._errors(np.arange(len(self.inputs)))
        return {"share_within_10": (errors < 10).float().mean().item()}


def _swatch(name: str, lab: Colours, request: Request | None = None) -> Swatch:
    return Swatch(name, hex_of(lab), tuple(lab.round(2).tolist()), request)


def gold_colours(names: Sequence[ColourName]) -> Colours:
    return lab_of([colour.rgb or () for colour in names])


def choice_accuracy(predicted: Colours, gold: Colours, swatches: int) -> float:
    """Return the probability that a name's gold colour is nearer to the prediction than those of
    `swatches` − 1 other names drawn at random."""
    pairs = zip(predicted, np.linalg.norm(predicted - gold, axis=1), strict=True)
    farther = [(np.linalg.norm(gold - colour, axis=1) > error).sum() for colour, error in pairs]
    return float(np.mean((np.array(farther) / max(len(gold) - 1, 1)) ** (swatches - 1)))


def _names_for(run: Run | None, data: str) -> list[ColourName]:
    """A run that learned from fewer generated paints, which come first, keeps to those."""
    trained = run.record().data if run and data == PAINTS else []
    return read_names(data)[: next((each.size for each in trained if each.name == data), None)]


class ColourComposer(NeuralModel[ColourSettings, ColourNetwork]):
    def __init__(
        self, settings: ColourSettings, run: Run, snapshot: int | None, device: str
    ) -> None:
        self.vocabulary = run.read(VOCABULARY_FILE, ColourVocabulary)
        super().__init__(settings, run, snapshot, "cpu")

    def build_network(self) -> ColourNetwork:
        return ColourNetwork(self.vocabulary, self.settings.composition == "additive")

    @staticmethod
    def trainer(settings: ColourSettings, data: Sequence[str], seed: int, device: str) -> Trainer:
        names = {name: _names_for(resumed_run(), name) for name in data}
        return ColourComposerTrainer(settings, names, seed)

    def _colour(self, *words: str) -> Swatch:
        name, lab = " ".join(words), self.network.paths([words])[0, -1]
        return _swatch(name, lab, Request("inspect this name", name))

    def inspect(self, query: Query, options: ColourOptions, rival: Inspected | None) -> Inspected:
        (_, text, gold), known = read_input(query.text, query.gold), self.vocabulary
        if len(words := name_words(text)) > _MAX_WORDS:
            raise InputError(f"a colour's name has at most {_MAX_WORDS} words")
        if unknown := [word for word in words if word not in known.all]:
            nearest = ", ".join(difflib.get_close_matches(unknown[0][:40], known.all[1:], 3, 0))
            raise Refusal(
                f"unknown word {quote(unknown[0])}; the nearest are {nearest}",
                {"others": word_list(known.all[1:], "The words that it knows")},
            )
        path = tuple(self._colour(*words[start:]) for start in reversed(range(len(words))))
        basic = [word for word in _BASIC if word in known.heads] or known.heads[:10]
        fields = tuple(
            tuple((self._colour(head), self._colour(modifier, head)) for head in basic)
            for modifier in words[-2::-1]
        )
        target = _swatch("the right colour", lab_of(read_hex(gold))) if gold else None
        strips = [Swatches(((*path, *filter(None, [target])),), step) for step in range(len(path))]
        others = [Swatches(tuple((self._colour(head),) for head in basic)), *map(Swatches, fields)]
        results: dict[str, Result] = {
            "space": ColourMoves(path, fields, target),
            "swatches": Film(tuple(strips), is_cumulative=True),
            "others": Film(tuple(others)),
        }
        end = path[-1]
        parts = [end.hex, "L* {:.0f}, a* {:.0f}, b* {:.0f}".format(*end.lab).replace("-", "−")]
        if target:
            parts.append(f"ΔE {math.dist(end.lab, target.lab):.1f} from {target.hex}")
        summary, verdict = scoring.summary(parts, rival), Verdict(end.hex, "plain", parts[-1])
        return Inspected(results, summary, query.text, answer=end.hex, verdict=verdict)

    def _rows(self, names: Sequence[ColourName], paths: Colours) -> Iterator[Row]:
        for (name, rgb, _), lab in zip(names, paths[:, -1], strict=True):
            error = round(float(np.linalg.norm(lab - lab_of(rgb))), 3) if rgb else None
            yield name, hex_of(lab), "#" + bytes(rgb).hex() if rgb else "", error

    def _paths(self, names: Sequence[ColourName]) -> Generator[Event, None, Colours]:
        phrases = [name_words(colour.name) for colour in names]
        if unknown := sorted(set(chain(*phrases)) - set(self.vocabulary.all)):
            yield Note(f"these words are unknown, and do nothing: {some(unknown)}")
        return self.network.paths(phrases)

    def predict(self, data: str, options: ColourOptions) -> Iterator[Event]:
        paths = yield from self._paths(names := read_names(data))
        yield from stream_csv(_COLUMNS, self._rows(names, paths), len(names))

    def evaluate(self, data: str, options: ColourOptions, seed: int) -> Iterator[Event]:
        listed = _names_for(self.run, unseen_part(data, self.run))
        scoring.require_answers([bool(colour.rgb) for colour in listed], data)
        paths = yield from self._paths(names := [colour for colour in listed if colour.rgb])
        log_omitted(data, "with no colour", (colour.place for colour in listed if not colour.rgb))
        rows, gold = list(self._rows(names, paths)), gold_colours(names)
        yield Listed(_COLUMNS, rows, [str(Utterance("", str(row[0]), str(row[2]))) for row in rows])
        distances = np.linalg.norm(paths[:, [0, -1]] - gold[:, None], axis=2)  # [B, 2]
        head_error, error = distances.mean(0).tolist()
        accuracy = choice_accuracy(paths[:, -1], gold, options.swatches)
        metrics: Metrics = {"n": len(names), "accuracy": accuracy}
        metrics |= {"delta_e": error, "delta_e_last_word_alone": head_error}
        errors = ("the whole name", error), ("its last word alone", head_error)
        table = Table((Column("from"), Column("mean ΔE", "number")), errors)
        headline = f"Mean ΔE {error:.1f} on {counted(len(names), 'name')}"
        yield Report(metrics, headline, {"Error": table})
