"""What each of the lab's experiments found, in one chart and one sentence."""

from groundtree.engine.events import Report
from groundtree.engine.results import Curves, Points, Table
from groundtree.engine.results.findings import (
    WILSON,
    Finding,
    chart,
    column,
    count,
    heights,
    listed,
    part,
)

_PARSER, _POLICY = "semantic-parser", "reading-policy"


def supervision(report: Report) -> Finding:
    plot = part(report.results, title := "Learning", Curves)
    last = heights(plot, plot.series[0].x[-1], is_rate=True, decimals=1)
    answers, forms = last["answers"], last["forms"]
    verdict = answers.word(forms, "answers lead", "forms lead", "the order cannot be told")
    return Finding(
        f"Taught by answers alone, the parser gets {answers} of questions right, against {forms} "
        f"when taught by logical forms; across the folds, {verdict}.",
        title,
        plot,
    )


def perception(report: Report) -> Finding:
    plot = part(report.results, title := "Rendered scenes", Points)
    table = part(report.results, "Published data", Table)
    weak, full = (column(table, name).out_of(column(table, "n")) for name in ("weak", "full"))
    clauses = []
    for size in dict.fromkeys((plot.x_names[0], plot.x_names[-1])):
        scores = heights(plot, size, is_rate=True)
        clauses.append(f"{scores['weak']} against {scores['full']} after {int(size):,} scenes")
    differing = [data for data in weak if weak[data].sign(full[data])]
    published = f"differ on {listed(*differing)}" if differing else "cannot be told apart"
    return Finding(
        f"Denotations alone (weak) against labels (full) give {listed(*clauses)}; on the "
        f"published data they {published}.",
        title,
        plot,
    )


def colours(report: Report) -> Finding:
    error = column(part(report.results, "Error", Table), "mean ΔE", 1)
    functions, added = error["functions"], error["additive"]
    return Finding(
        f"On unseen names, modifiers as functions miss the colour by a mean ΔE of {functions}, "
        f"{functions.word(added, 'more than', 'less than', 'the same as')} added vectors ({added}"
        f"); the last word alone misses by {error['last word alone']}.",
        "Distribution",
        part(report.results, "Distribution", Curves),
    )


def probes(report: Report) -> Finding:
    table = part(report.results, "Probes", Table)
    each = count(report.metrics) / len(table.rows)
    parser, policy = (column(table, model, 0).out_of(each) for model in (_PARSER, _POLICY))
    clauses = [
        f"{name} on {listed(*(f'“{kind}”' for kind in kinds))}"
        for name, sign in (("the parser is ahead", 1), ("the policy is ahead", -1))
        if (kinds := [kind for kind in parser if parser[kind].sign(policy[kind]) == sign])
    ]
    level = sum(not parser[kind].sign(policy[kind]) for kind in parser)
    clauses += [f"on {level} they cannot be told apart"] if level else []
    unseen = [str(kind) for kind, is_trained, *_ in table.rows if is_trained == "no"]
    caption = f"{table.caption}. {WILSON} Not trained on: {', '.join(unseen)}."
    return Finding(
        f"Of {len(parser)} kinds of order, {'; '.join(clauses)}.",
        "By kind of order",
        chart({_PARSER: parser, _POLICY: policy}, "kind of order", "right outcomes %", caption),
    )


def routes(report: Report) -> Finding:
    table = part(report.results, "Accuracy", Table)
    sentences = column(table, "all").out_of(count(report.metrics))
    order = sentences[_PARSER].called("the parser").versus(sentences[_POLICY].called("the policy"))
    paragraphs = column(table, "paragraphs")
    return Finding(
        f"In sentences followed on a new map, {order}; of whole paragraphs they follow "
        f"{paragraphs[_PARSER]} and {paragraphs[_POLICY]}.",
        "By map",
        part(report.results, "By map", Points),
    )
