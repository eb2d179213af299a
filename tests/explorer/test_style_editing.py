"""Editing a figure by pointing at its preview."""

from dataclasses import replace

import pytest
from pypdf import PdfReader
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from groundtree.engine import catalog
from groundtree.engine.experiments import read_outcome
from groundtree.engine.workspaces import workspace
from groundtree.explorer.cli.using import figure as figure_command
from groundtree.explorer.export import FigureStyle, export
from groundtree.explorer.shell.export_dialog import ExportDialog

SENTENCE = "The old man saw a dog."


def drawn(preview, letter="a"):
    return [part.text for part in preview.page.parts[letter] if part.kind == "text"]


def point(pointing, kind, name, letter="a", button=Qt.MouseButton.LeftButton):
    preview = pointing.preview
    part = next(p for p in preview.page.parts[letter] if (p.kind, p.name) == (kind, name))
    rect = preview.rect_of(part)
    at = rect.topRight() - QPoint(8, -8) if "axis" in kind else rect.center()
    QTest.mouseClick(preview, button, pos=at)


def choose(pointing, text):
    next(action for action in pointing.menu.actions() if action.text() == text).trigger()
    pointing.menu.hide()


def type_in(pointing, text, key=Qt.Key.Key_Return):
    assert pointing.field.isVisible()
    pointing.field.setText(text)
    QTest.keyClick(pointing.field, key)


@pytest.fixture
def window(shared_window, settle):
    shared_window.document.take(workspace.Workspace(), None)
    shared_window.labs.setCurrentRow(0)
    shared_window.lab.modes.setCurrentIndex(0)
    shared_window.lab.inspection.ask(text=SENTENCE)
    settle(shared_window.lab.inspection)
    return shared_window


def opened(window):
    window.lab.export()
    return next(each for each in window.findChildren(ExportDialog) if each.isVisible())


def test_a_tree_is_marked_in_the_dialog_and_the_workspace_keeps_it(window, settle, tmp_path):
    dialog = opened(window)
    pointing = dialog.pointing
    point(pointing, "node", "NP 1-3")
    choose(pointing, "Collapse into a triangle")
    point(pointing, "node", "NP 5-6")
    choose(pointing, "Draw an arrow from here")
    point(pointing, "node", "NP 1-3")
    dialog.style_controls.switches["tags"].click()
    assert "VBD" not in drawn(dialog.picture)
    dialog.style_controls.undo.click()
    assert "JJ" not in drawn(dialog.picture)  # it is inside the triangle
    assert "VBD" in drawn(dialog.picture) and dialog.style_controls.switches["tags"].isChecked()
    dialog.format.setCurrentIndex(dialog.format.findData(".tex"))
    assert "roof" in (source := dialog.source.toPlainText()) and r"\draw" in source
    dialog.reject()

    window.document.save(tmp_path / "w.groundtree", window.lab.inspect.main_result())
    figure_command(str(tmp_path / "w.groundtree"), [tmp_path / "a.tex"])
    assert (tmp_path / "a.tex").read_text() == source
    dialog = opened(window)
    assert "JJ" not in drawn(dialog.picture)
    dialog.reject()
    window.lab.inspection.ask(text="The old man left.")  # marks belong to their own sentence
    settle(window.lab.inspection)
    dialog = opened(window)
    assert "JJ" in drawn(dialog.picture)
    dialog.reject()


def test_the_composer_edits_texts_ranges_and_colours_with_undo(window, qtbot, tmp_path):
    window.add_to_figure(window.lab.inspect.panels[0])
    report = read_outcome(catalog.experiment("agreement").recorded).report
    name, plot = [(n, r) for n, r in report.results.items() if hasattr(r, "series")][-1]
    panel = workspace.Panel("Agreement", name, experiment="agreement").keeping(plot)
    figure = window.document.kept.figure
    window.document.set_figure(replace(figure, panels=(*figure.panels, panel)))
    (composer := window.composer).show()
    pointing, paper = composer.pointing, composer.paper

    point(pointing, "text", "accuracy", "b")
    type_in(pointing, "Never mind", Qt.Key.Key_Escape)
    assert composer.isVisible() and "accuracy" in drawn(paper, "b")
    point(pointing, "text", "accuracy", "b")
    type_in(pointing, "Share right")
    point(pointing, "text", "lstm-lm", "b")
    type_in(pointing, "LSTM")
    point(pointing, "series", "ngram", "b")
    choose(pointing, "Black")
    point(pointing, "y axis", "", "b")
    type_in(pointing, "2 to -1")
    assert "the lower one first" in composer.message.text()
    point(pointing, "y axis", "", "b")
    type_in(pointing, "−1 to 2")
    assert {"Share right", "LSTM", "−1"} <= set(drawn(paper, "b"))
    assert composer.composition.style == FigureStyle(
        names={"lstm-lm": "LSTM"}, colors={"ngram": "#000000"}
    )

    composer.panels.setCurrentRow(1)
    composer._move(-1)
    assert "Share right" in drawn(paper, "a")  # edits go with their panel
    composer.editor.save(tmp_path / "style.json")
    window.document.save(tmp_path / "w.groundtree")
    export(composer.figure(), tmp_path / "app.pdf")
    composer.style_controls.reset.click()
    window.document.save(tmp_path / "plain.groundtree")
    figure_command(str(tmp_path / "w.groundtree"), [tmp_path / "kept.pdf"])
    figure_command(
        str(tmp_path / "plain.groundtree"), [tmp_path / "file.pdf"], style=tmp_path / "style.json"
    )
    pages = (PdfReader(tmp_path / f"{name}.pdf").pages[0] for name in ("app", "kept", "file"))
    assert len({page.get_contents().get_data() for page in pages}) == 1

    for _ in range(6):
        composer.style_controls.undo.click()
    assert composer.composition.panels[1] == panel and composer.composition.style == FigureStyle()
    composer.style_controls.redo.click()
    assert "Share right" in drawn(paper, "b")
    composer.hide()
    window.document.take(workspace.Workspace(), None)
    assert not composer.style_controls.undo.isEnabled()
