"""Match a pretrained model's subword pieces with a sentence's tokens."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from groundtree.engine.corpora.stimuli import Sentence, letters_in
from groundtree.engine.errors import InputError, quote
from groundtree.engine.normalization import normalize_text
from groundtree.engine.surprisal.language import Floats
from groundtree.engine.surprisal.prefixes import Ints


@dataclass(frozen=True)
class Pieces:
    """A sentence as a model reads it. A piece counts for the token in which it begins."""

    ids: list[int]
    tokens: Ints  # of each piece
    words: Ints  # of each piece, by the tokenizer's own idea of a word
    count: int  # of the tokens

    def sums(self, values: Floats) -> Floats:
        """Add up the pieces' values by token. The end, and a token with no piece, get NaN."""
        totals = np.bincount(self.tokens, values, self.count + 1)
        return np.where(np.bincount(self.tokens, minlength=self.count + 1), totals, np.nan)

    def firsts(self) -> Ints:
        """Return the position of the first piece from each token on, and then that of the end."""
        return np.searchsorted(self.tokens, np.arange(self.count + 1))


class SubwordModel:
    """It reads the text as typed, in normal form."""

    vocabulary = None

    def __init__(self, network: Any, tokenizer: Any) -> None:
        self.network, self.tokenizer = network, tokenizer
        stated = getattr(network.config, "max_position_embeddings", None) or 10**9
        self.context = min(stated, tokenizer.model_max_length)

    @cached_property
    def outcomes(self) -> list[str]:
        count = self.network.get_output_embeddings().weight.shape[0]
        texts = self.tokenizer.batch_decode([[n] for n in range(count)])
        return [text.strip() or ("⟨new line⟩" if "\n" in text else "⟨space⟩") for text in texts]

    def pieces_of(self, sentence: Sentence) -> Pieces:
        text = normalize_text(sentence.text)
        encoding = self.tokenizer(
            text, add_special_tokens=False, return_offsets_mapping=True, split_special_tokens=True
        )
        if not encoding["input_ids"]:
            raise InputError(f"the pretrained model has no pieces for {quote(text)}")
        letters_before = np.cumsum([0, *(not character.isspace() for character in text)])
        begins = letters_before[[start for start, _ in encoding["offset_mapping"]]]
        ends = np.cumsum(list(map(letters_in, sentence.tokens)))
        tokens = np.searchsorted(ends, begins, side="right").clip(max=len(ends) - 1)
        return Pieces(encoding["input_ids"], tokens, np.array(encoding.word_ids()), len(ends))

    def check_length(self, sentence: Sentence, length: int, limit: int) -> None:
        if length > limit:
            raise InputError(f"{quote(sentence.text)} has {length:,} pieces; the limit is {limit}")
