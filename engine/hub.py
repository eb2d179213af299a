"""The Hugging Face cache, and the one place that downloads a model into it.

A model is downloaded only if the user names it in the current command or call, or agrees to it.
A name that comes from a workspace or from a run's settings permits nothing.
"""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any

lazy from huggingface_hub import snapshot_download, try_to_load_from_cache
lazy from huggingface_hub.utils.logging import set_verbosity_error
lazy from huggingface_hub.utils.tqdm import disable_progress_bars

from groundtree.engine.errors import InputError, MissingData, quote
from groundtree.engine.events import Event, Note, Progress

HUB = "hf:"  # before the name of a model on Hugging Face
CONFIG = "config.json"

permitted = ContextVar[frozenset[str]]("permitted", default=frozenset())

_NAMED = re.compile(rf"{HUB}((?:[\w.-]+/)?[\w.-]+)", re.ASCII)
_WEIGHTS = "model*.safetensors"
_DESCRIPTIONS = ["*.json", "*.txt", "*.model"]  # the configuration and the tokenizer


def permitting(*typed: object) -> AbstractContextManager[object]:
    """Permit, within a block, the download of each `hf:NAME` in values that the user gave."""
    return permitted.set(permitted.get().union(_NAMED.findall(" ".join(map(str, typed)))))


def with_permission(
    names: frozenset[str], work: Callable[..., Iterator[Event]], *arguments: Any
) -> Iterator[Event]:
    """Run a job in another process with what the command that started it permits."""
    with permitted.set(names):
        yield from work(*arguments)


def is_pretrained(name: str | Path) -> bool:
    """Return whether this is `hf:NAME`, or the folder of a model in Hugging Face's format."""
    if isinstance(name, str) and name.startswith(HUB):
        return True
    folder = Path(name).expanduser()
    return bool(name) and (folder / CONFIG).is_file() and not (folder / "run.json").exists()


@dataclass(frozen=True)
class HubModel:
    name: str  # with its prefix

    def __post_init__(self) -> None:
        if not _NAMED.fullmatch(self.name):
            raise InputError(f"{quote(self.name)} is not a name such as {HUB}distilbert/distilgpt2")

    @property
    def repository(self) -> str:
        return self.name.removeprefix(HUB)

    def _cached(self) -> Path | None:
        """Return its folder in the cache, if that holds its configuration and all its weights."""
        config = try_to_load_from_cache(self.repository, "config.json")
        if not isinstance(config, str):
            return None
        folder, files = Path(config).parent, ["model.safetensors"]
        if (index := folder / "model.safetensors.index.json").is_file():
            files = list(json.loads(index.read_bytes())["weight_map"].values())
        return folder if all((folder / file).is_file() for file in files) else None

    def download(self) -> Path:
        disable_progress_bars()
        set_verbosity_error()
        try:
            for files in (_DESCRIPTIONS, _WEIGHTS):  # the weights last, as they mark it complete
                snapshot_download(self.repository, allow_patterns=files, ignore_patterns="*/*")
        except Exception as error:  # the hub and its HTTP client have their own
            reason = str(error).strip().partition("\n")[0]
            raise InputError(
                f"cannot download the pretrained model {self.name}: {reason}"
            ) from None
        if not (folder := self._cached()):
            raise InputError(f"the pretrained model {self.name} has no weights as safetensors")
        return folder

    def download_if_permitted(self) -> Path:
        if self.repository not in permitted.get():
            raise MissingData(
                f"the pretrained model {self.name} is not on this computer; "
                f"run `groundtree data {self.name}` to download it from Hugging Face",
                (self.name,),
            )
        return self.download()

    def folder(self) -> Path:
        return self._cached() or self.download_if_permitted()


def model_folder(name: str) -> Path:
    """Return the folder of a pretrained model that is given as a folder or as `hf:NAME`."""
    if (folder := Path(name.removeprefix(HUB)).expanduser()).is_dir():
        return folder
    if not name.startswith(HUB):
        raise InputError(f"{name}: no such folder; write {HUB}NAME to fetch from Hugging Face")
    return HubModel(name).folder()


def download_model(model: HubModel) -> Iterator[Event]:
    yield Progress(0, 0, "downloading")
    yield Note(f"{model.name} is now in {model.download()}")
