"""The Hugging Face cache, and the one place that downloads a model into it.

A model is downloaded only if the user names it in the current command or call, or agrees to it.
A name that comes from a workspace or from a run's settings permits nothing.
"""

import json
import re
import threading
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import CancelledError, Future, wait
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any
lazy from difflib import get_close_matches

lazy import huggingface_hub
lazy from huggingface_hub import constants
lazy from huggingface_hub.errors import GatedRepoError, HfHubHTTPError, OfflineModeIsEnabled
lazy from huggingface_hub.utils.logging import set_verbosity_error
lazy from huggingface_hub.utils.tqdm import tqdm

from groundtree.engine.errors import InputError, MissingData, quote
from groundtree.engine.events import Event, ModelFacts, Note, Progress, run_to_end

HUB = "hf:"  # before the name of a model on Hugging Face
CONFIG = "config.json"

permitted = ContextVar[frozenset[str]]("permitted", default=frozenset())

_NAMED = re.compile(rf"{HUB}((?:[\w.-]+/)?[\w.-]+)", re.ASCII)
_WEIGHTS = "model*.safetensors"
_DESCRIPTIONS = "*.json", "*.txt", "*.model"  # the configuration and the tokenizer
_TIMEOUT_SECONDS, _REPORT_SECONDS = 15, 0.2
_LONGEST_TIMEOUT = 7 * 86_400


def names_in(*values: object) -> list[str]:
    """Return each `hf:NAME` in the values."""
    return list(dict.fromkeys(found[0] for found in _NAMED.finditer(" ".join(map(str, values)))))


def permitting(*typed: object) -> AbstractContextManager[object]:
    """Permit, within a block, the download of each `hf:NAME` in values that the user gave."""
    return permitted.set(permitted.get().union(names_in(*typed)))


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


class _Transfer:
    """Fetch files on another thread, as the library reports its progress only to a callback."""

    def __init__(self, repository: str, files: dict[str, int]) -> None:
        self.done, self.is_cancelled, self.outcome = 0, False, Future[None]()
        threading.Thread(target=self._fetch, args=(repository, files), daemon=True).start()

    def _count(self, size: int) -> None:
        if self.is_cancelled:
            raise CancelledError  # the library then removes the half file
        self.done += size

    def _bar(self, **_: object) -> Any:
        bar: Any = tqdm(disable=True)
        bar.update = self._count
        return bar

    def _fetch(self, repository: str, files: dict[str, int]) -> None:
        # A transfer by Xet runs outside Python, where `_count` could not stop it.
        usual, constants.HF_HUB_DISABLE_XET = constants.HF_HUB_DISABLE_XET, True
        # httpcore2 2.19 overflows on a timeout of over 24 days, by which some users mean "never".
        constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, _LONGEST_TIMEOUT)
        bar: Any = self._bar
        try:
            for file, size in files.items():
                before = self.done
                huggingface_hub.hf_hub_download(repository, file, tqdm_class=bar)
                self._count(before + size - self.done)  # a cached file reports nothing
            self.outcome.set_result(None)
        except Exception as error:
            self.outcome.set_exception(error)
        finally:
            constants.HF_HUB_DISABLE_XET = usual


