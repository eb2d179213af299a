"""Word-synchronous beam search (Stern, Fried and Klein 2017), for several sentences at once.

Generating a word costs far more probability than opening a phrase, so hypotheses are only compared
with others that have consumed as many words. Between two words the best `beam` of them take
structural actions, and the best `word_beam` that arrive at the next word go on.

The published search moves on once `beam` hypotheses have arrived, which can drop the best one in
the middle of a run of REDUCEs. This one moves on when none that is left could enter the word beam,
even if it gave the word `slack` nats more than any hypothesis has so far. It needs no fast track,
as every hypothesis that is scored may arrive.

The softmax over the vocabulary is the slowest part. On the way to a word, a sum over the frequent
words alone gives each arrival an upper bound. Only those that can then reach the word beam get the
whole softmax, so every score that is returned is exact.
"""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from groundtree.engine.labs.parsing.settings import ParsingOptions
from groundtree.engine.labs.parsing.stacks import Stacks
from groundtree.engine.labs.parsing.transitions import REDUCE, WORD, Ints
from groundtree.engine.nn.functions import gather_log_probs
from groundtree.engine.surprisal.prefixes import PrefixTree
lazy from groundtree.engine.labs.parsing.models.rnng import RNNG  # for annotations only

Floats = NDArray[np.float64]

_MOST_OPENED_AT_ONCE = 40
_SPARE = 4  # arrivals beyond the word beam that are scored at once, to save a second softmax
_FREQUENT = 512  # words, with which the vocabulary begins


class Parse(NamedTuple):
    actions: list[int]
    log_prob: float  # with the words, if they are generated


class _Arrivals(NamedTuple):
    """Hypotheses whose next action is the word."""

    nodes: Ints
    scores: Floats  # with an upper bound for the word
    word_bounds: Floats  # that part of the scores
    queries: Tensor  # [n, d], for the softmax


class Beams(NamedTuple):
    """The hypotheses after some number of words, of all the sentences that have that many."""

    nodes: Ints
    scores: Floats
    structure: Floats  # the scores without the choice of the last word
    effort: Ints  # for each sentence, the actions that were tried on the way to that word


def _top_k(sentences: Ints, scores: Floats, count: int) -> tuple[Ints, Ints]:
    """Return the indices of each sentence's `count` highest scores, and their ranks from 0."""
    order = np.argsort(sentences * 1e6 - scores)  # one sort key: no score is anywhere near -1e6
    grouped = sentences[order]
    ranks = np.arange(len(order)) - np.searchsorted(grouped, grouped)
    return order[ranks < count], ranks[ranks < count]


