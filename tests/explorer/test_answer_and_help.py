"""The answer, refusals, undo, the list of models and Help, in the window with a scripted engine."""

import re
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from PySide6.QtCore import QSettings, Qt, QUrl
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication

from groundtree.engine import catalog
from groundtree.engine.events import Helpful, Inspected, Verdict
from groundtree.engine.results import Column, Table
from groundtree.engine.training.workers import Ended
from groundtree.explorer.drawing.canvas import Move
from groundtree.explorer.shell import keys, manual
from groundtree.explorer.shell.answer_bar import VerdictCard
from groundtree.explorer.shell.export_dialog import ExportDialog
from groundtree.explorer.shell.help_window import CITING, KEYS
from groundtree.explorer.shell.jobs import Pool
from groundtree.explorer.shell.menus import Menus
from groundtree.explorer.shell.model_box import RUNS, Entry, ModelBox
from groundtree.explorer.shell.window import Window

K, CTRL = Qt.Key, Qt.KeyboardModifier.ControlModifier


@pytest.fixture(scope="module")
def window(qapp, tmp_path_factory):
    """No worker starts: each test answers the jobs itself."""
    home = tmp_path_factory.mktemp("home")
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(home))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GROUNDTREE_HOME", str(home))
        patch.setattr(Pool, "submit", lambda _, job: job)
        Menus(window := Window())
        window.resize(1280, 720)
        window.show()
        yield window
        window.close()


@pytest.fixture
def enter(window, qtbot):
    def lab(name):
        window.labs.setCurrentRow([own.id for own in catalog.labs()].index(name))
        window.activateWindow()
        qtbot.waitUntil(window.isActiveWindow)
        window.lab.inspect.setFocus()
        answer(window.lab)
        return window.lab

    return lab


@pytest.fixture
def press(qtbot):
    def standard(name):
        key = QKeySequence(getattr(QKeySequence.StandardKey, name))[0]
        qtbot.keyClick(QApplication.focusWidget(), key.key(), key.keyboardModifiers())

    return standard


def table(text):
    return Table((Column("text"),), ((text,),))


def answer(lab, **more):
    inspection, text = lab.inspection, lab.inspection.query.text
    results = {view.name: table(text) for view in inspection.spec.views if not view.needs}
    inspection.job.receive(Inspected(results, "the summary", text, **more))
    inspection.job.receive(Ended("done"))
    QApplication.processEvents()


def refuse(lab, **helpful):
    lab.inspection.job.receive(Helpful(helpful))
    lab.inspection.job.receive(Ended("refused", "no such word"))
    QApplication.processEvents()


def submit(lab, qtbot, text):
    field = lab.inspect.input.field
    field.setFocus()
    field.selectAll()
    qtbot.keyClicks(field, text)
    qtbot.keyClick(field, K.Key_Return)


def test_each_status_has_a_word_and_a_shape(window, qtbot):
    qtbot.addWidget(card := VerdictCard())
    shapes = set()
    for status in ("right", "wrong", "unsure"):
        card.show_verdict(Verdict("4", status))
        card.resize(card.sizeHint())
        assert card.accessibleName().startswith(status.title())
        icon = card.grab().toImage()
        pixels = (icon.pixelColor(x, y) for x in range(10, 36) for y in range(8, 34))
        shapes.add(tuple(pixel.lightness() < 170 for pixel in pixels))
    assert len(shapes) == 3


def test_long_answers_of_two_models_fit_a_small_window(enter, window):
    lab = enter("beliefs")
    lab.inspection.ask(compare="memn2n")
    long = Verdict("<b>pantry</b> " * 40, "wrong", "because " * 40)
    answer(lab, verdict=Verdict("fridge", "right"), rival_verdict=long)
    bar = lab.inspect.answer
    assert window.size().toTuple() == (1280, 720) and bar.height() < 70
    assert bar.own.width() == bar.own.sizeHint().width()
    assert bar.rect().contains(bar.rival.geometry())
    assert bar.rival.accessibleName().startswith("Wrong · MemN2N")
    assert lab.comparisons.currentData() == "memn2n"


def test_a_refusal_keeps_the_last_result_but_never_uses_it(enter, window, qtbot):
    lab = enter("grounding")
    submit(lab, qtbot, "cats purr")
    answer(lab)
    main, grammar = lab.inspect.slots["main"], lab.inspection.spec.view("grammar")
    helping = lab.inspect.slots[grammar.slot]
    covered = helping.tab.title
    for text in ("cats zorp", "cats blick"):
        submit(lab, qtbot, text)
        refuse(lab, grammar=table("S -> NP VP"))
        assert main.view.result == table("cats purr") and not main.viewport.isEnabled()
        assert "“cats purr”" in lab.inspect.dimmed.text() and main.outdated.isVisible()
        assert helping.view.result == table("S -> NP VP") and helping.viewport.isEnabled()
        assert lab.inspect.input.field.hasFocus()

    window.add_to_figure(main)
    assert not window.document.kept.figure.panels and not lab.inspect.main_result()
    assert not main.context_menu().actions()
    lab.export()
    dialog = lab.findChild(ExportDialog)
    assert list(dialog.figure().panels.values()) == [table("S -> NP VP")]
    dialog.reject()

    submit(lab, qtbot, "dogs sleep")
    answer(lab)
    assert main.viewport.isEnabled() and lab.inspect.dimmed.isHidden()
    assert helping.tab.title == covered != grammar.title


