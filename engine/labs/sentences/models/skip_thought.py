"""Skip-Thought vectors (Kiros et al. 2015, "Skip-thought vectors").

A sentence's vector z is trained to generate the sentences before and after it:

    loss = -log p(s[i-1] | z + before) - log p(s[i+1] | z + after),  z = W BiLSTM(s[i])

The paper has GRUs, and a decoder for each side. Ours has LSTMs and one decoder, which is told the
side by the learned vector `before` or `after`. A batch has B sentences.
"""

import numpy as np
import torch
from torch import Tensor, nn

from groundtree.engine.corpora.labelled import Words
from groundtree.engine.events import Verdict
from groundtree.engine.labs.sentences.data.corpus import detokenize
from groundtree.engine.labs.sentences.encoder import Examples, RecurrentEncoder, Sentences
from groundtree.engine.labs.sentences.encoder_model import Summarized, TrainableEncoderModel
from groundtree.engine.labs.sentences.layers import LSTMDecoder
from groundtree.engine.labs.sentences.next_sentence import NextSentenceEncoder
from groundtree.engine.labs.sentences.results import SentenceLine, SentenceLists
from groundtree.engine.labs.sentences.settings import EncoderOptions, SkipThoughtSettings
from groundtree.engine.model import Query


class SkipThought(NextSentenceEncoder[SkipThoughtSettings], RecurrentEncoder[SkipThoughtSettings]):
    def add_layers(self) -> None:
        super().add_layers()
        settings = self.settings
        self.code = nn.Linear(2 * settings.reader, settings.size)
        self.sides = nn.Parameter(torch.randn(2, settings.size) * 0.3)  # before and after
        self.decoder = LSTMDecoder(self.lexicon, settings.word_size, settings.size, settings.writer)

    def fit_statistics(self, examples: Examples) -> None:
        self.decoder.fit_prior(self.word_ids([example.words for example in examples]))

    def forward(self, sentences: Sentences) -> Tensor:
        codes: Tensor = self.code(self.features(sentences))
        return codes

    def _truncated(self, sentences: Sentences) -> list[Words]:
        return [words[: self.settings.longest] for words in sentences]

    def loss(self, batch: Examples, progress: float, rng: np.random.Generator) -> Tensor:
        codes = self(self._truncated([example.words for example in batch]))
        adjacent = [example.adjacent[side] for side in (0, 1) for example in batch]
        targets = self.word_ids(self._truncated(adjacent))
        codes = (codes + self.sides[:, None]).flatten(0, 1)  # [2 B, size]
        return -self.decoder.log_probs(self.embedding, codes, targets).sum() / sum(
            map(len, targets)
        )

    def next_log_probs(self, sentences: Sentences, candidates: Sentences) -> Tensor:
        codes = (self(sentences) + self.sides[1]).repeat_interleave(len(candidates), 0)
        targets = self.word_ids(self._truncated(candidates)) * len(sentences)
        return self.decoder.log_probs(self.embedding, codes, targets).view(len(sentences), -1)


class SkipThoughtModel(TrainableEncoderModel[SkipThought]):
    network_class = SkipThought

    def task_results(
        self, query: Query, sentences: Sentences, options: EncoderOptions
    ) -> Summarized:
        # Greedy decoding makes much the same sentence after anything, so the words are sampled.
        network, rng = self.encoder(options), np.random.default_rng(options.seed)
        codes = network(sentences[:1]) + network.sides
        outputs = network.decoder.generate(network.embedding, codes, self.settings.longest, rng)
        before, after = (detokenize(network.lexicon.decode(ids)) for ids in outputs)
        texts = before, detokenize(sentences[0]), after
        lines = tuple(map(SentenceLine, ("before", "typed", "after"), texts, strict=True))
        return {"story": SentenceLists({"": lines}, "place")}, Verdict(
            after, "plain", "the next sentence"
        )
