"""Hugging Face models, through the `transformers` package, which is slow to import.

The package is only ever given a folder, so it never uses the network; `engine/hub.py` does that.
No code is run from a model's folder, and only safetensors are read.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
lazy import transformers

from groundtree.engine.corpora.vocabulary import normalize
from groundtree.engine.errors import InputError
from groundtree.engine.hub import HUB, HubModel, model_folder
from groundtree.engine.nn.functions import on_device

FOLDER = "encoder"  # in a run: the configuration and the tokenizer, but not the weights
_FILES = {
    "AutoTokenizer": ("tokenizer.json", "vocab.*", "*.model"),
    "ImageProcessingMixin": ("*processor_config.json",),
}


def _transformers() -> Any:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return transformers


def _read(kind: str, name: str, by: str, folder: Path, **arguments: Any) -> Any:
    try:
        return getattr(getattr(_transformers(), kind), by)(
            str(folder), trust_remote_code=False, local_files_only=True, **arguments
        )
    except Exception as error:  # the file formats and each architecture have their own
        reason = str(error).strip().partition("\n")[0]
        raise InputError(f"cannot load the pretrained model {name}: {reason}") from None


def fetch(kind: str, name: str, by: str = "from_pretrained", **arguments: Any) -> Any:
    """Load a folder or a model of the hub with `kind`, one of the library's Auto classes."""
    if (folder := Path(name).expanduser()).is_dir():
        return _read(kind, name, by, folder, **arguments)
    folder = (model := HubModel(HUB + name)).folder()
    # Another program may have cached the weights alone. The package would make up a tokenizer.
    if kind in _FILES and not any(any(folder.glob(pattern)) for pattern in _FILES[kind]):
        folder = model.download_if_permitted()
    return _read(kind, name, by, folder, **arguments)


def fetch_network(
    kind: str, name: str, dtype: torch.dtype = torch.float32, **arguments: Any
) -> Any:
    # On a GPU, the library would otherwise download compiled kernels from the hub and run them.
    return fetch(kind, name, use_safetensors=True, use_kernels=False, dtype=dtype, **arguments)


def _checked(name: str) -> str:
    model_folder(name)  # a name without the prefix must be a folder
    return name.removeprefix(HUB)


class ImageEncoder:
    """A pretrained network that gives one vector for each picture."""

    side = 224

    def __init__(self, name: str) -> None:
        self.network = fetch_network("AutoModel", name := _checked(name)).eval()
        if self.network.main_input_name != "pixel_values":
            raise InputError(f"{name} is not an image encoder, such as facebook/dinov2-small")
        # Only its statistics are needed, and the processors themselves want torchvision.
        stated, _ = fetch("ImageProcessingMixin", name, "get_image_processor_dict")
        self.mean, self.spread = (torch.tensor(stated[key]) for key in ("image_mean", "image_std"))

    @torch.no_grad()
    def features(self, pixels: NDArray[np.uint8]) -> NDArray[np.float32]:
        """Return the last layer's mean over each of the pictures [pictures, side, side, 3]."""
        values = (torch.from_numpy(pixels) / 255 - self.mean) / self.spread
        states: Tensor = self.network(pixel_values=values.permute(0, 3, 1, 2)).last_hidden_state
        return (states.mean((2, 3)) if states.ndim == 4 else states.mean(1)).numpy()


class WordEncoder(nn.Module):
    """A pretrained text encoder that gives one vector for each word."""

    def __init__(self, network: Any, tokenizer: Any) -> None:
        super().__init__()
        self.network, self.tokenizer = network, tokenizer
        self.size: int = network.config.hidden_size
        self.most_pieces = min(tokenizer.model_max_length, network.config.max_position_embeddings)
        self.pieces = lru_cache(maxsize=200_000)(self._pieces)

    @staticmethod
    def pretrained(name: str, layers: int, frozen: int) -> WordEncoder:
        """Load the first `layers` layers, or all for 0.

        The embeddings and the first `frozen` layers never learn.
        """
        config = fetch("AutoConfig", name := _checked(name))
        config.num_hidden_layers = min(layers or 10**6, config.num_hidden_layers)
        tokenizer = fetch("AutoTokenizer", name)
        if tokenizer.cls_token_id is None or tokenizer.sep_token_id is None:
            raise InputError(f"{name} is not a text encoder of BERT's kind")
        network = fetch_network("AutoModel", name, config=config)
        for label, parameter in network.named_parameters():
            layer = re.search(r"\.(\d+)\.", label)
            parameter.requires_grad = layer is not None and int(layer[1]) >= frozen
        return WordEncoder(network, tokenizer)

    @staticmethod
    def blank(folder: Path) -> WordEncoder:
        """Return the encoder that `describe` wrote about, ready for its weights."""
        if not folder.is_dir():
            raise InputError(f"{folder} is missing, so the run cannot be loaded")
        config = fetch("AutoConfig", str(folder))
        network = _transformers().AutoModel.from_config(config, trust_remote_code=False)
        return WordEncoder(network, fetch("AutoTokenizer", str(folder)))

    def train(self, mode: bool = True) -> Self:
        """Frozen layers get no dropout: MPS refuses it in attention that needs no gradient."""
        super().train(mode)
        for module in self.network.modules():
            learning = [parameter.requires_grad for parameter in module.parameters()]
            if learning and not any(learning):
                module.eval()
        return self

    def describe(self, folder: Path) -> None:
        self.network.config.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def _pieces(self, word: str) -> list[int]:
        found: list[int] = self.tokenizer.encode(f" {normalize(word)}", add_special_tokens=False)
        return found or [self.tokenizer.unk_token_id]

    def forward(self, sentences: Sequence[Sequence[str]]) -> Tensor:
        """Return [sentences, longest + 2, size]: a start mark, the words, an end mark, padding."""
        start, end = [self.tokenizer.cls_token_id], [self.tokenizer.sep_token_id]
        split = [[start, *map(self.pieces, words), end] for words in sentences]
        longest = max(sum(map(len, words)) for words in split)
        if longest > self.most_pieces:
            limit = f"the encoder's limit is {self.most_pieces}"
            raise InputError(f"a sentence has {longest:,} word pieces; {limit}")
        ids = np.full((len(split), longest), self.tokenizer.pad_token_id)
        mask = np.zeros_like(ids)
        edges = np.zeros((2, len(split), max(map(len, split)), 1), dtype=np.int64)
        for row, words in enumerate(split):
            sizes = np.array([len(pieces) for pieces in words])
            ends = sizes.cumsum()
            ids[row, : ends[-1]], mask[row, : ends[-1]] = np.concatenate(words), 1
            edges[:, row, : len(words), 0] = ends - sizes, ends - 1
        pieces, attended, (first, last) = (
            on_device(array, next(self.parameters())) for array in (ids, mask, edges)
        )
        states: Tensor = self.network(input_ids=pieces, attention_mask=attended).last_hidden_state
        return (states.take_along_dim(first, dim=1) + states.take_along_dim(last, dim=1)) / 2
