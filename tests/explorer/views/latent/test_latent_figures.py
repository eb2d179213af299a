"""Latent trees, pyramids, charts and beams on paper."""

import numpy as np
import pytest
from printed import faults

from groundtree.engine.labs.latent.results import (
    BeamSteps,
    MergeTree,
    NodePrediction,
    Pyramid,
    SplitChart,
    TreePair,
)
from groundtree.engine.results.style import FigureStyle, printed_style
from groundtree.engine.results.tree_style import TreeStyle
from groundtree.explorer.export import Figure
from groundtree.explorer.export.files import image_of
from groundtree.explorer.export.page import Page

pytestmark = pytest.mark.usefixtures("qapp")

SHORT = ("the", "dog", "saw", "a", "cat")
FORMULA = ("[MAX", "1", "2", "[SM", "3", "]", "]")


def tree_over(words, order=None):
    """Return a tree, by default left-branching, in which every third phrase is misread."""
    gaps = range(len(words) - 1)
    phrases = [NodePrediction("4", "4", 0.9, truth="4" if gap % 3 else "7") for gap in gaps]
    order = tuple(order or gaps)
    made_at = tuple(gap + 1 for gap in gaps)
    return MergeTree(
        words, order, (*[None] * len(words), *phrases), made_at=made_at, moves=words[1:]
    )


def results_over(words):
    tree, count = tree_over(words), len(words)
    gaps = np.arange(count - 1)
    gold = tree_over(words, gaps[::-1].tolist())
    spans, lives = np.stack([gaps, gaps, gaps + 2], 1), np.stack([0 * gaps, gaps], 1)
    weights = tuple(np.full((count - n, n), 1 / n, np.float32) for n in range(1, count))
    best = tuple((0, end) for end in range(2, count + 1))
    steps = np.zeros((count - 1, 2), np.int64)
    return [
        tree,
        TreePair(tree, gold, ("a model with a name of some length", "gold"), ()),
        Pyramid(tree, spans, lives, np.zeros(count - 1, np.float32)),
        SplitChart(words, tuple(range(count + 1)), weights, best),
        BeamSteps(
            words, steps, steps + gaps[:, None], steps.astype(np.float32), (0,) * (count - 1)
        ),
    ]


def page_of(result, **style):
    return Page(Figure({"view": result}, width="column", style=FigureStyle(**style)))


def drawn(page, kind):
    return [part.name for part in page.parts["a"] if part.kind == kind]


@pytest.mark.parametrize("font", ["serif", "sans"])
@pytest.mark.parametrize(
    "words", [SHORT, FORMULA * 3, FORMULA * 9, (*SHORT, "extraordinarily") * 5]
)
def test_every_word_is_legible_in_a_column(words, font):
    for result in results_over(words):
        page = page_of(result, font=font)
        assert faults(page) == [], type(result)
        texts = drawn(page, "text")
        assert all(texts.count(word) >= words.count(word) for word in words)


def test_a_style_crops_and_collapses_the_drawing_and_its_source():
    tree, style = tree_over(SHORT), TreeStyle(root="1-4", collapse=("1-3",))
    nodes = drawn(page_of(tree, tree=style), "node")
    assert nodes == ["1-3", "1-4", "the 1", "dog 2", "saw 3", "a 4"]
    with printed_style.set(FigureStyle(tree=style)):
        source = tree.latex()
    assert "the dog saw" in source
    assert "roof" in source
    assert "cat" not in source


@pytest.mark.parametrize("layout", ["auto", "sideways"])
@pytest.mark.parametrize(
    "marks", [{"highlight": ("1-2",)}, {"branches": ("saw 3",)}, {"arrows": (("cat 5", "1-2"),)}]
)
def test_marks_reach_the_drawing_and_its_source(marks, layout):
    for result in results_over(SHORT)[:2]:
        styles = TreeStyle(layout=layout), TreeStyle(layout=layout, **marks)
        plain, marked = (page_of(result, tree=style) for style in styles)
        assert (faults(marked), marked.unmatched()) == ([], "")
        assert image_of(plain, 72) != image_of(marked, 72)
        sources = set()
        for style in styles:
            with printed_style.set(FigureStyle(tree=style)):
                sources.add(result.latex())
        assert len(sources) == 2


def test_a_tree_that_lacks_the_root_keeps_what_it_has_within_it():
    page = page_of(results_over(SHORT)[1], tree=TreeStyle(root="3-5"))
    assert drawn(page, "node") == ["4-5", "3-5", "saw 3", "a 4", "cat 5"]