class _BeamSearch:
    def __init__(self, network: RNNG, sentences: Sequence[Sequence[int]], options: ParsingOptions):
        self.network, self.options = network, options
        ids = np.concatenate(sentences)
        self.tokens = network.tokens_of(ids)
        self.lengths = np.array([len(sentence) for sentence in sentences])
        # A discriminative model sees the words to come, so no prefix is the same to it.
        self.paths = PrefixTree(sentences).paths if network.generative else []
        self.stacks = Stacks(network, ids, self.lengths)
        self.output_weights = network.tables()[1]
        self.frequent = slice(first := len(network.vocabulary.classes), first + _FREQUENT)
        self.frequent_weights = self.output_weights[:, self.frequent].contiguous()

    def _arrivals(self, nodes: Ints, scores: Floats, summary: Tensor) -> _Arrivals:
        network = self.network
        if not network.generative or not len(nodes):
            return _Arrivals(nodes, scores, np.zeros(len(nodes)), summary[:, :0])
        targets, queries = self.tokens[self.stacks.next_word(nodes)], network.word_query(summary)
        logits = (queries * network.rows(self.stacks.encoding.embeddings, targets)).sum(dim=1)
        logits += network.word_bias[network.on_device(targets)]
        frequent = torch.addmm(network.word_bias[self.frequent], queries, self.frequent_weights)
        bounds = (logits - frequent.logsumexp(dim=1)).clamp(max=0).cpu().numpy().astype(float)
        return _Arrivals(nodes, scores + bounds, bounds, queries)

    def _cutoffs(self, sentences: Ints, scores: Floats) -> Floats:
        """Return for each sentence the score that is needed to enter its word beam."""
        chosen, ranks = _top_k(sentences, scores, self.options.word_beam)
        last = chosen[ranks == self.options.word_beam - 1]
        cutoffs = np.full(len(self.lengths), -np.inf)
        cutoffs[sentences[last]] = scores[last]
        return cutoffs

    def _best(self, rounds: list[_Arrivals]) -> tuple[Ints, Floats, Floats]:
        """Return the word beam, with exact scores, and those scores without the word."""
        nodes = np.concatenate([arrivals.nodes for arrivals in rounds])
        scores = np.concatenate([arrivals.scores for arrivals in rounds])
        bounds = np.concatenate([arrivals.word_bounds for arrivals in rounds])
        network, sentences = self.network, self.stacks.nodes["sentence"][nodes]
        structure = scores - bounds
        if network.generative:
            queries = torch.cat([arrivals.queries for arrivals in rounds if len(arrivals.nodes)])
            is_exact = np.zeros(len(nodes), dtype=bool)
            rows = _top_k(sentences, scores, self.options.word_beam + _SPARE)[0]
            while len(rows):
                logits = torch.addmm(
                    network.word_bias, network.rows(queries, rows), self.output_weights
                )
                targets = network.on_device(self.tokens[self.stacks.next_word(nodes[rows])])
                scores[rows] += gather_log_probs(logits, targets).cpu().numpy() - bounds[rows]
                is_exact[rows] = True
                cutoffs = self._cutoffs(sentences[is_exact], scores[is_exact])
                rows = np.flatnonzero(~is_exact & (scores > cutoffs[sentences]))
        chosen = _top_k(sentences, scores, self.options.word_beam)[0]
        return nodes[chosen], scores[chosen], structure[chosen]

    def _extend(self, nodes: Ints, scores: Floats) -> Beams:
        """Extend the hypotheses up to the next word, and return the best ones after it."""
        stacks, options, rounds = self.stacks, self.options, list[_Arrivals]()
        arrived_in, arrived_scores, effort = nodes[:0], scores[:0], np.zeros_like(self.lengths)
        # For each sentence: the word's highest log probability so far, and the score below which
        # a hypothesis is pruned.
        best_word, threshold = np.full((2, len(self.lengths)), -np.inf)
        for _ in range(stacks.nodes["unclosed"][nodes].max() + _MOST_OPENED_AT_ONCE):
            sentence = stacks.nodes["sentence"][nodes]
            summary, log_probs = stacks.predict(nodes)
            totals: Floats = scores[:, None] + log_probs.cpu().numpy()  # [n, A]
            totals[stacks.nodes["unclosed"][nodes] == 1, REDUCE] = -np.inf  # words are to come
            totals[totals <= threshold[sentence, None]] = -np.inf

            rows = np.flatnonzero(np.isfinite(totals[:, WORD]))
            summary = summary[self.network.on_device(rows)]
            rounds.append(new := self._arrivals(nodes[rows], totals[rows, WORD], summary))
            totals[rows, WORD] = new.scores
            np.maximum.at(best_word, sentence[rows], new.word_bounds)
            arrived_in = np.concatenate([arrived_in, sentence[rows]])
            arrived_scores = np.concatenate([arrived_scores, new.scores])
            full = np.isfinite(cutoffs := self._cutoffs(arrived_in, arrived_scores))
            threshold[full] = cutoffs[full] - np.minimum(0, best_word[full] + options.slack)

            row, action = np.nonzero(np.isfinite(totals))
            chosen, _ = _top_k(sentence[row], totals[row, action], options.beam)
            row, action = row[chosen], action[chosen]
            scores = totals[row, action]
            is_active = (action != WORD) & (scores > threshold[sentence[row]])
            if not is_active.any():
                break
            effort += np.bincount(sentence[row[is_active]], minlength=len(effort))
            nodes = stacks.advance(nodes[row[is_active]], action[is_active])
            scores = scores[is_active]
        nodes, scores, structure = self._best(rounds)
        survivors = stacks.advance(nodes, np.full_like(nodes, WORD))
        stacks.keep_only(survivors)
        effort += np.bincount(arrived_in, minlength=len(effort))
        return Beams(survivors, scores, structure, effort)

    def next_word(self, nodes: Ints, scores: Floats, position: int) -> Beams:
        """Search once for the sentences that agree up to this word, and copy it to the others."""
        sentence, leader = self.stacks.nodes["sentence"][nodes], np.arange(len(self.lengths))
        first_with: dict[int, int] = {}
        for own in np.unique(sentence).tolist() if self.paths else ():
            leader[own] = first_with.setdefault(self.paths[own][position], own)
        is_searched = leader[sentence] == sentence
        found = self._extend(nodes[is_searched], scores[is_searched])
        if is_searched.all():
            return found
        followers = np.unique(sentence[~is_searched])
        which, rows = np.nonzero(
            leader[followers, None] == self.stacks.nodes["sentence"][found.nodes]
        )
        copies = self.stacks.copy_to(found.nodes[rows], followers[which])
        return Beams(
            np.concatenate([found.nodes, copies]),
            np.concatenate([found.scores, found.scores[rows]]),
            np.concatenate([found.structure, found.structure[rows]]),
            found.effort[leader],
        )

    def finish(self, nodes: Ints, scores: Floats) -> list[list[Parse]]:
        """Close every open phrase, the only legal continuation after the last word."""
        stacks = self.stacks
        while len(rows := np.flatnonzero(stacks.nodes["unclosed"][nodes])):
            scores[rows] += stacks.predict(nodes[rows])[1][:, REDUCE].cpu().numpy()
            nodes[rows] = stacks.advance(nodes[rows], np.full_like(rows, REDUCE))
        parses: list[list[Parse]] = [[] for _ in self.lengths]
        for row in np.argsort(-scores, kind="stable"):
            parse = Parse(stacks.history(nodes[row]), float(scores[row]))
            parses[stacks.nodes["sentence"][nodes[row]]].append(parse)
        return parses


