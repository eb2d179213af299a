"""Workspaces, bookmarks, tours, the composed figure, and what a crash or a full disk leaves."""

import errno
import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from pypdf import PdfReader
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMessageBox

from groundtree import engine
from groundtree.engine.errors import InputError
from groundtree.engine.model import Query
from groundtree.engine.workspaces import workspace
from groundtree.engine.workspaces.workspace import Bookmark, Composition, Panel, Scene, Workspace
from groundtree.explorer.cli import run
from groundtree.explorer.export import Figure, export
from groundtree.explorer.export.figure import Placement
from groundtree.explorer.export.page import Page
from groundtree.explorer.shell.bookmarks import BookmarkDialog
from groundtree.explorer.shell.workspace_document import WorkspaceDocument

RELEASED = Path(__file__).resolve().parents[1] / "data" / "workspace-format-1.groundtree"
SUMS = Query("beam-tree", "[MAX 2 [SM 8 5 ] ]", moves=("3",), compare="tree-lstm")
SCENE = Scene("latent", SUMS, 2, ("pyramid", "trees"))


@pytest.fixture
def window(shared_window):
    shared_window.document.take(Workspace(), None)
    return shared_window


def words_in(path):
    return PdfReader(path).pages[0].extract_text()


def test_a_released_workspace_opens_whole(window, settle, tmp_path):
    opened = workspace.read(RELEASED)
    workspace.save(opened, again := tmp_path / "again.groundtree")
    old, new = (json.loads(path.read_text(encoding="utf-8")) for path in (RELEASED, again))
    assert [panel.pop("kept") for panel in new["figure"]["panels"]] == ["", "", ""]
    assert not any(own.pop("style") for own in (new["figure"], *new["figure"]["panels"]))
    assert (old | {"format": workspace.FORMAT}).items() <= new.items()
    window.open(str(RELEASED))
    assert "may have changed" in window.jobs.idle.text()
    settle(window.lab.inspection)
    assert replace(window.lab.scene(), splits=()) == opened.scenes[0]
    assert run(["figure", str(RELEASED), "-o", str(tmp_path / "a.pdf")]) == 0
    assert all(f"({letter})" in words_in(tmp_path / "a.pdf") for letter in "abc")


def test_a_folder_with_a_workspace_and_its_run_can_move(tiny_run, tmp_path, qapp):
    shutil.copytree(tiny_run, tmp_path / "here" / "run")
    scene = Scene("parsing", Query(str(tmp_path / "here" / "run"), "We left."))
    workspace.save(Workspace(scenes=(scene,)), tmp_path / "here" / "a.groundtree")
    moved = (tmp_path / "here").rename(tmp_path / "there")
    assert run(["figure", str(moved / "a.groundtree"), "-o", str(tmp_path / "a.mrg")]) == 0
    assert (tmp_path / "a.mrg").read_text() == engine.inspect(tiny_run, "We left.")[
        "tree"
    ].brackets()


