"""Open a Hugging Face model as a language model, causal or masked."""

from functools import lru_cache
from typing import Any

import torch

from groundtree.engine.errors import InputError, some
from groundtree.engine.hub import HUB, model_folder
from groundtree.engine.nn.pretrained import fetch, fetch_network
from groundtree.engine.surprisal.architectures import CAUSAL, MASKED
from groundtree.engine.surprisal.causal import CausalLanguageModel
from groundtree.engine.surprisal.masked import MaskedLanguageModel
from groundtree.engine.surprisal.options import DesignOptions
from groundtree.engine.training.devices import choose_device

_LARGE = 10**9  # weights, from which `auto` halves the precision


def _weight_count(name: str, config: Any) -> int:
    """Estimate it from the files' size, before anything is loaded."""
    size = sum(file.stat().st_size for file in model_folder(HUB + name).glob("*.safetensors"))
    return size // int(getattr(config.dtype, "itemsize", 4))


@lru_cache(maxsize=3)
def _load(name: str, device: str, precision: str) -> tuple[Any, Any, bool]:
    """Return the network, its tokenizer, and whether it is masked."""
    config = fetch("AutoConfig", name)
    architecture, *_ = config.architectures or CAUSAL
    if not architecture.endswith(CAUSAL + MASKED):
        raise InputError(f"{name} is not a causal or masked language model: it is a {architecture}")
    is_masked = architecture.endswith(MASKED)
    is_half = precision == "half" or (precision == "auto" and _weight_count(name, config) > _LARGE)
    # bfloat16 has the range of float32, so no model overflows in it.
    dtype = torch.bfloat16 if is_half else torch.float32
    tokenizer = fetch("AutoTokenizer", name)
    kind = "AutoModelForMaskedLM" if is_masked else "AutoModelForCausalLM"
    network, loaded = fetch_network(kind, name, dtype, output_loading_info=True)
    if missing := sorted(loaded["missing_keys"]):  # the library would leave them random
        raise InputError(f"{name} lacks weights that a language model needs: {some(missing)}")
    return network.to(choose_device(device)).eval(), tokenizer, is_masked


@lru_cache(maxsize=3)
def _open(
    name: str, device: str, precision: str, word_boundary: str, has_start_mark: bool
) -> CausalLanguageModel | MaskedLanguageModel:
    network, tokenizer, is_masked = _load(name, device, precision)
    if is_masked:
        return MaskedLanguageModel(network, tokenizer)
    model = CausalLanguageModel(network, tokenizer, is_corrected=word_boundary == "corrected")
    return model if has_start_mark else model.without_start_mark()


def open_pretrained(
    name: str, device: str, options: DesignOptions
) -> CausalLanguageModel | MaskedLanguageModel:
    return _open(name, device, options.precision, options.word_boundary, options.start_mark != "no")
