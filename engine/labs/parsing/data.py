"""Reading the treebanks that a parser is trained on, and listing their symbols."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from groundtree.engine.corpora.sampling import per_source
from groundtree.engine.corpora.splits import hold_out, shuffled
from groundtree.engine.corpora.treebank import read_treebank
from groundtree.engine.corpora.vocabulary import Vocabulary, normalize
from groundtree.engine.errors import InputError, counted
from groundtree.engine.labs.parsing.settings import MAX_WORDS, RNNGSettings, TreebankSettings
from groundtree.engine.training.dependencies import resumed_file
from groundtree.engine.training.warm_start import earlier_run
from groundtree.engine.trees.tree import Tree

Words = tuple[str, ...]

INVENTORY = "inventory.json"


@dataclass(frozen=True)
class RNNGInventory:
    """The symbols of an RNNG's training data."""

    vocabulary: Vocabulary
    labels: tuple[str, ...]
    tags: tuple[str, ...]
    treebanks: int  # the number of styles of annotation


class TrainingTrees:
    """The training trees of one or more treebanks, and the dev trees."""

    def __init__(self, names: Sequence[str], settings: TreebankSettings, notes: list[str]) -> None:
        limit = min(settings.max_length or MAX_WORDS, MAX_WORDS)

        def read(name: str) -> list[Tree]:
            bank = read_treebank(name, skip_broken=settings.skip_broken)
            trees = [tree for tree in bank.trees if len(tree.words) <= limit]
            notes.extend(bank.notes)
            longest = counted(limit, "word")
            if not trees:
                raise InputError(f"{name}: no tree is within max_length ({longest})")
            if too_long := len(bank.trees) - len(trees):
                notes.append(f"{name}: left out {counted(too_long, 'tree')} of more than {longest}")
            return trees

        self.treebanks = list(map(read, names))
        if settings.dev:
            self.dev = shuffled(read(settings.dev))[: settings.dev_size]
        else:
            self.treebanks[0], self.dev = hold_out(self.treebanks[0], settings.dev_size, notes)
        self.trees = [tree for trees in self.treebanks for tree in trees]
        self.tags = tuple(sorted({tag for tree in self.trees for tag in tree.tags}))
        given = per_source("styles", settings.styles, len(names)) if settings.styles else None
        distinct = list(dict.fromkeys(given or range(len(names))))
        self.styles = list(map(distinct.index, given or distinct))  # of each treebank, from 0

    def _vocabulary(self, settings: RNNGSettings) -> Vocabulary:
        if settings.start_from:
            # A word's vector is the sum of its pieces', so it suits no other choice of words.
            run = earlier_run(settings.start_from, "rnng", "rnng-disc")
            if (earlier := run.read(INVENTORY, RNNGInventory).vocabulary).is_open:
                return earlier
        size = settings.vocabulary
        if settings.word_choice == "widespread":
            return Vocabulary.by_dispersion([tree.words for tree in self.trees], size)
        counts: Counter[str] = Counter()
        # Treebanks are sampled equally, so a word's weight is the sum of its relative frequencies.
        weights: dict[str, float] = defaultdict(float)
        for trees in self.treebanks:
            frequencies = Counter(normalize(word) for tree in trees for word in tree.words)
            counts += frequencies
            total = frequencies.total()
            for word, count in frequencies.items():
                weights[word] += count / total
        repeated = (word for word, count in counts.items() if count > 1)
        return Vocabulary.build(weights, repeated, size, (tree.words for tree in self.trees))

    def inventory(self, settings: RNNGSettings) -> RNNGInventory:
        saved = resumed_file(INVENTORY, RNNGInventory)
        vocabulary = saved.vocabulary if saved else self._vocabulary(settings)
        labels = tuple(sorted({span.label for tree in self.trees for span in tree.spans}))
        return RNNGInventory(vocabulary, labels, self.tags, len(set(self.styles)))
