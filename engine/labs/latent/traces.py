"""From what an encoder kept of one sentence to the results that show it."""

import numpy as np
from numpy.typing import NDArray

from groundtree.engine.corpora.labelled import Words
from groundtree.engine.labs.latent.encoders.chart import ChartTrace
from groundtree.engine.labs.latent.encoders.search import CLOSED, Search
from groundtree.engine.results import Result
from groundtree.engine.results.merges import BeamSteps, MergeTree, Pyramid, SplitChart
from groundtree.engine.trees.binary import Order


def pyramid(found: Search, tree: MergeTree, rank: int) -> Pyramid:
    nodes = found.nodes
    firsts, lasts = np.full(nodes.count + 1, len(found.steps)), np.full(nodes.count + 1, -1)
    for at, (step, places) in enumerate(zip(found.steps, found.paths, strict=True)):
        assert step.waiting is not None
        waiting = step.waiting[0, step.parents[0, places[0, rank]]]
        firsts[waiting], lasts[waiting] = np.minimum(firsts[waiting], at), at
    lasts[CLOSED] = -1
    met = np.flatnonzero(lasts >= 0)
    gaps = nodes.sides[nodes.children[met, 0], 1] - 1
    spans = np.stack([nodes.sides[met, 0], gaps, nodes.sides[met, 1]], 1)
    return Pyramid(tree, spans, np.stack([firsts[met], lasts[met]], 1), nodes.scores[met])


def beam_steps(found: Search, words: Words, rank: int) -> BeamSteps:
    shape = len(found.steps), found.roots.shape[1]
    parents = np.array([step.parents for step in found.steps], np.int64).reshape(shape)
    gaps = np.array([step.columns - 1 for step in found.steps], np.int64).reshape(shape)
    totals = np.array([step.totals for step in found.steps], np.float32).reshape(shape)
    path = tuple(int(places[0, rank]) for places in found.paths)
    return BeamSteps(words, parents, gaps, np.where(np.isinf(totals), np.nan, totals), path)


def split_chart(trace: ChartTrace, words: Words) -> SplitChart:
    best = tuple((start, end) for start, _, end in trace.chart.best(0))
    return SplitChart(words, tuple(trace.borders), tuple(trace.chart.weights), best)


def merge_probabilities(order: Order, scored: Result | None) -> NDArray[np.float32]:
    """[steps, gaps]. A model that does not choose merge by merge is simply certain of each."""
    probabilities = np.zeros((len(order), len(order)), np.float32)
    for step, gap in enumerate(order):
        if isinstance(scored, Pyramid):
            standing, chances = scored.level(step)
            probabilities[step, scored.spans[standing, 1]] = chances
        else:
            probabilities[step, gap] = 1
    return probabilities
