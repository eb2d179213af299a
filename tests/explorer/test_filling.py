"""Drawings grow to fill their panel, and the views of three labs fit a column."""

from functools import cache

import numpy as np
import pytest
from printed import faults
from PySide6.QtGui import QImage

from groundtree import engine
from groundtree.engine import catalog
from groundtree.engine.results.style import FigureStyle
from groundtree.explorer.drawing.series import series_numbers
from groundtree.explorer.export import Figure
from groundtree.explorer.export.page import Page
from groundtree.explorer.shell import theme
from groundtree.explorer.shell.inspection import Cursor
from groundtree.explorer.shell.panel import ResultPanel, Tab
from groundtree.explorer.views import view_of

PEOPLE = "Alexandra", "Bartholomew", "Christopher", "Dominique", "Evangeline"
PLACES = "treasure_chest", "refrigerator", "suitcase", "blue cupboard", "basket"
LONG_STORY = "\n".join(
    [
        *(f"{who} entered the conservatory." for who in PEOPLE),
        *(
            sentence
            for who, place in zip(PEOPLE, PLACES, strict=True)
            for sentence in (
                f"{who} put the grapefruit in the {place}.",
                f"{who} exited the conservatory.",
                f"{who} entered the garden.",
            )
        ),
        "Where will Alexandra look for the grapefruit?",
    ]
)


@cache
def results(model, text="", compare=""):
    return engine.inspect(model, text or catalog.find(model)[0].examples[0].text, compare=compare)


@pytest.fixture
def show(qtbot):
    def in_panel(result, width, height):
        cursor = Cursor()
        cursor.step = result.steps
        qtbot.addWidget(panel := ResultPanel(cursor))
        panel.resize(width, height)
        panel.show()
        panel.show_tabs([Tab("result", result)])
        qtbot.wait(5)
        shown.append(panel)
        return panel.viewport

    shown = []
    return in_panel


def inked_share(viewport):
    """Return the share of the viewport that the box around all its ink takes."""
    image = viewport.viewport().grab().toImage().convertToFormat(QImage.Format.Format_RGB32)
    pixels = np.frombuffer(image.constBits(), np.uint32).reshape(image.height(), image.width())
    rows, columns = np.nonzero(pixels != pixels[0, 0])
    return np.ptp(rows) * np.ptp(columns) / pixels.size


def scrolls(viewport):
    return viewport.horizontalScrollBar().maximum() or viewport.verticalScrollBar().maximum()


@pytest.mark.parametrize("size", [(576, 370), (1000, 650), (1500, 850)])
@pytest.mark.parametrize(
    ("model", "view"),
    [
        ("belief-tracker", "minds"),
        ("belief-tracker", "rooms"),
        ("montague", "tree"),
        ("semantic-parser", "candidates"),
    ],
)
def test_a_drawing_takes_most_of_its_panel(show, model, view, size):
    viewport = show(results(model)[view], *size)
    assert inked_share(viewport) > 0.55
    assert not scrolls(viewport)


def test_the_scale_holds_along_the_timeline_and_the_key_grows_too(show, qtbot):
    minds = results("belief-tracker")["minds"]
    small, large = show(minds, 420, 350), show(minds, 1000, 650)
    assert large.scale > 1.7 * small.scale
    assert large.key.scale > 1.3 * small.key.scale
    scales = set()
    for step in range(minds.steps + 1):
        large.shared.step = step
        large.arrange()
        qtbot.wait(1)
        scales.add(large.scale)
    assert len(scales) == 1


def test_a_short_list_in_a_side_panel_stays_modest(show):
    assert 1 < show(results("montague")["readings"], 510, 330).scale < 1.6


def test_what_cannot_fit_scrolls_in_the_type_of_the_window(show, monkeypatch):
    minds = results("memn2n", LONG_STORY, "multi-observer")["minds"]
    for magnification in (1, 18 / 13):
        monkeypatch.setattr(theme, "magnification", lambda usual=magnification: usual)
        viewport = show(minds, 700, 400)
        assert viewport.scale == magnification
        assert viewport.verticalScrollBar().maximum()


@pytest.mark.parametrize("font", ["serif", "sans"])
@pytest.mark.parametrize(
    "query",
    [
        ("memn2n", LONG_STORY, "multi-observer"),
        ("montague", "every cat that chases a mouse likes a dog"),
        ("semantic-parser", "Open the red door located between two small doors"),
        ("colour-composer", "very pale dusty reddish purple"),
        ("scene-parser",),
    ],
    ids=lambda query: query[0],
)
def test_long_inputs_fit_a_column(qapp, query, font):
    for name, result in results(*query).items():
        page = Page(Figure({name: result}, width="column", style=FigureStyle(font=font)))
        assert not faults(page), name


def test_a_model_of_beliefs_has_its_own_colour_in_either_place(qapp):
    models = ["memn2n", "multi-observer"]
    own = dict(zip(models, series_numbers(models), strict=True))
    for first, second in (models, models[::-1]):
        for name in ("minds", "answer", "attention"):
            assert view_of(results(first, LONG_STORY, second)[name]).series == own
