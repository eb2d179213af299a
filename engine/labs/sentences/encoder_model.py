"""Inspecting, applying and evaluating a trained sentence encoder."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import torch

from groundtree.engine import catalog
from groundtree.engine.corpora import toy_english
from groundtree.engine.corpora.labelled import holds_labels
from groundtree.engine.errors import InputError, some
from groundtree.engine.events import Event, Inspected, Note, Progress, Verdict
from groundtree.engine.labs.sentences import evaluation, inspection
from groundtree.engine.labs.sentences.data.corpus import detokenize, read_corpus
from groundtree.engine.labs.sentences.data.relatedness import holds_relatedness
from groundtree.engine.labs.sentences.encoder import (
    EncoderInventory,
    SentenceEncoder,
    Sentences,
    TrainableEncoder,
)
from groundtree.engine.labs.sentences.encoder_training import SentenceEncoderTrainer
from groundtree.engine.labs.sentences.lexicon import Lexicon, WordTable
from groundtree.engine.labs.sentences.results import vector_columns
from groundtree.engine.labs.sentences.settings import (
    EVERYDAY,
    SCENES,
    SHARED_VECTORS,
    EncoderOptions,
)
from groundtree.engine.model import Query, Trainer, load
from groundtree.engine.results import Column, Result, Row
from groundtree.engine.tasks.classification.data import INVENTORY
from groundtree.engine.tasks.streaming import stream_csv
from groundtree.engine.training.devices import choose_device
from groundtree.engine.training.neural import NeuralModel

type Summarized = tuple[dict[str, Result], Verdict | None]  # results by view, and the answer

_COUNTERPARTS = {
    "sentence-vae": "autoencoder",
    "autoencoder": "sentence-vae",
    "sdae": "autoencoder",
}
_USUALLY_BESIDE = SHARED_VECTORS, "fastsent", "dictrep"
_BUILT_IN_DATA = EVERYDAY, SCENES, toy_english.NAME
_SENTENCES_IN_CHUNK = 5000


def load_encoder(name: str, *, untrained: bool = False) -> SentenceEncoder:
    if not isinstance(model := load(name), SentenceEncoderModel):
        raise InputError(f"{name} is not a sentence encoder, such as fastsent or sdae")
    encoder: SentenceEncoder = model.untrained if untrained else model.network
    return encoder


class SentenceEncoderModel[Network: SentenceEncoder](NeuralModel[Any, Network]):
    """A model that gives sentences vectors, which are compared, mapped and probed."""

    @cached_property
    def untrained(self) -> Network:
        raise InputError("this encoder was not trained here, so it has no untrained self")

    def encoder(self, options: EncoderOptions) -> Network:
        return self.untrained if options.untrained else self.network

    def compared_encoders(
        self, query: Query, options: EncoderOptions
    ) -> dict[str, SentenceEncoder]:
        """Return this encoder and then those that are shown beside it, by their titles."""
        names = [name.strip() for name in options.beside.split(",")]
        if names == ["auto"]:
            usual = _COUNTERPARTS.get(catalog.find(query.model)[0].id), *_USUALLY_BESIDE
            names = [name for name in usual if name and name != query.model]
            names = names[: 1 if query.compare else 2]
        title = Path(query.model).name + (", untrained" if options.untrained else "")
        encoders: dict[str, SentenceEncoder] = {title: self.encoder(options)}
        for name in filter(None, (query.compare, *names)):
            other = Path(name).name
            encoders[f"{other} (other)" if other == title else other] = load_encoder(name)
        return encoders

    def task_results(self, query: Query, sentences: Sentences, options: Any) -> Summarized:
        """Return the results that only this kind of encoder has, and its answer."""
        return {}, None

    @torch.no_grad()
    def inspect(self, query: Query, options: EncoderOptions, rival: Inspected | None) -> Inspected:
        sentences, word = inspection.read_typed(query.text)
        encoder, encoders = self.encoder(options), self.compared_encoders(query, options)
        results = inspection.similarities(encoder, sentences, word)
        results["neighbours"] = inspection.neighbours(encoders, sentences[0], options)
        task_results, verdict = self.task_results(query, sentences, options)
        results |= task_results
        _, cosine, nearest, *_ = results["neighbours"].table().rows[0]
        verdict = verdict or Verdict(str(nearest), "plain", f"nearest, cosine {cosine:.2f}")
        summary = f"“{verdict.text}”: {verdict.detail}"
        if encoder.lexicon and (unknown := encoder.lexicon.unknown_words(sum(sentences, ()))):
            summary += f"  ·  Unknown: {some(unknown)}"
        middle = results["path"].steps // 2 if "path" in results else None
        make_map = partial(inspection.sentence_map, encoder, sentences, options)
        return Inspected(
            results,
            summary,
            query.text,
            opens_at=middle,
            later={"map": make_map},
            verdict=verdict,
            # An autoencoder draws its rival's path and samples itself.
            joint=("neighbours", *(("path", "samples") if "samples" in results else ())),
        )

    def predict(self, data: str, options: EncoderOptions) -> Iterator[Event]:
        yield Progress(0, 0, "reading the data")
        corpus, encoder = read_corpus(data, layout=options.layout), self.encoder(options)
        yield from map(Note, corpus.notes)

        def rows() -> Iterator[Row]:
            for start in range(0, len(corpus.sentences), _SENTENCES_IN_CHUNK):
                chunk = corpus.sentences[start : start + _SENTENCES_IN_CHUNK]
                outputs = encoder.outputs(chunk)
                for n, vector in enumerate(encoder.vectors(chunk).astype(float).round(5).tolist()):
                    output = outputs[n : n + 1]
                    yield corpus.places[start + n], detokenize(chunk[n]), *output, *vector

        first = corpus.sentences[:1]
        names = ("place", "sentence", "output") if encoder.outputs(first) else ("place", "sentence")
        columns = *map(Column, names), *vector_columns(encoder.vectors(first).shape[1])
        yield from stream_csv(columns, rows(), len(corpus.sentences))

    def detect_task(self, data: str) -> str:
        if data in _BUILT_IN_DATA:
            return "probe" if data == EVERYDAY else "own"
        if holds_relatedness(data):
            return "relatedness"
        return "probe" if holds_labels(data) and any(read_corpus(data).labels) else "own"

    def evaluate(self, data: str, options: EncoderOptions, seed: int) -> Iterator[Event]:
        yield Progress(0, 0, "reading the data")
        encoder = self.encoder(options)
        match self.detect_task(data) if options.task == "auto" else options.task:
            case "relatedness":
                yield from evaluation.relatedness(encoder, data)
            case "probe":
                yield from evaluation.probe(encoder, data, seed)
            case _:
                yield from self.evaluate_training_task(data, options, seed)

    def evaluate_training_task(self, data: str, options: Any, seed: int) -> Iterator[Event]:
        raise InputError(
            f"{data}: this encoder has no task of its own; give it pairs with a score, "
            "or sentences with a label"
        )


class TrainableEncoderModel[Network: TrainableEncoder[Any]](SentenceEncoderModel[Network]):
    """An encoder that is trained here. A subclass names its network."""

    network_class: type[Network]

    @classmethod
    def trainer(cls, settings: Any, data: Sequence[str], seed: int, device: str) -> Trainer:
        return SentenceEncoderTrainer(cls.network_class, settings, data, seed, device)

    def build_network(self) -> Network:
        inventory = self.run.read(INVENTORY, EncoderInventory)
        table = WordTable.of_run(self.run, self.settings.vectors)
        return self.network_class(self.settings, inventory, Lexicon(table, inventory.words))

    @cached_property
    def untrained(self) -> Network:
        """Return the network with its initial weights, and the trained one's statistics."""
        with torch.random.fork_rng([]):
            torch.default_generator.manual_seed(self.run.record().seed)
            network = self.build_network()
        network.load_state_dict(dict(self.network.named_buffers()), strict=False)
        return network.to(choose_device(self.device)).eval()

    def detect_task(self, data: str) -> str:
        is_own = data in _BUILT_IN_DATA or self.network.is_task_data(data)
        return "own" if is_own else super().detect_task(data)

    def evaluate_training_task(self, data: str, options: Any, seed: int) -> Iterator[Event]:
        settings = replace(self.settings, layout=options.layout)
        return evaluation.training_task(self.encoder(options), settings, data, seed)
