"""What a student and a lecturer do on their first day, from start to end in the real window."""

import csv
import shutil
import subprocess
import sys

import pytest
from pypdf import PdfReader
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog, QMessageBox

from groundtree.engine import catalog
from groundtree.engine.corpora import published
from groundtree.engine.model import Query
from groundtree.engine.training.groups import is_training
from groundtree.engine.workspaces.workspace import Scene, Workspace
from groundtree.explorer.cli import run
from groundtree.explorer.shell import data_dialog
from groundtree.explorer.shell.bookmarks import BookmarkDialog
from groundtree.explorer.shell.export_dialog import ExportDialog
from groundtree.explorer.shell.jobs import Engine

LONG = {"timeout": 120_000}
GOLD = "(S (NP (PRP We)) (VP (VBD saw) (NP (NP (DT the) (NN man)) (PP (IN of) (NN straw)))))"


@pytest.fixture
def window(shared_window):
    shared_window.document.take(Workspace(), None)
    return shared_window


@pytest.fixture
def ask(window, qtbot, settle):
    def typed(lab, model, text):
        window.show_scene(Scene(lab, Query(model, "")))
        page = window.lab
        if page.editor:
            page.editor.field.setPlainText(text)
        else:
            page.inspect.input.field.setText(text)
            qtbot.keyClick(page.inspect.input.field, Qt.Key.Key_Return)
        settle(page.inspection)
        assert page.inspection.found, page.inspection.problem
        return page

    return typed


@pytest.fixture
def export(qtbot):
    def through_the_dialog(page, path, **boxes):
        page.exporting.emit(page.panels[0])
        dialog = next(each for each in page.findChildren(ExportDialog) if each.isVisible())
        dialog.format.setCurrentIndex(dialog.format.findData(path.suffix))
        for name, choice in boxes.items():
            getattr(dialog, name).setCurrentText(choice)
        dialog.save_as(path)
        qtbot.waitUntil(path.exists, **LONG)
        return path

    return through_the_dialog


