"""The sentence VAE (Bowman et al. 2016, "Generating sentences from a continuous space").

It is the sequence autoencoder with a Gaussian posterior and a standard normal prior:

    z ~ q(z | x) = N(μ(x), diag σ²(x)),  loss = -log p(x | z) + β Σ max(free_bits, KL[d])

KL[d] is the batch's mean divergence from the prior in dimension d. As in the paper, β is annealed
from 0 to 1 and word dropout weakens the decoder, so that the posterior does not collapse. Ours
anneals linearly, adds the free bits, and encodes with a BiLSTM. A batch has B sentences.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from groundtree.engine.labs.sentences.encoder import Sentences
from groundtree.engine.labs.sentences.encoder_model import Summarized
from groundtree.engine.labs.sentences.latent_space import VariationalBottleneck
from groundtree.engine.labs.sentences.models.autoencoder import (
    AutoencoderModel,
    SequenceAutoencoder,
)
from groundtree.engine.labs.sentences.settings import AutoencoderOptions, SentenceVAESettings
from groundtree.engine.model import Query


class SentenceVAE(SequenceAutoencoder[SentenceVAESettings]):
    bottleneck: VariationalBottleneck
    bottleneck_class = VariationalBottleneck

    def word_scores(
        self, sentences: Sentences, features: Tensor, generator: torch.Generator
    ) -> dict[str, NDArray[Any]]:
        """Add the evidence lower bound (ELBO) for a word, and the KL of the whole sentence."""
        scores = super().word_scores(sentences, features, generator)
        kl = self.bottleneck.kl(features).sum(1).cpu().numpy()
        lengths = np.array([len(words) + 1 for words in sentences])
        return {"bound": -scores["loss"] - kl / lengths, **scores, "kl": kl}


class SentenceVAEModel(AutoencoderModel[SentenceVAE]):
    network_class = SentenceVAE

    def task_results(
        self, query: Query, sentences: Sentences, options: AutoencoderOptions
    ) -> Summarized:
        results, verdict = super().task_results(query, sentences, options)
        network = self.encoder(options)
        features = network.features(sentences[:1])
        results["kl"] = network.bottleneck.kl_curves(features)
        nats = network.bottleneck.kl(features).sum()
        return results, verdict and replace(
            verdict, detail=f"{verdict.detail} from {nats:.0f} nats"
        )
