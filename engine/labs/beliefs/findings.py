"""What each of the lab's experiments found, in one chart and one sentence."""

from groundtree.engine.events import Report
from groundtree.engine.results import Points, Table
from groundtree.engine.results.findings import (
    WILSON,
    Finding,
    Scores,
    chart,
    column,
    heights,
    part,
)

_MODELS = "belief-tracker", "memn2n", "multi-observer"


def sally_anne(report: Report) -> Finding:
    task, control = (
        part(report.results, t, Points) for t in ("Sally-Anne task", "Asked about Anne")
    )
    sally, anne = heights(task, "all three"), heights(control, "all three")
    apart = heights(task, "A→B + B→A")
    series = {
        model: Scores(
            {
                "trained on A→B + B→A": apart[model],
                "trained on all three": sally[model],
                "the same, asked about Anne": anne[model],
            }
        )
        for model in _MODELS
    }
    return Finding(
        f"Trained on the two halves alone, the models score {apart.span} on the Sally-Anne task; "
        f"trained on everything and asked about Anne, who stayed, they score {anne.span}.",
        "Sally, then Anne",
        chart(series, "", "accuracy %", "Mean, lowest and highest over the seeds.", Points),
    )


def babi(report: Report) -> Finding:
    table = part(report.results, "Errors", Table)
    ours, published = column(table, "error"), column(table, "published error")
    mean = ours.containing("mean of").highest
    tasks = ours.without(mean.name)
    solved, its_solved = (sum(s[task].value <= 5 for task in tasks) for s in (ours, published))
    caption = f"{table.caption.partition(' * ')[0]} The mean is of the tasks with a test file."
    return Finding(
        f"MemN2N solves {solved} of {len(tasks)} tasks to within 5% error, and the published one "
        f"{its_solved}; their mean errors on the test files are {mean} and {published[mean.name]}.",
        "Error by task",
        chart({"here": ours, "published": published}, "task", "error %", caption),
    )


def tom_qa(report: Report) -> Finding:
    plot = part(report.results, title := "Noise", Points)
    scores = {name: heights(plot, name, decimals=1) for name in plot.x_names}
    one, five = scores["One scenario"], scores["Five scenarios"]
    shift = max(
        abs(scores[test][model].value - scores[f"{test}, noise"][model].value)
        for test in ("One scenario", "Five scenarios")
        for model in one
    )
    return Finding(
        f"The models score {one.span} on stories of one scenario and {five.span} on those of "
        f"five; noise moves no score by more than {shift:.1f} points.",
        title,
        plot,
    )


def tomi(report: Report) -> Finding:
    table = part(report.results, "By question", Table)
    series = {model: column(table, model).out_of(column(table, "n")) for model in _MODELS}
    hardest = Scores({m: s["second order, tom"].called(m) for m, s in series.items()})
    first, second, third = hardest.ranked
    return Finding(
        f"On false beliefs of the second order, {first.versus(second)}, which "
        f"{second.word(third, 'beats', 'trails', 'cannot be told from')} {third.cited}.",
        "Accuracy by question",
        chart(series, "question", "accuracy %", f"{table.caption} {WILSON}"),
    )
