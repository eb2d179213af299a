"""The generative recurrent neural network grammar (RNNG).

Dyer, Kuncoro, Ballesteros and Smith 2016, Recurrent neural network grammars. A sentence and its
tree are generated top down, by the actions NT(X), GEN(word) and REDUCE:

    p(words, tree) = Π_t p(a_t | u_t) × Π_(t: a_t = GEN) p(word | u_t)
    u_t = relu(W h_t + style), where h_t is the top state of the stack LSTM

REDUCE replaces the open phrase and its children by their composition: a BiLSTM that reads the
label and then the children, or gated attention (`gated_attention.py`).

Ours conditions on the stack alone, without LSTMs over the words and the actions so far. Its word
softmax is a full one, tied to the embeddings of `nn/embeddings.py`, and an unknown word is one GEN
of its class, which `surprisal/spelling.py` spells out. It also learns to tag, and it parses by
word-synchronous beam search (`beam_search.py`) where the paper reranks samples.

Axes: T actions, W words, S sentences, A kinds of action, V tokens, d word size, h hidden size.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import batched, chain

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from groundtree.engine.corpora.reading_times import holds_reading_times
from groundtree.engine.corpora.sampling import BucketSampler
from groundtree.engine.corpora.stimuli import Sentence, holds_stimuli
from groundtree.engine.corpora.vocabulary import Vocabulary, is_punctuation
from groundtree.engine.events import Event, Listed
from groundtree.engine.labs.parsing import prefix_probabilities
from groundtree.engine.labs.parsing.ancestral_sampling import draw_samples
from groundtree.engine.labs.parsing.data import INVENTORY, RNNGInventory
from groundtree.engine.labs.parsing.importance_sampling import log_marginal, sample_batches
from groundtree.engine.labs.parsing.models.gated_attention import GatedAttention
from groundtree.engine.labs.parsing.network import ParserNetwork
from groundtree.engine.labs.parsing.schedule import DerivationIndex, PhraseLevel, Schedule
from groundtree.engine.labs.parsing.settings import (
    MAX_WORDS,
    GenerativeOptions,
    GenerativeRNNGSettings,
    ParsingOptions,
    RNNGSettings,
)
from groundtree.engine.labs.parsing.training import TreebankTrainer
from groundtree.engine.labs.parsing.transition_model import TransitionModel
from groundtree.engine.labs.parsing.transition_parser import TransitionParser
from groundtree.engine.labs.parsing.transitions import (
    NT,
    REDUCE,
    WORD,
    Bools,
    Ints,
    actions_of,
    legal,
)
from groundtree.engine.nn.embeddings import EmbeddingNetwork
from groundtree.engine.nn.functions import on_device
from groundtree.engine.nn.lstm import LSTMCells, PackedSequences, State, cells_in
from groundtree.engine.runs.folder import Run
from groundtree.engine.surprisal.language import Floats, Measures, Trace, log_probs_in, name_of_run
from groundtree.engine.surprisal.options import Search, SurprisalOptions, design_of
from groundtree.engine.surprisal.scoring import Scorer
from groundtree.engine.surprisal.spelling import spelling_model
from groundtree.engine.training.warm_start import copy_weights, earlier_run

_SAMPLE_WORDS = 60
_SLACK = 1.0  # a sum over parses needs the unlikely ones more than the best parse does
_VALIDATION = ParsingOptions(beam=10, word_beam=5)  # narrow, so that it takes a second or two


@dataclass(frozen=True)
class SentenceEncoding:
    """The encoding of a batch of sentences, before any action is taken."""

    embeddings: Tensor  # [V, d]
    items: Tensor  # [W, d]: what each word puts on the stack
    # The discriminative model also encodes the gaps around words, each [W + S, h].
    buffer_front: Tensor | None = None  # as the front of the buffer
    phrase_start: Tensor | None = None  # as the start of the innermost open phrase


@dataclass(frozen=True)
class DerivationScores:
    """The log probabilities along given derivations."""

    actions: Tensor  # [T, A]
    words: Tensor | None  # [W], of the words' tokens; None if the model does not generate them
    tag_logits: Tensor  # [W, tags]

    def taken(self, actions: Ints) -> Tensor:
        """Return the log probability [T] of each action taken, without that of its word."""
        return self.actions.gather(1, on_device(actions[:, None], self.actions))[:, 0]

    def total(self, actions: Ints) -> Tensor:
        return self.taken(actions).sum() + (0 if self.words is None else self.words.sum())


class RNNG(EmbeddingNetwork, ParserNetwork):
    """The network for p(words, tree), which sees only what is on the stack."""

    generative = True

    def __init__(self, settings: RNNGSettings, inventory: RNNGInventory) -> None:
        d, h, vocabulary = settings.word_size, settings.hidden_size, inventory.vocabulary
        super().__init__(vocabulary, d)
        self.inventory, self.dropout_rate = inventory, settings.dropout
        self.action_count = NT + len(inventory.labels)
        # Weights with a closed vocabulary were trained to attend to punctuation as to any word.
        marks = [vocabulary.is_open and is_punctuation(token) for token in vocabulary.tokens]
        self.token_is_punctuation = np.array(marks)
        self.label_items = nn.Parameter(torch.randn(len(inventory.labels), d) * 0.3)  # for NT
        self.attention: GatedAttention | None = None
        if settings.composition == "attention":
            self.attention = GatedAttention(len(inventory.labels), d)
        else:
            self.composer = LSTMCells(2, d, d)
            self.composer_output = nn.Linear(2 * d, d)
        self.stack = nn.ModuleList(LSTMCells(1, h if i else d, h) for i in range(settings.layers))
        self.summary = nn.Linear(h, h)  # W
        self.styles = nn.Parameter(torch.zeros(inventory.treebanks, h))
        self.action_output = nn.Linear(h, self.action_count)
        self.tag_output = nn.Linear(h + d, len(inventory.tags))
        if self.generative:
            self.word_query = nn.Linear(h, d)
            self.word_bias = nn.Parameter(torch.zeros(len(vocabulary.tokens)))

    def encode(self, ids: Ints, lengths: Ints) -> SentenceEncoding:
        embeddings = self.embeddings()
        return SentenceEncoding(embeddings, self.dropout(self.embed(ids, embeddings)))

    def is_punctuation(self, ids: Ints) -> Bools:
        return self.token_is_punctuation[self.tokens_of(ids)]

    def composer_start_states(self) -> State | None:
        """Return the BiLSTM composer's states [2, labels, d] after it has read each label."""
        if self.attention:
            return None
        return self.composer.step(self.composer.project(self.label_items.expand(2, -1, -1)), None)

    def compose(
        self, items: Tensor, is_punctuation: Bools, phrases: PhraseLevel, start: State | None
    ) -> Tensor:
        """Return the vectors [phrases, d] of phrases whose children are rows of `items`."""
        labels, widths, children = phrases
        if self.attention:
            inputs = self.rows(items, children)
            return self.attention.forward(inputs, is_punctuation[children], widths, labels)[0]
        packed = PackedSequences(widths)
        inputs = self.composer.project(self.rows(items, children[packed.elements]))
        hidden = self.composer(inputs, packed.level_sizes, [labels[packed.longest_first]], start)
        last = hidden.index_select(1, self.on_device(packed.last_rows))  # [2, phrases, d]
        return torch.tanh(self.composer_output(self.dropout(torch.cat(last.unbind(), dim=1))))

    def summarize(
        self, tops: Tensor, encoding: SentenceEncoding, gaps: Ints, starts: Ints, styles: Ints
    ) -> Tensor:
        """Return the vector u [n, h] from which the next action is predicted."""
        total = self.summary(self.dropout(tops)) + self.rows(self.styles, styles)
        if encoding.buffer_front is not None and encoding.phrase_start is not None:
            total = total + self.rows(encoding.buffer_front, gaps)
            total = total + self.rows(encoding.phrase_start, starts)
        return self.dropout(total.relu())

    def action_log_probs(
        self, summary: Tensor, unclosed: Ints, just_opened: Bools, words_left: Ints
    ) -> Tensor:
        """Return log probabilities [n, A], normalised over the legal actions."""
        known = None if self.generative else words_left  # a generator has no buffer to count
        allowed = self.on_device(legal(unclosed, just_opened, known, self.action_count))
        logits: Tensor = self.action_output(summary).float()
        return logits.masked_fill(~allowed, -torch.inf).log_softmax(dim=1)

    def word_logits(self, summary: Tensor, embeddings: Tensor) -> Tensor:
        """Return logits [n, V] for a full softmax that is tied to the input embeddings."""
        return functional.linear(self.word_query(summary), embeddings, self.word_bias)

    def forward(self, schedule: Schedule, ids: Ints, styles: Ints) -> DerivationScores:
        """Score known derivations, given their words [W] and their styles [S]."""
        encoding = self.encode(ids, schedule.lengths)
        start = self.composer_start_states()
        items = torch.cat([self.label_items, encoding.items])
        items = items.to(start[0].dtype) if start else items
        is_punctuation = np.pad(
            self.is_punctuation(ids), (len(self.label_items), len(schedule.tops))
        )
        for level in schedule.phrase_levels:
            items = torch.cat([items, self.compose(items, is_punctuation, level, start)])

        parents = np.split(schedule.stack_parents, np.cumsum(schedule.stack_sizes)[:-1])
        first, *upper = cells_in(self.stack)
        hidden = first(
            first.project(items[None], schedule.stack_items), schedule.stack_sizes, parents
        )
        for layer in upper:
            hidden = layer(layer.project(self.dropout(hidden)), schedule.stack_sizes, parents)
        tops = self.rows(functional.pad(hidden[0], (0, 0, 1, 0)), schedule.tops)  # [T, h]

        sentence = schedule.sentence  # each earlier sentence has one more gap than words
        gaps, starts = schedule.consumed + sentence, schedule.phrase_start + sentence
        summary = self.summarize(tops, encoding, gaps, starts, styles[sentence])
        actions = self.action_log_probs(
            summary, schedule.unclosed, schedule.just_opened, schedule.words_left
        )
        before_words = self.rows(summary, schedule.word_steps)  # [W, h]
        words = None
        if self.generative:
            queries = self.word_query(before_words)
            words = self.word_log_probs(queries, encoding.embeddings, self.tokens_of(ids))
        # Tags are read off the states for display; they are no part of the tree's probability.
        after_words = self.dropout(self.rows(tops, schedule.word_steps + 1))
        tags = self.tag_output(torch.cat([after_words, encoding.items], dim=1))
        return DerivationScores(actions, words, tags.float())