@pytest.fixture
def opened(window, qtbot, tmp_path):
    def as_if_dropped(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        window.open(str(tmp_path / name))
        qtbot.waitUntil(lambda: window.lab.corpus.job.is_over, **LONG)
        return window.lab

    return as_if_dropped


def test_1_launch_shows_a_parse(window, settle, qtbot):
    settle(window.lab.inspection)
    assert window.lab.inspect.panels[0].tab.result.tree.spans
    qtbot.waitUntil(lambda: window.jobs.device.text().startswith("Device: "), **LONG)


def test_2_the_class_chooses_a_move(ask, export, qtbot, settle, tmp_path):
    lab = ask("parsing", "rnng", "The wugs left.")
    assert "unknown: wugs" in lab.inspect.summary.text()
    for key in (Qt.Key.Key_Home, Qt.Key.Key_Right, Qt.Key.Key_Right, Qt.Key.Key_Left):
        qtbot.keyClick(lab.inspect.panels[0].viewport, key)
    (menu := lab.inspect.timeline.moves).aboutToShow.emit()
    assert any("Not REDUCE: " in action.text() for action in menu.actions())
    next(action for action in menu.actions() if action.text().startswith("NT(VP)")).trigger()
    settle(lab.inspection)
    assert lab.inspection.results["stack"].stack_text(2).endswith("| (VP")
    pages = PdfReader(export(lab.inspect, tmp_path / "steps.pdf", steps="A page a step")).pages
    assert (len(pages), len({tuple(p.mediabox) for p in pages})) == (lab.inspection.steps + 1, 1)


def test_3_agreement_stimuli_by_attractor_count(window, opened, capsys, tmp_path, qtbot):
    frames = "The keys {} here.", "The keys to the door {} here."
    rows = [
        f"{item};{condition};{item - 1};{frame.format(verb)}"
        for item, frame in enumerate(frames, 1)
        for condition, verb in (("grammatical", "are"), ("ungrammatical", "is"))
    ]
    window.labs.setCurrentRow(0)
    lab = opened("stimuli.csv", "\n".join(["Item;Condition;attractors;Sentence", *rows]))
    assert lab.lab.id == "syntax"
    lab.inspection.ask(options={"beside": "rnng", "by": "attractors"})
    qtbot.waitUntil(lambda: lab.corpus.job.is_over, **LONG)
    assert any(
        "rnng" in tab.result.csv() and "attractors" in tab.result.csv()
        for tab in lab.corpus.totals.tabs
    )
    lab.inspection.ask(options={})
    assert run(["predict", "lstm-lm", str(tmp_path / "stimuli.csv"), "--set", "beside=rnng"]) == 0
    words = list(csv.DictReader(capsys.readouterr().out.splitlines()))
    assert {"item", "condition", "attractors", "word", "surprisal", "beam"} <= words[0].keys()
    assert all(float(row["surprisal"]) > 0 for row in words)


def test_4_own_gold_trees_and_another_parser_s(ask, opened, qtbot, tmp_path):
    ask("latent", "beam-tree", "7")
    flat = GOLD.replace("(NP (NP (DT the) (NN man))", "(NP (DT the) (NN man)")
    (tmp_path / "theirs.mrg").write_text(f"{GOLD}\n{flat}\n")
    page = opened("gold.mrg", f"{GOLD}\n{GOLD}\n").corpus
    page.predicted.setText(str(tmp_path / "theirs.mrg"))
    page.score()
    qtbot.waitUntil(lambda: page.job.is_over, **LONG)
    assert "(evalb)" in page.headline.text()
    assert [row[0] for row in page.table.as_result().rows] == [2, 1]
    assert "Averages" in [tab.title for tab in page.totals.tabs]
    qtbot.keyClicks(page.pattern, "NP < PP\r")
    qtbot.waitUntil(lambda: page.job.is_over, **LONG)
    assert [row[2] for row in page.table.as_result().rows] == ["the man of straw"] * 2
    assert "gold.mrg:2:" in opened("gold.mrg", f"{GOLD}\n{GOLD[:-1]}\n").corpus.message.text()


def test_5_two_learners_on_five_seeds(window, ask, export, qtbot, tmp_path, monkeypatch):
    small = {"steps": 6, "size": 8, "batch_size": 8, "dev_size": 5, "snapshots": 1, "seeds": 5}
    for model in ("rl-spinn", "st-gumbel"):
        lab = ask("latent", model, "[MAX 1 2 ]")
        lab.modes.setCurrentIndex(2)
        (page := lab.train).form.show_fields(page.form.fields, small)
        page.start.click()
        assert len(page.jobs) == 5
        qtbot.waitUntil(lambda page=page: not page.jobs, **LONG)
    (browser := window.runs).show()
    browser.list.selectAll()
    (data := tmp_path / "sums.tsv").write_text("2\t[MAX 1 [MIN 2 3 ] ]\n1\t[SM 5 6 ]\n")
    browser.data.setText(str(data))
    browser.buttons["Compare"].click()
    qtbot.waitUntil(lambda: browser.job.is_over, **LONG)
    table = export(browser.page, tmp_path / "table.tex").read_text()
    assert all(heading in table for heading in ("accuracy", "self F1", "& F1", "depth"))
    assert table.count(" & 5 & ") == 2

    browser.list.select([True, False])
    browser.buttons["Rename"].click()
    (dialog := browser.findChild(QInputDialog)).setTextValue("reinforce")
    dialog.accept()
    (browser.groups[0].runs[1].path / "metrics.jsonl").unlink()
    browser.groups[0].runs[1].checkpoint.unlink()
    browser.groups[0].runs[1].weights(6).unlink()
    browser.groups[0].runs[1].weights().unlink()
    browser.refresh()
    assert browser.groups[0].row()[:4] == ("reinforce", "rl-spinn", 5, "stopped, 4 of 5 done")
    browser.list.select([True, False])
    browser.buttons["Resume"].click()
    qtbot.waitUntil(lambda: browser.groups[0].state == "finished", **LONG)
    qtbot.waitUntil(lambda: not any(map(is_training, browser.groups[0].runs)), **LONG)
    browser.buttons["Delete"].click()
    browser.findChild(QMessageBox).reject()
    assert (doomed := browser.groups[0].path).exists()
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))  # where Linux keeps its rubbish bin
    qtbot.wait(10)
    browser.buttons["Delete"].click()
    next(b for b in browser.findChild(QMessageBox).buttons() if b.text() == "Delete").click()
    if sys.platform == "linux":
        assert (tmp_path / "Trash" / "files" / doomed.name / "seed-5").is_dir()
    assert (doomed.exists(), len(browser.groups)) == (False, 1)
    browser.hide()


def test_5_on_a_cluster(ask, qtbot, cluster):
    (lab := ask("beliefs", "memn2n", "Ann went to the hall.\nWhere is Ann?")).modes.setCurrentIndex(
        2
    )
    small = {"steps": 4, "stories": 20, "seeds": 2, "cluster": cluster.scheduler_address}
    (page := lab.train).form.show_fields(page.form.fields, small)
    page.start.click()
    qtbot.waitUntil(lambda: not page.jobs, **LONG)
    assert len(list(page.run.path.parent.glob("seed-*/weights.safetensors"))) == 2
    assert page.run.history()[-1]["step"] == 4


def test_a_data_set_is_downloaded_from_the_dialog(qtbot, offered, monkeypatch, tmp_path):
    for module in (data_dialog, published):
        monkeypatch.setattr(module, "published", lambda: {"sst": offered("/a.zip")})
    engine = Engine()
    qtbot.addWidget(dialog := data_dialog.DataDialog(None, engine.downloads))
    dialog.show()
    dialog.download.click()
    qtbot.waitUntil(lambda: not engine.downloads.jobs, **LONG)
    engine.close()
    assert (tmp_path / "sst" / "dev.txt").exists(), dialog.message.text()
    assert not dialog.download.isEnabled()


