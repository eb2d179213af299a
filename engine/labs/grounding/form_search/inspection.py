"""The results that show one text's candidates, and the perceptron's updates on it."""

from collections import Counter
from collections.abc import Mapping, Sequence

from groundtree.engine.errors import InputError, counted
from groundtree.engine.events import Inspected, Verdict
from groundtree.engine.labs.grounding import scoring
from groundtree.engine.labs.grounding.calculus.notation import show
from groundtree.engine.labs.grounding.form_search.beam_search import Decoding
from groundtree.engine.labs.grounding.form_search.candidates import Candidate, FormParser, Update
from groundtree.engine.labs.grounding.form_search.features import SentenceFeatures
from groundtree.engine.labs.grounding.results import FormRanking, FormStatus, Gloss, RankedForm
from groundtree.engine.labs.grounding.weights import Weights, padded
from groundtree.engine.labs.grounding.worlds.base import Form, WorldExample, show_form
from groundtree.engine.model import Query
from groundtree.engine.results import Column, Result, Table
from groundtree.engine.results.composite import Film

_TOP, _SPURIOUS = 7, 3  # the numbers of best and of spurious forms that are shown


def _distinct(
    parser: FormParser, sentence: SentenceFeatures, decoding: Decoding
) -> list[tuple[Form, Candidate]]:
    """Return each form once, with its best anchors."""
    forms: dict[Form, Candidate] = {}
    for candidate in (*decoding.ranked, *filter(None, [decoding.best_right])):
        forms.setdefault(parser.form(sentence, candidate), candidate)
    return list(forms.items())


def _ranking(
    parser: FormParser,
    example: WorldExample,
    forms: list[tuple[Form, Candidate]],
    best_right: Form | None,
    chosen: int,
) -> FormRanking:
    """Rank the top few, y*, the gold form, and the shortest of the spurious forms."""
    outcomes = [parser.outcome(candidate) for _, candidate in forms]
    intended = best_right if example.form is None else example.form
    right = [i for i, outcome in enumerate(outcomes) if outcome == example.outcome]
    spurious = sorted(
        (i for i in right if forms[i][0] != intended), key=lambda i: len(forms[i][1].path())
    )
    marked = (i for i in right if forms[i][0] in (intended, best_right))
    rows = []
    for i in sorted({*range(min(_TOP, len(forms))), *marked, *spurious[:_SPURIOUS], chosen}):
        form, candidate = forms[i]
        status: FormStatus = "unknown" if example.outcome is None else "wrong"
        if i in right:
            status = "right" if form == intended else "spurious"
        texts = show_form(form), parser.world.show_outcome(outcomes[i])
        rows.append(RankedForm(i + 1, *texts, candidate.score, status, form == best_right))
    return FormRanking(tuple(rows), len(forms), chosen + 1)


def _gloss(
    parser: FormParser, sentence: SentenceFeatures, form: Form, candidate: Candidate
) -> Gloss:
    anchored = {step.position: step.entry for step in candidate.path()}
    notes = tuple(
        show(parser.term(sentence, anchored[i], i)) if i in anchored else ""
        for i in range(len(sentence.tokens))
    )
    tokens, knows = sentence.tokens, parser.templates.knows
    unknown = tuple(i for i, token in enumerate(tokens) if not knows(token))
    return Gloss(tuple(token.text for token in tokens), notes, show_form(form), unknown=unknown)


def _weight_table(parser: FormParser, counts: Mapping[int, int], weights: Weights) -> Table:
    names, weights = list(parser.features.ids), padded(weights, len(parser.features))
    rows = [(names[feature], count * float(weights[feature])) for feature, count in counts.items()]
    rows.sort(key=lambda row: -abs(row[1]))
    return Table((Column("feature"), Column("θ·Φ", "number")), tuple(rows))


def _update_table(parser: FormParser, update: Mapping[int, int]) -> Table:
    """List an update's features, with the meanings of single words first."""
    names = list(parser.features.ids)
    rows = [(names[feature], count) for feature, count in update.items() if count]
    rows.sort(key=lambda row: ("” means " not in row[0] or " any " in row[0], -row[1]))
    return Table((Column("feature"), Column("Δθ", "count")), tuple(rows))


def inspect_updates(
    parser: FormParser,
    sentence: SentenceFeatures,
    example: WorldExample,
    weights: Weights,
    steps: Sequence[tuple[Decoding, Update]],
    query: Query,
    rival: Inspected | None,
) -> Inspected:
    """Each step is a decoding with the update that follows from it. The last has no update."""
    world, total = parser.world, Counter[int]()
    frames, updates = list[dict[str, Result]](), len(steps) - 1
    for decoding, update in steps:
        forms = _distinct(parser, sentence, decoding)
        if query.choice >= len(forms) and not frames:
            raise InputError(f"the search finds only {counted(len(forms), 'candidate')}")
        form, candidate = forms[chosen := min(query.choice, len(forms) - 1)]
        best_right = parser.form(sentence, decoding.best_right) if decoding.best_right else None
        total.update(update)
        frame: dict[str, Result] = {
            "candidates": _ranking(parser, example, forms, best_right, chosen),
            "words": _gloss(parser, sentence, form, candidate),
            "world": world.picture(example, form),
        }
        if updates:
            frame["weights"] = _update_table(parser, update or total)
        else:
            frame["weights"] = _weight_table(parser, parser.counts(sentence, candidate), weights)
        frames.append(frame)
    ending = "ŷ is y*" if steps[-1][0].is_right else "Still wrong"
    captions = ["ŷ is wrong: θ += Φ(y*) − Φ(ŷ)"] * updates + [f"{ending}; Δθ is the total"]
    films = {name: tuple(frame[name] for frame in frames) for name in frames[0] if updates}
    results = frames[0] | {name: Film(film, 0, tuple(captions)) for name, film in films.items()}

    first = steps[0][0]
    outcome, predicted = parser.outcome(first.ranked[0]), parser.form(sentence, first.ranked[0])
    goal = world.show_goal(example)
    answer = world.show_outcome(outcome)
    is_right = outcome == example.outcome if goal else None
    parts = (
        f"{show_form(predicted)} ⇒ {answer}",
        scoring.correctness(is_right, goal),
        "" if goal else "add => and the outcome to see it learn",
        "no candidate gets there" if goal and not first.best_right else "",
        f"step through {counted(updates, 'update')}" if updates else "",
    )
    return Inspected(
        results,
        scoring.summary(parts, rival),
        query.text,
        goal,
        answer,
        opens_at=0,
        verdict=Verdict.of(answer, is_right, goal),
        counterparts=scoring.POLICY_VIEWS,
    )
