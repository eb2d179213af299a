"""Any causal or masked language model in Hugging Face's format, as a model of this lab.

The network is opened with each request, as the options decide its precision and where words end.
"""

from collections.abc import Iterator
from dataclasses import replace

import torch

from groundtree.engine.corpora.prose import sentence_ends
from groundtree.engine.errors import InputError
from groundtree.engine.events import Event, Inspected
from groundtree.engine.labs.syntax.inspection import inspect_text
from groundtree.engine.model import PretrainedModel, Query
from groundtree.engine.surprisal.causal import CausalLanguageModel
from groundtree.engine.surprisal.language import LanguageModel, open_language_model
from groundtree.engine.surprisal.options import SurprisalOptions
from groundtree.engine.surprisal.scoring import Scorer

_LONGEST_SAMPLE, _SAMPLES_IN_BATCH = 60, 32  # the first in pieces


@torch.inference_mode()
def _first_sentences(model: CausalLanguageModel, count: int) -> Iterator[str]:
    """Yield the first sentence of texts that are drawn from the model's whole distribution."""
    starts = torch.tensor([model.start] * count, device=model.network.device)
    for own in starts.split(_SAMPLES_IN_BATCH):
        drawn = model.network.generate(
            own,
            attention_mask=torch.ones_like(own),
            max_new_tokens=min(_LONGEST_SAMPLE, model.context - 1),
            # A model's own defaults may favour the likeliest pieces.
            do_sample=True,
            temperature=1.0,
            top_k=0,
            top_p=1.0,
            repetition_penalty=1.0,
        )
        for text in model.tokenizer.batch_decode(drawn, skip_special_tokens=True):
            words = text.strip().partition("\n")[0].split()
            yield " ".join(words[: sentence_ends(words)[0]])


class PretrainedLanguageModel(PretrainedModel):
    def _open(self, options: SurprisalOptions) -> LanguageModel:
        return open_language_model(self.name, self.device, options)

    def inspect(
        self, query: Query, options: SurprisalOptions, rival: Inspected | None
    ) -> Inspected:
        if options.beside == "auto":  # the four shipped models would crowd it out of the plots
            options = replace(options, beside="none")
        return inspect_text(self.name, self._open(options), query, options, rival)

    def predict(self, data: str, options: SurprisalOptions) -> Iterator[Event]:
        return Scorer(self.name, self._open(options), options, self.device).predict(data)

    def evaluate(self, data: str, options: SurprisalOptions, seed: int) -> Iterator[Event]:
        return Scorer(self.name, self._open(options), options, self.device).evaluate(data, seed)

    def sample(self, count: int, options: SurprisalOptions, seed: int) -> list[str]:
        if not isinstance(model := self._open(options), CausalLanguageModel):
            raise InputError(f"{self.name} is a masked model, so it cannot generate text")
        if not model.start:
            raise InputError(f"{self.name} has no start mark, so it cannot begin a text")
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            return list(_first_sentences(model, count))
