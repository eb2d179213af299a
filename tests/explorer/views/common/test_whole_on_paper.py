"""Inputs far longer than the examples are printed whole in a column, at 7 pt or more."""

import shutil
import subprocess
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from printed import faults
from pypdf import PdfReader

from groundtree.engine.labs.sentences.results import (
    Gallery,
    GalleryImage,
    SentenceLine,
    SentenceLists,
    SentenceMap,
)
from groundtree.engine.results import Choices, Column, Derivation, StackAndBuffer, Table
from groundtree.engine.results.bars import BarRow, Bars, Histogram, Histograms
from groundtree.engine.results.graph import Edge, Graph, Node
from groundtree.engine.results.matrix import Matrix
from groundtree.engine.results.style import FigureStyle
from groundtree.engine.trees.tree import Span, Tree
from groundtree.explorer.drawing.series import series_numbers
from groundtree.explorer.export import Figure
from groundtree.explorer.export.page import Page
from groundtree.explorer.views import view_of

pytestmark = pytest.mark.usefixtures("qapp")

WORDS = tuple(f"{word}{n}" for n in range(8) for word in ("the", "children", "of", "a", "teacher"))
SENTENCE = " ".join(WORDS)
NAMES = tuple(f"ambiguous reduced relative clause without comma n{n}" for n in range(15))
VALUES = np.random.default_rng(0).random((200, 300))


def derivation():
    spans = (Span("S", 0, 40), *(Span("NP", start, start + 20) for start in (0, 20)))
    tree = Tree(words=WORDS, tags=("X",) * 40, spans=spans)
    actions = tuple(
        f"GEN({WORDS[at]})" if visit == "word" else "REDUCE" if visit == "close" else "NT(NP)"
        for visit, at in tree.walk()
    )
    count = len(actions)
    return Derivation(StackAndBuffer(tree, WORDS, True), actions, (-1.0,) * count, (None,) * count)


def table():
    columns = Column("model"), Column("seed", "count"), *Column.rates(*NAMES), Column("sentence")
    rows = tuple(("rnng", seed, *VALUES[seed, :15].tolist(), SENTENCE) for seed in (71, 72))
    return Table(columns, rows)


def sentence_map(typed):
    points = VALUES[: 120 + len(typed), :2].astype(np.float32)
    topics, groups = tuple(f"topic{n}" for n in range(12)), np.arange(120, dtype=np.int16) % 12
    return SentenceMap(("text",) * 120 + typed, points, groups, topics, (0,), np.zeros(0, int), "")


