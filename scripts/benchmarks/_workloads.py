"""What every model is timed on: an input and a corpus, each small and ten times as large.

Nothing here is a model's example or its training data. Where a model's input has no size to speak
of, such as a single word, there is only the small one.
"""

import csv
import json
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatch
from functools import cache
from itertools import cycle, islice
from pathlib import Path
from random import Random

from benchmarks import gum_trees
from groundtree.engine import catalog
from groundtree.engine.corpora import listops
from groundtree.engine.settings import fields
from groundtree.engine.world.lexicon import COLOURS, SHAPES

SIZES = {"small": 1, "large": 10}
CHOSEN = "GROUNDTREE_BENCH_MODELS"

Options = dict[str, object]
Data = tuple[str | None, Options]


@dataclass(frozen=True)
class Workload:
    text: Callable[[int, int], str]  # from a scale and a seed
    data: Callable[[int, Path], Data] = field(default=lambda scale, folder: (None, {}))


@cache
def _trees():
    return [tree for tree in gum_trees("test") if 9 <= len(tree.words) <= 10]


def _sentence(scale: int, seed: int) -> str:
    """Of 9 or 10 tokens, times the scale."""
    plain = [tree for tree in _trees() if all(map(str.isalpha, tree.words[:-1]))]
    clauses = (" ".join(tree.words[:-1]) for tree in Random(seed).sample(plain, scale))
    return " , ".join(clauses) + " ."


def _expression(scale: int, seed: int) -> str:
    fitting = (e for e in listops.generate(seed + 99, 22 * scale) if len(e) >= 18 * scale)
    return " ".join(next(fitting))


def _pair(scale: int, seed: int) -> str:
    return f"{_sentence(scale, seed)} | {_sentence(scale, seed + 100)}"


def _story(scale: int, seed: int) -> str:
    rng, lines = Random(seed), []
    for who in islice(cycle(("Sally", "Anne")), 2 * scale):
        place = rng.choice(("pantry", "fridge", "box", "basket"))
        acts = "entered the kitchen", f"moved the milk to the {place}", "exited the kitchen"
        lines += (f"{who} {act}." for act in acts)
    return "\n".join([*lines, "Where is the milk really?"])


def _utterances(scale: int, seed: int) -> str:
    pairs = (Random(f"{seed} {n}").sample(("dog", "ball", "cup", "hat"), 2) for n in range(scale))
    return "; ".join(f"the {a} and the {b} | the, {a}, and, {b}" for a, b in pairs)


def _thing(seed: int) -> str:
    return f"{Random(seed).choice(COLOURS)} {Random(seed).choice(SHAPES)}"


def _one_of(*texts: str) -> Callable[[int, int], str]:
    return lambda scale, seed: texts[seed % len(texts)] * (scale == 1)


def _table(count: int, heading: tuple[str, ...], row: Callable[[int], tuple]):
    def data(scale: int, folder: Path) -> Data:
        with (path := folder / f"{heading[0]}-{scale}.csv").open("w", encoding="utf-8") as file:
            csv.writer(file).writerows([heading, *map(row, range(count * scale))])
        return str(path), {}

    return data


def _lines(count: int, suffix: str, line: Callable[[int], str]):
    def data(scale: int, folder: Path) -> Data:
        path = folder / f"lines-{scale}{suffix}"
        path.write_text("\n".join(map(line, range(count * scale))), encoding="utf-8")
        return str(path), {}

    return data


def _generated(option: str, count: int) -> Callable[[int, Path], Data]:
    return lambda scale, folder: (None, {option: count * scale})


def _short(n: int) -> str:
    return " ".join(_trees()[n % len(_trees())].plain_words)


def _minimal_pair(n: int) -> str:
    first, second, *rest = _short(n).split()
    return json.dumps(
        {"sentence_good": _short(n), "sentence_bad": " ".join([second, first, *rest])}
    )


