"""Scoring the learner on a corpus, or against people's accuracy in experiments."""

from collections.abc import Iterator

import numpy as np

from groundtree.engine.errors import InputError
from groundtree.engine.events import Event, Listed, Metrics, Report
from groundtree.engine.labs.words.learning import scoring
from groundtree.engine.labs.words.learning.experience import Experience
from groundtree.engine.labs.words.learning.human import Condition
from groundtree.engine.labs.words.learning.trace import Trace
from groundtree.engine.labs.words.measures import correlation
from groundtree.engine.labs.words.settings import Mechanism
from groundtree.engine.results import Column, Points, Result, Row, Series, Table, show_number

_WORD_COLUMNS = (
    *(Column("word"), Column("class"), Column("heard", "count")),
    *(Column("acquisition", "number"), Column("likeliest features"), Column("gold features")),
)
_METRIC_NAMES = {
    "once": "heard_once",
    "2–4": "heard_2_4",
    "5–10": "heard_5_10",
    "11+": "heard_11_up",
}


def _listing(trace: Trace, standing: scoring.Standing, data: str) -> Listed:
    coded, rows, inputs = trace.coded, list[Row](), []
    for word, name in enumerate(coded.words):
        own, gold = trace.final_features[trace.strongest(word, 4)], coded.gold_meaning(word)
        best = own.tolist(), sorted(gold, key=lambda feature: -gold[feature])[:4]
        named = (", ".join(coded.features[feature] for feature in each) for each in best)
        score = float(standing.scores[word]) if gold else None
        rows.append(
            (coded.labels[word], str(coded.tags[word]), int(standing.heard[word]), score, *named)
        )
        last = trace.pair_of[trace.last_tokens[word]] + 1
        inputs.append(f"corpus: {data}; word: {name}; show: {last}")
    return Listed(_WORD_COLUMNS, rows, inputs, worst_first=3)


def _lexicon_metrics(trace: Trace, experience: Experience, threshold: float) -> Metrics:
    """Only for a lexicon that links words with objects, without weights."""
    weights = [weight for own in experience.lexicon.meanings.values() for weight in own.values()]
    if set(weights) != {1} or not len(trace.final_words):
        return {}
    every = scoring.lexicon_scores(
        trace.final_probabilities, scoring.gold_links(trace), len(weights)
    )
    best = max(every, key=lambda score: score.f1)
    named = {name: getattr(best, name) for name in ("f1", "precision", "recall", "threshold")}
    return {"f1": scoring.f1_at(every, threshold)} | {
        f"best_{name}": x for name, x in named.items()
    }


def scored(trace: Trace, experience: Experience, data: str, threshold: float) -> Iterator[Event]:
    history = list(scoring.standings(trace))
    final = history[-1]
    yield _listing(trace, final, data)
    if (mean := final.mean()) is None:
        raise InputError(f"no word of {data} has a gold meaning to score; set lexicon=FILE")
    has_gold = ~np.isnan(final.scores)
    groups = scoring.by_class(final) | scoring.by_frequency(final)
    metrics: Metrics = {
        "n": len(trace.coded),
        "words": int(has_gold.sum()),
        "words_without_gold": int((~has_gold).sum()),
        "acquisition": mean,
        "learned": final.learned(threshold),
        **{_METRIC_NAMES.get(name, name): final.mean(group) for name, group in groups.items()},
        **_lexicon_metrics(trace, experience, threshold),
        "bias": trace.mechanism.bias,
    }
    columns = Column("words"), Column("types", "count"), Column("acquisition", "number")
    rows = tuple(
        (name, int((group & has_gold).sum()), final.mean(group), final.learned(threshold, group))
        for name, group in ({"all": has_gold} | groups).items()
    )
    results: dict[str, Result] = {"Totals": Table((*columns, Column("learned", "rate")), rows)}
    for title, grouping in (("Frequency", scoring.by_frequency), ("Class", scoring.by_class)):
        results[title] = scoring.acquisition_curves({"": history}, grouping)
    headline = f"Acquisition {show_number(mean)} over {metrics['words']:,} words"
    yield Report(
        metrics, f"{headline} after {len(trace.coded):,} pairs ({trace.mechanism.bias})", results
    )


def _script(condition: Condition) -> str:
    lines = (
        " ".join(f"w{word}" for word in trial.words)
        + " | "
        + " ".join(f"o{o}" for o in trial.objects)
        for trial in condition.train
    )
    return "; ".join(["corpus: none", *lines])


def against_people(conditions: list[Condition], mechanism: Mechanism) -> Iterator[Event]:
    own = [condition.predicted(mechanism) for condition in conditions]
    people = [np.array(condition.accuracy) for condition in conditions]
    x, y = (tuple(float(each.mean()) for each in side) for side in (people, own))
    labels = tuple(condition.label for condition in conditions)
    columns = Column("condition"), Column("participants", "count")
    rows: list[Row] = list(zip(labels, (each.n_subj for each in conditions), x, y, strict=True))
    rates = Column("people", "rate"), Column("learner", "rate")
    yield Listed((*columns, *rates), rows, list(map(_script, conditions)))
    items = np.concatenate(people), np.concatenate(own)
    error = float(np.sqrt(np.mean((items[0] - items[1]) ** 2)))
    metrics: Metrics = {"n": len(items[0]), "conditions": len(conditions), "rmse": error}
    metrics |= {"r": correlation(*items), "r_conditions": correlation(x, y), "bias": mechanism.bias}
    points = Points("people", "learner", (Series(mechanism.bias, x, y, 0, names=labels),))
    headline = f"RMSE {show_number(error)} against people's accuracy on {len(items[0]):,} words"
    yield Report(metrics, headline, {"Accuracy": points})
