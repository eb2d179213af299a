"""Any causal or masked language model in Hugging Face's format, as a model of this lab.

The network is opened with each request, as the options decide its precision and where words end.
"""

from collections.abc import Iterator

from groundtree.engine.events import Event, Inspected
from groundtree.engine.labs.syntax.inspection import inspect_text, preview_text
from groundtree.engine.model import PretrainedModel, Query
from groundtree.engine.surprisal.language import LanguageModel, open_language_model
from groundtree.engine.surprisal.options import SurprisalOptions
from groundtree.engine.surprisal.scoring import Scorer


class PretrainedLanguageModel(PretrainedModel):
    def _open(self, options: SurprisalOptions) -> LanguageModel:
        return open_language_model(self.name, self.device, options)

    def inspect(
        self, query: Query, options: SurprisalOptions, rival: Inspected | None
    ) -> Inspected:
        return inspect_text(self.name, self._open(options), query, options, rival)

    def preview(self, query: Query, options: SurprisalOptions) -> Inspected | None:
        return preview_text(self.name, self._open(options), query, options)

    def predict(self, data: str, options: SurprisalOptions) -> Iterator[Event]:
        return Scorer(self.name, self._open(options), options, self.device).predict(data)

    def evaluate(self, data: str, options: SurprisalOptions, seed: int) -> Iterator[Event]:
        return Scorer(self.name, self._open(options), options, self.device).evaluate(data, seed)
