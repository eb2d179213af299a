"""A causal transformer language model.

Vaswani et al. (2017), Attention is all you need, as a decoder alone. Each layer adds two things to
the residual stream x, with one attention head shown:

    x ← x + W_O softmax(q kᵀ / √size) v        q, k, v = W LayerNorm(x), over this and earlier words
    x ← x + W_2 GELU(W_1 LayerNorm(x))

Ours normalises before each block, as GPT-2 does. It has no position embeddings: queries and keys
are rotated by their positions (Su et al. 2021, RoFormer), and each head's logits fall with distance
(Press, Smith and Lewis 2022, ALiBi), so that it reads sentences longer than any that it has seen.
It has the tied softmax of `neural_lm.py`.

Axes: S sentences, N new positions, M positions with the earlier ones, H heads, h hidden size.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from groundtree.engine.corpora.vocabulary import Vocabulary
from groundtree.engine.errors import InputError
from groundtree.engine.labs.syntax.neural_lm import (
    Memory,
    NeuralLanguageModel,
    NeuralLM,
    NeuralLMTrainer,
)
from groundtree.engine.labs.syntax.settings import TransformerLMSettings

_LONGEST_WAVELENGTH = 1000  # of the rotations, in words for each radian


def _rotate(vectors: Tensor, angles: Tensor) -> Tensor:
    """Rotate vectors [S, N, heads, 2, pairs], whose halves are paired, by angles [N, pairs]."""
    cos, sin = angles.cos(), angles.sin()
    # Tables as wide as all the heads make long rows, which multiply several times faster.
    same, other = (
        torch.stack(halves, dim=1)[:, None].to(vectors.dtype).repeat(1, vectors.shape[2], 1, 1)
        for halves in ([cos, cos], [-sin, sin])
    )
    return torch.addcmul(vectors * same, vectors.flip(3), other)


class TransformerLayer(nn.Module):
    def __init__(self, settings: TransformerLMSettings) -> None:
        super().__init__()
        h, inner = settings.hidden_size, settings.feedforward_size
        self.heads, self.dropout = settings.heads, nn.Dropout(settings.dropout)
        self.attention_norm, self.feedforward_norm = nn.LayerNorm(h), nn.LayerNorm(h)
        self.query_key_value, self.attention_output = nn.Linear(h, 3 * h), nn.Linear(h, h)
        self.feedforward = nn.Sequential(nn.Linear(h, inner), nn.GELU(), nn.Linear(inner, h))

    def forward(
        self, stream: Tensor, angles: Tensor, bias: Tensor, earlier: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        """Return the stream [S, N, h], and the keys and values [2, S, H, M, h / H]."""
        projected = self.query_key_value(self.attention_norm(stream))
        placed, values = projected.unflatten(2, (3 * self.heads, 2, -1)).split(2 * self.heads, 2)
        queries, keys = _rotate(placed, angles).flatten(3).transpose(1, 2).chunk(2, dim=1)
        memory = torch.stack([keys, values.flatten(3).transpose(1, 2)])
        if earlier is not None:
            memory = torch.cat([earlier, memory], dim=3)
        keys, values = memory
        logits = queries @ keys.mT * queries.shape[-1] ** -0.5 + bias  # [S, H, N, M]
        mixed = (self.dropout(functional.softmax(logits, dim=-1)) @ values).transpose(1, 2)
        stream = stream + self.dropout(self.attention_output(mixed.flatten(2)))
        return stream + self.dropout(self.feedforward(self.feedforward_norm(stream))), memory


class TransformerLM(NeuralLM):
    def __init__(self, settings: TransformerLMSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        d, h, heads = settings.word_size, settings.hidden_size, settings.heads
        if h % (2 * heads):
            raise InputError(f"hidden_size must be a multiple of twice the heads ({2 * heads})")
        self.word_input = nn.Linear(d, h)
        self.layers = nn.ModuleList(TransformerLayer(settings) for _ in range(settings.layers))
        self.norm = nn.LayerNorm(h)
        self.word_query = nn.Linear(h, d)
        pairs = h // heads // 2
        self.frequencies: Tensor
        self.slopes: Tensor
        frequencies = _LONGEST_WAVELENGTH ** -(torch.arange(pairs) / pairs)
        self.register_buffer("frequencies", frequencies, persistent=False)
        slopes = 2 ** (-6 * torch.arange(1, heads + 1) / heads)
        self.register_buffer("slopes", slopes[:, None, None], persistent=False)

    def read(self, inputs: Tensor, memory: Memory | None = None) -> tuple[Tensor, Memory]:
        start = memory[0].shape[3] if memory else 0
        positions = torch.arange(start + inputs.shape[1], device=inputs.device)
        distances = positions[start:, None] - positions  # [N, M]
        bias = (-self.slopes * distances).masked_fill(distances < 0, -torch.inf)
        angles = positions[start:, None] * self.frequencies
        stream, kept = self.word_input(inputs).float(), []
        for depth, layer in enumerate(self.layers):
            stream, own = layer(stream, angles, bias, memory[depth] if memory else None)
            kept.append(own)
        return self.norm(stream), tuple(kept)


class TransformerLMTrainer(NeuralLMTrainer):
    model = "transformer-lm"
    network_type = TransformerLM


class TransformerLanguageModel(NeuralLanguageModel):
    trainer, network_type = TransformerLMTrainer, TransformerLM
