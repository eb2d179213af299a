"""The SG score of Hu et al. (2020), for each shipped language model and GPT-2."""

from collections.abc import Iterator
from dataclasses import replace

from groundtree.engine.events import Event, Listed, Report
from groundtree.engine.results import Table
from groundtree.engine.results.findings import Finding, chart, column, count, listed, part
from groundtree.engine.surprisal.options import SurprisalOptions
lazy from groundtree.engine.labs.syntax.experiments.gpt2 import GPT2, has_gpt2
lazy from groundtree.engine.surprisal.language import open_language_model
lazy from groundtree.engine.surprisal.scoring import SHIPPED, Scorer

_QUICK = SurprisalOptions(items=1, beam=10, word_beam=2)


def run(quick: bool) -> Iterator[Event]:
    first, *others = SHIPPED
    if not quick and (yield from has_gpt2()):
        others.append(GPT2)
    options = _QUICK if quick else SurprisalOptions()
    scorer = Scorer(first, open_language_model(first), options, "cpu", others)
    for event in scorer.evaluate("syntaxgym", seed=0):
        if isinstance(event, Report):
            yield replace(event, results={t: event.results[t] for t in ("Models", "By suite")})
        elif not isinstance(event, Listed):
            yield event


def finding(report: Report) -> Finding:
    scores = column(table := part(report.results, "Models", Table), title := "SG score")
    published = scores.containing("†")
    ours = scores.without(*published)
    shipped = listed(*(f"{score.name} {score}" for score in ours.without("gpt2").ranked))
    sentence = f"On {count(report.metrics, 'sg_suites')} suites, the SG scores are {shipped}"
    if "gpt2" in ours:
        theirs = f" (published: {published['GPT-2†']})" if "GPT-2†" in published else ""
        sentence += f"; GPT-2 gets {ours['gpt2']}{theirs}"
    # The first series only sets the order of the rows.
    ranked = scores.only(*(score.name for score in scores.ranked))
    plot = chart(
        {"": ranked, "here": ours, "published†": published}, "model", f"{title} %", table.caption
    )
    return Finding(f"{sentence}.", title, replace(plot, series=plot.series[1:]))
