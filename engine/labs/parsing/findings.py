"""What each of the lab's experiments found, in one chart and one sentence."""

from groundtree.engine.events import Report
from groundtree.engine.results import Table
from groundtree.engine.results.findings import (
    Finding,
    chart,
    column,
    part,
)


def parsing(report: Report) -> Finding:
    table = part(report.results, "Parsing", Table)
    ours, lecture = column(table, "F1"), column(table, "lecture's F1†")
    reader, own_beam = ours["discriminative, beam search"], ours["generative, beam search"]
    reranker = ours.containing("reranking").highest
    agrees = reranker.sign(reader) == lecture[reranker.name].sign(lecture[reader.name])
    order = reranker.called("the generative parser").versus(reader.called("the discriminative one"))
    return Finding(
        f"In F1, {order} when it reranks that one's samples, {'as' if agrees else 'unlike'} in the "
        f"lecture; with its own beam it is {own_beam.word(reader, 'ahead', 'behind', 'level')} "
        f"({own_beam}).",
        "F1 by parser",
        chart({"here": ours, "lecture†": lecture}, "parser", "F1 %", table.caption),
    )
