"""Colour names: `name<tab>#rrggbb` lines, as in the xkcd survey's rgb.txt, or a spreadsheet."""

import re
import zlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from groundtree.engine.corpora.folders import data_files
from groundtree.engine.corpora.plain_text import refuse_other_data
from groundtree.engine.corpora.read_log import log_count, log_omitted
from groundtree.engine.corpora.spreadsheet import is_table, read_sheet
from groundtree.engine.corpora.table_path import split_table_name
from groundtree.engine.corpora.text import filled_lines
from groundtree.engine.errors import InputError, located, quote
from groundtree.engine.labs.grounding.inputs import check_texts, words_of
from groundtree.engine.labs.grounding.settings import PAINTS
from groundtree.engine.world.lexicon import COLOURS, SHADES, Rgb, paint

FOLDS, MAX_NAMES = 5, 20_000
_HEX = "#?([0-9a-fA-F]{6})"
_LINE = re.compile(rf"([^\t,;|#]*[^\s,;|#])(?:[\s,;|]+(?=#)|\t){_HEX}")
_COMMENT = re.compile(r"(?i)#(?![0-9a-f]{6}\b)|license:")  # a colour before its name is none
_COLUMNS = {"name": ("colour name", "color name")}, {"hex": ("rgb", "colour", "color", "code")}

# In the generated data, a modifier stirs in this share of another paint.
_MIXTURES = {
    "pastel": ("white", 0.4),
    "pale": ("white", 0.65),
    "dusty": ("grey", 0.4),
    "deep": ("black", 0.25),
    "reddish": ("red", 0.3),
    "bluish": ("blue", 0.3),
    "greenish": ("green", 0.3),
    "yellowish": ("yellow", 0.3),
}


class ColourName(NamedTuple):
    name: str
    rgb: Rgb | None  # None for a name alone
    place: str = ""


def read_hex(text: str) -> Rgb:
    if not (match := re.fullmatch(_HEX, text.strip())):
        raise InputError(f"{quote(text)} should be a colour such as #0343df")
    red, green, blue = bytes.fromhex(match[1])
    return red, green, blue


def read_colour_names(path: Path) -> list[ColourName]:
    """In a text file, a licence line and lines that begin with `#` are passed over."""
    names = []
    if is_table(path, _COLUMNS[0]):
        for row in read_sheet(path, *_COLUMNS):
            with located(row.place):
                rgb = read_hex(row.cells["hex"]) if row.cells["hex"] else None
            names.append(ColourName(row.name("name"), rgb, row.place))
        return names
    refuse_other_data(path, "colour names")
    comments = []
    for place, written in filled_lines(path):
        if _COMMENT.match(line := written.replace("=>", "\t")):
            comments.append(place)
        elif len(line) < 500 and (match := _LINE.fullmatch(line)):
            names.append(ColourName(" ".join(match[1].split()), read_hex(match[2]), place))
        elif re.search(r"[\t,;|#]", line):
            raise InputError(
                f"{place}: {quote(line)} should be a name and a colour such as #0343df"
            )
        else:
            names.append(ColourName(line, None, place))
    if not names:
        raise InputError(f"{path}: there are no colour names")
    log_count(path, len(names), "name")
    log_omitted(path, "as comments", comments)
    return names


def name_words(name: str) -> list[str]:
    return ["grey" if word == "gray" else word for word in words_of(name) if word != ","]


def compositional_split(
    names: Sequence[ColourName], fold: int
) -> tuple[list[ColourName], list[ColourName]]:
    """Hold out a fifth of the compound names. Each of their words is still trained on in the same
    position, last or not, so that only the combination is new."""

    def uses(colour: ColourName) -> list[tuple[str, bool]]:
        words = name_words(colour.name)
        return [(word, i == len(words) - 1) for i, word in enumerate(words)]

    remaining = Counter(use for colour in names for use in uses(colour))
    train, test = list[ColourName](), list[ColourName]()
    for colour in names:
        used = Counter(uses(colour))
        in_fold = zlib.crc32(" ".join(name_words(colour.name)).encode()) % FOLDS == fold
        is_redundant = all(remaining[use] > used[use] for use in used)
        if in_fold and used.total() > 1 and is_redundant:
            remaining -= used
            test.append(colour)
        else:
            train.append(colour)
    return train, test


def _mixed(colour: Rgb, other: Rgb, share: float) -> Rgb:
    red, green, blue = (round(a + share * (b - a)) for a, b in zip(colour, other, strict=True))
    return red, green, blue


def _paints() -> list[ColourName]:
    """Return the 3D world's paints in its three shades, and then mixtures of them."""
    shaded = ((shade, colour) for colour in COLOURS for shade in SHADES)
    names = [ColourName(f"{s} {c}".removeprefix("neutral "), paint(c, s)) for s, c in shaded]
    for colour in COLOURS:
        for word, (other, share) in _MIXTURES.items():
            if other != colour:
                mixed = _mixed(paint(colour), paint(other), share)
                names.append(ColourName(f"{word} {colour}", mixed))
        for shade, other in (("dark", "black"), ("light", "white")):
            mixed = _mixed(paint(colour, shade), paint(other), 0.5)
            names.append(ColourName(f"very {shade} {colour}", mixed))
    return names


def read_names(data: str) -> list[ColourName]:
    """Read the generated `paints`, or data whose name may end in `:train`, `:test` or `:all`."""
    if data == PAINTS:
        return _paints()
    base, _, part = data.rpartition(":")
    is_part = not Path(data).exists() and not split_table_name(data)[1]  # a file or a sheet wins
    if is_part and part in ("train", "test"):
        train, test = compositional_split(read_names(base), 0)
        names = test if part == "test" else train
    elif is_part and part == "all":
        names = read_names(base)
    else:
        names = [entry for path in data_files(data) for entry in read_colour_names(path)]
    if not 1 <= len(names) <= MAX_NAMES:
        raise InputError(f"{data} holds {len(names):,} colour names, not 1 to {MAX_NAMES:,}")
    check_texts((entry.place, entry.name) for entry in names)
    return names
