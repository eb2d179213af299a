"""A masked model's pseudo-log-likelihood (Salazar, Liang, Nguyen and Kirchhoff 2020).

Each piece is predicted from all the others, so the scores are not probabilities of the sentence.
The rest of its word is masked with it, which is PLL-word-l2r of Kauf and Ivanova (2023); otherwise
a word of several pieces would give itself away.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from groundtree.engine.corpora.stimuli import Sentence
from groundtree.engine.nn.functions import entropy_bits, on_device
from groundtree.engine.surprisal.language import Floats, Measures, Trace, log_probs_in
from groundtree.engine.surprisal.options import Search
from groundtree.engine.surprisal.subwords import Pieces, SubwordModel

_PIECES_IN_BATCH = 2000


class MaskedLanguageModel(SubwordModel):
    is_masked = True

    @torch.inference_mode()
    def _log_probs(self, sentence: Sentence) -> tuple[Pieces, Tensor]:
        """Return the pieces, and the log probabilities [pieces, V] in the place of each."""
        pieces, tokenizer = self.pieces_of(sentence), self.tokenizer
        count = len(pieces.ids)
        self.check_length(sentence, count + 2, self.context)
        is_hidden = np.triu(pieces.words[:, None] == pieces.words)
        copies = np.pad(
            np.where(is_hidden, tokenizer.mask_token_id, pieces.ids),
            ((0, 0), (1, 1)),
            constant_values=((0, 0), (tokenizer.cls_token_id, tokenizer.sep_token_id)),
        )
        ids = on_device(copies, next(self.network.parameters()))
        rows = torch.arange(count, device=ids.device).split(max(1, _PIECES_IN_BATCH // count))
        return pieces, torch.cat([self._at(ids[own], own + 1) for own in rows])

    def _at(self, ids: Tensor, positions: Tensor) -> Tensor:
        """Return log probabilities [n, V] at one position of each row, and make no others."""

        def pick(_: Any, inputs: tuple[Tensor]) -> Tensor:
            return inputs[0].take_along_dim(positions[:, None, None], dim=1)

        with self.network.get_output_embeddings().register_forward_pre_hook(pick):
            logits: Tensor = self.network(input_ids=ids).logits
        if logits.shape[1] > 1:  # a network that uses the layer's weights without calling it
            logits = pick(None, (logits,))
        return logits[:, 0].float().log_softmax(dim=1)

    @staticmethod
    def _sums(pieces: Pieces, log_probs: Tensor) -> Floats:
        return pieces.sums(log_probs[range(len(pieces.ids)), pieces.ids].cpu().double().numpy())

    def measures(
        self, sentences: Sequence[Sentence], search: Search, *, entropy: bool
    ) -> Iterator[dict[int, Measures]]:
        for at, sentence in enumerate(sentences):
            pieces, log_probs = self._log_probs(sentence)
            found = {"log_prob": self._sums(pieces, log_probs)}
            if entropy:
                by_piece = np.append(entropy_bits(log_probs).cpu().numpy(), np.nan)
                found["entropy"] = by_piece[pieces.firsts()]
            yield {at: found}

    def log_probs(
        self, sentences: Sequence[Sentence], search: Search
    ) -> Iterator[dict[int, Floats]]:
        return map(log_probs_in, self.measures(sentences, search, entropy=False))

    def trace(self, sentence: Sentence, search: Search) -> Trace:
        pieces, log_probs = self._log_probs(sentence)
        expected = np.pad(log_probs.exp().cpu().numpy(), ((0, 1), (0, 0)))[pieces.firsts()]
        return Trace(self._sums(pieces, log_probs), self.outcomes, expected)
