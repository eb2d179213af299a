"""Novel word generalization over a taxonomy.

Nematzadeh, Grant and Stevenson 2015. An exemplar has features at the superordinate, basic-level,
subordinate and instance levels, and a feature f competes only within its group G:

    P(f | w) = (assoc(f, w) + γ_G) / (Σ_G assoc(·, w) + k γ_G)
    γ_G = γ⁰ · max(1, distinct features of G seen with w)^p

The word extends to an exemplar by the product of its features' probabilities, relative to that of a
subordinate match. Ours hears one word with one exemplar at a time, so assoc is a count and there is
no alignment step. It learns the word from the input, so a run holds only a taxonomy.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

import networkx as nx
import numpy as np

from groundtree.engine.corpora.datasets import files_of
from groundtree.engine.errors import InputError, helped_by
from groundtree.engine.events import Event, Inspected, Listed, Metrics, Report, Verdict
from groundtree.engine.labs.words.arrays import rmse
from groundtree.engine.labs.words.data.taxonomy import (
    CONDITIONS,
    GROUPS,
    LEVELS,
    MATCHES,
    PEOPLE,
    REPLICATION,
    Exemplar,
    FeatureGroup,
    GeneralizationTrial,
    Kind,
    Taxonomy,
    exemplar_of,
    exemplars,
    holds_example_sets,
    read_example_sets,
    read_taxonomy,
    read_trials,
    trial_of,
)
from groundtree.engine.labs.words.settings import TAXONOMY, GeneralizerOptions, GeneralizerSettings
from groundtree.engine.model import Model, Query
from groundtree.engine.normalization import fold_case
from groundtree.engine.results import Column, Result, Row, Table, show_number
from groundtree.engine.results.bars import BarRow, Bars
from groundtree.engine.results.composite import Film
from groundtree.engine.results.graph import Edge, Graph, Node
from groundtree.engine.results.requests import Request
from groundtree.engine.runs.folder import Data, Run
from groundtree.engine.tasks.streaming import stream_csv
from groundtree.engine.training.metrics_log import finish_without_weights

TAXONOMY_FILE = "taxonomy.json"
_PRIORS = {"equal": (0.5, 0.5, 0.5, 0.5), "graded": (0.2, 0.5, 1.0, 1.2)}  # γ⁰ at each level
_METRIC_NAMES = "one", "three_subordinate", "three_basic", "three_superordinate"
_COLUMNS = Column("examples"), Column("condition"), *(Column(name, "number") for name in MATCHES)


class WordMeaning:
    """A word's meaning is a distribution P(f | w) in each feature group, learned from examples."""

    def __init__(self, examples: Iterable[Exemplar], options: GeneralizerOptions) -> None:
        self.options = options
        self.counts: dict[FeatureGroup, Counter[str]] = defaultdict(Counter)
        for example in examples:
            for group, feature in example:
                self.counts[group][feature] += 1

    def gamma(self, group: FeatureGroup) -> float:
        prior = self.options.scale * _PRIORS[self.options.prior][LEVELS.index(group.level)]
        return prior * math.pow(max(1, len(self.counts[group])), self.options.exponent)

    def probability(self, group: FeatureGroup, feature: str) -> float:
        counts, gamma = self.counts[group], self.gamma(group)
        return (counts[feature] + gamma) / (counts.total() + self.options.group_size * gamma)

    def log_extension(self, exemplar: Exemplar) -> float:
        """Return the log probability that the word applies to the exemplar."""
        return sum(math.log(self.probability(*feature)) for feature in exemplar)

    def generalization(self, matches: Sequence[Sequence[Exemplar]]) -> list[float]:
        """Return the mean extension to each set of exemplars, relative to the first set's."""
        logs = [list(map(self.log_extension, match)) for match in matches]
        means = [sum(math.exp(log - logs[0][0]) for log in row) / len(row) for row in logs]
        return [mean / means[0] for mean in means]


def generalize(trial: GeneralizationTrial, options: GeneralizerOptions) -> list[float]:
    return WordMeaning(trial.examples, options).generalization(trial.matches)


def condition_means(
    trials: Sequence[GeneralizationTrial], options: GeneralizerOptions
) -> dict[str, list[float]]:
    """Return the mean generalization to each match, for each condition that has trials."""
    scores = {c: [generalize(t, options) for t in trials if t.condition == c] for c in CONDITIONS}
    return {condition: np.mean(rows, axis=0).tolist() for condition, rows in scores.items() if rows}


