"""What each of the lab's experiments found, in one chart and one sentence."""

from groundtree.engine.events import Report
from groundtree.engine.results import Points, Table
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

_WITH_PARSES = "TreeLSTM on parser trees", "supervised syntax", "semi-supervised syntax"


def listops(report: Report) -> Finding:
    table = part(report.results, "ListOps", Table)
    ours = column(table, "accuracy").out_of(count(report.metrics))
    learner = ours.only("rl-spinn", "st-gumbel", "soft-chart").highest
    learner = learner.called("the best of the lectures' latent-tree learners")
    baseline = ours["lstm-encoder"].called("an LSTM with no trees")
    series = {"here": ours, "published": column(table, "published")}
    return Finding(
        f"Given no parses, beam-tree solves {ours['beam-tree']} of expressions; "
        f"{learner.versus(baseline)}.",
        "Accuracy by model",
        chart(series, "model", "accuracy %", f"{table.caption} {WILSON}"),
    )


def sentiment(report: Report) -> Finding:
    table = part(report.results, "Sentiment", Table)
    ours = column(table, "accuracy (dev)").within(column(table, "95% margin"))
    parsed, sequential = ours.only(*_WITH_PARSES).highest, ours.containing(" LSTM").highest
    order = parsed.called("the best that uses parses").versus(sequential.called("the best LSTM"))
    series = {"here (dev)": ours, "published (test)": column(table, "published (test)")}
    return Finding(
        f"The {len(ours)} methods score {ours.span}, and {order}.",
        "Accuracy by method",
        chart(series, "method", "accuracy %", f"{table.caption} Lines are 95% intervals."),
    )


def spinn_encoders(report: Report) -> Finding:
    table = part(report.results, "Accuracy", Table)
    # The error of so small a test set is larger than the spread of the seeds.
    ours, lecture = (
        column(table, "accuracy").out_of(count(report.metrics)),
        column(table, "lecture†"),
    )
    return Finding(
        f"After brief training, {ours['SPINN'].versus(ours['LSTM'].called('a plain LSTM'))}; "
        f"the lecture, with far more data, has {lecture['SPINN']} against {lecture['LSTM']}.",
        "Accuracy by encoder",
        chart(
            {"here": ours, "lecture†": lecture},
            "encoder",
            "accuracy %",
            f"The mean over seeds on {count(report.metrics):,} SNLI pairs. {WILSON} "
            "† On the test set, after sixty times as many pairs.",
        ),
    )


def red_flags(report: Report) -> Finding:
    plot, clauses = part(report.results, title := "Do the trees matter?", Points), []
    for task in plot.x_names:
        scores = heights(plot, task, decimals=1)
        parser, other = scores["parser"], scores.without("parser").highest
        verb = parser.word(other, "ahead", "behind", "too close to tell")
        clauses.append(f"{verb} on {task} ({parser} against {other})")
    return Finding(
        f"Against the best other trees, those of a parser are {listed(*clauses)}.", title, plot
    )


def latent_grammar(report: Report) -> Finding:
    table = part(report.results, "Against treebanks", Table)
    wsj = column(table, "WSJ F1").without("gold")
    restarts = column(part(report.results, "Self-F1", Table), "self-F1")
    learner = wsj.only("rl-spinn", "st-gumbel").highest
    order = learner.called("the better latent-tree learner").versus(
        wsj["random"].called("random trees"), "is above", "is below"
    )
    series = {
        "against the WSJ": wsj,
        "against GUM": column(table, "GUM F1"),
        "against other restarts": restarts,
    }
    return Finding(
        f"In F1 against the WSJ, {order}, and its restarts agree with "
        f"each other at {restarts[learner.name]} (random trees: {restarts['random']}).",
        "Agreement of trees",
        chart(series, "trees", "F1 %", table.caption),
    )
