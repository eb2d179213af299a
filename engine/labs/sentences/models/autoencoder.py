"""The sequence autoencoder, and the sequential denoising autoencoder (SDAE).

The first is from Dai and Le 2015, "Semi-supervised sequence learning", and the second from Hill,
Cho and Korhonen 2016, "Learning distributed representations of sentences".

    z = W BiLSTM(noise(x)),  loss = -Σ log p(x[t] | x[<t], z)

An SDAE's noise deletes and swaps words; a plain autoencoder has none. Ours embeds words through
fixed GloVe vectors, gives z to the LSTM decoder at every step, and trains with a sampled softmax.
A batch has B sentences.
"""

from itertools import groupby
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from groundtree.engine.corpora.labelled import Words
from groundtree.engine.corpora.sampling import length_batches
from groundtree.engine.errors import InputError, counted
from groundtree.engine.events import Verdict
from groundtree.engine.labs.sentences.data.corpus import detokenize, read_corpus
from groundtree.engine.labs.sentences.encoder import (
    EncoderExample,
    Examples,
    RecurrentEncoder,
    ScoredBatches,
    ScoredOutput,
    Sentences,
)
from groundtree.engine.labs.sentences.encoder_model import Summarized, TrainableEncoderModel
from groundtree.engine.labs.sentences.latent_space import Bottleneck, interpolate
from groundtree.engine.labs.sentences.layers import LSTMDecoder
from groundtree.engine.labs.sentences.lexicon import lookup_form
from groundtree.engine.labs.sentences.results import SentenceLine, SentenceLists
from groundtree.engine.labs.sentences.settings import AutoencoderOptions, AutoencoderSettings
from groundtree.engine.model import Query
from groundtree.engine.nn.functions import on_device
from groundtree.engine.normalization import fold_case
from groundtree.engine.results import Result
from groundtree.engine.results.requests import Request

_WORDS_IN_BATCH, _CODES_IN_BATCH = 600, 200  # each word has a row of the full softmax
_SAMPLES_SHOWN, _NOISE_TRIES = 12, 20


def add_noise(words: Words, deletion: float, swaps: float, rng: np.random.Generator) -> Words:
    """Delete words, then swap within pairs that do not overlap, as Hill et al. do."""
    draws = rng.random((2, len(words))).tolist()
    kept = [word for word, draw in zip(words, draws[0], strict=True) if draw >= deletion]
    for n in range(0, len(kept) - 1, 2):
        if draws[1][n] < swaps:
            kept[n : n + 2] = kept[n + 1], kept[n]
    return tuple(kept) or words[:1]


