"""Reading the training data: text for language models, and judgements of acceptability."""

from collections.abc import Sequence

from groundtree.engine.corpora.judgements import read_judgements
from groundtree.engine.corpora.minimal_pairs import read_stimuli
from groundtree.engine.corpora.read_log import log_omitted
from groundtree.engine.corpora.running_text import read_running_text
from groundtree.engine.corpora.splits import hold_out, shuffled
from groundtree.engine.corpora.stimuli import holds_stimuli
from groundtree.engine.corpora.vocabulary import Vocabulary
from groundtree.engine.errors import InputError, counted
from groundtree.engine.labs.syntax.settings import AcceptabilitySettings, LanguageModelSettings
from groundtree.engine.runs.folder import Data, Run
from groundtree.engine.surprisal.design import Design
from groundtree.engine.surprisal.options import DesignOptions
from groundtree.engine.training.dependencies import resumed_file

Words = tuple[str, ...]
LabelledSentence = tuple[Words, bool | None]  # the label is None for plain text

VOCABULARY = "vocabulary.json"


def _within_length(name: str, sentences: list[Words], limit: int) -> list[Words]:
    if not (kept := [words for words in sentences if not limit or len(words) <= limit]):
        raise InputError(f"{name}: no sentence is within max_length ({counted(limit, 'word')})")
    return kept


def _read_sentences(name: str, settings: LanguageModelSettings, notes: list[str]) -> list[Words]:
    """Read any text or treebank, or the stimuli that are not marked as ungrammatical."""
    if holds_stimuli(name):
        stimuli = read_stimuli(name)
        labels = Design.of(stimuli, DesignOptions()).is_grammatical
        rows = list(zip(stimuli.rows, labels, strict=True))
        log_omitted(stimuli.source, "as ungrammatical", (r.place for r, ok in rows if ok is False))
        sentences = [row.sentence.tokens for row, ok in rows if ok is not False]
    else:
        bank = read_running_text(name, layout=settings.layout, skip_broken=settings.skip_broken)
        notes += bank.notes
        sentences = [tree.words for tree in bank.trees]
    kept = _within_length(name, sentences, limit := settings.max_length)
    if count := len(sentences) - len(kept):
        notes.append(f"{name}: left out {counted(count, 'sentence')} of more than {limit} words")
    return kept


class TrainingText:
    """A language model's vocabulary, with its training and dev sentences."""

    def __init__(
        self, names: Sequence[str], settings: LanguageModelSettings, earlier: Run | None = None
    ) -> None:
        """The vocabulary is that of the `earlier` run, if training goes on from one."""
        self.notes: list[str] = []
        sources = [_read_sentences(name, settings, self.notes) for name in names]
        # Positions are split, so that both parts keep the order of the text.
        if settings.dev:
            pool = _read_sentences(settings.dev, settings, self.notes)
            dev = shuffled(range(len(pool)))[: settings.dev_size]
        else:
            train, dev = hold_out(range(len(pool := sources[0])), settings.dev_size, self.notes)
            sources[0] = [pool[at] for at in sorted(train)]
        texts = (list(map(" ".join, source)) for source in sources)
        self.records = list(map(Data.of, names, texts, strict=True))
        sentences = [words for source in sources for words in source]
        saved = resumed_file(VOCABULARY, Vocabulary)
        saved = earlier.read(VOCABULARY, Vocabulary) if earlier else saved
        self.vocabulary = saved or Vocabulary.by_dispersion(sentences, settings.vocabulary)
        self.sources, self.dev = sources, [pool[at] for at in sorted(dev)]


class AcceptabilityData:
    """Each source's sentences that have a judgement or, if none has, all as plain text."""

    def __init__(self, names: Sequence[str], settings: AcceptabilitySettings) -> None:
        self.notes: list[str] = []
        self.sources = [self._read(name, settings) for name in names]
        train, self.dev = hold_out(self.sources[0], settings.dev_size, self.notes)
        # With too few to hold any out they are still shuffled, as a saved run's hash expects.
        self.sources[0] = train if len(train) < len(self.sources[0]) else shuffled(train)
        self.records = [
            Data.of(
                name,
                [" ".join([str(label), *words]) for words, label in source],
                [" ".join(words) for words, _ in source],
            )
            for name, source in zip(names, self.sources, strict=True)
        ]

    def _read(self, name: str, settings: AcceptabilitySettings) -> list[LabelledSentence]:
        data = read_judgements(name)
        self.notes += data.stimuli.notes
        sentences = [row.sentence.tokens for row in data.stimuli.rows]
        if labelled := [x for x in zip(sentences, data.labels, strict=True) if x[1] is not None]:
            if count := len(sentences) - len(labelled):
                self.notes.append(f"{name}: {describe_unlabelled(count)}")
            return labelled
        if settings.is_pretrained:
            raise InputError(
                f"{name} has no judgements, and a pretrained encoder needs no proxy task"
            )
        kept = _within_length(name, sentences, settings.max_length)
        amount = "1 sentence is" if len(kept) == 1 else f"{len(kept):,} sentences are"
        self.notes.append(f"{name} has no judgements, so {amount} told from fakes")
        return [(words, None) for words in kept]


def describe_unlabelled(count: int) -> str:
    return f"left out {counted(count, 'sentence')} without a judgement"
