"""The SG score of Hu et al. (2020), for each shipped language model and GPT-2."""

from collections.abc import Iterator
from dataclasses import replace

from groundtree.engine.corpora.published import omitting
from groundtree.engine.errors import MissingData
from groundtree.engine.events import Event, Listed, Report
from groundtree.engine.hub import HUB, model_folder
from groundtree.engine.results import Table
from groundtree.engine.results.findings import Finding, chart, column, count, listed, part
from groundtree.engine.surprisal.options import SurprisalOptions
from groundtree.engine.surprisal.suites.paper import PLOTTED, model_title
lazy from groundtree.engine.surprisal.language import open_language_model
lazy from groundtree.engine.surprisal.scoring import SHIPPED, Scorer
lazy from groundtree.engine.surprisal.suites.report import BY_SUITE, MODELS, SG_SCORE

_GPT2 = f"{HUB}openai-community/gpt2"
_QUICK = SurprisalOptions(items=1, beam=10, word_beam=2)


def run(quick: bool) -> Iterator[Event]:
    first, *others = SHIPPED
    try:
        if not quick:
            model_folder(_GPT2)
            others.append(_GPT2)
    except MissingData as absence:
        yield omitting("GPT-2 is left out", absence)
    options = _QUICK if quick else SurprisalOptions()
    scorer = Scorer(first, open_language_model(first), options, "cpu", others)
    for event in scorer.evaluate("syntaxgym", seed=0):
        if isinstance(event, Report):
            tables = {
                title: each for title, each in event.results.items() if title in (MODELS, BY_SUITE)
            }
            yield replace(event, results=dict(reversed(tables.items())))
        elif not isinstance(event, Listed):
            yield event


def finding(report: Report) -> Finding:
    scores = column(table := part(report.results, MODELS, Table), SG_SCORE)
    ours = scores.without(*scores.containing("†"))
    shipped = listed(*(f"{s.name} {s}" for s in ours.only(*SHIPPED).ranked))
    sentence = f"On {count(report.metrics, 'sg_suites')} suites, the SG scores are {shipped}"
    for here in ours.without(*SHIPPED).values():
        published = scores.only(model_title(PLOTTED[0])).values()
        sentence += f"; GPT-2 gets {here}" + "".join(f" (published: {s})" for s in published)
    ranked = scores.only(*(score.name for score in scores.ranked))
    series = {"here": ours, "published†": scores.containing("†")}
    plot = chart({"": ranked} | series, "model", "SG score %", table.caption)
    # The series without a name only sets the order of the rows.
    return Finding(f"{sentence}.", SG_SCORE, replace(plot, series=plot.series[1:]))