def rmse_against_adults(means: dict[str, list[float]]) -> float:
    """Compare basic and superordinate matches, with people's relative to the subordinate too."""
    human = np.array([REPLICATION[condition] for condition in means])
    return rmse(np.array(list(means.values()))[:, 1:], human[:, 1:] / human[:, :1])


class WordGeneralizerTrainer:
    """Training stores a taxonomy. Its curves show generalization as examples accumulate."""

    device = "cpu"

    def __init__(
        self, settings: GeneralizerSettings, data: Sequence[str], seed: int, device: str
    ) -> None:
        if len(data) != 1:
            raise InputError("the generalizer takes one taxonomy")
        self.steps, self.kinds = settings.steps, read_taxonomy(data[0]).kinds
        self.records = [Data.of_text(data[0], len(self.kinds), repr(self.kinds)).with_inputs([])]
        self.notes = list[str]()

    def fit(self, run: Run) -> Iterator[Event]:
        run.write(TAXONOMY_FILE, self.kinds)
        history = []
        for step in range(1, self.steps + 1):
            _, basic, top = generalize(trial_of(self.kinds[:1] * step), GeneralizerOptions())
            history.append({"step": step, "basic_match": basic, "superordinate_match": top})
        yield finish_without_weights(run, history)


class WordGeneralizer(Model):
    trainer = WordGeneralizerTrainer

    def __init__(self, settings: object, run: Run, snapshot: int | None, device: str) -> None:
        kinds = (map(fold_case, kind) for kind in run.read(TAXONOMY_FILE, tuple[Kind, ...]))
        self.taxonomy = Taxonomy(tuple((top, basic, kind) for top, basic, kind in kinds))

    def _taxonomy(self, options: GeneralizerOptions) -> Taxonomy:
        return read_taxonomy(options.taxonomy) if options.taxonomy else self.taxonomy

    def inspect(
        self, query: Query, options: GeneralizerOptions, rival: Inspected | None
    ) -> Inspected:
        text, taxonomy, prefix = query.text, self._taxonomy(options), ""
        if match := re.fullmatch(r"\s*taxonomy:\s*([^;]*?)\s*(?:;(.*))?", text, re.S):
            text, taxonomy = match[2] or "", read_taxonomy(match[1])
            prefix = f"taxonomy: {match[1]}; "

        def views(seen: Sequence[Kind]) -> dict[str, Result]:
            meaning = WordMeaning(exemplars(seen), options)
            return {
                "taxonomy": _taxonomy_graph(meaning, taxonomy, seen, prefix),
                "people": _people_bars(meaning, seen),
                "groups": _group_table(meaning),
            }

        with helped_by(lambda: {"taxonomy": views([])["taxonomy"]}):
            examples = taxonomy.parse_examples(text)
        steps = [views(examples[:count]) for count in range(len(examples) + 1)]
        if not examples:
            return Inspected(steps[0], "Click a kind to make it an example of “dax”", query.text)
        narration = "No example yet.", *(f"This {kind[2]} is a dax." for kind in examples)
        results: dict[str, Result] = {
            view: Film(tuple(step[view] for step in steps), 1, narration) for view in steps[0]
        }
        trial, kind = trial_of(examples), examples[0]
        _, basic, top = map(show_number, generalize(trial, options))
        extension = f"“dax” extends {basic} to another {kind[1]}, {top} to another {kind[0]}"
        condition = trial.condition or f"{len(examples)} examples"
        verdict = Verdict(f"another {kind[1]} {basic}, another {kind[0]} {top}", "plain", condition)
        return Inspected(results, f"{condition} · {extension}", query.text, verdict=verdict)

    def _trials(self, data: str, options: GeneralizerOptions) -> list[GeneralizationTrial]:
        return list(self._taxonomy(options).trials()) if data == TAXONOMY else read_trials(data)

    def predict(self, data: str, options: GeneralizerOptions) -> Iterator[Event]:
        paths = [] if data == TAXONOMY else files_of(data)
        if len(paths) == 1 and holds_example_sets(paths[0]):
            trials = list(read_example_sets(paths[0], self._taxonomy(options)))
        else:
            trials = self._trials(data, options)
        yield from stream_csv(_COLUMNS, _rows(trials, options), len(trials))

    def evaluate(self, data: str, options: GeneralizerOptions, seed: int) -> Iterator[Event]:
        trials = self._trials(data, options)
        yield Listed(_COLUMNS, _rows(trials, options), [trial.text for trial in trials])
        means = condition_means(trials, options)
        metrics: Metrics = {"n": len(trials)}
        for name, condition in zip(_METRIC_NAMES, CONDITIONS, strict=True):
            _, basic, top = means.get(condition, [None] * 3)
            metrics |= {f"{name}_to_basic": basic, f"{name}_to_superordinate": top}
        one, three = (means[condition][1] for condition in CONDITIONS[:2])
        metrics |= {"suspicious_coincidence": one - three, "rmse": rmse_against_adults(means)}
        table = Table(_COLUMNS[1:], tuple((name, *row) for name, row in means.items()))
        headline = (
            f"Basic-level generalization: {one:.3f} from one example, {three:.3f} from three alike"
        )
        yield Report(metrics, headline, {"Conditions": table})