@dataclass(frozen=True)
class HubModel:
    name: str  # with its prefix

    def __post_init__(self) -> None:
        if not _NAMED.fullmatch(self.name) or re.search(r"--|\.\.|[:/][.-]", self.name):
            raise InputError(f"{quote(self.name)} is not a name such as {HUB}distilbert/distilgpt2")

    @property
    def repository(self) -> str:
        return self.name.removeprefix(HUB)

    def cached(self) -> Path | None:
        """Return its folder in the cache, if that holds its configuration and all its weights.

        The library's own look-up is too slow to import for the window.
        """
        home = Path(constants.HF_HUB_CACHE, f"models--{self.repository.replace('/', '--')}")
        with suppress(OSError, ValueError, KeyError):
            folder = home / "snapshots" / (home / "refs" / "main").read_text().strip()
            files = ["model.safetensors"]
            if (index := folder / "model.safetensors.index.json").is_file():
                files = list(set(json.loads(index.read_bytes())["weight_map"].values()))
            if all((folder / file).is_file() for file in (CONFIG, *files)):
                return folder
        return None

    def _problem(self, error: BaseException) -> str:
        cause = error.__cause__ or error  # the library wraps what kept it from a file
        status = next(
            (e.response.status_code for e in (error, cause) if isinstance(e, HfHubHTTPError)), 0
        )
        login = "log in with `hf auth login` or set HF_TOKEN"
        if isinstance(error, GatedRepoError):
            page = f"huggingface.co/{self.repository}"
            return f"{self.name} is gated: accept its terms at {page}, then {login}"
        if status in (401, 403, 404):
            fault = "refuses access to" if status == 403 else "has no model called"
            advice = f"check the spelling or, if it is private, {login}"
            return f"Hugging Face {fault} {quote(self.repository, 100)}; {advice}"
        if status:
            return f"Hugging Face answered with error {status} for {self.name}; try again later"
        if isinstance(error, OfflineModeIsEnabled):
            return f"{self.name} is not on this computer, and HF_HUB_OFFLINE forbids a download"
        if isinstance(error, OSError) and error.errno:  # such as a full disk
            return f"{self.name} cannot be saved in {constants.HF_HUB_CACHE}: {error.strerror}"
        reason = str(cause).strip().partition("\n")[0] or type(cause).__name__
        return (
            f"{self.name} is not on this computer, and Hugging Face cannot be reached ({reason}); "
            "check the connection, or name a folder that holds the model"
        )

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        set_verbosity_error()
        try:
            yield
        except Exception as error:  # the hub and its HTTP client have their own
            names = {name.rpartition("/")[2].removeprefix(HUB): name for name in cached_models()}
            similar = get_close_matches(self.repository.rpartition("/")[2], names, 1, 0.85)
            hints = (f". This computer has {names[each]}" for each in similar)
            raise InputError(self._problem(error) + "".join(hints)) from None

    def look_up(self) -> ModelFacts:
        """Ask the hub what a download would fetch, and whether the user may have it."""
        with self._explaining():
            info = huggingface_hub.model_info(self.repository, timeout=_TIMEOUT_SECONDS)
            if info.gated:
                huggingface_hub.auth_check(self.repository)
            tree = list(huggingface_hub.list_repo_tree(self.repository))
        files = {
            entry.path: getattr(entry, "size", 0)
            for pattern in (*_DESCRIPTIONS, _WEIGHTS)  # the weights last, as they mark it complete
            for entry in tree
            if PurePosixPath(entry.path).full_match(pattern)
        }
        if not any(file.endswith(".safetensors") for file in files):
            raise InputError(
                f"{self.name} has no weights as safetensors, and other formats are not read, as "
                "they can run code; save it to a folder with transformers' save_pretrained"
            )
        licence = getattr(info.card_data, "license", None) or ""
        return ModelFacts(self.name, _architecture(info.config), files, str(licence))

    def downloading(self, facts: ModelFacts) -> Generator[Progress, None, Path]:
        scale, unit = (10**6, "MB") if facts.size >= 10**7 else (1000, "kB")
        with self._explaining():
            transfer = _Transfer(self.repository, facts.files)
            try:
                while True:
                    yield Progress(
                        round(transfer.done / scale), round(facts.size / scale), "", unit
                    )
                    if wait([transfer.outcome], _REPORT_SECONDS).done:
                        break
            finally:
                transfer.is_cancelled = True
                wait([transfer.outcome], 1)
            transfer.outcome.result()
        if not (folder := self.cached()):
            raise InputError(f"{self.name} lacks {CONFIG} or some weights, so it cannot be loaded")
        return folder

    def download_if_permitted(self) -> Path:
        if self.name not in permitted.get():
            raise MissingData(
                f"the pretrained model {self.name} is not on this computer; "
                f"run `groundtree data {self.name}` to download it from Hugging Face",
                (self.name,),
            )
        return run_to_end(self.downloading(self.look_up()))

    def folder(self) -> Path:
        return self.cached() or self.download_if_permitted()


def _architecture(config: Any) -> str:
    names = config.get("architectures") if isinstance(config, dict) else None
    return str(names[0]) if names and isinstance(names, list) else ""


def local_folder(name: str) -> Path | None:
    """Return the folder of a model that is given as one or as `hf:NAME`, if it is here."""
    if name != HUB and (folder := Path(name.removeprefix(HUB)).expanduser()).is_dir():
        return folder
    if not name.startswith(HUB):
        raise InputError(f"{name}: no such folder; write {HUB}NAME to fetch from Hugging Face")
    return HubModel(name).cached()


def model_folder(name: str) -> Path:
    """Return the folder of a pretrained model, downloading it first if that is permitted."""
    return local_folder(name) or HubModel(name).download_if_permitted()


def local_facts(name: str) -> ModelFacts | None:
    """Describe a model that is on this computer."""
    if not (folder := local_folder(name)):
        return None
    config = None
    with suppress(OSError, ValueError, RecursionError):  # loading it says what is wrong
        config = json.loads((folder / CONFIG).read_bytes())
    paths = (path for pattern in (*_DESCRIPTIONS, _WEIGHTS) for path in folder.glob(pattern))
    files = {path.name: path.stat().st_size for path in paths if path.is_file()}
    return ModelFacts(name, _architecture(config), files, folder=str(folder))


def cached_models() -> list[str]:
    """Return the name of each model that the cache holds whole."""
    homes = sorted(Path(constants.HF_HUB_CACHE).glob("models--*"))
    names = list[str]()
    for home in homes:
        with suppress(InputError):
            model = HubModel(HUB + home.name.removeprefix("models--").replace("--", "/"))
            names += [model.name] if model.cached() else []
    return names


def looking_up(model: HubModel) -> Iterator[Event]:
    yield model.look_up()


def download_model(model: HubModel, facts: ModelFacts | None = None) -> Iterator[Event]:
    """Fetch whatever the cache lacks. Another program may have left out the tokenizer."""
    folder = model.cached()
    try:
        facts = facts or model.look_up()
    except InputError:
        if not folder:  # one that is here does without the network
            raise
    if not facts or (folder and all((folder / file).is_file() for file in facts.files)):
        yield Note(f"{model.name} is already in {folder}")
        return
    yield Note(f"downloading {model.name} from Hugging Face ({facts.brief})")
    folder = yield from model.downloading(facts)
    yield Note(f"{model.name} is now in {folder}")
