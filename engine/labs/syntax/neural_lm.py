"""What the LSTM and the transformer share as language models: the softmax, training and sampling.

    P(w_{t+1} | w_1 … w_t) = softmax(E (W h_t + c) + b)

The softmax is tied to the embeddings E of `nn/embeddings.py`, and each sentence is read on its own.

Axes: S sentences, N positions, W words in all, V tokens, d embedding size, h hidden size. Token V
is the boundary: it is read before a sentence's first word, and predicted after its last.
"""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from groundtree.engine.corpora.sampling import BucketSampler, length_batches, pad_sequences
from groundtree.engine.corpora.stimuli import MAX_TOKENS, Sentence
from groundtree.engine.corpora.vocabulary import Vocabulary
from groundtree.engine.errors import InputError, counted
from groundtree.engine.labs.syntax.data import VOCABULARY, TrainingText, Words
from groundtree.engine.labs.syntax.language_model import SequentialLanguageModel
from groundtree.engine.labs.syntax.settings import NeuralLMSettings
from groundtree.engine.nn.embeddings import EmbeddingNetwork
from groundtree.engine.nn.functions import dropout, entropy_bits, on_device
from groundtree.engine.runs.folder import Run
from groundtree.engine.surprisal.language import Floats, Measures, Trace, log_probs_in
from groundtree.engine.surprisal.options import Search, SurprisalOptions
from groundtree.engine.surprisal.prefixes import PrefixTree, prefix_batches
from groundtree.engine.surprisal.spelling import spelling_model
from groundtree.engine.training.neural import NeuralModel, NeuralTrainer
from groundtree.engine.training.warm_start import copy_weights, earlier_run

Ids = Sequence[int]
Memory = tuple[Tensor, ...]  # of the words read so far; the second axis of each is the sentence

_PREFIXES_IN_BATCH = 600
_SAMPLE_WORDS, _SAMPLES_IN_BATCH, _MAX_EMPTY_BATCHES = 60, 256, 20