def _rows(trials: Sequence[GeneralizationTrial], options: GeneralizerOptions) -> list[Row]:
    return [(trial.title, trial.condition, *generalize(trial, options)) for trial in trials]


def _taxonomy_graph(
    meaning: WordMeaning, taxonomy: Taxonomy, examples: Sequence[Kind], prefix: str
) -> Graph:
    """Return the word's extension to each node. `prefix` starts the input that a click asks for."""

    def request(title: str, kinds: Sequence[Kind]) -> Request:
        return Request(title, prefix + ", ".join(kind[2] for kind in kinds))

    tree, counts = taxonomy.tree, Counter[tuple[str, ...]](examples)
    paths = [path for path in nx.dfs_preorder_nodes(tree, ()) if path]
    leaves = [path for path in paths if len(path) == 3]
    heights = {leaf: i / max(len(leaves) - 1, 1) for i, leaf in enumerate(leaves)}
    for path in nx.dfs_postorder_nodes(tree, ()):
        if below := [heights[child] for child in tree[path]]:
            heights[path] = (below[0] + below[-1]) / 2
    logs = {path: meaning.log_extension(exemplar_of(path)) for path in paths}
    best, nodes = max(logs.values()), []
    for path in paths:
        is_leaf, value = len(path) == 3, math.exp(logs[path] - best) if examples else 0.0
        what = f"another {path[-1]}" if is_leaf else f"a kind of {path[-1]} that is not an example"
        add = request("add it as an example", [*examples, path]) if is_leaf else None
        label = f"{path[-1]} ×{counts[path]}" if counts[path] else path[-1]
        tip, position = f"{what}: {show_number(value)}", ((len(path) - 1) / 2, heights[path])
        nodes.append(Node(label, *position, LEVELS[len(path) - 1], value, path in counts, tip, add))
    index = {path: i for i, path in enumerate(paths)}
    edges = tuple(Edge(index[parent], index[child]) for parent, child in tree.edges if parent)
    offers = (request("Undo", examples[:-1]), request("Clear", [])) if examples else ()
    return Graph(tuple(nodes), edges, "extension", offers=offers)


def _people_bars(meaning: WordMeaning, examples: Sequence[Kind]) -> Bars:
    series = "sub.", "basic", "super."
    if not examples:
        return Bars("match", series, (), absence="Click a kind to make it the first example.")
    trial = trial_of(examples)
    rows = [BarRow("model", tuple(meaning.generalization(trial.matches)))]
    for participants, shares in PEOPLE.items():
        if trial.condition in shares:
            rows.append(BarRow(participants, shares[trial.condition], tip=trial.condition))
    return Bars("match", series, tuple(rows))


def _group_table(meaning: WordMeaning) -> Table:
    rows = tuple(
        (
            name,
            len(counts := meaning.counts[group]),
            meaning.gamma(group),
            meaning.probability(group, counts.most_common(1)[0][0]) if counts else None,
            meaning.probability(group, ""),
        )
        for name, group in zip(("super.", "basic", "sub.", "instance"), GROUPS, strict=True)
    )
    numbers = (Column(name, "number") for name in ("γ", "met", "not"))
    return Table((Column("level"), Column("types", "count"), *numbers), rows)
