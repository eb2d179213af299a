"""DictRep (Hill et al. 2016, "Learning to understand phrases by embedding the dictionary").

A definition's vector z is trained to match the embedding t of the word that it defines:

    h = BiLSTM(x),  z = Σ [a(h[i]) (V x[i] + S h[i]) ; 0.3 b(h[i]) prefix[i]] / √N
    p(w | z) = softmax(t[w] · z + bias[w] + 10 overlap [w is in the definition])

Here a and b are sigmoid gates, and prefix is a fixed random vector for a word's first letters. The
paper sums the words or takes an LSTM's last state, under a cosine or ranking loss. With small word
vectors it pays to do both, and ours trains by a sampled softmax. A batch has B definitions of at
most N words.
"""

import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from groundtree.engine.corpora.definitions import holds_definitions, read_definitions
from groundtree.engine.corpora.labelled import Words
from groundtree.engine.corpora.sampling import length_batches, pad_sequences
from groundtree.engine.errors import InputError, counted
from groundtree.engine.events import Verdict
from groundtree.engine.labs.sentences.encoder import (
    WORDS_IN_BATCH,
    EncoderExample,
    EncoderInventory,
    Examples,
    RecurrentEncoder,
    ScoredBatches,
    Sentences,
    ranked_outputs,
)
from groundtree.engine.labs.sentences.encoder_model import Summarized, TrainableEncoderModel
from groundtree.engine.labs.sentences.inspection import top_words
from groundtree.engine.labs.sentences.layers import Ids
from groundtree.engine.labs.sentences.lexicon import END, Lexicon
from groundtree.engine.labs.sentences.saved_names import saved_as
from groundtree.engine.labs.sentences.settings import DictRepSettings, EncoderOptions
from groundtree.engine.model import Query
from groundtree.engine.nn.functions import dropout, on_device
from groundtree.engine.normalization import normalize_text
from groundtree.engine.results.bars import Bars

_WORDS_SHOWN, _NEGATIVE_SAMPLES = 20, 1500
_PREFIX_LETTERS, _PREFIX_BUCKETS = 5, 8191
_SEPARATOR = "|"  # between the synonyms in an example's target


def _synonyms(example: EncoderExample) -> list[str]:
    return normalize_text(example.target).split(_SEPARATOR)


