"""Logical Semantics with Perception (LSP), after Krishnamurthy and Kollar (2013).

Each word w has a category classifier σ(θ_w·φ(x)) on things and a relation classifier
σ(θ′_w·φ(x, y)) on pairs, and a parser gives it a role: nothing, category or relation. The roles
make a form such as `λx.blue(x) ∧ mug(x) ∧ ∃y.left(x, y) ∧ ladder(y)`, nested to any depth, which is
executed on the classifiers' decisions. Relations with no category between them, as in "north east
of", hold of the same pair.

Unlike LSP, it has no CCG or tags: a word's role depends on it and its two neighbours. In training,
roles and truth values are soft, and gradient descent minimises the denotation's cross-entropy.

Axes: B texts, T words, N things (entities), F features of a thing and P features of a pair.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import batched, chain
from statistics import fmean
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy, binary_cross_entropy_with_logits

from groundtree.engine.errors import InputError, helped_by, some
from groundtree.engine.events import Event, Inspected, Note
from groundtree.engine.labs.grounding import scoring
from groundtree.engine.labs.grounding.calculus.notation import show
from groundtree.engine.labs.grounding.data.splits import unseen_part
from groundtree.engine.labs.grounding.inputs import read_input, stem
from groundtree.engine.labs.grounding.scenes import pixels
from groundtree.engine.labs.grounding.scenes.encoding import (
    EDGE,
    NAME,
    UNKNOWN,
    EncodedExamples,
    SceneBatch,
    SceneVocabulary,
)
from groundtree.engine.labs.grounding.scenes.examples import (
    SceneExample,
    generate_examples,
    read_scene_examples,
    record_of,
    scene_example,
)
from groundtree.engine.labs.grounding.scenes.forms import CATEGORY, NOTHING, ROLES, SceneParse
from groundtree.engine.labs.grounding.scenes.inspection import inspect_parse
from groundtree.engine.labs.grounding.scoring import ScoredAnswer
from groundtree.engine.labs.grounding.settings import SCENES, SceneOptions, SceneSettings
from groundtree.engine.model import Query
from groundtree.engine.nn.functions import pad_stack
from groundtree.engine.runs.folder import Run
from groundtree.engine.tasks.word_list import word_list
from groundtree.engine.training.neural import NeuralModel, NeuralTrainer
from groundtree.engine.world.lexicon import VOCABULARY

VOCABULARY_FILE = "inventory.json"
_HIDDEN, _PARSE_BATCH_SIZE = 128, 50
_EPOCHS, _MIN_STEPS, _MAX_STEPS = 60, 200, 2500
_DEV_SEED = 2**32  # no seed that a user can give
_ROLE_COSTS, _IMPURITY_COST = torch.tensor([0, 0.02, 0.1]), 0.1


class WordScores(NamedTuple):
    roles: Tensor  # [B, T, 3], probabilities
    categories: Tensor  # [B, T, N], logits
    relations: Tensor  # [B, T, N, N], logits


class LSPNetwork(nn.Module):
    def __init__(self, vocabulary: SceneVocabulary, relations: bool) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        count, things, pairs = len(vocabulary.words), vocabulary.of_things, vocabulary.of_pairs
        # `eye` is a layer over pixel features that all words share. Features from files skip it.
        shared = nn.Linear(pixels.THING_FEATURES, _HIDDEN), nn.LayerNorm(_HIDDEN), nn.GELU()
        self.eye = nn.Sequential(*shared if things is None else ())
        of_things = _HIDDEN if things is None else len(things)
        of_pairs = pixels.PAIR_FEATURES if pairs is None else len(pairs)
        self.categories = nn.Parameter(torch.zeros(count, of_things))
        self.relations = nn.Parameter(torch.zeros(count, of_pairs))
        self.biases = nn.Parameter(torch.zeros(count, 2))
        self.spelling = nn.Parameter(torch.ones(()))  # the weight of "lake" being in "Lake Huron"
        # The roles' logits depend on the word before, the word itself, and the word after.
        self.roles = nn.Parameter(torch.zeros(3, count, len(ROLES)))
        self.prior = torch.tensor([0, 0, -1.5 if relations else -torch.inf])
        # Adam moves every weight equally fast, so a score with many features must be slowed down.
        self.scales = (0.1, 3) if things is None else (min(1, 60 / max(len(things), 1)), 1)

    def forward(self, batch: SceneBatch) -> WordScores:
        words, count = batch.words, batch.present.shape[1]
        padded_words = nn.functional.pad(words, (1, 1), value=EDGE)
        context = self.roles[0, padded_words[:, :-2]] + self.roles[2, padded_words[:, 2:]]
        roles = (2 * self.roles[1, words] + context + self.prior.to(words.device)).softmax(-1)
        one_hot = torch.eye(len(ROLES), device=words.device)
        is_empty = (words == UNKNOWN) | (words == EDGE)
        roles = torch.where(is_empty[..., None], one_hot[NOTHING], roles)
        roles = torch.where((words == NAME)[..., None], one_hot[CATEGORY], roles)
        biases = self.biases[words]
        categories = self.scales[0] * self.categories[words] @ self.eye(batch.things).mT
        categories = categories + biases[..., :1] + 3 * self.spelling * batch.named
        categories = torch.where((words == NAME)[..., None], 40 * batch.named - 20, categories)
        relations = self.relations[words] @ batch.pairs.flatten(1, 2).mT + biases[..., 1:]
        relations = self.scales[1] * relations.unflatten(-1, (count, count))
        # No relation is reflexive.
        diagonal = torch.eye(count, dtype=torch.bool, device=words.device)
        return WordScores(roles, categories, relations.masked_fill(diagonal, -20))

    def penalty(self) -> Tensor:
        weights = self.scales[0] * self.categories, self.scales[1] * self.relations, self.roles
        return torch.stack([table.square().sum() for table in weights]).sum()


def soft_denotation(scores: WordScores, present: Tensor) -> Tensor:
    """Return the probability [B, N] that each thing is denoted, from the last word to the first."""
    # What the words so far say of x alone and of x and some y, and whether x has a category yet.
    head, has_category = torch.ones_like(present), torch.zeros_like(present[:, :1])
    link = present[:, None].expand(-1, present.shape[1], -1)
    steps = scores.roles, scores.categories.sigmoid(), scores.relations.sigmoid()
    by_word = list(zip(*(s.unbind(1) for s in steps), strict=True))
    for roles, category, relation in reversed(by_word):
        is_nothing, is_category, is_relation = roles[..., None].unbind(1)  # [B, 1] each
        opens, joins = is_relation * has_category, is_relation * (1 - has_category)
        # `head` is 1 wherever x has no category, so this much of it belongs to the other case.
        landmarks = is_relation * (head - 1 + has_category) * link.amax(-1) * present
        kept = 1 - opens[..., None] - joins[..., None] * (1 - relation)
        link = link * kept + relation * landmarks[:, None]
        head = head * (is_nothing + is_category * category) + is_relation
        has_category = has_category * is_nothing + is_category
    return head * link.amax(-1)


def parse_scenes(network: LSPNetwork, examples: Sequence[SceneExample]) -> Iterator[SceneParse]:
    for batch in batched(examples, _PARSE_BATCH_SIZE, strict=False):
        encoded = EncodedExamples(batch, network.vocabulary)
        with torch.no_grad():
            scores = network(encoded.batch(range(len(batch)), network.roles.device))
        roles = scores.roles.cpu().numpy()
        unary, binary = (logits.cpu().sigmoid().numpy() for logits in scores[1:])
        for row, (example, tokens) in enumerate(zip(batch, encoded.tokens, strict=True)):
            words, t, n = [word for word, _ in tokens], len(tokens), len(example.observed.things)
            yield SceneParse(words, roles[row, :t], unary[row, :t, :n], binary[row, :t, :n, :n])


def _labels(example: SceneExample, arity: int) -> np.typing.NDArray[np.float32]:
    """Return labels [T, N] or [T, N, N]: 1, 0, or NaN for a word that is not labelled."""
    tokens, observed = example.observed.tokens(example.text), example.observed
    table = np.full((len(tokens), *[len(observed.things)] * arity), np.nan, np.float32)
    for i, (word, _) in enumerate(tokens):
        if (members := observed.labels.get((stem(word), arity))) is not None:
            table[i] = 0
            for indices in (indices for indices in members if len(indices) == arity):
                table[i][indices] = 1
    return table


class SceneParserTrainer(NeuralTrainer[SceneSettings, LSPNetwork]):
    def __init__(
        self, settings: SceneSettings, data: Sequence[str], seed: int, device: str
    ) -> None:
        parts = [read_scene_examples(name, settings.scenes, seed, fresh=False) for name in data]
        self.examples = examples = list(chain(*parts))
        if unlabelled := [example.place for example in examples if example.denotation is None]:
            raise InputError(f"{unlabelled[0]}: to learn from it, add => and the things it fits")
        updates = math.ceil(_EPOCHS * len(examples) / settings.batch_size)
        steps = settings.steps or min(max(updates, _MIN_STEPS), _MAX_STEPS)
        super().__init__(replace(settings, steps=steps), seed, device)
        self.records += map(record_of, data, parts, strict=True)
        self.network = LSPNetwork(SceneVocabulary.of(examples), settings.relations)
        self.encoded = EncodedExamples(examples, self.network.vocabulary)
        self.targets = torch.zeros(len(examples), self.encoded.present.shape[1])
        for row, example in enumerate(examples):
            self.targets[row, list(example.denotation or ())] = 1
        self.labels = [
            pad_stack([_labels(example, arity) for example in examples], math.nan)
            for arity in ((1, 2) if settings.supervision == "labels" else ())
        ]
        # Data from files is too scarce to hold any out, so training accuracy picks the weights.
        self.dev = list(generate_examples(150, _DEV_SEED, fresh=True)) if SCENES in data else []

    def prepare(self, run: Run) -> None:
        run.write(VOCABULARY_FILE, self.network.vocabulary)

    def loss(self, step: int, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
        size, count, device = self.settings.batch_size, len(self.examples), self.device
        rows = rng.choice(count, min(size, count), replace=False).tolist()
        scores = self.network(batch := self.encoded.batch(rows, device))
        probs = soft_denotation(scores, batch.present).clamp(0, 1) * 0.9998 + 0.0001
        targets = self.targets[rows].to(device)
        loss = binary_cross_entropy(probs, targets, batch.present, reduction="sum")
        # A word should mean nothing unless that helps, and by the end it must have one role.
        impurity = (1 - scores.roles.square().sum(-1)).sum() * step / self.settings.steps
        total = loss + (scores.roles @ _ROLE_COSTS.to(device)).sum() + _IMPURITY_COST * impurity
        for logits, all_labels in zip(scores[1:], self.labels, strict=False):
            labels = all_labels[rows, : logits.shape[1]].to(device)
            known = ~labels.isnan()
            total += binary_cross_entropy_with_logits(logits[known], labels[known], reduction="sum")
        penalty = self.settings.penalty * self.network.penalty() / count
        return total / len(rows) + penalty, loss / len(rows)

    def validate(self) -> dict[str, float]:
        examples = self.dev or self.examples[:300]
        pairs = zip(parse_scenes(self.network, examples), examples, strict=True)
        accuracy = fmean(parse.denotation() == example.denotation for parse, example in pairs)
        return {"dev_accuracy" if self.dev else "accuracy": accuracy}


class SceneParser(NeuralModel[SceneSettings, LSPNetwork]):
    trainer = SceneParserTrainer

    def build_network(self) -> LSPNetwork:
        return LSPNetwork(self.run.read(VOCABULARY_FILE, SceneVocabulary), self.settings.relations)

    def _unknown_words(self, example: SceneExample) -> dict[int, str]:
        tokens = example.observed.tokens(example.text)
        ids = enumerate(self.network.vocabulary.encode(tokens))
        return {position: tokens[position][0] for position, word_id in ids if word_id == UNKNOWN}

    def inspect(self, query: Query, options: SceneOptions, rival: Inspected | None) -> Inspected:
        with helped_by(lambda: {"database": word_list(VOCABULARY[1:], "Words for a scene")}):
            example = scene_example(read_input(query.text, query.gold))
            (parse,) = parse_scenes(self.network, [example])
        return inspect_parse(example, parse, self._unknown_words(example), query, rival)

    def _answers(self, examples: Sequence[SceneExample]) -> Iterator[ScoredAnswer]:
        for parse, example in zip(parse_scenes(self.network, examples), examples, strict=True):
            predicted, utterance = parse.denotation(), example.utterance
            is_right = None if example.denotation is None else predicted == example.denotation
            answers = example.observed.show(predicted), utterance.gold or ""
            yield ScoredAnswer(utterance, *answers, show(parse.form()), is_right, example.kind)

    def predict(self, data: str, options: SceneOptions) -> Iterator[Event]:
        examples = read_scene_examples(data, options.scenes, seed=0, fresh=True)
        yield from scoring.predictions(self._answers(examples), len(examples))

    def evaluate(self, data: str, options: SceneOptions, seed: int) -> Iterator[Event]:
        part = unseen_part(data, self.run)
        examples = read_scene_examples(part, options.scenes, seed, fresh=True)
        scoring.require_answers([example.denotation is not None for example in examples], data)
        if unknown := {word for e in examples for word in self._unknown_words(e).values()}:
            yield Note(f"these words are unknown, and mean nothing: {some(sorted(unknown))}")
        answers = yield from scoring.listing(self._answers(examples), len(examples))
        yield scoring.report(answers, "description")
