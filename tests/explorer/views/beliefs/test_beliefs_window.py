"""The Beliefs lab in the real window."""

import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QTextCursor

from groundtree.engine import catalog
from groundtree.engine.labs.beliefs import LAB
from groundtree.engine.results.requests import Request

STORY, EXIT = LAB.models[0].examples[0].text, "Sally exited the kitchen.\n"


@pytest.fixture
def lab(shared_window, settle):
    shared_window.labs.setCurrentRow(catalog.labs().index(LAB))
    lab = shared_window.lab
    lab.modes.setCurrentIndex(0)
    lab.inspection.ask(text=STORY, compare="")
    settle(lab.inspection)
    return lab


@pytest.fixture
def click(lab, qtbot, settle):
    def on(wanted):
        viewport = lab.inspect.slots["main"].viewport
        viewport.viewport().repaint()
        spot = next(spot for spot in viewport.spots if wanted(spot))
        inside = spot.rect.topLeft() + QPointF(5, 5)  # the middle of a row may be its delete cross
        at = (viewport.origin() + inside * viewport.scale).toPoint()
        qtbot.mouseClick(viewport.viewport(), Qt.MouseButton.LeftButton, pos=at)
        settle(lab.inspection)

    return on


def pictures(lab):
    return [panel.viewport.grab().toImage() for panel in lab.inspect.slots.values()]


def test_deleting_the_exit_updates_every_panel(lab, qtbot, settle):
    lab.inspection.seek(4)
    found, before = lab.inspection.found, pictures(lab)
    assert (found.answer, found.gold) == ("pantry", "pantry")
    assert "pantry (false)" in found.results["minds"].text()
    cursor = lab.editor.field.textCursor()
    cursor.setPosition(STORY.index(EXIT))
    cursor.setPosition(STORY.index(EXIT) + len(EXIT), QTextCursor.MoveMode.KeepAnchor)
    lab.editor.field.setTextCursor(cursor)
    qtbot.keyClick(lab.editor.field, Qt.Key.Key_Delete)
    settle(lab.inspection)
    found = lab.inspection.found
    assert (found.answer, found.gold, lab.inspection.steps) == ("fridge", "fridge", 5)
    assert "(false)" not in found.results["minds"].text()
    lab.inspection.seek(4)
    assert all(old != new for old, new in zip(before, pictures(lab), strict=True))


def test_clicks_seek_ask_and_delete(lab, click):
    click(lambda spot: spot.link == ("sentence", 1))
    assert lab.inspect.timeline.said.text() == "Anne entered the kitchen."
    lab.inspection.seek(6)
    click(lambda spot: spot.tip.startswith("Where will Anne look"))
    assert lab.editor.field.toPlainText().endswith("Where will Anne look for the milk?")
    assert lab.inspection.found.answer == "fridge"
    click(lambda spot: spot.link == ("sentence", 4) and isinstance(spot.action, Request))
    assert "fridge" not in lab.editor.field.toPlainText()
    assert lab.inspection.found.answer == "pantry"


def test_two_models_stand_side_by_side_at_every_step(lab, settle):
    lab.inspection.ask(compare="multi-observer")
    settle(lab.inspection)
    for name in ("minds", "answer", "attention"):
        shown = [each.model for each in lab.inspection.results[name].models]
        assert shown == ["belief-tracker", "multi-observer"]
    seen = []
    for step in range(7):
        lab.inspection.seek(step)
        assert pictures(lab) not in seen
        seen.append(pictures(lab))


def test_a_row_of_the_corpus_is_inspected(lab, qtbot, settle):
    lab.inspection.ask(options={"stories": 20})
    lab.modes.setCurrentIndex(1)
    page = lab.page
    page.open("false-belief")
    qtbot.waitUntil(lambda: "on 20 questions" in page.headline.text(), timeout=60_000)
    page.table.chosen.emit(page.table.inputs[3])
    settle(lab.inspection)
    assert lab.inspection.results["answer"].right_by == "by the record"