class DictRep(RecurrentEncoder[DictRepSettings]):
    headline_score, headline_text = "top10", "of definitions have the right word in their top 10"
    is_task_data = staticmethod(holds_definitions)

    def add_layers(self) -> None:
        super().add_layers()
        settings, lexicon, answers = self.settings, self.lexicon, self.inventory.answers
        size, (rows, pretrained) = settings.word_size, lexicon.vectors.shape
        # This MLP adds to the embeddings both of a definition's words and of the words defined.
        self.shared = nn.Sequential(
            nn.Linear(pretrained, 4 * size), nn.ReLU(), nn.Linear(4 * size, size)
        )
        self.target = nn.Linear(pretrained, size)
        self.gates = nn.Linear(2 * settings.reader, 2)  # the gates a and b
        self.context = nn.Linear(2 * settings.reader, size)  # S
        self.value = nn.Linear(size, size)  # V
        self.bias, self.overlap = nn.Parameter(torch.zeros(rows)), nn.Parameter(torch.zeros(()))
        saved_as(self, gates="weights", context="shade", overlap="echo")
        # Half of a vector stands for the word's first letters, so "govern" finds "government".
        prefixes = np.random.RandomState(0).standard_normal((_PREFIX_BUCKETS, size))
        self.prefixes = nn.Buffer(torch.from_numpy(prefixes).float(), persistent=False)
        hashes = [zlib.crc32(word[:_PREFIX_LETTERS].encode()) for word in lexicon.words]
        self.prefix_ids = np.array([*hashes, *range(len(hashes), rows)]) % _PREFIX_BUCKETS
        self.answer_ids = np.array(lexicon.encode(answers))
        self.candidates = {word: n for n, word in enumerate(answers[: settings.candidates])}
        self.task_sizes = {"candidates": len(self.candidates)}

    @staticmethod
    def read_examples(name: str, settings: Any, seed: int | None, notes: list[str]) -> Examples:
        definitions = read_definitions(name, usual="train" if seed is None else "test")
        return [
            EncoderExample(words, place, " ".join(words), target=_SEPARATOR.join(synonyms))
            for synonyms, words, place in definitions
        ]

    @staticmethod
    def make_inventory(
        common: Words, examples: Examples, settings: Any, lexicon: Lexicon
    ) -> EncoderInventory:
        defined = {word for example in examples for word in _synonyms(example)}
        answers = [word for word in lexicon.table.words if word in defined and word.isalpha()]
        if len(answers) < 2:
            raise InputError("fewer than two of the defined words have vectors; set vectors")
        return EncoderInventory(common, tuple(answers))

    def usable(self, examples: Examples, notes: list[str], *, training: bool) -> Examples:
        """Train on any synonym that has a vector, but score only the first that is a candidate."""
        allowed, kept = self.lexicon.ids if training else self.candidates, []
        for example in examples:
            if words := [word for word in _synonyms(example) if word in allowed]:
                target = _SEPARATOR.join(words) if training else words[0]
                kept.append(example._replace(target=target))
        if left_out := len(examples) - len(kept):
            among = f"are not among the {len(self.candidates):,} candidates"
            reason = f"the words defined {'have no vectors' if training else among}"
            notes.append(f"left out {counted(left_out, 'definition')}, as {reason}")
        return kept

    def _fixed_vectors(self, ids: Ids) -> tuple[Tensor, Tensor]:
        """Return the pretrained vectors of words, and the vectors of their prefixes."""
        words, prefixes = on_device(ids, self.bias), on_device(self.prefix_ids[ids], self.bias)
        pretrained = functional.embedding(words, self.embedding.pretrained)
        return pretrained, functional.embedding(prefixes, self.prefixes)

    def _encode(self, sentences: Sentences) -> tuple[Tensor, Tensor]:
        """Return each word's state [B, N, 2 reader], and its term of z [B, N, 2 size]."""
        ids, mask = pad_sequences(self.word_ids(sentences), END)
        pretrained, prefixes = self._fixed_vectors(ids)
        vectors = self.embedding(ids) + self.shared(pretrained)
        states, _ = self.bilstm(vectors, mask)
        scales = on_device((mask / mask.sum(1, keepdims=True) ** 0.5).astype(np.float32), states)
        gates = self.gates(states).sigmoid() * scales[:, :, None]
        rate = self.settings.dropout if self.training else 0
        meaning, spelling = dropout(gates, rate).chunk(2, 2)
        values = self.value(vectors) + self.context(states)
        return states, torch.cat([meaning * values, 0.3 * spelling * prefixes], 2)

    def forward(self, sentences: Sentences) -> Tensor:
        return self._encode(sentences)[1].sum(1)

    def word_states(self, words: Words) -> Tensor:
        return self._encode([words])[0][0]

    def _output_layer(self, ids: Ids) -> tuple[Tensor, Tensor]:
        pretrained, prefixes = self._fixed_vectors(ids)
        vectors = torch.cat([self.target(pretrained) + self.shared(pretrained), prefixes], 1)
        return vectors, self.bias.index_select(0, on_device(ids, self.bias))

    def _logits(self, sentences: Sentences, ids: Ids, layer: tuple[Tensor, Tensor]) -> Tensor:
        """Return [B, ids], given the output layer of those ids."""
        columns = np.full(len(self.bias), len(ids))
        columns[ids] = np.arange(len(ids))
        occurs = np.zeros((len(sentences), len(ids) + 1), np.float32)
        np.put_along_axis(occurs, columns[pad_sequences(self.word_ids(sentences), END)[0]], 1, 1)
        logits = functional.linear(self(sentences), *layer)
        return logits + 10 * self.overlap * on_device(occurs[:, :-1], logits)

    def loss(self, batch: Examples, progress: float, rng: np.random.Generator) -> Tensor:
        synonyms = [example.target.split(_SEPARATOR) for example in batch]
        draws = (rng.random(len(batch)) * 2 - 1).clip(0).tolist()  # half go to the first synonym
        chosen = (words[int(x * len(words))] for words, x in zip(synonyms, draws, strict=True))
        targets = self.lexicon.encode(chosen)
        ids = np.union1d(targets, rng.choice(self.answer_ids, _NEGATIVE_SAMPLES))
        logits = self._logits([example.words for example in batch], ids, self._output_layer(ids))
        return functional.cross_entropy(logits, on_device(np.searchsorted(ids, targets), logits))

    def batched_logits(
        self, sentences: Sentences, count: int | None = None
    ) -> Iterator[tuple[list[int], Tensor]]:
        """Yield the positions of some sentences, and their logits for the first `count` answers."""
        layer = self._output_layer(ids := self.answer_ids[:count])
        for rows in length_batches(list(map(len, sentences)), WORDS_IN_BATCH):
            yield rows, self._logits([sentences[row] for row in rows], ids, layer)

    @torch.no_grad()
    def score(self, examples: Examples, seed: int) -> ScoredBatches:
        sentences = [example.words for example in examples]
        for rows, logits in self.batched_logits(sentences, len(self.candidates)):
            targets = [self.candidates[examples[row].target] for row in rows]
            outputs = ranked_outputs(logits, targets, self.inventory.answers, tops=[100])
            yield dict(zip(rows, outputs, strict=True))

    @torch.no_grad()
    def outputs(self, sentences: Sentences) -> list[str]:
        outputs = [""] * len(sentences)
        for rows, logits in self.batched_logits(sentences):
            top10 = logits.topk(min(10, logits.shape[1])).indices.tolist()
            for row, columns in zip(rows, top10, strict=True):
                outputs[row] = " ".join(self.inventory.answers[column] for column in columns)
        return outputs


class DictRepModel(TrainableEncoderModel[DictRep]):
    network_class = DictRep

    def task_results(
        self, query: Query, sentences: Sentences, options: EncoderOptions
    ) -> Summarized:
        probs = next(self.encoder(options).batched_logits(sentences[:1]))[1][0].softmax(0)
        rows = top_words(self.network.inventory.answers, probs, _WORDS_SHOWN)
        bars = Bars("word", ("probability",), rows, caption=f"Of {len(probs):,} words")
        others = ", ".join(row.label for row in rows[1:3])
        return {"words": bars}, Verdict(rows[0].label, "plain", f"the word defined; then {others}")
