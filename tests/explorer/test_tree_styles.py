"""A tree's style reaches the drawing and the forest source, and trees fit a column."""

import random
import shutil
import subprocess
from itertools import combinations, pairwise

import pytest
from printed import faults
from pypdf import PdfReader
from PySide6.QtCore import QLineF, QPointF

from groundtree.engine.corpora.treebank import parse_typed
from groundtree.engine.results import Comparison, ParseTree
from groundtree.engine.results.style import FigureStyle, printed_style
from groundtree.engine.results.tree_style import TreeStyle, is_phrase
from groundtree.engine.trees.scoring import PROTOCOLS, match_brackets
from groundtree.explorer.export import Figure
from groundtree.explorer.export.files import image_of
from groundtree.explorer.export.page import Page
from groundtree.explorer.views import view_of
from random_trees import LEAVES, bracketed

pytestmark = pytest.mark.usefixtures("qapp")

LAYOUTS = "aligned", "straight", "sideways"
SAW = "(S (NP (DT The) (NN cat)) (VP (VBD saw) (NP (NP (DT a) (JJ big) (NN dog)))) (. .))"
OTHER = "(S (NP (DT The) (NN cat)) (VP (VBD saw) (DT a) (NP (JJ big) (NN dog))) (. .))"
MARKED = {
    "highlight": ("NP 1-2", "saw 3"),
    "branches": ("VP 3-6", "cat 2"),
    "collapse": ("NP 4-6 #2",),
    "arrows": (("dog 6", "The 1"), ("NP 4-6", "NP 1-2"), ("NP 4-6", "S 1-7")),
}


def parse(text, attention=()):
    [tree] = parse_typed(text, "input")
    return ParseTree(tree, ("",) * len(tree.words), attention)


def compare(one, other):
    predicted, gold = parse(one).tree, parse(other).tree
    judgement = match_brackets(gold, predicted, PROTOCOLS["evalb"])
    return Comparison(predicted, gold, judgement, "evalb", ("",) * len(gold.words))


def random_text(seed, length, shape=0):
    leaves = ["(NN word)", *random.Random(seed).choices(LEAVES, k=length - 1)]
    return f"(S {bracketed(random.Random(seed + 1000 * shape), leaves)})"


def page_of(result, width="column", step=None, font=None, **tree):
    style = FigureStyle(font=font, tree=TreeStyle(**tree))
    return Page(Figure({"Tree": result}, width=width, step=step, style=style))


def drawn(page):
    nodes = (part for part in page.parts["a"] if part.kind == "node")
    return {part.name: part.outline.boundingRect().center() for part in nodes}


def source(result, **tree):
    with printed_style.set(FigureStyle(labels={"VBD": "V & co"}, tree=TreeStyle(**tree))):
        return result.latex()


@pytest.mark.parametrize(
    "given",
    [
        {"highlight": ("NP",)},
        {"branches": ("NP 0-2",)},
        {"highlight": ("NP 3-2",)},
        {"collapse": ("saw 3",)},
        {"root": "saw 3"},
        {"arrows": (("saw 3", "saw 3"),)},
    ],
)
def test_a_malformed_name_is_refused(given):
    with pytest.raises(ValueError, match=r"NP \d-\d"):
        TreeStyle(**given)


def test_every_node_has_a_name_of_its_own():
    names = drawn(page_of(parse(SAW)))
    assert [*filter(is_phrase, names)] == ["S 1-7", "NP 1-2", "VP 3-6", "NP 4-6", "NP 4-6 #2"]
    assert len(names) == 5 + 2 * 7
    assert names[". 7 #2"].y() < names[". 7"].y()
    assert not is_phrase("1-2 3")
    assert "'PP 1-2'" in page_of(parse(SAW), highlight=("PP 1-2",)).unmatched()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_cropping_collapsing_and_hiding_tags(layout):
    page = page_of(parse(SAW), layout=layout, root="VP 3-6", collapse=("NP 4-6",), tags=False)
    assert set(drawn(page)) == {"VP 3-6", "saw 3", "NP 4-6", "a 4", "big 5", "dog 6"}
    assert not faults(page)


def test_where_each_layout_puts_words():
    aligned, straight, sideways = (drawn(page_of(parse(SAW), layout=name)) for name in LAYOUTS)
    assert aligned["The 1"].y() == pytest.approx(aligned["dog 6"].y())
    assert straight["The 1"].y() < straight["dog 6"].y()
    assert straight["DT 1"].x() == pytest.approx(straight["The 1"].x())
    assert sideways["S 1-7"].x() < sideways["The 1"].x()
    assert sideways["The 1"].y() < sideways["cat 2"].y() < sideways["saw 3"].y()


@pytest.mark.parametrize("option", MARKED)
def test_each_mark_shows_in_greyscale_and_in_forest(option):
    def picture(**tree):
        style = FigureStyle(palette="greyscale", tree=TreeStyle(**tree))
        return image_of(Page(Figure({"Tree": parse(SAW)}, style=style)), 72)

    assert picture(**{option: MARKED[option]}) != picture()
    assert source(parse(SAW), **{option: MARKED[option]}) != source(parse(SAW))