def scene():
    nodes = (Node(word, (at % 20 + 0.5) / 20, at // 20) for at, word in enumerate(WORDS))
    return Graph(tuple(nodes), tuple(Edge(at, 20 + at * 3 % 20, at / 20) for at in range(20)))


def star():
    nodes = Node(NAMES[0], 0, 0.5), *(Node(NAMES[at + 1], 1, at / 3) for at in range(4))
    return Graph(nodes, tuple(Edge(0, at, 0.0001) for at in range(1, 5)), is_directed=True)


def choices():
    probabilities, legal = np.full((1, 4), 0.25, np.float32), np.zeros((1, 4), np.int8)
    return Choices(NAMES[:4], probabilities, (0,), legal, ("",))


PICTURES = tuple(GalleryImage(np.full((8, 8, 3), 99, np.uint8), word) for word in WORDS[:15])
CELLS = tuple(Histogram(row, column, (1, 5, 2)) for row in NAMES[:2] for column in NAMES[2:7])
LINES = (SentenceLine(0.5, SENTENCE),)

# Each result, and the texts whose every word must be drawn.
CASES = {
    "table": (table(), (*NAMES, SENTENCE)),
    "derivation": (derivation(), WORDS),
    "stack": (derivation().state, WORDS),
    "choices": (choices(), NAMES[:4]),
    "bars": (Bars("item", NAMES, (BarRow(SENTENCE, (*VALUES[0, :15],)),)), (*NAMES, SENTENCE)),
    "histograms": (Histograms(NAMES[7], (0, 1000), CELLS), NAMES[:8]),
    "attention": (Matrix(WORDS, WORDS, VALUES[:40, :40]), WORDS * 2),
    "conditions": (Matrix(NAMES[:3], NAMES, VALUES[:3, :15] - 0.5, quantity=SENTENCE), NAMES),
    "confusions": (Matrix(NAMES[:3], NAMES[3:6], VALUES[:3, :3]), NAMES[:6]),
    "scene": (scene(), WORDS),
    "star": (star(), NAMES[:5]),
    "lists": (SentenceLists(dict.fromkeys(NAMES[:4], LINES), "cosine"), (SENTENCE,) * 4),
    "gallery": (Gallery({SENTENCE: PICTURES}), (SENTENCE, *WORDS[:15])),
    "map": (sentence_map((SENTENCE,)), (SENTENCE, *sentence_map(()).labels)),
    "crowded map": (sentence_map(NAMES), (*NAMES, *sentence_map(()).labels)),
}


def page_of(result, **style):
    return Page(Figure({"": result}, width="column", style=FigureStyle(**style)))


def texts_of(page):
    return [part.text for part in page.parts["a"] if part.kind == "text"]


def words_in(texts):
    return Counter(word.strip("()") for text in texts for word in text.split())


@pytest.mark.parametrize("font", ["serif", "sans"])
@pytest.mark.parametrize("name", CASES)
def test_nothing_is_small_cut_short_or_left_out(name, font):
    result, wanted = CASES[name]
    page = page_of(result, font=font)
    assert faults(page) == []
    assert not any("…" in text for text in texts_of(page))
    assert words_in(texts_of(page)) >= words_in(wanted)


def test_every_block_of_a_table_repeats_what_tells_its_rows_apart():
    drawn = Counter(texts_of(page_of(table())))
    assert drawn["model"] == drawn["seed"] == drawn["71"] == drawn["72"] > 1
    assert all(drawn[number] for number in table().shown()[1][2:-1])


def test_every_state_of_a_derivation_is_printed():
    drawn = words_in(texts_of(page_of(result := derivation())))
    assert all(drawn[word] == result.steps for word in WORDS)


def test_a_huge_matrix_says_that_it_names_only_some_of_its_cells():
    rows, columns = (tuple(f"w{n}" for n in range(count)) for count in VALUES.shape)
    page = page_of(Matrix(rows, columns, VALUES, "word", "feature"))
    assert faults(page) == []
    assert any(text.startswith("Labels name one word in") for text in texts_of(page))


def test_a_signed_matrix_in_greyscale_runs_from_light_to_dark():
    matrix = Matrix(("a",), ("b", "c", "d"), np.array([[-1.0, 0, 1]]))
    view = page_of(matrix, palette="greyscale").panels[0].view
    assert view.levels.tolist() == [[0, 16, 32]]


def test_a_model_keeps_its_colour_in_bars_and_histograms():
    bars = Bars("word", ("people", "lda"), (BarRow("chair", (0.5, 0.1)),))
    histograms = Histograms("x", (0, 1), (Histogram("all", "lda", (1, 2)),))
    for result in (bars, replace(bars, series=("lda", "people")), histograms):
        assert [view_of(result).series["lda"]] == series_numbers(["lda"])


def test_the_topics_of_a_map_differ_in_colour_and_can_be_recoloured():
    panel = page_of(sentence_map(()), colors={"topic9": "#123456"}).panels[0]
    colors = [panel.colors.category(number) for number in panel.view.series.values()]
    assert len(set(colors)) == 12
    assert colors[9] == "#123456"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_a_long_derivation_in_latex_stays_within_the_columns_of_a_paper(tmp_path):
    preamble = r"\documentclass[twocolumn]{article}\usepackage{booktabs}\begin{document}"
    result = derivation()
    (tmp_path / "a.tex").write_text(f"{preamble}\n{result.latex()}\\end{{document}}", "utf-8")
    subprocess.run(["pdflatex", "-halt-on-error", "a.tex"], cwd=tmp_path, check=True, input=b"")
    assert "Overfull" not in (tmp_path / "a.log").read_text("latin-1")
    text = " ".join(page.extract_text() for page in PdfReader(tmp_path / "a.pdf").pages)
    assert text.count("children5") == result.steps + 1