_SENTIMENTS, _VERDICTS = ("negative", "positive"), ("entailment", "neutral", "contradiction")
_RELATED = _table(
    200, ("sentence1", "sentence2", "score"), lambda n: (_short(n), _short(7 * n), n % 5)
)

# By the data that a model reads by default, or by its id.
_WORKLOADS = {
    "toy-english": Workload(_sentence, _lines(5, ".mrg", lambda n: _trees()[n].brackets())),
    listops.GENERATED: Workload(
        _expression,
        _table(50, ("input", "label"), lambda n: (_expression(1, n), n % 10)),
    ),
    "sst": Workload(
        _sentence, _table(20, ("text", "label"), lambda n: (_short(n), _SENTIMENTS[n % 2]))
    ),
    "snli:train": Workload(
        _pair,
        _table(
            100,
            ("premise", "hypothesis", "label"),
            lambda n: (_short(n), _short(7 * n), _VERDICTS[n % 3]),
        ),
    ),
    "agreement-pairs": Workload(_sentence, _lines(50, ".jsonl", _minimal_pair)),
    **dict.fromkeys(("everyday", "wordnet30", "generated-pictures"), Workload(_pair, _RELATED)),
    "generated-objects": Workload(
        lambda scale, seed: f"{_thing(seed)} | {_thing(seed + 9)}" * (scale == 1)
    ),
    "english": Workload(_one_of("a cat chases every mouse", "John likes a cat", "cats see John")),
    "pod-bay": Workload(
        lambda scale, seed: " and then ".join(
            Random(seed).choices(
                ("open the doors", "make me a sandwich", "turn on the radio"), k=scale
            )
        ),
        _generated("orders", 20),
    ),
    "scenes": Workload(
        _one_of("the red thing behind the mug", "a small mug", "the ladder next to a mug"),
        _generated("scenes", 20),
    ),
    "paints": Workload(_one_of("pale reddish green", "dark bluish grey", "light greenish yellow")),
    "world": Workload(
        lambda scale, seed: (
            f"{_thing(seed)}; with {_thing(seed)}, {_thing(seed + 9)}" * (scale == 1)
        ),
        _generated("episodes", 20),
    ),
    "word-learner": Workload(_utterances, _generated("pairs", 1000)),
    "everyday-things": Workload(
        lambda scale, seed: ", ".join([("poodle", "canoe")[seed % 2]] * scale)
    ),
    "child-like": Workload(_one_of("river", "doctor", "bread")),
    "false-belief": Workload(_story, _generated("stories", 50)),
}


def chosen() -> Iterator[tuple[catalog.ModelSpec, Workload]]:
    patterns = os.environ.get(CHOSEN, "*").split(",")
    for spec in catalog.specs().values():
        if not spec.unshipped and any(fnmatch(spec.id, pattern) for pattern in patterns):
            yield spec, _WORKLOADS.get(spec.id) or _WORKLOADS[spec.default_data]


def texts(workload: Workload, seed: int) -> Iterator[tuple[str, str]]:
    return ((size, text) for size, n in SIZES.items() if (text := workload.text(n, seed)))


def corpora(workload: Workload, folder: Path) -> Iterator[tuple[str, Data]]:
    found = {size: workload.data(scale, folder) for size, scale in SIZES.items()}
    return iter([*found.items()][: 1 + (found["small"] != found["large"])])


def trainings(spec: catalog.ModelSpec) -> Iterator[tuple[str, Options]]:
    """A few steps on the model's usual data, in batches of 8 and of 80 if it has batches."""
    known = {each.name for each in fields(spec.settings) if not each.choices}
    brief = {
        "steps": 4,
        "snapshots": 1,
        "dev_size": 4,
        "stories": 200,
        "scenes": 200,
        "orders": 40,
        "phrases": False,
    }
    for size, scale in list(SIZES.items())[: 1 + ("batch_size" in known)]:
        yield size, {k: v for k, v in (brief | {"batch_size": 8 * scale}).items() if k in known}
