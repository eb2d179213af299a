"""The real window with its real worker processes, on the Parsing lab."""

import subprocess
import sys

import pytest
from pypdf import PdfReader
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLabel

from groundtree.engine.corpora import toy_english
from groundtree.engine.runs.folder import Run
from groundtree.explorer.drawing.canvas import Choose, Move
from groundtree.explorer.shell.export_dialog import ExportDialog
from groundtree.explorer.shell.input_bar import GoldDialog

SENTENCE = "She saw the man with a telescope."
GOLD = "(S (NP (PRP She))\n (VP (VP (VBD saw) (DT the)) (NN man)) (. .))"
LONG = {"timeout": 90_000}


@pytest.fixture
def lab(shared_window, settle):
    shared_window.labs.setCurrentRow(0)
    lab = shared_window.lab
    lab.modes.setCurrentIndex(0)
    lab.choose_model("rnng")
    lab.inspection.ask(text=SENTENCE, compare="", options={})
    for panel in lab.inspect.panels:
        panel.bar.setCurrentIndex(0)
    settle(lab.inspection)
    return lab


@pytest.fixture
def type_in(lab, qtbot, settle):
    def enter(text):
        lab.inspect.input.field.setText(text)
        qtbot.keyClick(lab.inspect.input.field, Qt.Key.Key_Return)
        settle(lab.inspection)

    return enter


def where(viewport, wanted):
    viewport.viewport().repaint()
    spot = next(spot for spot in viewport.spots if wanted(spot))
    return (viewport.origin() + spot.rect.center() * viewport.scale).toPoint()


def test_the_window_never_loads_torch():
    code = "import sys, groundtree.explorer.cli, groundtree.explorer.shell.launch; {}"
    code += "; sys.exit('torch' in sys.modules)"
    assert subprocess.call([sys.executable, "-P", "-c", code.format("pass")]) == 0
    assert subprocess.call([sys.executable, "-P", "-c", code.format("import torch")]) == 1


def test_keys_step_and_play_both_ways(lab, qtbot, type_in):
    type_in("We left.")
    viewport, cursor = lab.inspect.panels[0].viewport, lab.inspection.cursor
    end, whole = lab.inspection.steps, viewport.grab().toImage()
    qtbot.keyClick(viewport, Qt.Key.Key_Left)
    assert lab.inspect.timeline.count.text() == f"{end - 1} / {end}"
    assert viewport.grab().toImage() != whole
    qtbot.keyClick(viewport, Qt.Key.Key_Right)
    assert viewport.grab().toImage() == whole
    qtbot.keyClick(viewport, Qt.Key.Key_Space, Qt.KeyboardModifier.ShiftModifier)
    qtbot.waitUntil(lambda: cursor.step < end)
    qtbot.keyClick(viewport, Qt.Key.Key_Home)
    qtbot.keyClick(viewport, Qt.Key.Key_Space)
    qtbot.waitUntil(lambda: cursor.step > 0)
    assert lab.inspect.timeline.said.text().startswith("NT(")


def test_pointing_at_a_word_lights_it_everywhere_and_gives_its_numbers(lab, qtbot):
    lab.inspection.seek(2)
    tree, strip = (panel.viewport for panel in lab.inspect.panels[:2])
    before = strip.grab().toImage()
    qtbot.mouseMove(tree.viewport(), where(tree, lambda spot: spot.link == ("word", 1)))
    qtbot.waitUntil(lambda: "GEN(saw), p = " in lab.details.numbers.text())
    assert strip.grab().toImage() != before


def test_taking_over_and_handing_back(lab, qtbot, settle):
    own = lab.inspection.found.answer
    lab.inspection.seek(0)
    viewport = lab.inspect.slots["side"].viewport
    unlikely = where(viewport, lambda spot: isinstance(spot.action, Move) and spot.rect.top() > 30)
    qtbot.mouseClick(viewport.viewport(), Qt.MouseButton.LeftButton, pos=unlikely)
    settle(lab.inspection)
    (move,) = lab.inspection.query.moves
    assert lab.inspection.found.answer.startswith(f"({move[3:-1]} ")
    assert lab.inspection.cursor.step == 1

    lab.inspect.timeline.moves.aboutToShow.emit()
    refused = [a.text() for a in lab.inspect.timeline.moves.actions() if not a.isEnabled()]
    assert refused == ["Not REDUCE: the phrase just opened is still empty"]
    qtbot.mouseClick(lab.inspect.timeline.hand_back, Qt.MouseButton.LeftButton)
    settle(lab.inspection)
    assert lab.inspection.found.answer == own


