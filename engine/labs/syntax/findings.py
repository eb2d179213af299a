"""What each of the lab's experiments found, in one chart and one sentence."""

from groundtree.engine.events import Report
from groundtree.engine.results import Points, Table
from groundtree.engine.results.curves import Means
from groundtree.engine.results.findings import (
    Finding,
    Score,
    Scores,
    chart,
    column,
    count,
    heights,
    listed,
    part,
)


def perplexity(report: Report) -> Finding:
    table = part(report.results, "Perplexity", Table)
    texts = {text: column(table, text, 0) for text in ("GUM", "novel")}
    lecture = column(part(report.results, "The lecture's", Table), "Penn Treebank")
    clauses, series = [], dict[str, Scores]()
    for where, scores in zip(("on GUM", "on a novel"), texts.values(), strict=True):
        grammar, lstm = scores.containing("RNNG").lowest, scores.containing("LSTM").lowest
        word = grammar.word(lstm, "higher", "lower", "the same")
        clauses.append(f"{word} {where} ({grammar} against {lstm})")
    # Perplexities on different texts share no scale, but their ratios do.
    for text, scores in (texts | {"lecture†": lecture}).items():
        lstm = scores.containing("LSTM").lowest
        series[text] = Scores({n: Score(n, s.value / lstm.value) for n, s in scores.items()})
    return Finding(
        f"Beside the LSTM's, the RNNG's perplexity is {listed(*clauses)}; the 5-gram's are "
        f"{listed(*(str(scores.containing('5-gram').lowest) for scores in texts.values()))}.",
        "Relative perplexity",
        chart(
            series,
            "model",
            "perplexity ÷ the LSTM's",
            "Lower is better. A beam gives an upper bound. † On the Penn Treebank.",
        ),
    )


def agreement(report: Report) -> Finding:
    plot = part(report.results, title := "Four objectives", Means)
    none, most = (heights(plot, plot.x_names[at], is_rate=True) for at in (0, -1))
    taught, model = most["number prediction"], most["language model"]
    course = taught.word(none[taught.name], "rises", "falls", "goes")
    chance = model.word(Score("", 50), "above", "below", "not distinct from")
    return Finding(
        f"From no attractors to {plot.x_names[-1]}, an LSTM that is taught the verb's number "
        f"{course} from {none[taught.name]} to {taught}, and a language model goes from "
        f"{none[model.name]} to {model}, which is {chance} chance.",
        title,
        plot,
    )


def auxiliary_fronting(report: Report) -> Finding:
    plot = part(report.results, title := "The rule taken", Points)
    flat, tree = (heights(plot, name, is_rate=True) for name in ("sequential", "tree-structured"))
    return Finding(
        f"From data that fits both rules, a sequential network learns to move the main auxiliary "
        f"in {flat['moved the main']} of questions and the first in {flat['moved the first']}; a "
        f"tree-structured one moves the main in {tree['moved the main']}.",
        title,
        plot,
    )


def acceptability(report: Report) -> Finding:
    table = part(report.results, "Acceptability", Table)
    margin = 1.96 / count(report.metrics) ** 0.5  # of a correlation near zero
    ours = column(table, "Matthews").within(margin)
    small = ours.containing("small,")
    proxy = small.without(none := "small, no proxy task").highest
    proxy = proxy.called(f"{proxy.name.removeprefix('small, ')} fakes")
    slor = ours.containing("SLOR").highest
    shown = ours.only("the shipped model", *small, "bag of words", slor.name)
    return Finding(
        f"In Matthews correlation, learning from {proxy.versus(ours[none].called('no proxy task'))}"
        f", and {ours['the shipped model'].versus(slor.called('unsupervised SLOR'))}.",
        "Matthews correlation",
        chart(
            {"here": shown, "lecture†": column(table, "its Matthews†")},
            "model",
            "Matthews correlation",
            table.caption,
        ),
    )


def rated_sentences(report: Report) -> Finding:
    slides = [
        part(report.results, title, Table) for title in report.results if title != "The corpus"
    ]
    table = Table(slides[0].columns, tuple(row for slide in slides for row in slide.rows))
    ours, lecture = column(table, "rating"), column(table, "lecture")
    right, its_right = (
        sum((score.value > 0.5) != text.startswith("*") for text, score in ratings.items())
        for ratings in (ours, lecture)
    )
    seen = sum(row[-1] == "yes" for row in table.rows)
    series = {"here": ours.only(*(score.name for score in ours.ranked)), "lecture": lecture}
    return Finding(
        f"The model agrees with linguists on {right} of {len(ours)} sentences, and the lecture's "
        f"model on {its_right}; {seen} of them are in its training set.",
        "Ratings",
        chart(series, "sentence", "rating", slides[0].caption),
    )
