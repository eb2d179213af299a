"""The measures of a word that are used to predict how hard it is to read."""

import math
import unicodedata
from collections.abc import Generator, Iterator, Sequence
from itertools import pairwise

import numpy as np
lazy from wordfreq import zipf_frequency

from groundtree.engine.corpora.prose import sentence_ends
from groundtree.engine.corpora.stimuli import MAX_TOKENS, Region, Sentence, Stimulus
from groundtree.engine.errors import InputError, quote
from groundtree.engine.events import Event, Progress
from groundtree.engine.surprisal.design import comma_separated
from groundtree.engine.surprisal.language import (
    Floats,
    Grammar,
    LanguageModel,
    Measures,
    Measuring,
    Trace,
    bits,
    entropy_of,
    is_masked,
    reads_running_text,
    unknown_classes,
)
from groundtree.engine.surprisal.options import Search

OF_ENTROPY = "entropy", "entropy_reduction"
OF_GRAMMARS = "syntactic_surprisal", "nodes_opened", "nodes_closed", "effort"
OF_WORDS = "length", "log_frequency"  # these need no model
MEASURES = *OF_ENTROPY, *OF_GRAMMARS, *OF_WORDS
COUNTS = "nodes_opened", "nodes_closed", "effort", "length", "unknown"

_LEAST_ZIPF = 1.0  # below any word that the list has


def chosen_measures(option: str, models: Sequence[LanguageModel]) -> list[str]:
    """Return the measures that the option `measures` names, less those that no model has."""
    names = [name.lower() for name in comma_separated(option)]
    for name in names:
        if name not in (*MEASURES, "all", "none", "surprisal"):
            raise InputError(f"no measure is called {quote(name)}; there are {', '.join(MEASURES)}")
    has_grammar = any(isinstance(model, Grammar) for model in models)
    if not has_grammar and (wanted := set(names) & set(OF_GRAMMARS)):
        raise InputError(f"{min(wanted)} is a measure of rnng; put that beside the model")
    usual = [name for name in MEASURES if has_grammar or name not in OF_GRAMMARS]
    return [name for name in usual if name in names or "all" in names]


def word_features(words: Sequence[str]) -> Measures:
    """Return each word's length in characters and its English Zipf frequency.

    That is log₁₀ of its occurrences in a billion words. Punctuation alone has no frequency.
    """
    zipf = {
        word: max(zipf_frequency(word, "en"), _LEAST_ZIPF)
        if any(map(str.isalnum, word))
        else math.nan
        for word in set(words)
    }
    lengths = [len(unicodedata.normalize("NFC", word)) for word in words]
    return {"length": np.array(lengths, float), "log_frequency": np.array([zipf[w] for w in words])}


def measures_in(trace: Trace) -> Measures:
    return {"log_prob": trace.log_probs, "entropy": entropy_of(trace.expected), **trace.measures}


def token_measures(
    model: LanguageModel, sentences: Sequence[Sentence], search: Search, names: Sequence[str]
) -> Iterator[dict[int, Measures]]:
    entropy = bool(set(names) & set(OF_ENTROPY))
    if isinstance(model, Measuring):
        yield from model.measures(sentences, search, entropy=entropy)
    elif entropy:
        for at, sentence in enumerate(sentences):
            yield {at: measures_in(model.trace(sentence, search))}
    else:
        for batch in model.log_probs(sentences, search):
            yield {at: {"log_prob": log_probs} for at, log_probs in batch.items()}


def over_spans(model: LanguageModel, measures: Measures, spans: Sequence[range]) -> Measures:
    """Return the measures of words, each of which is a span of tokens.

    Entropy is that before the word. Its reduction is never negative (Hale 2006). The rest are sums.
    """
    starts, stops = np.array([(span.start, span.stop) for span in spans]).T

    def sums(values: Floats) -> Floats:
        totals, counts = (
            np.append(0, np.cumsum(x)) for x in (np.nan_to_num(values), values == values)
        )
        return np.where(counts[stops] > counts[starts], totals[stops] - totals[starts], np.nan)

    found = {"surprisal": sums(bits(measures["log_prob"]))}
    if (entropy := measures.get("entropy")) is not None:
        found["entropy"] = np.where(stops > starts, entropy[starts], np.nan)
        if not is_masked(model):  # which has seen the word before it is revealed
            found["entropy_reduction"] = np.maximum(found["entropy"] - entropy[stops], 0)
    return found | {name: sums(measures[name]) for name in OF_GRAMMARS if name in measures}


def _passages(model: LanguageModel, words: Sequence[str]) -> Iterator[Stimulus]:
    """Yield a text as the model reads it: whole, or a sentence at a time."""
    ends = [len(words)] if reads_running_text(model) else sentence_ends(words)
    for start, end in pairwise([0, *ends]):
        own = tuple(words[start:end])
        sentence = Sentence.of(" ".join(own))
        if len(sentence.tokens) > MAX_TOKENS and not reads_running_text(model):
            raise InputError(
                f"no sentence ends within {MAX_TOKENS} tokens of {quote(sentence.text)}, and this "
                "model reads one sentence at a time; keep the words' punctuation"
            )
        yield Stimulus("", (Region("", own, {}),), sentence)


def measuring_texts(
    model: LanguageModel, texts: Sequence[Sequence[str]], search: Search, names: Sequence[str]
) -> Generator[Event, None, list[Measures]]:
    """Return for each text of words as typed `surprisal`, `unknown` and those named that it has.

    A word must hold no space and must not be empty. `word_features` gives the rest.
    """
    passages = [list(_passages(model, words)) for words in texts]
    distinct = list(dict.fromkeys(each.sentence for own in passages for each in own))
    by_sentence: dict[Sentence, Measures] = {}
    total, done = sum(len(sentence.tokens) for sentence in distinct), 0
    for batch in token_measures(model, distinct, search, names):
        by_sentence |= {distinct[at]: measures for at, measures in batch.items()}
        yield Progress(done := done + sum(len(distinct[at].tokens) for at in batch), total)

    def by_word(passage: Stimulus) -> Measures:
        spans = [span for _, _, span in passage.words()]
        classes = unknown_classes(model, passage.sentence.tokens)
        found = over_spans(model, by_sentence[passage.sentence], spans)
        unknown = np.array([any(classes[at] for at in span) for span in spans], float)
        return {n: found[n] for n in ("surprisal", *names) if n in found} | {"unknown": unknown}

    parts = [list(map(by_word, own)) for own in passages]
    return [{name: np.concatenate([p[name] for p in own]) for name in own[0]} for own in parts]


def cells_of(name: str, values: Floats) -> list[int | float | None]:
    """Return a measure for a table, where an undefined value is empty and never 0."""
    is_count = name in COUNTS
    return [None if x != x else round(x) if is_count else round(x, 4) for x in values.tolist()]