def test_choosing_from_the_beam(lab, qtbot, settle):
    best, panel = lab.inspection.found.answer, lab.inspect.slots["side"]
    panel.bar.setCurrentIndex(1)
    second = where(panel.viewport, lambda spot: spot.action == Choose(1))
    qtbot.mouseClick(panel.viewport.viewport(), Qt.MouseButton.LeftButton, pos=second)
    settle(lab.inspection)
    assert lab.inspection.found.answer != best
    assert panel.tab.result.chosen == 1


def test_pasted_gold_and_a_second_model(lab, settle, type_in):
    lab.inspect.input.gold.click()
    dialog = lab.findChild(GoldDialog)
    dialog.editor.setPlainText(GOLD)
    dialog.use.click()
    settle(lab.inspection)
    main = lab.inspect.panels[0]
    assert (main.tab.title, lab.inspect.input.field.text()) == ("Against gold", "She saw the man .")
    assert {"missing", "crossing"} <= {entry.text for entry in main.view.key}
    assert "(evalb)" in main.view.caption
    type_in(SENTENCE)
    assert main.tab.title == "Tree"
    lab.comparisons.show_model("rnng-disc")
    lab.comparisons.activated.emit(lab.comparisons.currentIndex())
    settle(lab.inspection)
    assert main.tab.result.names == ("rnng", "rnng-disc")


@pytest.mark.parametrize(
    ("text", "message"), [("", "empty"), ("elephant " * 5000, "5,000 words")], ids=["empty", "long"]
)
def test_bad_sentences_get_a_message_and_the_app_carries_on(lab, type_in, text, message):
    type_in(text)
    assert message in lab.inspect.message.text()
    type_in("We <b>left</b>.")
    assert lab.inspect.message.isHidden()
    assert "<" in lab.inspection.results["tree"].tree.words


def test_a_killed_worker_is_reported_and_replaced(lab, settle, type_in):
    lab.inspection.ask(text="and the dog saw the cat " * 80)
    lab.engine.inspecting.lanes[0].worker.process.kill()
    settle(lab.inspection)
    assert "the engine process stopped" in lab.inspect.message.text()
    type_in("We left.")
    assert lab.inspection.found.summary.startswith("3 words")


def test_only_the_newest_question_is_answered(lab, settle):
    answers = []
    lab.inspection.answered.connect(note := lambda: answers.append(lab.inspection.found.text))
    for text in ("One.", "Two.", "Three."):
        lab.inspection.ask(text=text)
    settle(lab.inspection)
    lab.inspection.answered.disconnect(note)
    assert answers == ["Three."]


def test_a_truncated_model_gets_a_message(lab, shared_window, settle, tiny_run, tmp_path):
    for path in tiny_run.glob("*.*"):
        (tmp_path / path.name).write_bytes(
            path.read_bytes()[: 9000 if "weights" in path.name else None]
        )
    shared_window.open(str(tmp_path))
    settle(lab.inspection)
    assert "truncated" in lab.inspect.message.text()


def test_a_long_sentence_stays_readable_and_follows_the_timeline(lab, type_in):
    lab.choose_model("rnng-disc")
    type_in("the old man saw a dog in the park and " * 10)
    viewport = lab.inspect.panels[0].viewport
    assert viewport.scale * 13 > 11
    lab.inspection.seek(2)
    at_start = viewport.horizontalScrollBar().value()
    lab.inspection.seek(lab.inspection.steps - 15)
    assert viewport.horizontalScrollBar().value() != at_start


def test_exporting_a_page_a_step(lab, shared_window, qtbot, tmp_path):
    lab.export()
    dialog = lab.findChild(ExportDialog)
    dialog.boxes["Stack and buffer"].click()
    dialog.steps.setCurrentText("A page a step")
    dialog.width_box.setCurrentText("eight")
    assert not dialog.save.isEnabled()
    dialog.width_box.setCurrentText("slide")
    dialog.save_as(str(tmp_path / "steps.pdf"))
    qtbot.waitUntil(lambda: "Saved" in shared_window.jobs.idle.text(), **LONG)
    assert len(PdfReader(tmp_path / "steps.pdf").pages) == lab.inspection.steps + 1


