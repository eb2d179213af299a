from dataclasses import dataclass
from typing import Annotated, Literal

import pytest
from msgspec import Meta
from PySide6.QtCore import QPoint, Qt

from groundtree.engine import catalog
from groundtree.engine.settings import build, fields
from groundtree.engine.training.timing import Pace
from groundtree.explorer.shell.details import Details
from groundtree.explorer.shell.form import Form
from groundtree.explorer.shell.jobs import Engine
from groundtree.explorer.shell.train_setup import TrainSetup

SPECS = catalog.specs()


@pytest.fixture
def options(qtbot):
    qtbot.addWidget(details := Details())

    def show(model, mode="Inspect", views=(), **values):
        details.show_options(SPECS[model], values, mode, views)
        return details.options

    return show


def type_in(qtbot, box, text):
    box.clear()
    qtbot.keyClicks(box, text + "\r")


def test_only_what_acts_is_shown(options):
    assert options("memn2n").on_show() == []
    assert options("memn2n", "Corpus").on_show() == ["stories", "plot", "characters"]
    assert options("rnng", views=["tree"]).on_show() == ["beam", "word_beam", "heads"]
    assert "protocol" in options("rnng", views=["gold"]).on_show()
    assert "beam" not in options("rnng-disc", samples=5).on_show()
    assert (options("spinn").on_show(), options("spinn-snli").on_show()) == ([], ["side"])


def test_rare_options_unfold_and_changed_ones_are_never_hidden(options):
    form = options("rnng", "Corpus")
    assert "skip_broken" not in form.on_show()
    form.more.click()
    assert "skip_broken" in form.on_show()
    form.more.click()
    form = options("rnng", max_length=20, slack=2.5)
    assert {"max_length", "slack"} <= set(form.on_show())
    assert form.changes() == {"max_length": "20", "slack": "2.5"}


def test_every_form_gives_back_its_defaults(qtbot):
    qtbot.addWidget(form := Form())
    for kind in {kind for spec in SPECS.values() for kind in (spec.options, spec.settings)}:
        form.show_fields(fields(kind), {})
        assert form.changes() == {}
        assert build(kind, {name: x for name, x in form.values().items() if x != ""}) == kind()


def test_a_number_has_its_unit_its_bounds_and_words_for_zero(qtbot, options):
    form = options("rnng", "Corpus")
    box = form.editors["max_length"]
    assert box.text() == "no limit"
    for typed, shown in (
        *(("1,200", "1,200 words"), ("many", "1,200 words"), ("1e9", "20,000 words")),
        *(("", "no limit"), ("1", "1 word")),
    ):
        type_in(qtbot, box, typed)
        assert box.text() == shown
    with qtbot.waitSignal(form.edited):
        qtbot.mouseClick(box, Qt.MouseButton.LeftButton, pos=QPoint(box.width() - 6, 3))
    assert form.changes() == {"max_length": "2"}


def test_a_number_may_be_left_as_trained(qtbot, options):
    form = options("word-learner")
    box = form.editors["epsilon"]
    assert box.text() == "as trained"
    type_in(qtbot, box, "0,1")
    qtbot.keyClick(box, Qt.Key.Key_Down)
    assert form.changes() == {"epsilon": "0.09"}
    type_in(qtbot, box, "")
    assert form.changes() == {}


def test_a_plug_in_needs_only_descriptions(qtbot):
    @dataclass(frozen=True)
    class Plain:
        top_k: Annotated[int, Meta(description="How many")] = 3
        pooling: Annotated[Literal["mean", "max-norm"], Meta(description="How")] = "mean"

    qtbot.addWidget(form := Form())
    form.show_fields(fields(Plain), {"pooling": "max-norm"})
    assert [form.editors[name].accessibleName() for name in form.on_show()] == ["Top k", "Pooling"]
    assert form.editors["pooling"].currentText() == "Max norm"
    form.editors["top_k"].step(1)
    assert build(Plain, form.changes()) == Plain(4, "max-norm")


@pytest.fixture
def setup(qtbot):
    def make(model):
        spec = SPECS[model]
        qtbot.addWidget(made := TrainSetup(catalog.lab_of(spec), spec, Engine()))
        made.show_model(spec, None)
        return made

    return make


def test_the_full_recipe_is_the_shipped_run(setup, tmp_path):
    (made := setup("memn2n")).choose_preset("full")
    spec, (sweep, _) = made.spec, made.sweep(tmp_path, is_new=True)
    assert build(spec.settings, sweep.values) == build(
        spec.settings, spec.shipped.record().settings
    )
    assert f"About {round(spec.shipped.history()[-1]['seconds'] / 60)} min" in made.estimate.text()
    made.form.editors["hops"].step(1)
    assert made.preset == ""


def test_absent_data_is_named_and_goes_with_its_recipe(setup, tmp_path, monkeypatch):
    monkeypatch.setenv("GROUNDTREE_DATA", str(tmp_path))
    (made := setup("colour-composer")).choose_preset("full")
    assert "needs xkcd_colors:train, which you can download" in made.estimate.text()
    made.choose_preset("default")
    assert made.data_names() == ["paints"]


def test_defaults_follow_the_data(setup):
    made = setup("memn2n")
    assert made.form.values()["restarts"] == "1"
    made.use_data("babi:1-train")
    assert (made.preset, made.form.values()["restarts"]) == ("default", "10")


def test_one_minute_chooses_the_steps_until_they_are_edited(setup):
    (made := setup("rnng")).choose_preset("minute")
    assert made.is_fitting
    made.stopwatch.paces[made._trial().key] = Pace(2, 0.1, 2, 40)
    made.stopwatch.timed.emit()
    assert (made.is_fitting, made.form.values()["steps"]) == (False, "400")
    assert "About 1 minute" in made.estimate.text()
    made.form.editors["steps"].step(1)
    assert (made.preset, made.form.values()["steps"]) == ("", "410")


def test_a_training_leaves_the_model_alone_until_asked(shared_window, qtbot):
    labs = [lab.id for lab in catalog.labs()]
    shared_window.labs.setCurrentRow(labs.index("words"))
    (lab := shared_window.lab).choose_model("word-generalizer")
    lab.modes.setCurrentIndex(2)
    (page := lab.train).setup.choose_preset("minute")
    assert not page.use.isVisible()
    page.start.click()
    qtbot.waitUntil(lambda: page.use.isVisible() and not page.jobs, timeout=60_000)
    assert lab.inspection.query.model == "word-generalizer"
    page.use.click()
    assert lab.inspection.query.model == str(page.run.path)
    assert not page.use.isVisible()
