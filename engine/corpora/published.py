"""The public data sets that Groundtree knows by name. They are listed in `assets/datasets.toml`."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import msgspec

from groundtree import assets
from groundtree.engine.corpora.datasets import data_folder
from groundtree.engine.results import Column, Table


@dataclass(frozen=True)
class Download:
    url: str
    kept: tuple[str, ...] = ("*",)  # patterns for what to take out of an archive
    sha256: str = ""


@dataclass(frozen=True)
class Published:
    name: str
    size: str
    licence: str
    credit: str
    files: str  # what its folder holds
    page: str = ""  # where to get it by hand, if that is not simply its download
    downloads: tuple[Download, ...] = ()

    @property
    def folder(self) -> Path:
        return data_folder() / self.name

    @property
    def is_here(self) -> bool:
        return self.folder.is_dir() and any(self.folder.iterdir())

    @property
    def instructions(self) -> str:
        source = self.page or self.downloads[0].url
        return f"get it from {source} and put {self.files} in {self.folder}"


@cache
def published() -> dict[str, Published]:
    listed = tomllib.loads((Path(assets.__file__).parent / "datasets.toml").read_text("utf-8"))
    return {name: msgspec.convert(own | {"name": name}, Published) for name, own in listed.items()}


def listing() -> Table:
    rows = tuple(
        (
            each.name,
            "here" if each.is_here else "download" if each.downloads else "by hand",
            each.size,
            each.licence,
            each.credit,
        )
        for each in published().values()
    )
    return Table(tuple(map(Column, ("name", "state", "size", "licence", "by"))), rows)
