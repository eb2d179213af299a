"""GPT-2 joins an experiment only if it is on this computer, so that nothing is fetched unasked."""

from collections.abc import Generator

from groundtree.engine.corpora.published import omitting
from groundtree.engine.errors import MissingData
from groundtree.engine.events import Event
from groundtree.engine.hub import model_folder

GPT2 = "hf:openai-community/gpt2"


def has_gpt2() -> Generator[Event, None, bool]:
    try:
        model_folder(GPT2)
    except MissingData as absence:
        yield omitting("GPT-2 is left out", absence)
        return False
    return True
