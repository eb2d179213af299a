"""A Hugging Face causal model as a language model over words.

Most tokenizers put a space at the start of the next piece, so the product of a word's pieces leaves
open whether the word has ended, and charges it for the end of the word before. The correction of
Oh and Schuler (2024) and Pimentel and Meister (2024) moves the space to the word that it ends:

    p(word | context) = p(pieces | context) × p(B | context, pieces) / p(B | context)

B holds the pieces that begin with a space, and the end of the text. For a first word that has no
space before it, the denominator is over the other pieces and the end.

The first word is scored after the model's start mark, and is undefined if there is none. The end of
a sentence is always undefined, as such a model's end mark ends a document.

Axes: S rows of a batch, N pieces, V kinds of piece.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import copy
from functools import cached_property
from itertools import batched
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from groundtree.engine.corpora.stimuli import Sentence
from groundtree.engine.nn.functions import entropy_bits, on_device, pad_stack
from groundtree.engine.surprisal.language import Floats, Measures, Trace, log_probs_in
from groundtree.engine.surprisal.options import Search
from groundtree.engine.surprisal.prefixes import PrefixTree, prefix_batches
from groundtree.engine.surprisal.subwords import Pieces, SubwordModel

# No more than any model's local attention reaches, so that every node sees all its ancestors.
_NODES_IN_TREE = 256
_TREES_ON_GPU = 8
_LONGEST_WINDOW = 1024
_ROWS_IN_SOFTMAX = 16  # few enough to stay in a CPU's cache
_NEXT, _SPACE, _NO_SPACE, _ENTROPY = range(4)  # what is kept of the prediction after each piece


class CausalLanguageModel(SubwordModel):
    reads_running_text = True

    def __init__(self, network: Any, tokenizer: Any, *, is_corrected: bool) -> None:
        super().__init__(network, tokenizer)
        self.start = [token for token in [tokenizer.bos_token_id] if token is not None]
        self.has_space = self._pieces_with_space()
        self.is_corrected = is_corrected and bool(self.has_space.any())
        sets = np.stack([self.has_space, ~self.has_space], axis=1)
        sets[[token for token in [tokenizer.eos_token_id] if token is not None]] = True
        self._sets = on_device(sets, next(network.parameters())).float()  # [V, 2]

    def without_start_mark(self) -> Self:
        (unmarked := copy(self)).start = []
        return unmarked

    def _pieces_with_space(self) -> NDArray[np.bool_]:
        """Return [V]. The mark of a space, such as Ġ or ▁, is what a second word begins with."""
        tokenizer, size = self.tokenizer, self.network.get_output_embeddings().weight.shape[0]
        second = tokenizer.tokenize("a a")[len(tokenizer.tokenize("a"))]
        has_space = np.zeros(size, dtype=bool)
        if not (mark := second[0]).isascii() or mark == " ":
            spaced = [at for piece, at in tokenizer.get_vocab().items() if piece.startswith(mark)]
            has_space[[at for at in spaced if at < size]] = True
        return has_space

    def _logits(self, trees: Sequence[PrefixTree]) -> Tensor:
        """Return [S, N, V]. The nodes of a tree stand in one row, and attend to their ancestors."""
        device, dtype = self.network.device, self.network.dtype
        inputs = {"input_ids": pad_stack([tree.tokens for tree in trees])}
        if any(len(tree) > max(map(len, tree.paths)) for tree in trees):
            sees = pad_stack([tree.ancestry() for tree in trees])  # [S, N, N]
            sees |= torch.eye(sees.shape[1], dtype=torch.bool)  # for the padding
            bias = torch.zeros(sees.shape, dtype=dtype).masked_fill(~sees, torch.finfo(dtype).min)
            inputs |= {"attention_mask": bias[:, None], "position_ids": sees.sum(dim=2) - 1}
        inputs = {name: value.to(device) for name, value in inputs.items()}
        logits: Tensor = self.network(**inputs, use_cache=False).logits
        return logits

    @cached_property
    def reads_trees(self) -> bool:
        """Return whether it obeys masks and positions, as recurrent and ALiBi models do not."""
        tree, alone = PrefixTree([[1, 2, 3, 4, 5, 6, 7, 8], [1, 9]]), PrefixTree([[1, 9]])
        with suppress(ValueError, TypeError, RuntimeError, IndexError), torch.inference_mode():
            branched, plain = (self._logits([own])[0, -1].float() for own in (tree, alone))
            tolerance = max(1e-3, 8 * torch.finfo(self.network.dtype).eps) * plain.std()
            return bool((branched - plain).std() <= tolerance)
        return False

    def _summarize(self, tree: PrefixTree, logits: Tensor, entropy: bool) -> list[Floats]:
        """Return [pieces, 4] for each of the tree's sequences, from its logits [N, V]."""
        rows = _ROWS_IN_SOFTMAX if logits.is_cpu else len(tree)
        parents, tokens = on_device(np.stack([tree.parents, tree.tokens]), logits)
        kept = logits.new_zeros(len(tree), 4, dtype=torch.float32)
        for own, part in zip(kept.split(rows), logits[: len(tree)].split(rows), strict=True):
            own[:, _NEXT] = total = part.float().logsumexp(dim=1)
            if self.is_corrected or entropy:
                log_probs = part - total[:, None]
                own[:, _SPACE : _NO_SPACE + 1] = (log_probs.exp() @ self._sets).log()
                own[:, _ENTROPY] = entropy_bits(log_probs) if entropy else 0
        chosen = (logits[parents, tokens] - kept[parents, _NEXT]).cpu().double().numpy()
        by_node = kept.cpu().double().numpy()
        found = [by_node[path] for path in tree.paths]
        for own, path in zip(found, tree.paths, strict=True):
            own[:, _NEXT] = np.append(chosen[path[1:]], np.nan)
        return found

    @torch.inference_mode()
    def _read(self, sequences: Sequence[list[int]], entropy: bool) -> Iterator[dict[int, Floats]]:
        """Yield `_summarize` of sequences that fit the context, reading each prefix once."""
        most = min(_NODES_IN_TREE, self.context)
        is_shared = len(sequences) > 1 and self.reads_trees
        groups = list(prefix_batches(sequences, most, len(sequences) if is_shared else 1))
        longest = max(most * is_shared, *map(len, sequences))
        room = _NODES_IN_TREE * (1 if self.network.device.type == "cpu" else _TREES_ON_GPU)
        for batch in batched(groups, max(1, room // longest), strict=False):
            trees = [PrefixTree([sequences[at] for at in group]) for group in batch]
            yield {
                at: own
                for group, tree, logits in zip(batch, trees, self._logits(trees), strict=True)
                for at, own in zip(group, self._summarize(tree, logits, entropy), strict=True)
            }

    def _in_windows(self, ids: list[int], entropy: bool) -> Iterator[Floats]:
        """Yield a long text's summary in parts, each with half a window or more before it."""
        size, done = min(self.context, _LONGEST_WINDOW), 0
        while done < len(ids):
            start = max(0, done - size // 2)
            ((_, rows),) = next(self._read([ids[start : start + size]], entropy)).items()
            # A window's last piece has nothing after it to predict, unless it ends the text.
            end = len(ids) if start + size >= len(ids) else start + size - 1
            yield rows[done - start : end - start]
            done = end

    def _by_token(self, pieces: Pieces, rows: Floats) -> Measures:
        if not self.start:
            rows = np.vstack([np.full(4, np.nan), rows])
        log_probs = rows[:-1, _NEXT].copy()  # row n is the prediction of piece n
        if self.is_corrected:
            has_space = self.has_space[pieces.ids]
            log_probs -= np.where(has_space, rows[:-1, _SPACE], 0)
            log_probs[0] -= 0 if has_space[0] else rows[0, _NO_SPACE]
            log_probs += np.where(np.append(has_space[1:], True), rows[1:, _SPACE], 0)
        return {"log_prob": pieces.sums(log_probs), "entropy": rows[pieces.firsts(), _ENTROPY]}

    def measures(
        self, sentences: Sequence[Sentence], search: Search, *, entropy: bool
    ) -> Iterator[dict[int, Measures]]:
        def measured(at: int, rows: Floats) -> Measures:
            found = self._by_token(pieces[at], rows)
            return found if entropy else {"log_prob": found["log_prob"]}

        pieces = list(map(self.pieces_of, sentences))
        sequences = [self.start + own.ids for own in pieces]
        short = []
        for at, ids in enumerate(sequences):
            if len(ids) <= min(self.context, _LONGEST_WINDOW):
                short.append(at)
                continue
            parts = []
            for part in self._in_windows(ids, entropy):
                parts.append(part)
                yield {}  # so that the job can be cancelled
            yield {at: measured(at, np.vstack(parts))}
        for batch in self._read([sequences[at] for at in short], entropy) if short else ():
            yield {short[at]: measured(short[at], rows) for at, rows in batch.items()}

    def log_probs(
        self, sentences: Sequence[Sentence], search: Search
    ) -> Iterator[dict[int, Floats]]:
        return map(log_probs_in, self.measures(sentences, search, entropy=False))

    @torch.inference_mode()
    def trace(self, sentence: Sentence, search: Search) -> Trace:
        pieces = self.pieces_of(sentence)
        tree = PrefixTree([self.start + pieces.ids])
        self.check_length(sentence, len(tree), self.context)
        (logits,) = self._logits([tree])
        (rows,) = self._summarize(tree, logits, entropy=False)
        before = pieces.firsts() + len(self.start) - 1
        expected = logits[before].float().softmax(dim=1).cpu().numpy() * (before >= 0)[:, None]
        return Trace(self._by_token(pieces, rows)["log_prob"], self.outcomes, expected)
