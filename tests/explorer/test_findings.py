"""The chart and the sentence that each experiment opens on."""

from dataclasses import replace

import pytest
from printed import faults

from groundtree.engine import catalog
from groundtree.engine.experiments import read_outcome
from groundtree.engine.results.findings import Score
from groundtree.engine.workspaces import workspace
from groundtree.explorer.drawing.series import series_numbers
from groundtree.explorer.export import Figure
from groundtree.explorer.export.page import Page
from groundtree.explorer.views import view_of


def recorded(name):
    return read_outcome(catalog.experiment(name).recorded)


def chart_of(outcome):
    return next(iter(outcome.report.results.values()))


@pytest.mark.parametrize("name", catalog.experiments())
def test_a_finding_is_one_sentence_and_a_chart_that_fits_a_column(name, qapp):
    outcome = recorded(name)
    sentence = outcome.report.headline
    assert sentence != outcome.headline
    assert sentence.endswith(".")
    assert ". " not in sentence
    assert len(sentence) < 200
    assert outcome.results.keys() <= outcome.report.results.keys()
    assert faults(Page(Figure({name: chart_of(outcome)}, width="column"))) == []


@pytest.mark.parametrize("name", catalog.experiments())
def test_a_record_that_lacks_parts_still_opens(name):
    outcome = recorded(name)
    bare = replace(outcome, results={}, metrics={})
    assert bare.report.headline == outcome.headline
    for title, fields in outcome.results.items():
        for key in fields.keys() & {"rows", "series"}:
            for kept in (fields[key][:1], fields[key][1:], []):
                cut = replace(outcome, results=outcome.results | {title: fields | {key: kept}})
                assert title in cut.report.results


def test_the_sentence_follows_the_numbers():
    outcome = recorded("agent-curriculum")

    def sentence(led, direct):
        series = [
            {"name": name, "x": [5], "y": [y], "style": 0, "low": [y - 0.1], "high": [y + 0.1]}
            for name, y in (("curriculum", led), ("none", direct))
        ]
        curves = outcome.results["Learning curves"] | {"series": series}
        return replace(outcome, results={"Learning curves": curves}).report.headline

    assert sentence(0.8, 0.3).startswith("After 5,000 frames")
    assert "(80%) beats" in sentence(0.8, 0.3)
    assert "(30%) trails" in sentence(0.3, 0.8)
    assert "(60%) cannot be told from" in sentence(0.6, 0.5)


def test_scores_that_read_alike_have_no_order():
    assert Score("a", 0.501).sign(Score("b", 0.499)) == 0
    assert Score("a", 81).out_of(100).ends == pytest.approx((72.22, 87.49), abs=0.01)


def test_a_chart_can_be_a_panel_of_a_figure():
    title, chart = next(iter(recorded("listops").report.results.items()))
    *_, report = workspace.composing({"a": workspace.Panel(title, title, experiment="listops")})
    kept = workspace.Panel(title, title).keeping(chart)
    *_, again = workspace.composing({"a": kept})
    assert report.results == again.results == {"a": chart}


@pytest.mark.parametrize("name", ["sally-anne", "tom-qa", "tomi"])
def test_a_model_keeps_its_colour(name, qapp):
    colours = view_of(chart_of(recorded(name))).series
    assert colours == {model: series_numbers([model])[0] for model in colours}
    assert len(set(colours.values())) == 3
