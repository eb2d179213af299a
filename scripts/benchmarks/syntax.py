"""The language models: a typed pair, and a file of stimuli."""

import importlib.util
import sys
import tempfile
from collections.abc import Iterator
from itertools import batched
from pathlib import Path

from benchmarks import Measure, cpu_seconds, gum_trees, seconds
from groundtree import engine
from groundtree.engine.corpora.datasets import files_of
from groundtree.engine.corpora.minimal_pairs import read_stimuli
from groundtree.engine.errors import MissingData
from groundtree.engine.hub import model_folder
from groundtree.engine.labs.syntax import LAB
from groundtree.engine.labs.syntax.experiments.gpt2 import GPT2
from groundtree.engine.surprisal.language import open_language_model, score
from groundtree.engine.surprisal.options import DesignOptions


def measure() -> Iterator[Measure]:
    for spec in LAB.models:
        engine.inspect(spec.id, "Warm up.")
        taken = seconds(engine.inspect, spec.id, spec.examples[0].text)
        yield f"{spec.id}: inspect the first example", 1000 * taken, "ms"
    starts = (tree.plain_words[:15] for tree in gum_trees("train") if len(tree.words) >= 15)
    lines = [" ".join(words) for words in dict.fromkeys(starts)][:1000]
    with tempfile.TemporaryDirectory() as folder:
        quoted = ('"' + line.replace('"', '""').replace("|", "/") + '"' for line in lines)
        (path := Path(folder) / "a.csv").write_text("\n".join(["sentence", *quoted]), "utf-8")
        for model in ("ngram", "lstm-lm", "transformer-lm", "rnng"):
            yield (
                f"{model}: {len(lines):,} stimuli of 15 words",
                seconds(engine.predict, model, path, measures="none"),
                "s",
            )
            yield f"{model}: those with every measure", seconds(engine.predict, model, path), "s"
    yield from _gpt2_on_suites()


def _gpt2_on_suites() -> Iterator[Measure]:
    """Beside minicons, if that is installed, which runs every sentence whole."""
    try:
        model = open_language_model(GPT2, "cpu", DesignOptions(word_boundary="plain"))
        paths = [path for path in files_of("syntaxgym") if path.suffix == ".json"]
    except MissingData as absence:
        print(absence, file=sys.stderr)
        return
    # The first four items of every suite, as they are scored when a folder is evaluated.
    rows = [row for path in paths for row in read_stimuli(str(path)).rows]
    sentences = [row.sentence for row in rows if int(row.cells["item"]) <= 4]
    score(model, sentences[:2])
    name = "GPT-2 on SyntaxGym sentences"
    yield name, len(sentences) / cpu_seconds(score, model, sentences), "sentences/s"
    if importlib.util.find_spec("minicons"):
        peer = importlib.import_module("minicons.scorer").IncrementalLMScorer(
            str(model_folder(GPT2))
        )
        batches = [list(batch) for batch in batched((s.text for s in sentences), 32, strict=False)]
        taken = cpu_seconds(lambda: [peer.token_score(own, bos_token=True) for own in batches])
        yield f"{name}, by minicons", len(sentences) / taken, "sentences/s"