class NeuralLM(EmbeddingNetwork):
    """A subclass adds its layers, and then `word_query`, which is W and c."""

    word_query: nn.Linear

    def __init__(self, settings: NeuralLMSettings, vocabulary: Vocabulary) -> None:
        super().__init__(vocabulary, settings.word_size, has_boundary=True)
        self.boundary, self.dropout = len(vocabulary.tokens), settings.dropout
        self.softmax_samples = settings.softmax_samples
        self.word_bias = nn.Parameter(torch.zeros(self.boundary + 1))

    @abstractmethod
    def read(self, inputs: Tensor, memory: Memory | None = None) -> tuple[Tensor, Memory]:
        """Return the states [S, N, h] after inputs [S, N, d] that follow those in `memory`."""

    def drop(self, values: Tensor) -> Tensor:
        return dropout(values, self.dropout) if self.training else values

    def states(self, sentences: Sequence[Ids], embeddings: Tensor) -> Tensor:
        """Return [W + S, h]: the state before each word, and after each sentence's last."""
        ids, is_real = pad_sequences([[self.boundary, *ids] for ids in sentences], self.boundary)
        hidden, _ = self.read(self.drop(self.embed(ids.ravel(), embeddings).view(*ids.shape, -1)))
        return hidden.flatten(0, 1).index_select(0, on_device(np.flatnonzero(is_real), hidden))

    def logits(self, states: Tensor, embeddings: Tensor) -> Tensor:
        return functional.linear(self.word_query(self.drop(states)), embeddings, self.word_bias)

    def forward(self, sentences: Sequence[Ids]) -> Tensor:
        """Return [W + S]: the log probability of each word, and of each sentence's end."""
        embeddings = self.embeddings()
        targets = self.tokens_of(np.array([t for ids in sentences for t in (*ids, self.boundary)]))
        queries = self.word_query(self.drop(self.states(sentences, embeddings)))
        return self.word_log_probs(queries, embeddings, targets)

    def log_probs(self, sentences: Sequence[Ids]) -> Iterator[dict[int, Floats]]:
        return map(log_probs_in, self.measures(sentences, entropy=False))

    @torch.inference_mode()
    def measures(self, sentences: Sequence[Ids], *, entropy: bool) -> Iterator[dict[int, Measures]]:
        """Yield batches, keyed by the sentences' positions.

        Most of the time goes to the softmax, which is made once for each distinct prefix.
        """
        embeddings, inputs = self.embeddings(), [[self.boundary, *ids] for ids in sentences]
        for indices in prefix_batches(inputs, _PREFIXES_IN_BATCH):
            paths = PrefixTree([inputs[index] for index in indices]).paths
            lengths, batch = list(map(len, paths)), [sentences[index] for index in indices]
            nodes, states = np.concatenate(paths), self._unpadded_states(batch, embeddings)
            firsts = on_device(np.unique(nodes, return_index=True)[1], states)
            log_probs = self.logits(states[firsts], embeddings).log_softmax(dim=1)
            targets = self.tokens_of(np.array([t for ids in batch for t in (*ids, self.boundary)]))
            rows, columns = on_device(np.stack([nodes, targets]), states)
            found = {"log_prob": log_probs[rows, columns]}
            found |= {"entropy": entropy_bits(log_probs)[rows]} if entropy else {}
            parts = {name: all_.cpu().double().split(lengths) for name, all_ in found.items()}
            yield {
                index: {name: own[at].numpy() for name, own in parts.items()}
                for at, index in enumerate(indices)
            }

    def _unpadded_states(self, sentences: Sequence[Ids], embeddings: Tensor) -> Tensor:
        """Return `states`, from groups of similar lengths so that little is padding."""
        by_position: dict[int, Tensor] = {}
        lengths = [len(ids) + 1 for ids in sentences]
        for indices in length_batches(lengths, _PREFIXES_IN_BATCH // 2):
            states = self.states([sentences[index] for index in indices], embeddings)
            by_position |= zip(indices, states.split([lengths[at] for at in indices]), strict=True)
        return torch.cat([by_position[at] for at in range(len(sentences))])

    @torch.inference_mode()
    def sample(self, count: int, max_length: int, generator: torch.Generator) -> list[list[int]]:
        """Draw `count` sentences, and return those that are neither empty nor too long."""
        embeddings, memory = self.embeddings(), None
        running = torch.arange(count)
        tokens = torch.full((count, max_length + 2), self.boundary)
        for position in range(max_length + 1):
            hidden, memory = self.read(embeddings[tokens[running, position]][:, None], memory)
            cumulative = self.logits(hidden[:, 0], embeddings).softmax(dim=1).cumsum(dim=1).cpu()
            thresholds = torch.rand(len(running), 1, generator=generator) * cumulative[:, -1:]
            tokens[running, position + 1] = words = torch.searchsorted(cumulative, thresholds)[:, 0]
            continues = words != self.boundary
            running, memory = running[continues], tuple(part[:, continues] for part in memory)
            if not len(running):
                break
        rows = (row[1:] for row in tokens.tolist() if row[1] != row[-1] == self.boundary)
        return [row[: row.index(self.boundary)] for row in rows]


class NeuralLMTrainer(NeuralTrainer[NeuralLMSettings, NeuralLM]):
    model: str
    network_type: Callable[[Any, Vocabulary], NeuralLM]

    def __init__(
        self, settings: NeuralLMSettings, data: Sequence[str], seed: int, device: str
    ) -> None:
        super().__init__(settings, seed, device)
        earlier = earlier_run(settings.start_from, self.model) if settings.start_from else None
        text = TrainingText(data, settings, earlier)
        self.records, self.notes, encode = (
            text.records,
            text.notes,
            text.vocabulary.encode_with_stems,
        )
        self.network = self.network_type(settings, text.vocabulary)
        self.sources = [list(map(encode, source)) for source in text.sources]
        self.dev = list(map(encode, text.dev))
        counts = self.network.count_tokens(chain(*self.sources))
        counts[self.network.boundary] = sum(map(len, self.sources))
        self.network.start_at_frequencies(counts)
        if earlier:
            copy_weights(earlier, self.network, {})
        lengths = [[len(ids) + 1 for ids in source] for source in self.sources]
        self.sampler = BucketSampler(lengths, settings.shares, settings.batch_size, seed, pool=4)

    def prepare(self, run: Run) -> None:
        run.write(VOCABULARY, self.network.vocabulary)

    def loss(self, step: int, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
        batch = [self.sources[source][index] for source, index in self.sampler.batch(step)]
        loss = -self.network.forward(batch).mean()
        return loss, loss

    def validate(self) -> dict[str, float]:
        rows = [row for batch in self.network.log_probs(self.dev) for row in batch.values()]
        loss = -float(np.concatenate(rows).mean())
        return {"dev_likelihood": math.exp(-loss), "dev_loss": loss}


class NeuralLanguageModel(NeuralModel[NeuralLMSettings, NeuralLM], SequentialLanguageModel):
    network_type: Callable[[Any, Vocabulary], NeuralLM]
    shows_units = False

    def build_network(self) -> NeuralLM:
        return self.network_type(self.settings, self.vocabulary)

    def token_log_probs(self, sentences: Sequence[Words]) -> Iterator[dict[int, Floats]]:
        return self.network.log_probs(list(map(self.vocabulary.encode_with_stems, sentences)))

    def measures(
        self, sentences: Sequence[Sentence], search: Search, *, entropy: bool
    ) -> Iterator[dict[int, Measures]]:
        words = [sentence.tokens for sentence in sentences]
        ids = list(map(self.vocabulary.encode_with_stems, words))
        spelling = spelling_model(self.vocabulary)
        for batch in self.network.measures(ids, entropy=entropy):
            spelt = zip(batch.items(), spelling.log_probs([words[at] for at in batch]), strict=True)
            yield {at: own | {"log_prob": own["log_prob"] + more} for (at, own), more in spelt}

    @torch.inference_mode()
    def token_trace(self, words: Words) -> Trace:
        network, embeddings = self.network, self.network.embeddings()
        states = network.states([self.vocabulary.encode_with_stems(words)], embeddings)
        log_probs = network.logits(states, embeddings).cpu().double().log_softmax(dim=1).numpy()
        actual = log_probs[
            range(len(words) + 1), [*self.vocabulary.encode(words), network.boundary]
        ]
        units = states[1:].cpu().numpy() if self.shows_units else None
        return Trace(actual, self.outcomes, np.exp(log_probs), units=units)

    def sample_batches(self, count: int, max_length: int, seed: int) -> Iterator[list[list[int]]]:
        """Yield `count` sentences in all, as token ids."""
        generator, empty_batches = torch.Generator().manual_seed(seed), 0
        while count:
            size = min(_SAMPLES_IN_BATCH, 8 + count)
            batch = self.network.sample(size, max_length, generator)[:count]
            count, empty_batches = count - len(batch), 0 if batch else empty_batches + 1
            if empty_batches == _MAX_EMPTY_BATCHES:
                limit = counted(max_length, "word")
                raise InputError(f"this model hardly ever ends a sentence within {limit}")
            yield batch

    def sample(self, count: int, options: SurprisalOptions, seed: int) -> list[str]:
        max_length = min(options.max_length or _SAMPLE_WORDS, MAX_TOKENS)
        batches = self.sample_batches(count, max_length, seed)
        spelling, rng = spelling_model(self.vocabulary), np.random.default_rng(seed)
        return [" ".join(spelling.spell(ids, rng)) for batch in batches for ids in batch]
