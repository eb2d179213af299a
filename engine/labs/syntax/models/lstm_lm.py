"""An LSTM language model (LSTM-LM) with dropout on its non-recurrent connections.

Zaremba, Sutskever and Vinyals (2014), Recurrent neural network regularization:

    h_t = LSTM(E[w_t], h_{t-1})

Ours reads each sentence from a zero state, and has the tied softmax of `neural_lm.py`.
"""

from torch import Tensor, nn

from groundtree.engine.corpora.vocabulary import Vocabulary
from groundtree.engine.labs.syntax.neural_lm import (
    Memory,
    NeuralLanguageModel,
    NeuralLM,
    NeuralLMTrainer,
)
from groundtree.engine.labs.syntax.settings import LSTMLMSettings


class LSTMLM(NeuralLM):
    def __init__(self, settings: LSTMLMSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        d, h = settings.word_size, settings.hidden_size
        between_layers = settings.dropout if settings.layers > 1 else 0
        self.lstm = nn.LSTM(d, h, settings.layers, batch_first=True, dropout=between_layers)
        self.word_query = nn.Linear(h, d)

    def read(self, inputs: Tensor, memory: Memory | None = None) -> tuple[Tensor, Memory]:
        states, memory_after = self.lstm(inputs, memory)
        return states, memory_after


class LSTMLMTrainer(NeuralLMTrainer):
    model = "lstm-lm"
    network_type = LSTMLM


class LSTMLanguageModel(NeuralLanguageModel):
    trainer, network_type, shows_units = LSTMLMTrainer, LSTMLM, True