def test_heads_can_be_hidden_with_their_note():
    result = parse("(S (NP (NN dogs)) (VB bark))", ((0.2, 0.8), (1.0,)))
    [heavy] = (line for line in source(result).splitlines() if "very thick" in line)
    assert "bark" in heavy
    assert "thick" not in source(result, heads=False)
    assert page_of(result).panels[0].entries
    assert not page_of(result, heads=False).panels[0].entries


@pytest.mark.parametrize("layout", LAYOUTS)
def test_nodes_keep_their_places_at_every_step(layout):
    result = parse(SAW)
    style = MARKED | {"layout": layout, "arrows": MARKED["arrows"][:1]}
    whole, early = drawn(page_of(result, **style)), drawn(page_of(result, step=3, **style))
    assert "VP 3-6" not in early
    assert all(whole[n] == early[n] for n in early)


@pytest.mark.parametrize("font", ["serif", "sans"])
def test_trees_fit_a_column(font):
    texts = [random_text(seed, length) for seed, length in enumerate([1, 8, 13, 20, 40, 40])]
    texts += ["(S " * 12 + "(UH Hi)" + ")" * 12, f"(S (NN {'long/' * 30}) (SYM 50%_{{a}}$))"]
    texts += ["(VP (VB try) " * 39 + "(NN it)" + ")" * 39, "(NP " * 39 + "(NN a)" + " (NN b))" * 39]
    pairs = [compare(random_text(n, n), random_text(n, n, 1)) for n in (1, 9, 20, 40)]
    for result in (*map(parse, texts), *pairs):
        assert not faults(page_of(result, font=font)), result.text()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_nothing_overlaps_in_random_trees(layout):
    for seed in range(0, 25, 2):
        result = parse(random_text(seed, 2 + seed))
        names = sorted(drawn(page_of(result)))
        collapse = random.Random(seed).sample([*filter(is_phrase, names)], seed % 4 // 2)
        style = TreeStyle(layout=layout, collapse=tuple(collapse), tags=seed % 3 > 0)
        with printed_style.set(FigureStyle(tree=style)):
            view = view_of(result)
            view.layout(250, None)
        [shape] = view.drawing.shapes
        texts = [box.adjusted(3, 3, -3, -3) for box in shape.boxes.values()]
        assert not any(a.intersects(b) for a, b in combinations(texts, 2)), seed
        lines = (*shape.branches.values(), *shape.roofs.values())
        pieces = (QLineF(*a, *b) for line in lines for a, b in pairwise(line))
        points = [piece.pointAt(n / 12) for piece in pieces for n in range(13)]
        assert not any(box.contains(point) for box in texts for point in points), seed


@pytest.mark.parametrize("layout", LAYOUTS)
def test_arrows_join_their_nodes_and_miss_all_labels(layout):
    with printed_style.set(FigureStyle(tree=TreeStyle(layout=layout, arrows=MARKED["arrows"]))):
        drawing = view_of(parse(SAW)).drawing
    boxes = drawing.shapes[0].boxes
    assert {(a.source.name, a.target.name) for a in drawing.arrows} == set(MARKED["arrows"])
    for points, start, end in drawing.arrows:
        assert boxes[start].adjusted(-1, -1, 1, 1).contains(QPointF(*points[0]))
        assert boxes[end].adjusted(-1, -1, 1, 1).contains(QPointF(*points[-1]))
        texts = [box.adjusted(3, 3, -3, -3) for box in boxes.values()]
        assert not any(box.contains(*point) for box in texts for point in points)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_two_trees_are_cropped_to_the_same_words(layout):
    page = page_of(compare(OTHER, SAW), layout=layout, root="NP 4-6", tags=False)
    assert set(drawn(page)) == {"NP 4-6", "NP 4-6 #2", "NP 5-6", "a 4", "big 5", "dog 6"}
    assert not faults(page)
    lone = compare("(S (NN cats) (VB nap))", "(S (NP (NN cats)) (VB nap))")
    assert not faults(page_of(lone, layout=layout, root="NP 1-1"))


def test_the_screen_keeps_words_in_a_row():
    view = view_of(parse(random_text(0, 40)))
    assert view.layout(200, 400) == view.layout(5000, 400)


def test_styled_forest_compiles(tmp_path):
    if not shutil.which("kpsewhich") or subprocess.call(["kpsewhich", "forest.sty"]):
        pytest.skip("needs LaTeX with the forest package")
    body = [source(parse(SAW), layout=layout, **MARKED) for layout in LAYOUTS]
    assert all(text.count(r"\draw") == 3 and ", roof" in text for text in body)
    body.append(cropped := source(compare(OTHER, SAW), root="NP 4-6", tags=False))
    assert not any(gone in cropped for gone in ("saw", "JJ"))
    lone = compare("(S (NN cats) (VB nap))", "(S (NP (NN cats)) (VB nap))")
    body += (source(lone, layout=layout, root="NP 1-1") for layout in LAYOUTS)
    preamble = r"\documentclass{article}\usepackage{forest}\begin{document}"
    (tmp_path / "a.tex").write_text("\n\n".join([preamble, *body, r"\end{document}"]), "utf-8")
    subprocess.run(["pdflatex", "-halt-on-error", "a.tex"], cwd=tmp_path, check=True, input=b"")
    text = "".join(page.extract_text() for page in PdfReader(tmp_path / "a.pdf").pages)
    assert "".join(text.split()).count("V&co") == 3
