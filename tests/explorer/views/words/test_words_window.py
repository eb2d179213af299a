"""The Words lab in the real window, and the general views that it brought."""

import numpy as np
import pytest
from pypdf import PdfReader
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QFileDialog

from groundtree.engine import catalog
from groundtree.engine.results.matrix import Matrix
from groundtree.explorer.drawing.canvas import Canvas
from groundtree.explorer.drawing.palette import LIGHT
from groundtree.explorer.export import Figure
from groundtree.explorer.export.files import export
from groundtree.explorer.shell.widgets import IconButton
from groundtree.explorer.views import view_of


@pytest.fixture
def words(shared_window, settle):
    def open_on(model, text, **options):
        shared_window.labs.setCurrentRow([lab.id for lab in catalog.labs()].index("words"))
        lab = shared_window.lab
        lab.modes.setCurrentIndex(0)
        lab.choose_model(model)
        lab.inspection.ask(text=text, options=options)
        settle(lab.inspection)
        assert not lab.inspection.problem
        return lab

    return open_on


@pytest.fixture(scope="module")
def large():
    values = np.random.default_rng(0).random((200, 500))
    return Matrix(tuple(f"w{n}" for n in range(200)), tuple(f"f{n}" for n in range(500)), values)


def test_following_a_word_and_taking_over(words, click):
    lab = words("word-learner", "word: dog")
    lab.inspection.seek(300)
    word = lab.inspection.results["alignment"].frame(300).rows[0]
    click(lab, "main", lambda spot: spot.link == ("word", word))
    assert lab.inspection.cursor.step == 300
    assert lab.inspection.results["meaning"].frame(300).series == (f"“{word}”", "gold")
    click(lab, "strip", lambda spot: "Take over" in spot.tip)
    assert (lab.inspection.cursor.step, lab.inspection.steps) == (301, 901)
    assert "dax" in lab.inspect.timeline.said.text()
    assert "at 301:" in lab.inspect.input.field.text()


def test_options_give_a_second_learner_and_open_a_file(words, settle, monkeypatch, tmp_path):
    lab = words("word-learner", "word: dog")
    form = lab.details.options
    assert form.changes() == {}
    form.editors["versus"].set_value("none")
    form.editors["beta"].set_value("500")
    form.edited.emit()
    settle(lab.inspection)
    assert lab.inspect.panels[0].tab.title == "Two learners"
    (path := tmp_path / "bad.all").write_text("dog:N furry:1\ncat:N")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(path), ""))
    form.findChild(IconButton).click()
    settle(lab.inspection)
    assert "bad.all:2:" in lab.inspection.problem


def test_picking_examples_in_the_taxonomy(words, click):
    lab = words("word-generalizer", "")
    for kind in ("dalmatian", "poodle", "terrier"):
        click(lab, "main", lambda spot, kind=kind: spot.link == ("subordinate", kind))
    assert lab.inspect.summary.text().startswith("3 basic")
    click(lab, "main", lambda spot: spot.link == ("offer", "Undo"))
    assert lab.inspect.input.field.text() == "dalmatian, poodle"


def test_walking_the_graph_and_clicking_a_histogram(words, click):
    lab = words("skip-gram", "dog", norms="child-like")
    click(lab, "main", lambda spot: spot.link == ("word", "cat"))
    assert lab.inspection.query.text == "cat"
    lab.inspect.panels[0].bar.setCurrentIndex(2)
    click(lab, "main", lambda spot: spot.action)
    first, second, _ = lab.inspection.query.text.split(", ")
    assert lab.inspect.slots["lower-side"].tab.result.rows[0].label == f"{first} → {second}"
    assert lab.inspect.panels[0].tab.title == "Triangle inequality"


def test_corpus_forgets_data_that_is_for_another_kind_of_model(words, qtbot):
    lab = words("word-learner", "word: dog", pairs=50)
    lab.modes.setCurrentIndex(1)
    lab.corpus.open("child-like")
    lab.choose_model("word-generalizer")
    qtbot.waitUntil(lambda: lab.corpus.job.is_over, timeout=60_000)
    assert lab.corpus.headline.text().startswith("Basic-level generalization: 0.333")


def test_a_large_matrix_paints_what_is_in_sight_with_the_right_numbers(qapp, large):
    (view := view_of(large)).layout(600, 400)
    image, seen = QImage(600, 400, QImage.Format.Format_RGB32), QRectF(3000, 1000, 600, 400)
    with QPainter(image) as painter:
        painter.translate(-seen.topLeft())
        view.paint(canvas := Canvas(painter, LIGHT, seen), 0)
    assert len(canvas.spots) < 1500
    spot = next(spot for spot in canvas.spots if spot.rect.contains(seen.center()))
    row, column = (int(label[1:]) for _, label in spot.link)
    assert f"{large.values[row, column]:.3f}" in spot.tip
    redness = image.pixelColor((spot.rect.center() - seen.topLeft()).toPoint()).redF()
    assert 1 - redness == pytest.approx(large.values[row, column], abs=0.06)


def test_a_large_matrix_exports_as_shapes_and_text(qapp, large, tmp_path):
    export(Figure({"matrix": large}), tmp_path / "a.pdf")
    (page,) = PdfReader(tmp_path / "a.pdf").pages
    assert "/XObject" not in page["/Resources"] or not page["/Resources"]["/XObject"]
    content = page.get_contents().get_data()
    assert content.count(b" re\n") + content.count(b"\nh\n") > 95_000
    assert content.count(b"BT\n") >= 700


def test_a_matrix_as_text_keeps_undefined_cells_empty():
    matrix = Matrix(("=a", "b"), ("x",), np.array([[-0.5], [np.nan]]), "word", "feature", "p")
    assert matrix.csv() == "word,feature,p\n'=a,x,-0.5\nb,x,\n"
    assert matrix.json()["values"] == [[-0.5], [None]]