def test_bookmarks_come_back_as_they_were_made(window, settle, qtbot, tmp_path):
    window.show_scene(SCENE)
    settle(window.lab.inspection)
    window.lab.inspect.slots["main"].grow.click()
    qtbot.wait(20)
    before = window.lab.inspect.slots["main"].viewport.grab().toImage()
    window.save(path := tmp_path / "class.groundtree")
    window.show_scene(Scene("parsing", Query("rnng", "We left.")))
    window.open(str(path))
    settle(window.lab.inspection)
    assert window.lab.inspect.slots["main"].viewport.grab().toImage() == before
    window.add_bookmark()
    dialog = window.findChild(BookmarkDialog)
    dialog.note.setPlainText("<b>Look</b>")
    dialog.accept()
    assert (window.bookmarks.note.text(), window.document.has_unsaved_work) == ("<b>Look</b>", True)
    window.open(str(path))
    window.findChild(QMessageBox).reject()
    assert window.document.kept.bookmarks[0].scene.grown == "main"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{"format": 1, "scenes": [{"lab"', "is damaged"),
        (b'{"format": 1, "scenes": [{"lab": 3}]}', r"scenes[0].lab"),
        (b'{"format": 99}', "newer Groundtree"),
        (b"{}", "states no format"),
        (b'{"a":' + b"[" * 10**6, "is damaged"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_damaged_workspace_changes_nothing(window, content, message, tmp_path):
    window.document.set_bookmarks(kept := (Bookmark("Mine", SCENE),))
    (path := tmp_path / "bad.groundtree").write_bytes(content)
    window.open(str(path))
    assert message in window.lab.page.message.text()
    assert (window.document.kept.bookmarks, path.read_bytes()) == (kept, content)


KILLED = """
import os, sys
from groundtree.engine.workspaces import workspace
from groundtree.explorer.drawing.application import headless_application
from groundtree.explorer.shell.workspace_document import WorkspaceDocument
from pathlib import Path
application = headless_application()
opened = workspace.read(Path(sys.argv[1]))
document = WorkspaceDocument(lambda: opened)
document.start_autosave()
document.take(opened, None)
document._timer.timeout.connect(lambda: document._autosaving.result() or os._exit(9))
document._timer.start(1)
application.exec()
"""


def test_a_crash_is_recovered_once_and_a_living_window_is_left_alone(tmp_path, monkeypatch, qapp):
    monkeypatch.setenv("GROUNDTREE_HOME", str(tmp_path))
    assert subprocess.call([sys.executable, "-P", "-c", KILLED, RELEASED]) == 9
    first, second, third = (WorkspaceDocument(Workspace) for _ in range(3))
    assert (first.start_autosave(), second.start_autosave()) == (
        replace(workspace.read(RELEASED), format=workspace.FORMAT),
        None,
    )
    first.close()
    second.close()
    assert third.start_autosave() is None
    third.close()


def test_unsaved_bookmarks_come_back_after_quitting(tmp_path, monkeypatch, qapp):
    monkeypatch.setenv("GROUNDTREE_HOME", str(tmp_path))
    first, second = WorkspaceDocument(Workspace), WorkspaceDocument(Workspace)
    first.start_autosave()
    first.set_bookmarks(kept := (Bookmark("Mine", SCENE),))
    first.close()
    second.take(second.start_autosave(), None)
    assert (second.kept.bookmarks, second.has_unsaved_work) == (kept, True)
    second.close()


def test_a_full_disk_spoils_no_figure_workspace_or_run(tiny_run, tmp_path, monkeypatch, qapp):
    shutil.copytree(tiny_run, folder := tmp_path / "run")
    figure = Figure({"Tree": engine.inspect(folder, "We left.")["tree"]})
    writes = (
        lambda: export(figure, tmp_path / "a.pdf"),
        lambda: workspace.save(Workspace(), tmp_path / "a.groundtree"),
        lambda: engine.train("rnng", folder, steps=14),
    )
    for write in writes:
        write()
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    for write in writes:
        with pytest.raises(OSError, match="No space"):
            write()
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before


def test_the_composer_and_the_command_make_the_same_figure(window, settle, qtbot, tmp_path):
    for scene in (SCENE, Scene("parsing", Query("rnng", "We left."), views=("tree",))):
        window.show_scene(scene)
        settle(window.lab.inspection)
        menu = window.lab.inspect.slots["main"].context_menu()
        next(action for action in menu.actions() if "Add" in action.text()).trigger()
    (composer := window.composer).show()
    qtbot.waitUntil(composer.save.isEnabled, timeout=60_000)
    stacked = composer.paper.page.size
    composer.panels.setCurrentRow(1)
    composer.beside.click()
    qtbot.keyClicks(composer.title, " of it")
    assert composer.paper.page.size.height() < stacked.height()
    composer.save_as(tmp_path / "app.png")
    qtbot.waitUntil(lambda: "Saved" in composer.message.text(), timeout=60_000)
    composer.hide()
    window.save(saved := tmp_path / "paper.groundtree")
    assert workspace.read(saved).figure.panels[0].step == 2
    assert run(["figure", str(saved), "-o", str(tmp_path / "command.png")]) == 0
    assert (tmp_path / "app.png").read_bytes() == (tmp_path / "command.png").read_bytes()


def test_panels_move_apart_before_text_gets_too_small(qapp):
    tree = engine.inspect("rnng", "She saw the man with a telescope.")["tree"]
    placements = Placement("One"), Placement("Two", beside=True)
    figure = Figure({"a": tree, "b": tree}, width="column", placements=placements)
    assert len(Page(replace(figure, least_text=7)).rows) == 1  # sideways, they fit
    figure = replace(figure, style={"tree": {"layout": "aligned"}})
    assert [len(Page(replace(figure, least_text=least)).rows) for least in (0, 6)] == [1, 2]
    with pytest.raises(InputError, match=r"\(a\) One would have text of .* under the least of 12"):
        Page(replace(figure, least_text=12))


def test_a_panel_that_cannot_be_made_is_named(tmp_path, capsys, qapp):
    panels = Panel("Fine", "tree", SUMS), Panel("Gone", "tree", Query("./absent", "7"))
    workspace.save(Workspace(figure=Composition(panels)), path := tmp_path / "a.groundtree")
    assert run(["figure", str(path), "-o", str(tmp_path / "a.pdf")]) == 2
    assert "panel (b): " in capsys.readouterr().err


def test_an_export_asks_before_it_replaces_a_file(window, qtbot, tmp_path):
    (path := tmp_path / "old.groundtree").write_text("mine")
    window.save(None)
    dialog = window.findChild(QFileDialog)
    qtbot.wait(20)

    def press(answer):
        next(b for b in QApplication.activeModalWidget().buttons() if answer in b.text()).click()

    for answer in ("No", "Yes"):
        assert path.read_text() == "mine"
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path.with_suffix("")))
        QTimer.singleShot(20, lambda answer=answer: press(answer))
        dialog.accept()
    assert path.read_text().startswith("{")


@pytest.mark.parametrize("tour", sorted(workspace.TOURS.glob("*")), ids=lambda path: path.stem)
def test_a_tour_can_be_presented(window, tour, settle, qtbot):
    window.open(str(tour))
    window.presenting.toggle()
    try:
        for bookmark in window.document.kept.bookmarks:
            settle(window.lab.inspection)
            scene = window.lab.scene()
            assert window.lab.inspection.found, window.lab.inspection.problem
            assert "no longer" not in window.lab.inspect.notes.text()
            assert (scene.query, window.bookmarks.note.text()) == (
                bookmark.scene.query,
                bookmark.note,
            )
            assert (
                set(bookmark.scene.views) <= set(scene.views) & window.lab.inspection.results.keys()
            )
            assert window.bookmarks.note.font().pixelSize() == 18
            window.bookmarks.step(1)
    finally:
        qtbot.keyClick(window, Qt.Key.Key_Escape)
    assert (window.sidebar.isVisible(), window.document.path) == (True, None)
    left = window.document.workspace
    window.replace_workspace(Workspace(), None)
    assert not window.bookmarks.isVisible()
    window.show_workspace(left, None)
    assert window.bookmarks.note.text() == left.bookmarks[-1].note


def test_results_draw_themselves_in_a_notebook(qapp):
    results = engine.inspect("tree-lstm", "[MAX 1 2 ]")
    assert results._repr_mimebundle_()["text/html"].count("<img") == len(results)
    assert results["tree"]._repr_mimebundle_()["text/plain"] == "( ( ( [MAX 1 ) 2 ) ] )"
