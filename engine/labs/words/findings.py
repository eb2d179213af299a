"""What each of the lab's experiments found, in one chart and one sentence."""

from groundtree.engine.events import Report
from groundtree.engine.results import Points, Table
from groundtree.engine.results.findings import (
    Finding,
    chart,
    column,
    heights,
    part,
)

_COUNTS = "counts (baseline)"


def biases(report: Report) -> Finding:
    plot = part(report.results, title := "Frequency", Points)
    once, often = (heights(plot, plot.x_names[at], decimals=2) for at in (0, -1))
    biased = once.without("none")
    return Finding(
        f"Words heard once score {once['none']} without a bias and {biased.span} with one "
        f"({biased.highest.name} is highest); heard {plot.x_names[-1]} times, they score "
        f"{often['none']} without.",
        title,
        plot,
    )


def generalization(report: Report) -> Finding:
    plot = part(report.results, title := "Basic-level matches", Points)
    one, three = (heights(plot, name, decimals=2) for name in ("1 example", "3 subordinate"))
    model, adults, children = (
        f"from {one[name]} to {three[name]}"
        for name in ("equal γ⁰", "adults 2018", "children 2007")
    )
    verb = three["equal γ⁰"].word(one["equal γ⁰"], "raise", "lower", "take")
    return Finding(
        f"Three examples alike, in place of one, {verb} the model's generalization to the basic "
        f"level {model}; adults' goes {adults}, and children's {children}.",
        title,
        plot,
    )


def human_fit(report: Report) -> Finding:
    table = part(report.results, "Fit", Table)
    fitted, given = column(table, "RMSE, fitted", 3), column(table, "RMSE", 3)
    best, counts = fitted.without(_COUNTS).lowest, fitted[_COUNTS]
    order = best.word(
        counts, "further from people than", "closer to people than", "as close to people as"
    )
    series = {"fitted": fitted, "authors' parameters": given}
    return Finding(
        f"The best fitted learner, {best.name}, is {order} co-occurrence counts are "
        f"(RMSE {best} against {counts}).",
        "Distance from people",
        chart(series, "learner", "RMSE against people", f"Lower is better. {table.caption}."),
    )


def rollins(report: Report) -> Finding:
    table = part(report.results, "F-score", Table)
    series = {
        str(ranking): column(
            Table(table.columns, tuple(r for r in table.rows if r[1] == ranking)), "F"
        )
        for ranking in dict.fromkeys(row[1] for row in table.rows)
    }
    # The learner and its ranking were chosen on another corpus, so they need not be the best here.
    learner, f1 = str(report.metrics["learner"]), report.metrics["f1"]
    chosen = [scores for scores in series.values() if scores[learner].value == f1][-1]
    order = chosen[learner].versus(chosen[_COUNTS].called("co-occurrence counts"))
    return Finding(
        f"With everything chosen on another corpus, {order} in F-score.",
        "F-score by learner",
        chart(series, "learner", "F-score", "The legend says how links are ranked."),
    )


def associations(report: Report) -> Finding:
    table = part(report.results, "Asymmetry and triangles", Table)
    ratios = column(table, "median ratio")
    fit = column(part(report.results, "Association", Table), "Spearman")
    return Finding(
        f"People's associations are {ratios['people']} times as strong one way as the other, "
        f"the topic model's {ratios['lda']} times and skip-gram's {ratios['skip-gram']}; the "
        f"two models correlate {fit['lda']} and {fit['skip-gram']} with people.",
        "Asymmetry",
        chart(
            {"": ratios.only("people", *ratios)},
            "model",
            "stronger direction ÷ weaker",
            "The median over pairs that are associated both ways; 1 is symmetry.",
        ),
    )
