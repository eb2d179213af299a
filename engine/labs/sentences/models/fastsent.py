"""FastSent (Hill, Cho and Korhonen 2016, "Learning distributed representations of sentences").

The sum z of a sentence's source embeddings u predicts each word w of the two adjacent sentences,
in no order, through the target embeddings v:

    z = Σ u[w],  p(w | z) = softmax(v[w] · z / size + log frequency[w])

Ours derives both embeddings from fixed GloVe vectors, adds the scale and the frequencies, and
trains with a sampled softmax. A batch has B sentences.
"""

import numpy as np
from torch import Tensor

from groundtree.engine.corpora.labelled import Words
from groundtree.engine.events import Verdict
from groundtree.engine.labs.sentences.encoder import Examples, Sentences
from groundtree.engine.labs.sentences.encoder_model import Summarized, TrainableEncoderModel
from groundtree.engine.labs.sentences.inspection import top_words
from groundtree.engine.labs.sentences.layers import Ids, SampledSoftmax, WordEmbedding, sum_by_row
from groundtree.engine.labs.sentences.lexicon import UNKNOWN
from groundtree.engine.labs.sentences.next_sentence import NextSentenceEncoder
from groundtree.engine.labs.sentences.saved_names import saved_as
from groundtree.engine.labs.sentences.settings import EncoderOptions, SentenceEncoderSettings
from groundtree.engine.model import Query
from groundtree.engine.nn.functions import on_device
from groundtree.engine.results.bars import Bars

_WORDS_SHOWN, _LEAST_LOG_FREQUENCY = 15, -12.0


class FastSent(NextSentenceEncoder[SentenceEncoderSettings]):
    def add_layers(self) -> None:
        self.targets = WordEmbedding(self.lexicon, self.settings.word_size)
        self.softmax = SampledSoftmax(self.lexicon)
        saved_as(self, softmax="guesser")

    def fit_statistics(self, examples: Examples) -> None:
        self.softmax.fit_prior(self._flat_ids([example.words for example in examples])[0])

    def _flat_ids(self, sentences: Sentences) -> tuple[Ids, Ids]:
        """Return the ids of all the words, and the row of each one's sentence."""
        rows = np.repeat(np.arange(len(sentences)), list(map(len, sentences)))
        return np.concatenate(self.word_ids(sentences)), rows

    def forward(self, sentences: Sentences) -> Tensor:
        ids, rows = self._flat_ids(sentences)
        return sum_by_row(self.embedding(ids), rows, len(sentences))

    def word_states(self, words: Words) -> Tensor:
        vectors: Tensor = self.embedding(self._flat_ids([words])[0])
        return vectors

    def log_probs(
        self, sentences: Sentences, targets: Ids, *, sampled: bool = True
    ) -> tuple[Tensor, Ids]:
        """Return the log probabilities [B, candidates], and the columns of the `targets`."""
        queries = self(sentences) * (1 / self.settings.word_size)  # keeps the first logits small
        logits, columns = self.softmax(self.targets, queries, targets, sampled=sampled)
        return logits.log_softmax(1), columns

    def loss(self, batch: Examples, progress: float, rng: np.random.Generator) -> Tensor:
        targets, rows = self._flat_ids([sum(example.adjacent, ()) for example in batch])
        log_probs, columns = self.log_probs([example.words for example in batch], targets)
        cells = on_device(rows * log_probs.shape[1] + columns, log_probs)
        return -log_probs.flatten().index_select(0, cells).mean()

    def next_log_probs(self, sentences: Sentences, candidates: Sentences) -> Tensor:
        targets, rows = self._flat_ids(candidates)
        log_probs, columns = self.log_probs(sentences, targets)
        return sum_by_row(log_probs.T[on_device(columns, log_probs)], rows, len(candidates)).T


class FastSentModel(TrainableEncoderModel[FastSent]):
    network_class = FastSent

    def task_results(
        self, query: Query, sentences: Sentences, options: EncoderOptions
    ) -> Summarized:
        network = self.encoder(options)
        prior, no_targets = network.softmax.prior, np.zeros(0, np.int64)
        log_probs = network.log_probs(sentences[:1], no_targets, sampled=False)[0][0]
        gains = (log_probs - prior).exp() * (prior > _LEAST_LOG_FREQUENCY)
        gains[: UNKNOWN + 1] = 0
        rows = top_words(network.lexicon.words, gains, _WORDS_SHOWN)
        expected = Verdict(", ".join(row.label for row in rows[:4]), "plain", "expected nearby")
        return {"expected": Bars("word", ("times as likely",), rows)}, expected