def test_5_stop_cancels_every_seed(ask, qtbot):
    (lab := ask("latent", "st-gumbel", "7")).modes.setCurrentIndex(2)
    (page := lab.train).form.show_fields(page.form.fields, {"steps": 10**6, "size": 8, "seeds": 3})
    qtbot.wait(1000)  # runs are named by the second
    page.start.click()
    qtbot.waitUntil(lambda: page.jobs[page.run].progress.done > 0, **LONG)
    page.stop.click()
    qtbot.waitUntil(lambda: not page.jobs, **LONG)
    assert page.run.checkpoint.exists()


def test_6_learned_and_gold_trees_for_a_paper(window, ask, tmp_path):
    lab = ask("latent", "beam-tree", "[MAX 1 5 [MIN 9 2 5 ] ]")
    lab.inspect.panels[0].bar.setCurrentIndex(1)
    window.add_to_figure(lab.inspect.panels[0])
    window.composer.show()
    window.composer.width_box.setCurrentText("column")
    window.composer.hide()
    window.save(saved := tmp_path / "paper.groundtree")
    assert (
        run(["figure", str(saved), "-o", str(tmp_path / "a.pdf"), "-o", str(tmp_path / "b.tex")])
        == 0
    )
    assert PdfReader(tmp_path / "a.pdf").pages[0].mediabox.width == round(7.7 / 2.54 * 72)
    assert (tmp_path / "b.tex").read_text().count(r"\begin{forest}") == 2
    if shutil.which("kpsewhich") and subprocess.call(["kpsewhich", "forest.sty"]) == 0:
        paper = r"\documentclass{article}\usepackage{forest}\begin{document}\input{b}\end{document}"
        subprocess.run(["pdflatex", "-halt-on-error", paper], cwd=tmp_path, check=True, input=b"")


def test_7_teaching_dax(ask, settle):
    lab = ask(
        "words",
        "word-learner",
        "dax = whisk: tool metal; the dog and the dax | the, dog, and, whisk",
    )
    box, summaries = lab.details.options.editors["bias"], set()
    for bias in ("none", "mutual-exclusivity", "whole-object"):
        box.set_value(bias)
        box.activated.emit(box.currentIndex())
        settle(lab.inspection)
        summaries.add(lab.inspection.found.summary.partition(" · ")[2])
    assert len(summaries) == 3
    assert lab.inspection.results["alignment"].steps and lab.inspection.results["frequency"].steps


def test_8_sally_sees_the_move(ask):
    story = "Sally put the milk in the pantry. {}Anne moved the milk to the fridge. "
    story += "Where will Sally look for the milk?"
    answers = [
        ask("beliefs", "belief-tracker", story.format(part)).inspection.found.answer
        for part in ("Sally left. ", "")
    ]
    assert answers == ["pantry", "fridge"]


def test_9_an_unseen_pair_replays_and_is_filmed(ask, export, qtbot, settle, tmp_path):
    lab = ask("agent", "agent", episode := "green pencil; with green hat, green pencil; seed 4")
    poses = lab.inspection.results["map"].poses
    qtbot.keyClicks(lab.inspect.panels[0].viewport, "d")
    settle(lab.inspection)
    assert lab.inspection.results["map"].poses != poses
    assert ask("agent", "agent", episode).inspection.results["map"].poses == poses
    assert export(lab.inspect, tmp_path / "episode.gif").read_bytes().startswith(b"GIF")


def test_10_bookmarks_reach_the_students(window, ask, settle, tmp_path):
    shown = []
    for question in (
        ("grounding", "scene-parser", "the blue mug left of the ladder"),
        ("words", "lda", "bark, tree, leaf"),
        ("sentences", "sentence-vae", "He was silent. | What do you want?"),
    ):
        lab = ask(*question)
        lab.inspection.seek(1)
        shown.append((lab.inspection.found.summary, lab.inspection.cursor.step))
        window.add_bookmark()
        next(each for each in window.findChildren(BookmarkDialog) if each.isVisible()).accept()
    window.save(tmp_path / "class.groundtree")
    ask("grounding", "montague", "cats like milk")
    window.open(str((tmp_path / "class.groundtree").rename(tmp_path / "received.groundtree")))
    for index, expected in enumerate(shown):
        window.bookmarks.go(index)
        settle(inspection := window.lab.inspection)
        assert (inspection.found.summary, inspection.cursor.step) == expected


@pytest.mark.parametrize(
    ("name", "text", "lab", "model"),
    [
        ("sums.tsv", "2\t( ( ( [MAX 1 ) 2 ) ] )\n", "latent", "beam-tree"),
        ("dev.txt", "(3 (2 It) (4 works))\n", "latent", "beam-tree-sst"),
        (
            "pairs.csv",
            "premise,hypothesis,label\nA dog ran.,It moved.,entailment\n",
            "latent",
            "spinn-snli",
        ),
        (
            "qa1.txt",
            "1 Mary went to the hall.\n2 Where is Mary? \thall\t1\n",
            "beliefs",
            "belief-tracker",
        ),
    ],
)
def test_a_dropped_file_lands_in_its_lab(window, opened, name, text, lab, model):
    window.labs.setCurrentRow(0)
    page = opened(name, text)
    assert (page.lab.id, page.inspection.spec.examples) == (lab, catalog.specs()[model].examples)
    assert len(page.corpus.table.inputs) == 1, page.corpus.message.text()
