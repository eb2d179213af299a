"""Make the association models' views of a cue word or a triple."""

import difflib
import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from groundtree.engine.errors import InputError, counted, quote
from groundtree.engine.events import Inspected, Verdict
from groundtree.engine.labs.words.arrays import Floats, Ids
from groundtree.engine.labs.words.association.comparison import NormsComparison, PairStrengths
from groundtree.engine.labs.words.data.association_norms import strongest
from groundtree.engine.normalization import fold_case
from groundtree.engine.results import Points, Result, Series
from groundtree.engine.results.bars import BarRow, Bars, Histogram, Histograms
from groundtree.engine.results.composite import SideBySide
from groundtree.engine.results.graph import Edge, Graph, Node
from groundtree.engine.results.requests import Request

_THRESHOLDS, _BINS = (0, 90, 98.5, 99.5, 99.94), 20
_FEW_CUES, _FREQUENT_WORDS, _MOST_POINTS = 100, 5000, 1500


@dataclass(frozen=True, eq=False)
class AssociationViews:
    comparison: NormsComparison
    model_name: str
    norms_name: str  # empty if they are the model's own strongest pairs
    prefix: str = ""  # of every input that a click asks for

    def _request(self, word: str) -> Request:
        return Request("see its associates", self.prefix + word)

    def _star(self, cue: str, links: dict[str, tuple[float, float | None]], absence: str) -> Graph:
        """`links` gives each associate's strength from the cue, and back."""
        nodes, edges = [Node(cue, 0, 0.5, "word", is_chosen=True)], []
        for i, (word, (forward, backward)) in enumerate(links.items(), 1):
            y = (i - 1) / (len(links) - 1) if len(links) > 1 else 0.5
            nodes.append(Node(word, 1, y, "word", request=self._request(word)))
            edges += [Edge(0, i, forward), *([Edge(i, 0, backward)] if backward else [])]
        return Graph((*nodes,) if links else (), (*edges,), "P(to | from)", True, absence=absence)

    @cached_property
    def candidates(self) -> Ids:
        """Return the words that can be answers: the cues, and frequent words if those are few."""
        space = self.comparison.space
        cues = np.array([space.ids[cue] for cue in self.comparison.cues], int)
        frequent = np.arange(min(len(space.words), _FREQUENT_WORDS))
        return cues if len(cues) >= _FEW_CUES else np.union1d(cues, frequent)

    @property
    def sources(self) -> dict[str, PairStrengths]:
        model = {self.model_name: self.comparison.model}
        return {self.norms_name: self.comparison.people} | model if self.norms_name else model

    def _strengths(self, cue: str) -> Floats:
        space = self.comparison.space
        return np.asarray(space.strengths(np.array([space.ids[cue]]), self.candidates)[0])

    def probability(self, cue: str, target: str) -> float | None:
        space = self.comparison.space
        if cue not in space.ids or target not in space.ids:
            return None
        strength = space.strengths(np.array([space.ids[cue]]), np.array([space.ids[target]]))
        return float(strength[0, 0] / self._strengths(cue).sum())

    def _norms_of(self, cue: str) -> dict[str, float]:
        return self.comparison.norms.get(cue, {}) if self.norms_name else {}

    def _probabilities(self, cue: str, target: str) -> tuple[float | None, ...]:
        model = self.probability(cue, target)
        return (self._norms_of(cue).get(target), model) if self.norms_name else (model,)

    def ranked(self, cue: str, count: int | None = None) -> list[str]:
        if cue not in (space := self.comparison.space).ids:
            return []
        order = self.candidates[np.argsort(-self._strengths(cue), kind="stable")]
        return [space.words[word] for word in order[order != space.ids[cue]][:count]]

    def graph(self, cue: str, count: int) -> SideBySide:
        parts: dict[str, Result] = {}
        if self.norms_name:
            norms = self._norms_of(cue)
            human = {w: (norms[w], self._norms_of(w).get(cue)) for w in strongest(norms, count)}
            absence = f"“{cue}” is not a cue in these norms."
            parts[self.norms_name] = self._star(cue, human, absence)
        best = self.ranked(cue, count)
        model = {w: (self.probability(cue, w) or 0, self.probability(w, cue)) for w in best}
        parts[self.model_name] = self._star(cue, model, f"The model does not know “{cue}”.")
        return SideBySide(parts)

    def associates(self, cue: str, count: int) -> Bars:
        ranks = {word: rank for rank, word in enumerate(self.ranked(cue), 1)}
        rows = tuple(
            BarRow(
                word,
                self._probabilities(cue, word),
                tip=f"the model's rank: {ranks[word]:,} of {len(ranks):,}" if word in ranks else "",
                request=self._request(word),
            )
            for word in dict.fromkeys(
                [*strongest(self._norms_of(cue), count), *list(ranks)[:count]]
            )
        )
        return Bars("word", tuple(self.sources), rows, shares_scale=False)

    def asymmetry(self, cue: str) -> Points:
        comparison, two_way, model = self.comparison, self.comparison.two_way, self.comparison.model
        unique = two_way[two_way[:, 0] < two_way[:, 1]]
        sample = unique[:: len(unique) // _MOST_POINTS + 1].copy()
        sample[::2] = sample[::2, ::-1]  # or the order of the cues would tilt the cloud
        of_cue = two_way[np.array([comparison.pairs[i][0] == cue for i in two_way[:, 0]], bool)]

        def series(name: str, pairs: Ids, style: int, source: PairStrengths) -> Series:
            x, y = comparison.people.log_ratios(pairs), source.log_ratios(pairs)
            if not self.norms_name:
                x, y = np.log10(source.values[pairs]).T
            names = tuple(" → ".join(comparison.pairs[i]) for i in pairs[:, 0])
            return Series(name, tuple(x.tolist()), tuple(y.tolist()), style, names=names)

        plotted = [series(self.model_name, sample, 0, model)]
        plotted += [series(f"from “{cue}”", of_cue, 1, model)]
        titles = "log₁₀ P(w₂ | w₁)", "log₁₀ P(w₁ | w₂)"
        if self.norms_name:
            by_ratio = unique[np.argsort(comparison.people.log_ratios(unique))]
            diagonal = by_ratio[np.linspace(0, len(unique) - 1, min(len(unique), 60)).astype(int)]
            plotted.insert(0, series(self.norms_name, diagonal, 6, comparison.people))
            titles = (
                f"log₁₀ of P(w₂ | w₁) / P(w₁ | w₂), for {self.norms_name}",
                "the same ratio, for each source",
            )
        caption = counted(len(unique), "two-way pair")
        if len(sample) < len(unique):
            caption = f"{len(sample):,} of {caption}"
        return Points(*titles, tuple(s for s in plotted if s.x), caption=caption)

    def _histogram(self, source: str, threshold: float, shown: Ids | None) -> Histogram:
        triples, third = self.sources[source].chains(self.comparison.triples, threshold)
        bins = np.minimum(third * _BINS / 100, _BINS - 1).astype(int)
        requests, chosen = dict[int, Request](), None
        for bar in np.unique(bins).tolist():
            members, following = triples[bins == bar], 0
            if shown is not None and (is_shown := (members == shown).all(axis=1)).any():
                chosen, following = bar, (is_shown.argmax() + 1) % len(members)
            words = self.comparison.words_of(members[following])
            requests[bar] = Request("show " + " → ".join(words), self.prefix + ", ".join(words))
        counts = tuple(np.bincount(bins, minlength=_BINS).tolist())
        row = f"top {100 - threshold:.2g}%" if threshold else "all chains"
        return Histogram(row, source, counts, tuple(map(requests.get, range(_BINS))), chosen)

    def triangles(self, words: tuple[str, ...]) -> Histograms:
        links = [self.comparison.index.get(link) for link in _links(words)]
        shown = np.array(links) if links and None not in links else None
        cells = (self._histogram(s, t, shown) for s in self.sources for t in _THRESHOLDS)
        return Histograms("percentile of P(w₃ | w₁) among all pairs", (0, 100), tuple(cells))

    def most_intransitive_triple(self, cue: str) -> tuple[str, ...]:
        """Return the chain from the cue whose third link is weakest relative to the other two."""
        comparison, source = self.comparison, next(iter(self.sources.values()))
        first_links = [comparison.index[cue, target] for target in comparison.targets.get(cue, ())]
        if not len(triples := comparison.triples[np.isin(comparison.triples[:, 0], first_links)]):
            return ()
        links = source.values[triples]
        return comparison.words_of(triples[np.argmax(links[:, :2].min(axis=1) / links[:, 2])])

    def triple(self, words: tuple[str, ...]) -> Bars:
        rows = []
        for link in _links(words):
            values = self._probabilities(*link)
            percentiles = (
                f"{name}: percentile {source.percentiles(np.array([value]))[0]:.1f}"
                for (name, source), value in zip(self.sources.items(), values, strict=True)
                if value is not None
            )
            rows.append(BarRow(" → ".join(link), values, tip="\n".join(percentiles)))
        return Bars("link", tuple(self.sources), tuple(rows), shares_scale=False)

    def _parse(self, text: str) -> tuple[str, ...]:
        def is_known(word: str) -> bool:
            return word in self.comparison.space.ids or bool(self._norms_of(word))

        text = fold_case(text).strip()
        separator = r"\s*(?:[,;→]|->)\s*" if re.search("[,;→]|->", text) else r"\s+"
        words = (text,) if is_known(text) else tuple(filter(None, re.split(separator, text)))
        if len(words) not in (1, 3):
            raise InputError("type one word, or three for a triple, such as: bark, tree, leaf")
        for word in words:
            if not is_known(word):
                frequent = self.comparison.space.words[:20_000]
                similar = difflib.get_close_matches(word[:50], frequent, 3)
                advice = f"; it knows {', '.join(similar)}" if similar else ""
                raise InputError(f"{self.model_name} does not know {quote(word)}{advice}")
        return words

    def verdict(self, text: str) -> Verdict | None:
        """Return the first associate. People give many, so none is right or wrong."""
        cue, *others = self._parse(text)
        if others or not (best := self.ranked(cue, 1)):
            return None
        people = "".join(f"people say {word}" for word in strongest(self._norms_of(cue), 1))
        return Verdict(f"{cue} → {best[0]}", "plain", people)

    def results(self, text: str, count: int) -> dict[str, Result]:
        words = self._parse(text)
        results: dict[str, Result] = {
            "graph": self.graph(words[0], count),
            "asymmetry": self.asymmetry(words[0]),
            "triangles": self.triangles(words),
            "associates": self.associates(words[0], count),
        }
        if chain := words if len(words) == 3 else self.most_intransitive_triple(words[0]):
            results["triple"] = self.triple(chain)
        return results


def _links(words: tuple[str, ...]) -> list[tuple[str, str]]:
    return [(words[a], words[b]) for a, b in ((0, 1), (1, 2), (0, 2)) if len(words) == 3]


def _with_last_series(first: Bars, second: Bars, title: str) -> Bars:
    """Add the second model's bars, and rows for the words that only it ranks high."""
    theirs, ours = ({row.label: row for row in bars.rows} for bars in (second, first))
    rows = []
    for label, row in (ours | theirs | ours).items():
        known = row.values if label in ours else (*row.values[:-1], None)
        added = theirs[label].values[-1] if label in theirs else None
        rows.append(replace(row, values=(*known, added), tip=row.tip * (label in ours)))
    return replace(first, series=(*first.series, title), rows=tuple(rows))


def with_rival(results: dict[str, Result], rival: Inspected) -> dict[str, Result]:
    """Return the results with a second model's graph, points, bars and histograms beside them."""
    name, title, joined = rival.answer, f"2nd: {rival.answer}", dict(results)
    for view, result in results.items():
        match result, rival.results.get(view):
            case SideBySide() as first, SideBySide() as second:
                joined[view] = replace(first, parts=first.parts | {title: second.parts[name]})
            case Points() as first, Points() as second:
                added = (replace(s, name=title, style=2) for s in second.series if s.name == name)
                joined[view] = replace(first, series=(*added, *first.series))
            case Bars() as first, Bars() as second:
                joined[view] = _with_last_series(first, second, title)
            case Histograms() as first, Histograms() as second:
                cells = (replace(c, column=title) for c in second.cells if c.column == name)
                joined[view] = replace(first, cells=(*first.cells, *cells))
    return joined
