"""The results that show one parse: its predicates' scores, its form and its database."""

from collections.abc import Iterator
from random import Random

import numpy as np

from groundtree.engine.errors import some
from groundtree.engine.events import Inspected, Verdict
from groundtree.engine.labs.grounding import scoring
from groundtree.engine.labs.grounding.calculus.notation import show, show_tuples
from groundtree.engine.labs.grounding.data import referring_scenes
from groundtree.engine.labs.grounding.inputs import Utterance
from groundtree.engine.labs.grounding.results import (
    FormulaList,
    Gloss,
    PredicateScores,
    PredicateStep,
)
from groundtree.engine.labs.grounding.scenes.examples import SceneExample
from groundtree.engine.labs.grounding.scenes.forms import CATEGORY, ROLES, SceneParse
from groundtree.engine.labs.grounding.scenes.pixels import bounding_box
from groundtree.engine.model import Query
from groundtree.engine.results import Result
from groundtree.engine.results.composite import Film
from groundtree.engine.results.matrix import Matrix
from groundtree.engine.results.requests import Request

_DISPLAY_SCALE = 2  # of the picture on show, against the one that the model sees


def _predicate_steps(parse: SceneParse) -> Iterator[PredicateStep]:
    """Yield a step for each predicate, from the innermost out."""
    landmarks = tuple(range(parse.categories.shape[1]))
    for word, atom in reversed(parse.atoms.items()):
        kept = tuple(sorted(parse.denotation(word)))
        if parse.roles[word] == CATEGORY:
            yield PredicateStep(word, show(atom), tuple(parse.categories[word].tolist()), kept)
            landmarks = kept
        else:
            scores = parse.relations[word][:, landmarks].max(1, initial=0)
            yield PredicateStep(word, show(atom), tuple(scores.tolist()), kept, landmarks)


def _predicate_scores(
    example: SceneExample, parse: SceneParse, things: tuple[str, ...]
) -> PredicateScores:
    steps, observed = tuple(_predicate_steps(parse)), example.observed
    if not observed.scene:
        return PredicateScores(things, steps)
    rgb, ids, _ = (batch[0] for batch in referring_scenes.render([observed.scene], _DISPLAY_SCALE))
    boxes = tuple(bounding_box(ids == i + 1) for i in range(len(things)))
    number = observed.name.removeprefix("scene ")
    next_number = int(number) + 1 if number.isdecimal() else 1
    next_scene = referring_scenes.generate_scene(next_number)
    text, _ = referring_scenes.describe(next_scene, Random(next_number))
    offer = Request("Another scene", str(Utterance(f"scene {next_number}", text)))
    return PredicateScores(things, steps, np.ascontiguousarray(rgb), boxes, offer)


def _database(parse: SceneParse, things: tuple[str, ...]) -> FormulaList:
    def members(index: int) -> str:
        return show_tuples([things[i] for i in row] for row in parse.extension(index))

    rows = {name: members(index) or "nothing" for index, name in parse.predicates.items()}
    return FormulaList(("word", "is true of"), tuple(rows.items()))


def inspect_parse(
    example: SceneExample,
    parse: SceneParse,
    unknown: dict[int, str],
    query: Query,
    rival: Inspected | None,
) -> Inspected:
    """`unknown` holds the words that the model was not trained on, by position."""
    observed, form, words = example.observed, show(parse.form()), tuple(parse.words)
    things = tuple(observed.show(frozenset([index])) for index in range(len(observed.things)))
    scores = _predicate_scores(example, parse, things)
    notes = tuple(show(parse.atoms[i]) if i in parse.atoms else "" for i in range(len(words)))
    marks = [(), *((step.word,) for step in scores.narrowings)]
    glosses = [Gloss(words, notes, form, marked, tuple(unknown)) for marked in marks]
    results: dict[str, Result] = {
        "scene": scores,
        "form": Film(tuple(glosses), is_cumulative=True),
        "database": _database(parse, things),
        "roles": Matrix(words, ROLES, parse.role_probs, "token", "role", "probability", 1),
    }
    predicted, target = parse.denotation(), example.denotation
    answer, gold = observed.show(predicted), example.utterance.gold or ""
    is_right = None if target is None else predicted == target
    names = [f"{i + 1} ({observed.things[i]})" for i in sorted(predicted) if observed.scene]
    parts = (
        f"“{example.text}” denotes {', '.join(names) or answer}",
        scoring.correctness(is_right, gold),
        f"it does not know {some(list(unknown.values()))}" if unknown else "",
    )
    verdict = Verdict.of(", ".join(names) or answer, is_right, gold)
    summary = scoring.summary(parts, rival)
    return Inspected(results, summary, query.text, gold, answer, verdict=verdict)