def test_copying(lab):
    actions = {action.text(): action for action in lab.inspect.panels[0].context_menu().actions()}
    actions["Copy as brackets"].trigger()
    assert QApplication.clipboard().text().strip() == lab.inspection.found.answer


def test_a_corpus_is_sorted_worst_first_and_a_row_is_inspected(
    lab, shared_window, qtbot, settle, tmp_path
):
    trees = [tree.brackets() for tree in toy_english.generate(25, seed=1)]
    (tmp_path / "bank.mrg").write_text("\n".join([*trees, GOLD]))
    lab.choose_model("rnng-disc")
    shared_window.open(str(tmp_path / "bank.mrg"))
    page = lab.corpus
    qtbot.waitUntil(lambda: page.job.is_over, **LONG)
    assert "(evalb) on 26 sentences" in page.headline.text()
    scores = [row[1] for row in page.table.as_result().rows]
    assert scores == sorted(scores)
    assert [tab.title for tab in page.totals.tabs][:2] == ["By label", "By length"]
    qtbot.keyClicks(page.search, "SHE SAW")
    assert page.count.text() == "1 of 26 rows"
    page.table.selectRow(0)
    settle(lab.inspection)
    assert page.main.panel.tab.result.judgement.counts.f1 == page.table.as_result().rows[0][1]
    page.search.clear()

    page.predicted.setText(str(tmp_path / "bank.mrg"))
    page.score()
    qtbot.waitUntil(lambda: page.job.is_over, **LONG)
    assert page.headline.text().startswith("F1 100.0")
    (tmp_path / "bank.mrg").write_text(f"{GOLD}\n(S (NN a)")
    shared_window.open(str(tmp_path / "bank.mrg"))
    qtbot.waitUntil(lambda: page.job.is_over, **LONG)
    assert "bank.mrg:3:1" in page.message.text()


def test_training_draws_as_it_goes_and_can_be_stopped_and_resumed(
    lab, shared_window, qtbot, settle, tiny
):
    lab.modes.setCurrentIndex(2)
    page = lab.train
    page.form.show_fields(page.form.fields, tiny | {"steps": "many"})
    page.start.click()
    assert "steps cannot be 'many'" in page.message.text()
    page.form.show_fields(page.form.fields, tiny | {"steps": 5000, "snapshots": 40})
    page.start.click()
    qtbot.waitUntil(lambda: len(page.learned.snapshots) >= 2, **LONG)
    qtbot.waitUntil(lambda: page.jobs[page.run] in shared_window.jobs.rows)
    shared_window.jobs.rows[page.jobs[page.run]].cancel.click()
    qtbot.waitUntil(lambda: not page.jobs, **LONG)
    assert lab.models.currentData() == "rnng" and lab.models.findData(str(page.run.path)) > 0
    page.use.click()
    assert lab.models.currentData() == str(page.run.path)
    assert [plot.tab.title for plot in page.plots] == ["Loss", "F1"]
    settle(page.preview)
    latest = page.preview.found.summary
    page.slider.setValue(0)
    settle(page.preview)
    assert page.preview.found.summary != latest

    reached = Run(page.run.path).history()[-1]["step"]
    page.resume.click()
    qtbot.waitUntil(lambda: page.learned.history[-1]["step"] > reached, **LONG)
    assert "resuming after step" in page.notes.text.text()
    lab.engine.training.lanes[0].worker.process.kill()
    qtbot.waitUntil(lambda: "Resume goes on" in page.message.text(), **LONG)


def test_every_lab_opens_on_an_example_and_fits_a_small_screen(shared_window, settle):
    for position in range(shared_window.labs.count()):
        shared_window.labs.setCurrentRow(position)
        lab = shared_window.lab
        lab.modes.setCurrentIndex(0)
        lab.choose_model(lab.lab.models[0].id)
        settle(lab.inspection)
        assert lab.inspect.panels[0].view, lab.inspection.problem
        assert shared_window.size().toTuple() == (1280, 720)
        for label in (each for each in lab.findChildren(QLabel) if each.isVisible()):
            assert label.textFormat() == Qt.TextFormat.PlainText
            if type(label) is QLabel and not label.wordWrap():
                assert label.width() >= label.sizeHint().width(), label.text()


def test_themes(lab, shared_window):
    corner = {}
    for name in ("dark", "light"):
        shared_window.set_theme(name)
        corner[name] = lab.inspect.panels[0].grab().toImage().pixelColor(30, 60).lightness()
    assert corner["dark"] < 60 < 240 < corner["light"]
