"""Corpus with a second model, in the real window."""

from groundtree.engine import catalog


def test_corpus_scores_both_and_starts_with_their_disagreements(shared_window, qtbot):
    lab_of_parser = catalog.lab_of(catalog.specs()["semantic-parser"])
    shared_window.labs.setCurrentRow(catalog.labs().index(lab_of_parser))
    lab = shared_window.lab
    lab.choose_model("semantic-parser")
    lab.inspection.ask(compare="reading-policy", options={"orders": 40})
    lab.modes.setCurrentIndex(1)
    qtbot.waitUntil(lambda: lab.corpus.job.is_over, timeout=90_000)

    table = lab.corpus.table.as_result()
    names = [column.name for column in table.columns]
    assert len(table.rows) == 40
    lines = lab.corpus.headline.text().splitlines()
    for model, line in zip(("semantic-parser", "reading-policy"), lines, strict=True):
        right = sum(row[names.index(f"{model}: right")] for row in table.rows)
        assert line.startswith(f"{model}: {right / 40:.1%} right")
    gaps = [abs(row[names.index("difference")]) for row in table.rows]
    assert gaps[0] == max(gaps)