def _start_from(name: str, network: RNNG) -> None:
    run = earlier_run(name, "rnng", "rnng-disc")
    old, new = run.read(INVENTORY, RNNGInventory), network.inventory
    tokens, labels = (old.vocabulary.tokens, new.vocabulary.tokens), (old.labels, new.labels)
    symbols = {
        "word_vectors": tokens,
        "word_bias": tokens,
        "class_vectors": (old.vocabulary.classes, new.vocabulary.classes),
        **dict.fromkeys(("label_items", "attention.label_"), labels),
        **dict.fromkeys(("attention.queries", "attention.places"), labels),
        "action_output.": ((WORD, REDUCE, *old.labels), (WORD, REDUCE, *new.labels)),
        "tag_output.": (old.tags, new.tags),
        "styles": (range(old.treebanks), range(new.treebanks)),
    }
    copy_weights(run, network, symbols)


class RNNGTrainer(TreebankTrainer[RNNGSettings, RNNG]):
    """A trainer that maximises the likelihood of the oracle derivations."""

    network_type: type[RNNG] = RNNG

    def __init__(self, settings: RNNGSettings, data: Sequence[str], seed: int, device: str) -> None:
        super().__init__(settings, data, seed, device)
        inventory, treebanks = self.data.inventory(settings), self.data.treebanks
        self.network = self.network_type(settings, inventory)
        self.parser = TransitionParser(self.network)
        self.label_ids = {label: index for index, label in enumerate(inventory.labels)}
        self.oracles = [
            [DerivationIndex.of(actions_of(t, self.label_ids)) for t in ts] for ts in treebanks
        ]
        vocabulary = inventory.vocabulary
        encode = vocabulary.encode_with_stems
        self.ids = [[np.array(encode(tree.words)) for tree in trees] for trees in treebanks]
        lengths = [[len(tree.words) for tree in trees] for trees in treebanks]
        self.sampler = BucketSampler(lengths, settings.shares, settings.batch_size, seed, pool=4)
        pieces = vocabulary.token_classes, vocabulary.token_stems
        self.as_unknown = np.array(list(map(vocabulary.with_stem, *pieces, strict=True)))
        counts = self.network.count_tokens(chain(*self.ids))
        self.word_dropout = settings.word_dropout / (settings.word_dropout + counts.clip(min=1))
        self.word_dropout[: len(vocabulary.classes)] = 0
        if self.network.generative:
            self.network.start_at_frequencies(counts)
        if settings.start_from:
            _start_from(settings.start_from, self.network)

    def prepare(self, run: Run) -> None:
        run.write(INVENTORY, self.network.inventory)

    def loss(self, step: int, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
        """Return the derivations' loss in nats a word, with and without that of the tags."""
        batch = self.sampler.batch(step)
        schedule = Schedule([self.oracles[source][i] for source, i in batch], len(self.label_ids))
        ids = np.concatenate([self.ids[source][i] for source, i in batch])
        tokens = self.network.tokens_of(ids)
        ids = np.where(
            rng.random(len(ids)) < self.word_dropout[tokens], self.as_unknown[tokens], ids
        )
        styles = np.array([self.data.styles[source] for source, _ in batch])
        scores = self.network.forward(schedule, ids, styles)
        loss = -scores.total(schedule.actions) / len(ids)
        trees = (self.data.treebanks[source][i] for source, i in batch)
        return loss + self.tag_loss(scores.tag_logits, trees), loss

    def validate(self) -> dict[str, float]:
        dev = self.data.dev
        metrics = {"dev_f1": self.dev_f1(self.parser.parse([t.words for t in dev], _VALIDATION))}
        # A tree with a label never seen in training has no probability, so it has no loss.
        if trees := [t for t in dev if all(span.label in self.label_ids for span in t.spans)]:
            sentences = [tree.words for tree in trees]
            oracles = [actions_of(tree, self.label_ids) for tree in trees]
            log_prob = float(self.parser.log_probs(sentences, oracles).sum())
            metrics["dev_loss"] = -log_prob / sum(map(len, sentences))
        return metrics


class GenerativeRNNGTrainer(RNNGTrainer):
    def __init__(
        self, settings: GenerativeRNNGSettings, data: Sequence[str], seed: int, device: str
    ) -> None:
        super().__init__(settings, data, seed, device)
        self.network.softmax_samples = settings.softmax_samples


def _beam_sizes(search: Search) -> ParsingOptions:
    return ParsingOptions(beam=search.beam, word_beam=search.word_beam, slack=_SLACK)


def _with_sentences(event: Event) -> Event:
    """Let a click on a suite's item parse its sentence, as only Syntax tests can explain one."""
    if isinstance(event, Listed) and event.columns[-1].name == "sentence":
        return replace(event, inputs=[f"{row[-1]}\n" for row in event.rows])
    return event


class RNNGModel(TransitionModel[RNNGSettings, GenerativeOptions]):
    """A parser and a language model: given stimuli in place of a treebank, it gives surprisal."""

    trainer = GenerativeRNNGTrainer

    def build_network(self) -> RNNG:
        return RNNG(self.settings, self.run.read(INVENTORY, RNNGInventory))

    @property
    def vocabulary(self) -> Vocabulary:
        return self.parser.vocabulary

    def sample(self, count: int, options: GenerativeOptions, seed: int) -> list[str]:
        max_words, trees = min(options.max_length or _SAMPLE_WORDS, MAX_WORDS), []
        spelling, rng = spelling_model(self.vocabulary), np.random.default_rng(seed)
        for batch in batched(draw_samples(self.network, count, max_words, seed), 64, strict=False):
            derivations, tokens = zip(*batch, strict=True)
            sentences = [spelling.spell(ids, rng) for ids in tokens]
            scores = self.parser.score(sentences, derivations)
            trees += self.parser.trees(sentences, derivations, scores)
        return [tree.brackets() for tree in trees]

    def log_probs(
        self, sentences: Sequence[Sentence], search: Search
    ) -> Iterator[dict[int, Floats]]:
        return map(log_probs_in, self.measures(sentences, search, entropy=False))

    def measures(
        self, sentences: Sequence[Sentence], search: Search, *, entropy: bool
    ) -> Iterator[dict[int, Measures]]:
        words, sizes = [sentence.tokens for sentence in sentences], _beam_sizes(search)
        return prefix_probabilities.word_measures(self.parser, words, sizes, entropy=entropy)

    def trace(self, sentence: Sentence, search: Search) -> Trace:
        return prefix_probabilities.trace(self.parser, sentence.tokens, _beam_sizes(search))

    def sampled_log_probs(
        self, sentences: Sequence[Sentence], proposal: str, samples: int, seed: int
    ) -> Iterator[dict[int, float]]:
        proposer = self.load_partner(proposal, "proposal", "rnng-disc")
        words = [sentence.tokens for sentence in sentences]
        for indices, drawn in sample_batches(proposer, self.parser, words, samples, seed):
            yield dict(zip(indices, map(log_marginal, drawn), strict=True))

    def _surprisal_scorer(self, data: str, options: GenerativeOptions) -> Scorer | None:
        """Return a scorer if the data or the options ask for surprisal rather than trees."""
        if not (holds_stimuli(data) or holds_reading_times(data) or design_of(options)):
            return None
        surprisal_options = SurprisalOptions(
            **design_of(options),
            beam=options.beam,
            word_beam=options.word_beam,
            max_length=options.max_length,
            layout=options.layout,
            tokenize="no" if options.tokenize == "no" else "auto",
        )
        return Scorer(name_of_run(self.run), self, surprisal_options, self.device)

    def predict(self, data: str, options: GenerativeOptions) -> Iterator[Event]:
        scorer = self._surprisal_scorer(data, options)
        return scorer.predict(data) if scorer else super().predict(data, options)

    def evaluate(self, data: str, options: GenerativeOptions, seed: int) -> Iterator[Event]:
        if not (scorer := self._surprisal_scorer(data, options)):
            return super().evaluate(data, options, seed)
        return map(_with_sentences, scorer.evaluate(data, seed))