@torch.inference_mode()
def search_by_word(
    network: RNNG,
    sentences: Sequence[Sequence[int]],
    options: ParsingOptions,
    forced: Sequence[int] = (),
) -> tuple[Stacks, list[Beams], list[list[Parse]]]:
    """Return the beams at the start and after each word, and each sentence's complete parses."""
    search = _BeamSearch(network, sentences, options)
    nodes, scores = search.stacks.start(forced), np.zeros(len(sentences))
    beams = [Beams(nodes, scores, scores, np.zeros_like(search.lengths))]
    done_nodes, done_scores = [], []
    for position in itertools.count(forced.count(WORD)):
        nodes, scores, *_ = beams[-1]
        is_active = search.stacks.constraints(nodes)[2] > 0
        done_nodes.append(nodes[~is_active])
        done_scores.append(scores[~is_active])
        if not is_active.any():
            break
        beams.append(search.next_word(nodes[is_active], scores[is_active], position))
    parses = search.finish(np.concatenate(done_nodes), np.concatenate(done_scores))
    return search.stacks, beams, parses


def beam_search(
    network: RNNG,
    sentences: Sequence[Sequence[int]],
    options: ParsingOptions,
    forced: Sequence[int] = (),
) -> list[list[Parse]]:
    """Return each sentence's complete parses, best first.

    All begin with the legal actions `forced`, whose log probability is left out of their scores.
    """
    return search_by_word(network, sentences, options, forced)[2]
