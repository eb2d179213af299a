"""Make the word learner's views of one script."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from groundtree.engine.errors import InputError, counted, quote
from groundtree.engine.events import Inspected, Verdict
from groundtree.engine.labs.words.arrays import Ids
from groundtree.engine.labs.words.cross_situational import scoring
from groundtree.engine.labs.words.cross_situational.script import LearnerScript
from groundtree.engine.labs.words.data.utterances import GoldLexicon, split_words
from groundtree.engine.labs.words.results.encoded_corpus import EncodedCorpus
from groundtree.engine.labs.words.results.learner_frames import LearnerFrames, LexiconOverview
from groundtree.engine.labs.words.results.learner_trace import LearnerTrace
from groundtree.engine.results import Curves, Result, show_number
from groundtree.engine.results.composite import Film, FilmsSideBySide
from groundtree.engine.results.frames import MarkedCurves


@dataclass(frozen=True, eq=False)
class Simulation:
    """A simulation holds all that does not depend on the followed word, for reuse."""

    trace: LearnerTrace
    second: LearnerTrace | None
    overview: LexiconOverview
    notes: list[str]

    @cached_property
    def history(self) -> list[scoring.AcquisitionState]:
        return list(scoring.acquisition_history(self.trace))

    @cached_property
    def curves(self) -> dict[str, Curves]:
        if self.history[-1].mean() is None:
            return {}
        learners, shown = {"": self.history}, None
        if self.second:  # fewer lines for each, or none could be told apart
            learners["(2nd)"] = list(scoring.acquisition_history(self.second))
            shown = "once", "11+", "nouns", "verbs"
        groupings = {"frequency": scoring.by_frequency, "classes": scoring.by_class}
        return {
            name: scoring.acquisition_curves(learners, by, shown) for name, by in groupings.items()
        }

    def _summary(self, word: int) -> str:
        trace, coded, state = self.trace, self.trace.coded, self.history[-1]
        sizes = counted(len(coded), "pair"), counted(len(coded.words), "word")
        parts = [trace.mechanism.bias, *sizes]
        if (mean := state.mean()) is not None:
            parts.append(f"acquisition {show_number(mean)}")
        followed = f"“{coded.labels[word]}” heard {state.heard[word]:,}×"
        if not np.isnan(score := state.scores[word]):
            followed += f", score {show_number(score)}"
            if self.second:
                followed += f" (2nd {show_number(self.second.scores[trace.last_tokens[word]])})"
        return " · ".join([*parts, followed, *self.notes])

    def inspect(self, script: LearnerScript, text: str, rival: Inspected | None) -> Inspected:
        trace, coded, bias = self.trace, self.trace.coded, self.trace.mechanism.bias
        word, steps = _followed_word(coded, script), len(coded)
        frames = LearnerFrames("alignment", trace, self.overview, script.lines, word)
        large = _large_step(coded.utterances.lengths + coded.scenes.lengths)
        heard_at = trace.pair_of[trace.occurrences[word]] + 1
        results: dict[str, Result] = {
            "alignment": Film(frames, _large_step(coded.seen.lengths)),
            "referents": (referents := Film(replace(frames, view="referents"), large)),
            "lexicon": Film(replace(frames, view="lexicon"), is_cumulative=True),
            "scene": Film(replace(frames, view="scene"), large),
            "meaning": Film(
                replace(frames, view="meaning", second=self.second), is_cumulative=True
            ),
            "history": Film(MarkedCurves(frames.history(), steps, heard_at), is_cumulative=True),
        }
        for name, curves in self.curves.items():
            results[name] = Film(MarkedCurves(curves, steps), is_cumulative=True)
        films: dict[str, Film] = {bias: referents}
        if self.second:
            other = replace(frames, view="referents", trace=self.second)
            films[f"2nd: {self.second.mechanism.bias}"] = replace(referents, frames=other)
        elif rival and isinstance(film := rival.results["referents"], Film):
            if film.steps != steps:
                raise InputError(
                    "the two runs heard different corpora; add `corpus: NAME` to the input"
                )
            films[f"2nd: {rival.answer}"] = film
        if len(films) > 1:
            results["versus"] = Film(FilmsSideBySide(films), large)
        opens_at = script.scenes[-1][0] if script.scenes and script.shown is None else script.shown
        return Inspected(
            results,
            self._summary(word),
            text,
            answer=bias,
            opens_at=opens_at,
            verdict=_verdict(frames, steps),
            joint=("versus", "scene"),
        )


def _verdict(frames: LearnerFrames, step: int) -> Verdict | None:
    """Return the followed word's likeliest feature, which is right if its gold meaning has it."""
    if not (rows := frames.meaning(step).rows):
        return None
    coded, best = frames.trace.coded, rows[0].label
    gold = {coded.features[f]: p for f, p in coded.gold_meaning(frames.word).items()}
    right = max(gold, key=gold.__getitem__, default="")
    text = f"{coded.labels[frames.word]} → {best}"
    return Verdict.of(text, best in gold if gold else None, right)


def _followed_word(coded: EncodedCorpus, script: LearnerScript) -> int:
    """Return the word asked for, or else the rarest of the last typed scene or the last pair."""
    spellings = GoldLexicon({word: {} for word in coded.words})
    if script.word:
        for name in (script.word, *split_words(script.word)[:1]):
            if spellings.entry(name) in spellings.meanings:
                return coded.words.index(spellings.entry(name))
        raise InputError(f"the learner never hears {quote(script.word)}; add a scene that has it")
    if script.scenes:
        words = [coded.words.index(spellings.entry(word)) for word in script.scenes[-1][1].words]
    else:
        words = coded.utterances[int(np.flatnonzero(coded.utterances.lengths)[-1])].tolist()
    return min(words, key=lambda word: coded.frequencies[word])


def _large_step(sizes: Ids) -> int:
    """Return a step whose pair is larger than most."""
    return int(np.argsort(sizes, kind="stable")[int(0.9 * len(sizes))]) + 1
