"""Encoders that build no tree."""

import numpy as np
import torch
from torch import Tensor, nn

from groundtree.engine.labs.latent.encoders.base import Encoder, Encoding, Sentences

_SMOOTHING = 1e-3  # Arora et al.'s a


def _padded(sentences: Sentences, *, backwards: bool = False) -> tuple[Tensor, Tensor]:
    """Vectors [B, longest, embedding], zero after each end, and where the words are."""
    places, lengths = np.arange(sentences.lengths[0]), sentences.lengths[:, None]
    rows = sentences.starts[:, None] + np.where(backwards, lengths - 1 - places, places)
    device = sentences.vectors.device
    is_word = torch.from_numpy(places < lengths).to(device)[:, :, None]
    index = torch.from_numpy(rows.clip(0, len(sentences.ids) - 1)).to(device)
    return nn.functional.embedding(index, sentences.vectors) * is_word, is_word


class Recurrent(Encoder):
    def __init__(self, embedding: int, size: int, direction: str) -> None:
        super().__init__()
        self.backwards = {"left-to-right": [False], "right-to-left": [True]}.get(
            direction, [False, True]
        )
        sizes = np.diff(np.linspace(0, size, len(self.backwards) + 1, dtype=int)).tolist()
        self.readers = nn.ModuleList(nn.LSTM(embedding, own, batch_first=True) for own in sizes)

    def forward(self, sentences: Sentences) -> Encoding:
        lasts = np.arange(len(sentences.lengths)), sentences.lengths - 1
        finals = [
            reader(_padded(sentences, backwards=backwards)[0])[0][lasts]
            for reader, backwards in zip(self.readers, self.backwards, strict=True)
        ]
        return Encoding(torch.cat(finals, 1))


class Convolutional(Encoder):
    """Two layers of width three, then the largest value of each feature."""

    def __init__(self, embedding: int, size: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(nn.Conv1d(n, size, 3, padding=1) for n in (embedding, size))

    def forward(self, sentences: Sentences) -> Encoding:
        features, is_word = (each.transpose(1, 2) for each in _padded(sentences))
        for layer in self.layers:
            features = layer(features).relu() * is_word
        return Encoding(features.amax(2))


class Average(Encoder):
    def __init__(self, embedding: int, size: int, shares: Tensor | None) -> None:
        """`shares` [vocabulary]: how often each word occurs, if rare ones are to weigh more."""
        super().__init__()
        self.weights = None if shares is None else nn.Buffer(_SMOOTHING / (_SMOOTHING + shares))
        self.projection = nn.Linear(embedding, size)

    def forward(self, sentences: Sentences) -> Encoding:
        vectors, ids = sentences.vectors, sentences.ids
        weights = torch.ones_like(ids) if self.weights is None else self.weights[ids]
        lengths = torch.from_numpy(sentences.lengths).to(ids.device)
        weighted = torch.cat([vectors * weights[:, None], weights[:, None]], 1)
        sums = weighted.new_zeros(len(lengths), weighted.shape[1])
        sums = sums.index_add(0, torch.repeat_interleave(lengths, output_size=len(ids)), weighted)
        return Encoding(self.projection(sums[:, :-1] / sums[:, -1:]))
