"""Surprisal, beams, expected words and ratings on paper."""

import pytest
from printed import faults

from groundtree.engine.labs.syntax.results import (
    BeamParse,
    Expectation,
    Expectations,
    ModelSurprisals,
    ParseBeamList,
    ParseBeams,
    Rating,
    Ratings,
    Surprisals,
)
from groundtree.engine.results.style import FigureStyle
from groundtree.explorer.drawing.series import series_numbers
from groundtree.explorer.export import Figure
from groundtree.explorer.export.page import Page
from groundtree.explorer.views import view_of

pytestmark = pytest.mark.usefixtures("qapp")

MODELS = "ngram", "rnng", "transformer-lm", "lstm-lm"
WORDS = ("Extraordinarily", "patient", "dogs", ",", "it", "seems")


def surprisals(*sentences):
    """Return surprisals that run through 1 to 6 bits, and 2 more in each further sentence."""
    bits = tuple(
        tuple(1.0 + at % 6 + 2 * number for at in range(len(words)))
        for number, words in enumerate(sentences)
    )
    known = tuple(("",) * len(words) for words in sentences)
    tracks = (ModelSurprisals(name, at, bits, known, 14) for at, name in enumerate(MODELS))
    return Surprisals(sentences, tuple(tracks))


def page_of(result, **style):
    return Page(Figure({"view": result}, width="column", style=FigureStyle(**style)))


def parts(page, kind):
    return [part for part in page.parts["a"] if part.kind == kind]


@pytest.mark.parametrize("font", ["serif", "sans"])
@pytest.mark.parametrize("repeats", [1, 3, 7])
def test_every_view_is_legible_in_a_column(repeats, font):
    words = (*WORDS * repeats, "⟨end⟩")
    known = ("",) * len(words)
    beams = ((BeamParse("(S " + " ".join(words), 0.5, 0),) * 2,) * len(words)
    expected = ((Expectation(words[0], 0.0001),) * 3,) * len(MODELS)
    for result in (
        surprisals(words),
        surprisals(words, (*words[:2], "cats", *words[3:])),
        ParseBeams(words, known, beams),
        ParseBeamList(words, known, beams),
        Expectations(MODELS, (0, 1, 2, 3), (expected,)),
        Ratings((Rating(words, known, 0.7, (-0.25,) * len(words)),)),
    ):
        assert faults(page_of(result, font=font)) == [], type(result)


def test_words_turn_before_the_plot_breaks_into_bands():
    bands = [len(parts(page_of(surprisals(WORDS * n)), "y axis")) for n in (4, 7)]
    assert bands == [1, 2]


def test_turned_words_give_both_alternatives_and_a_legend():
    words = (*WORDS * 3, "bark", ".", "⟨end⟩")
    page = page_of(surprisals(words, (*words[:-3], "barks", *words[-2:])))
    names = {part.name for part in parts(page, "text")}
    assert "bark / barks" in names
    assert any(name.endswith("dogs, it seems barks.") for name in names)


def test_a_style_sets_the_height_and_clips_to_the_range():
    page = page_of(surprisals(WORDS), height="5cm", y_range=(2, 4), legend="none", notes=False)
    assert page.panels[0].height == pytest.approx(5 / 2.54 * 72, abs=0.5)
    numbers = [float(part.text) for part in parts(page, "text") if part.text[0].isdigit()]
    assert (min(numbers), max(numbers)) == (2, 4)
    assert len(parts(page, "series")) == 3 * len(MODELS)  # the markers at 2, 3 and 4 bits


def test_models_have_their_own_colours_and_sentences_others():
    own = dict(zip(MODELS, series_numbers(MODELS), strict=True))
    expected = (((Expectation("a", 0.5),),) * len(MODELS),)
    assert view_of(surprisals(WORDS)).series == own
    assert view_of(Expectations(MODELS, (0, 1, 2, 3), expected)).series == own
    sentences = {*view_of(surprisals(WORDS, WORDS[1:], WORDS[2:])).series.values()}
    assert len(sentences - {*own.values()}) == 3