def test_undo_goes_through_typing_moves_options_and_inputs(enter, press, qtbot):
    lab = enter("parsing")
    inspection, field = lab.inspection, lab.inspect.input.field
    queries = [inspection.query]
    for change in (
        lambda: submit(lab, qtbot, "We left."),
        lambda: inspection.act(Move(("NT(S)",))),
        lambda: inspection.ask(options={"beam": 7}),
        lambda: lab.choose_model("rnng-disc"),
    ):
        change()
        answer(lab)
        queries.append(inspection.query)
    field.setFocus()
    field.end(False)
    qtbot.keyClicks(field, "abc")
    press("Undo")
    assert (field.text(), inspection.query) == ("We left.", queries[-1])
    for query in reversed(queries[:-1]):
        press("Undo")
        assert (inspection.query, field.text()) == (query, query.text)
        assert lab.models.currentData() == inspection.spec.id == query.model
    lab.inspect.setFocus()
    press("Redo")
    press("Redo")
    assert inspection.query == queries[2]
    inspection.ask(text="Another.")
    press("Redo")
    assert inspection.query.text == "Another."


def test_an_option_is_undone_from_its_own_field(enter, press, qtbot):
    lab = enter("parsing")
    lab.inspection.ask(options={})
    box = lab.details.options.editors["beam"]
    before = box.text()
    box.setFocus()
    box.selectAll()
    qtbot.keyClicks(box, "12\r")
    assert str(lab.inspection.query.options["beam"]) == "12"
    press("Undo")
    assert (lab.inspection.query.options, box.text()) == ({}, before)


def test_a_run_of_typing_in_a_story_is_undone_at_once(enter, press, qtbot):
    lab = enter("beliefs")
    field, story = lab.editor.field, lab.inspection.query.text
    field.setFocus()
    qtbot.keyClick(field, K.Key_End, CTRL)
    qtbot.keyClicks(field, " Bob left.")
    lab.inspection.ask(text="An example.")
    press("Undo")
    assert field.toPlainText() == f"{story} Bob left."
    press("Undo")
    assert (field.toPlainText(), field.textCursor().position()) == (story, len(story))
    press("Redo")
    assert lab.inspection.query.text == f"{story} Bob left."


def test_models_stand_in_groups_and_keys_pass_the_headings(window, qtbot):
    rnng, other = catalog.specs()["rnng"], catalog.specs()["span-parser"]
    plug_in = replace(rnng, id="mine", title="", group="")
    qtbot.addWidget(box := ModelBox("Model", 9, map(Entry.shipped, (rnng, other, plug_in))))
    box.offer(Entry.run("/runs/a", "a", rnng))
    box.show_model("/runs/a")
    box.offer(Entry.shipped(replace(rnng, id="late")))
    assert (box.currentData(), box.itemText(box.currentIndex() - 1)) == ("/runs/a", RUNS)
    assert box.itemText(box.findData("mine")) == "mine"
    visited = []
    for _ in range(5):
        qtbot.keyClick(box, K.Key_Up)
        visited.append(box.currentData())
    assert visited == ["mine", "span-parser", "late", "rnng", "rnng"]


def test_every_link_of_the_manual_leads_somewhere(window):
    for page in manual.FOLDER.glob("*.md"):
        text = manual.html_of(page)
        assert "<a>" not in text and "&lt;!--" not in text, page
        for url in map(urlsplit, re.findall(r'href="(file:[^"]+#[^"]+)"', text)):
            target = Path(QUrl(url.geturl()).toLocalFile())
            assert unquote(url.fragment) in {own.anchor for own in manual.sections(target)}, page


def test_the_manual_opens_at_the_lab_and_is_searched(enter, window, press, qtbot):
    enter("words")
    press("HelpContents")
    shown = window.findChild(Menus).help
    assert shown.reader.toPlainText().startswith("Words")
    assert shown.listing.currentItem().text() == "Words"
    qtbot.keyClicks(shown.search, "Hand back\r")
    assert shown.place.fileName() == "app.md" and shown.reader.extraSelections()
    shown.go_back()
    assert shown.reader.toPlainText().startswith("Words")
    shown.search.clear()
    shown.hide()


def test_the_keys_and_citations_come_from_the_app(enter, window):
    viewport = enter("parsing").inspect.slots["main"].viewport
    shown = window.findChild(Menus).help
    shown.go(KEYS)
    listed = shown.reader.toPlainText().split()
    shortcuts = [action.shortcut() for action in window.findChildren(QAction)]
    assert {keys.shown(own) for own in shortcuts if not own.isEmpty()} <= set(listed)
    for name in (name for names in keys.IN_PANEL for name in names):
        viewport.viewport().repaint()
        viewport.mark, key = viewport.spots[0], QKeySequence(name)[0]
        viewport.keyPressEvent(
            event := QKeyEvent(QKeyEvent.Type.KeyPress, key.key(), key.keyboardModifiers())
        )
        assert event.isAccepted(), name

    shown.go(CITING)
    assert all(spec.citation in shown.reader.toPlainText() for spec in catalog.specs().values())
    shown.reader.anchorClicked.emit(QUrl("copy:memn2n"))
    assert QApplication.clipboard().text() == catalog.specs()["memn2n"].citation