class SequenceAutoencoder[Settings: AutoencoderSettings](RecurrentEncoder[Settings]):
    headline_text = "of words are predicted from the vector and the words before them"
    bottleneck_class = Bottleneck
    _last_samples: tuple[tuple[int, int], list[Words]] | None = None

    def add_layers(self) -> None:
        super().add_layers()
        settings = self.settings
        self.bottleneck = self.bottleneck_class(2 * settings.reader, settings.size, settings)
        self.decoder = LSTMDecoder(self.lexicon, settings.word_size, settings.size, settings.writer)

    @staticmethod
    def read_examples(name: str, settings: Any, seed: int | None, notes: list[str]) -> Examples:
        corpus, longest = read_corpus(name, seed or 0, settings.layout), settings.longest
        examples = [
            EncoderExample(words, place, fold_case(" ".join(words)))
            for words, place in zip(corpus.sentences, corpus.places, strict=True)
            if len(words) <= longest
        ]
        if not examples:
            raise InputError(f"{name}: no sentence is within longest ({longest} words)")
        notes += corpus.notes
        if too_long := len(corpus.sentences) - len(examples):
            left_out = counted(too_long, "sentence")
            notes.append(f"{name}: left out {left_out} of more than {longest} words")
        return examples

    def fit_statistics(self, examples: Examples) -> None:
        self.decoder.fit_prior(self.word_ids([example.words for example in examples]))

    def forward(self, sentences: Sentences) -> Tensor:
        codes: Tensor = self.bottleneck.mean(self.features(sentences))
        return codes

    def noised(self, sentences: Sentences, rng: np.random.Generator) -> Sentences:
        rates = self.settings.deletion, self.settings.swaps
        return [add_noise(words, *rates, rng) for words in sentences] if any(rates) else sentences

    def loss(self, batch: Examples, progress: float, rng: np.random.Generator) -> Tensor:
        sentences = [example.words for example in batch]
        codes, penalty = self.bottleneck(self.features(self.noised(sentences, rng)), progress)
        targets = self.word_ids(sentences)
        log_probs = self.decoder.log_probs(
            self.embedding, codes, targets, self.settings.word_dropout
        )
        nats: Tensor = penalty - log_probs.mean()
        return nats * len(batch) / sum(len(ids) + 1 for ids in targets)

    @torch.no_grad()
    def decode(self, codes: Tensor) -> list[Words]:
        return [
            self.lexicon.decode(ids)
            for batch in codes.split(_CODES_IN_BATCH)
            for ids in self.decoder.generate(self.embedding, batch, self.settings.longest + 6)
        ]

    @torch.no_grad()
    def interpolate(self, first: Words, second: Words, steps: int) -> list[Words]:
        return self.decode(interpolate(self([first, second]), steps))

    def samples(self, count: int, seed: int) -> list[Words]:
        """Decode codes from the prior. The last are cached, as every inspection shows them."""
        if not self._last_samples or self._last_samples[0] != (count, seed):
            codes = self.bottleneck.sample_prior(count, seed)
            self._last_samples = (count, seed), self.decode(codes)
        return self._last_samples[1]

    def outputs(self, sentences: Sentences) -> list[str]:
        codes = on_device(self.vectors(sentences), self.bottleneck.prior_mean)
        return list(map(detokenize, self.decode(codes)))

    def word_scores(
        self, sentences: Sentences, features: Tensor, generator: torch.Generator
    ) -> dict[str, NDArray[Any]]:
        """Return each sentence's scores [B] for predicting its next word, as means over words."""
        codes, ids = self.bottleneck.sample_posterior(features, generator), self.word_ids(sentences)
        logits, targets, rows = self.decoder.logits(self.embedding, codes, ids, sampled=False)
        hits = logits.cpu().numpy().argmax(1) == targets.cpu().numpy()
        nats = functional.cross_entropy(logits, targets, reduction="none").cpu().numpy()
        lengths = np.bincount(rows)
        return {
            "accuracy": np.bincount(rows, hits) / lengths,
            "loss": np.bincount(rows, nats) / lengths,
        }

    @torch.no_grad()
    def score(self, examples: Examples, seed: int) -> ScoredBatches:
        rng, generator = np.random.default_rng(seed), torch.Generator().manual_seed(seed)
        lengths = [len(example.words) + 1 for example in examples]
        for rows in length_batches(lengths, _WORDS_IN_BATCH):
            sentences = [examples[row].words for row in rows]
            features = self.features(self.noised(sentences, rng))
            scores = self.word_scores(sentences, features, generator)
            outputs = self.decode(self.bottleneck.mean(features))
            pairs = zip(outputs, sentences, strict=True)
            scores["exact"] = np.array([a == tuple(map(lookup_form, b)) for a, b in pairs])
            by_row = ({k: float(v[n]) for k, v in scores.items()} for n in range(len(rows)))
            scored = map(ScoredOutput, map(detokenize, outputs), by_row, strict=True)
            yield dict(zip(rows, scored, strict=True))


def _path_lines(outputs: Sentences) -> tuple[SentenceLine, ...]:
    """Return a line for each run of steps that decode to the same sentence."""
    lines, last = [], len(outputs) - 1
    for words, run in groupby(range(len(outputs)), outputs.__getitem__):
        steps = list(run)
        lines.append(SentenceLine(steps[0] / last, detokenize(words), None, (steps[0], steps[-1])))
    return tuple(lines)


def _samples_and_paths(
    networks: dict[str, SequenceAutoencoder[Any]], sentences: Sentences, options: AutoencoderOptions
) -> dict[str, Result]:
    samples, paths = {}, {}
    for title, network in networks.items():
        texts = enumerate(map(detokenize, network.samples(_SAMPLES_SHOWN, options.seed)), 1)
        samples[title] = tuple(SentenceLine(str(n), t, Request("inspect it", t)) for n, t in texts)
        if len(sentences) > 1:
            outputs = network.interpolate(sentences[0], sentences[1], options.steps)
            paths[title] = _path_lines(outputs)
    results: dict[str, Result] = {"samples": SentenceLists(samples, "sample")}
    if paths:
        results["path"] = SentenceLists(paths, "way along", shows_changes=True)
    return results


class AutoencoderModel[Network: SequenceAutoencoder[Any]](TrainableEncoderModel[Network]):
    network_class: type[Any] = SequenceAutoencoder

    def task_results(
        self, query: Query, sentences: Sentences, options: AutoencoderOptions
    ) -> Summarized:
        encoders, network = self.compared_encoders(query, options), self.encoder(options)
        networks = {k: v for k, v in encoders.items() if isinstance(v, SequenceAutoencoder)}
        results, typed = _samples_and_paths(networks, sentences, options), sentences[0]
        # Noise often leaves a short sentence as it was, which would show nothing.
        tries = network.noised([typed] * _NOISE_TRIES, np.random.default_rng(options.seed))
        noised = next((words for words in tries if words != typed), typed)
        (output,) = network.outputs([noised])
        stages = {"typed": detokenize(typed), "noised": detokenize(noised), "written": output}
        if noised == typed:
            del stages["noised"]
        lines = tuple(SentenceLine(*stage) for stage in stages.items())
        results["reconstruction"] = SentenceLists({"": lines}, "stage", shows_changes=True)
        return results, Verdict(output, "plain", "written back")

    def sample(self, count: int, options: AutoencoderOptions, seed: int) -> list[str]:
        return list(map(detokenize, self.encoder(options).samples(count, seed)))
