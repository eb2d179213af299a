"""Read, check and write a figure's style: a TOML or JSON file, or the same data from Python."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_args

import msgspec

from groundtree.engine.corpora.text import decoded, format_suffix
from groundtree.engine.errors import InputError, located
from groundtree.engine.files import write_file
from groundtree.engine.results.style import FigureStyle, Legend, Palette, PanelStyle
from groundtree.engine.results.tree_style import Layout, TreeStyle

MAX_CHARACTERS = 2**20
SUFFIXES = ".json", ".toml"

type StyleSource = FigureStyle | Mapping[str, Any] | str | Path

_CHOICES = {"legend": Legend, "palette": Palette, "layout": Layout}


def _read(path: Path) -> dict[str, Any]:
    if (suffix := format_suffix(path)) not in SUFFIXES:
        raise InputError(f"{path}: a style's name ends in .toml or .json")
    with decoded(path, "strict") as file:
        text = file.read(MAX_CHARACTERS + 1)
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{path}: a style is at most 1 MB")
    try:
        if suffix == ".toml":
            return tomllib.loads(text)
        return msgspec.json.decode(text, type=dict[str, Any])
    except (tomllib.TOMLDecodeError, msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{path} is not a style in {suffix[1:].upper()}: {error}") from None


def _overlaid(under: Any, over: Any) -> Any:
    if not (isinstance(under, Mapping) and isinstance(over, Mapping)):
        return over
    return {**under, **{name: _overlaid(under.get(name), value) for name, value in over.items()}}


def _explained(error: msgspec.ValidationError) -> str:
    problem, _, place = str(error).partition(" - at ")
    place = re.sub(r"`|\$\.?|^`key` in ", "", place).replace("[...]", "")
    name = place.rpartition(".")[2]
    if "unknown field" in problem:
        kind = {"tree": TreeStyle, "panels": PanelStyle}.get(name, FigureStyle)
        unknown = problem.partition("unknown field ")[2].replace("`", "'")
        problem = f"nothing is called {unknown}; there are {', '.join(kind.__struct_fields__)}"
    elif name in _CHOICES:
        problem = f"choose from {', '.join(get_args(_CHOICES[name]))}"
    elif "regex" in problem:
        problem = "write a colour as '#0072b2'" if name == "colors" else "name a panel a, b or c"
    return f"{place}: {problem}" if place else problem


def style_from(source: StyleSource, over: FigureStyle | None = None) -> FigureStyle:
    """Return a checked style. What it leaves unsaid is as in `over`."""
    if isinstance(source, str | Path):
        data = _read(path := Path(source).expanduser())
        with located(str(path)):
            return style_from(data, over)
    try:
        data = msgspec.to_builtins(source)
        return msgspec.convert(_overlaid(msgspec.to_builtins(over), data), FigureStyle)
    except msgspec.ValidationError as error:
        raise InputError(_explained(error)) from None
    except (TypeError, RecursionError) as error:
        raise InputError(f"a style holds only plain data: {error}") from None


def write_style(style: FigureStyle, path: Path) -> None:
    if format_suffix(path) != ".json":
        raise InputError(f"{path}: a style is saved under a name that ends in .json")
    write_file(path, msgspec.json.format(msgspec.json.encode(style)) + b"\n")
