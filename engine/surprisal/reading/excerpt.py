"""Choose a few words of a text, and set their reading times beside their surprisal."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from groundtree.engine.corpora.reading_times import ReadingTimes
from groundtree.engine.corpora.spreadsheet import plain_name
from groundtree.engine.corpora.word_order import Text
from groundtree.engine.errors import InputError, quote, some
from groundtree.engine.results import Series
from groundtree.engine.results.reading import TimesAlongText
from groundtree.engine.surprisal.language import Floats
from groundtree.engine.surprisal.statistics import mean_of

USUAL_WORDS, MAX_WORDS = 20, 120

_RANGE = re.compile(r"(?:(.*):)?\s*(\d{1,9})\s*(?:[-–]\s*(\d{1,9})?)?")


class Excerpt(NamedTuple):
    text: Text
    start: int  # of the text, among all words
    span: range  # within the text

    @staticmethod
    def of(data: ReadingTimes, option: str) -> Excerpt:
        """Read `ITEM`, `ITEM:FIRST`, `ITEM:FIRST-LAST` or, for the first item, `FIRST-LAST`."""
        named = {"": 0}
        for at, text in enumerate(data.texts):
            named = {plain_name(text.item): at, plain_name(text.name): at} | named
        name, first, last = option, "", ""
        if plain_name(name) not in named and (found := _RANGE.fullmatch(option.strip())):
            is_item = found[1] is None and found[0].isdecimal() and len(data.texts) > 1
            name, first, last = (name, "", "") if is_item else found.groups("")
        if (number := named.get(plain_name(name))) is None:
            items = some([text.name for text in data.texts if text.name]) or "none"
            raise InputError(f"excerpt: no item is called {quote(name)}; the table has {items}")
        text = data.texts[number]
        positions = text.positions
        if len(set(positions)) < len(positions):  # they start again in each sentence
            positions = tuple(range(1, len(positions) + 1))
        low, high = int(first or positions[0]), int(last or positions[-1])
        inside = [at for at, position in enumerate(positions) if low <= position <= high]
        if not inside or (last and len(inside) > MAX_WORDS):
            raise InputError(
                f"excerpt: {quote(option)} holds {len(inside):,} words; choose 1 to {MAX_WORDS} "
                f"between positions {positions[0]} and {positions[-1]}"
            )
        count = len(inside) if last else min(len(inside), USUAL_WORDS)
        return Excerpt(text, data.starts[number], range(inside[0], inside[0] + count))

    def along(
        self,
        data: ReadingTimes,
        times: Floats,
        surprisals: Mapping[str, Floats],
        styles: Mapping[str, int],
    ) -> TimesAlongText:
        words = [self.start + at for at in self.span]
        observed = (times[(data.indices == word) & ~np.isnan(times)].tolist() for word in words)
        means = {float(x): mean_of(own) for x, own in enumerate(observed) if own}
        y, low, high = (tuple(mean[at] for mean in means.values()) for at in range(3))
        band = (low, high) if low != high else ()
        series = []
        for name, values in surprisals.items():
            points = {float(x): v for x, v in enumerate(values[words].tolist()) if v == v}
            series.append(Series(name, tuple(points), tuple(points.values()), styles[name]))
        shown = slice(self.span.start, self.span.stop)
        positions = self.text.positions[shown]
        caption = f"Words {positions[0]} to {positions[-1]}"
        caption += f" of item {self.text.name}." if self.text.name else "."
        caption += " Times are means, in a band of their 95% intervals." * bool(band)
        timed = Series("reading time", tuple(means), y, 0, *band)
        return TimesAlongText(self.text.words[shown], positions, timed, tuple(series), caption)
