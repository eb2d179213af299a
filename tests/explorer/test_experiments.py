"""Every experiment in the catalogue, as recorded. Each lab's own tests run its experiments."""

import json

import pytest
from pypdf import PdfReader

from groundtree import engine
from groundtree.engine import catalog
from groundtree.engine.results import Points, Series
from groundtree.engine.results.curves import Plot
from groundtree.explorer.cli import run
from groundtree.explorer.shell import experiments_page


@pytest.mark.parametrize("name", catalog.experiments())
def test_the_recorded_result_is_of_a_full_run_and_exports(name, tmp_path, capsys, qapp):
    assert run(["experiment", name, "--recorded", "-o", str(tmp_path)]) == 0
    saved = json.loads((tmp_path / "experiment.json").read_text(encoding="utf-8"))
    assert saved["command"] == f"groundtree experiment {name}"
    report = engine.experiment(name, recorded=True)
    assert capsys.readouterr().out.startswith(report.headline)
    figures = list(tmp_path.glob("*.pdf"))
    assert len(figures) == len(list(tmp_path.glob("*.csv"))) == len(report.results)
    assert all(PdfReader(figure).pages[0].extract_text() for figure in figures)


def test_the_app_shows_every_recorded_result(shared_window, monkeypatch, tmp_path):
    monkeypatch.setattr(experiments_page, "results_folder", lambda: tmp_path)
    for position, lab in enumerate(catalog.labs()):
        shared_window.labs.setCurrentRow(position)
        shared_window.lab.modes.setCurrentIndex(3)
        assert shared_window.lab.modes.count() == 3 + bool(lab.experiments)
        for index, experiment in enumerate(lab.experiments):
            (page := shared_window.lab.page).which.setCurrentIndex(index)
            report = engine.experiment(experiment.id, recorded=True)
            assert isinstance(page.panel.view.result, Plot)
            assert page.headline.text() == report.headline
            assert experiment.id in page.provenance.text()


def test_seeds_become_a_mean_in_a_band():
    series = Series.over_seeds("model", [0, 1], [[1, 4], [3, 8]], style=0)
    plot = Points("size", "score", (series,), x_names=("small", "large"))
    assert plot.csv().splitlines() == [
        "series,size,score,low,high",
        "model,small,2.0,1,3",
        "model,large,6.0,4,8",
    ]


def test_running_an_experiment_again_in_the_app(shared_window, data, qtbot, monkeypatch, tmp_path):
    monkeypatch.setattr(experiments_page, "results_folder", lambda: tmp_path)
    (tmp_path / "talk.cha").write_text("@Begin\n*MOT:\tlook at the dog .\n@End\n")
    shared_window.open(str(tmp_path / "talk.cha"))
    assert shared_window.lab.lab.id == "words"
    shared_window.lab.modes.setCurrentIndex(3)
    page = shared_window.lab.page
    page.which.setCurrentText(catalog.experiment("word-generalization").title)
    page.quick.click()
    qtbot.waitUntil(lambda: not page.jobs, timeout=90_000)
    assert page.version.currentText().endswith("-quick"), page.message.text()
    assert "word-generalization --quick" in page.provenance.text()
    again = engine.experiment("word-generalization", quick=True)
    assert page.panel.tab.result == next(iter(again.results.values()))
