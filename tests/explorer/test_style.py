"""A figure's style, checked in the files that it gives."""

import json
import re
from xml.etree import ElementTree

import numpy as np
import pypdfium2
import pytest
from printed import faults, text_sizes
from pypdf import PdfReader

from groundtree import engine
from groundtree.engine.results import Column, Curves, Points, Series, Table
from groundtree.engine.results.composite import SideBySide
from groundtree.engine.results.curves import Means
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.palette import DARK, GREYSCALE, LIGHT
from groundtree.explorer.drawing.series import series_numbers
from groundtree.explorer.export import Figure, FigureStyle, export
from groundtree.explorer.export.files import exporting
from groundtree.explorer.export.page import Page

pytestmark = pytest.mark.usefixtures("qapp")

CURVES = Curves(
    "step",
    "loss",
    (Series("rnng", (0, 1, 2), (9, 5, 4), 0), Series("rnng-disc", (0, 1, 2), (8, 2, 1), 1)),
    caption="A note on rnng.",
)


@pytest.fixture
def pdf(tmp_path):
    def made(style, panels=None, width="column"):
        export(Figure(panels or {"Plot": CURVES}, width=width, style=style), tmp_path / "a.pdf")
        return PdfReader(tmp_path / "a.pdf").pages[0]

    return made


@pytest.fixture
def pixels(pdf, tmp_path):
    def made(style):
        pdf(style)
        page = pypdfium2.PdfDocument((tmp_path / "a.pdf").read_bytes())[0]
        return np.array(page.render(scale=3).to_pil().convert("RGB")).astype(int)

    return made


def font_names(page):
    return {
        re.sub(r".*\+|^/|-.*", "", f["/BaseFont"]) for f in page["/Resources"]["/Font"].values()
    }


def words(page):
    return " ".join(page.extract_text().split())


def where(style, text):
    page = Page(Figure({"Plot": CURVES}, width="column", style=style))
    return next(p.outline.boundingRect() for p in page.parts["a"] if p.text == text)


def test_the_venue_sets_the_font_unless_the_style_does(pdf, tmp_path):
    assert font_names(pdf({})) == {"TeXGyreTermes"}
    assert font_names(pdf({}, width="nature")) == font_names(pdf({"font": "sans"})) == {"Inter"}
    assert font_names(pdf({"font": "tex gyre termes"}, width="slide")) == {"TeXGyreTermes"}
    with pytest.raises(engine.InputError, match="no font is called 'Tmies'"):
        pdf({"font": "Tmies"})
    export(Figure({"A": CURVES, "B": CURVES}, width="page"), tmp_path / "a.svg")
    rules = ElementTree.parse(tmp_path / "a.svg").find("{*}style").text
    assert rules.count("font-family:'TeX Gyre Termes'") == 2  # regular and bold


def test_texts_are_rewritten_once_and_before_the_layout(pdf):
    long = "cross-entropy on the held-out part of the corpus, in nats a word"
    style = {"labels": {"step": "loss", "loss": long}, "names": {"rnng": "rnng-disc & <co>"}}
    text = words(pdf(style))
    assert long in text and "step" not in text and text.count("loss") == 1
    assert "A note on rnng-disc & <co>." in text and text.count("& <co>") == 2
    assert not faults(Page(Figure({"Plot": CURVES}, width="column", style=style)))


def test_titles_notes_and_the_legend_can_go_or_move(pdf):
    panels = {"First": CURVES, "Second": CURVES}
    assert {"First", "note", "rnng-disc"} <= set(words(pdf({}, panels)).split())
    bare = words(pdf({"titles": False, "notes": False, "legend": "none"}, panels))
    assert "(b)" in bare and not re.search("First|note|rnng", bare)
    one = words(pdf({"panels": {"b": {"labels": {"Second": "Later", "loss": ""}}}}, panels))
    assert "(b) Later" in one and one.count("loss") == 1
    below, above, right = (where({"legend": at}, "rnng-disc") for at in ("below", "above", "right"))
    assert above.bottom() < 15 < 100 < below.top() and right.left() > 160


def test_sizes_are_those_asked_for(pdf):
    bare = {"notes": False, "legend": "none"}
    assert float(pdf(bare | {"height": "2in"}).mediabox.height) == pytest.approx(148, abs=1.5)
    assert max(text_sizes(pdf({"text_size": 13}))) == pytest.approx(11, abs=0.02)  # small text


def test_ranges_move_the_axis_and_clip_what_is_outside(pdf, pixels):
    numbers = set(words(pdf({"y_range": [100, 300], "x_range": [0, 50]})).split())
    assert {"100", "300", "40"} <= numbers and "8" not in numbers
    empty = pixels({"y_range": [10, 12], "legend": "none", "colors": {"rnng": "#ff0000"}})
    assert not (empty == (255, 0, 0)).all(axis=2).any()


def test_colours_and_line_weights(pixels):
    def red(**style):
        return (pixels({"colors": {"rnng": "#ff0000"}} | style) == (255, 0, 0)).all(axis=2).sum()

    assert red(line_weight=3) > 2 * red() > 200
    assert (
        np.ptp(pixels({"palette": "greyscale", "colors": {"rnng": "#ff0000"}}), axis=2).max() == 0
    )


def test_a_model_has_one_colour_and_no_two_categories_share_one():
    first, second = ["memn2n", "belief-tracker"], ["belief-tracker (seed 2)", "people", "memn2n"]
    one, other = series_numbers(first), series_numbers(second)
    assert (one[0], one[1]) == (other[2], other[0]) and len(set(other)) == 3
    assert len(set(series_numbers(["lstm-lm", "ngram", "rnng", "transformer-lm", "hf:gpt2"]))) == 5
    for palette in (LIGHT, DARK, GREYSCALE):
        assert len({palette.category(number) for number in range(40)}) == 40


@pytest.mark.parametrize("seed", range(12))
def test_plots_of_any_names_fit_a_column(seed):
    rng = np.random.default_rng(seed)

    def name():
        lengths = rng.integers(1, 14, rng.integers(1, 5))
        return " ".join("".join(rng.choice(list("aeimnorstW"), n)) for n in lengths)

    names = tuple(name() for _ in range(rng.integers(1, 16)))
    heights = rng.normal(size=(3, len(names))) * 10.0 ** rng.integers(-3, 6)
    series = tuple(
        Series(name(), tuple(range(len(names))), tuple(y), n) for n, y in enumerate(heights)
    )
    plot = (Means, Points)[seed % 2](name(), name(), series, x_names=names)
    result = SideBySide({name(): plot for _ in range(rng.integers(1, 5))}, name())
    for width, font in (("column", "serif"), ("column", "sans"), ("page", "serif")):
        assert not faults(Page(Figure({"": result}, width=width, style={"font": font})))


def test_wrapping_loses_no_character():
    text = "a pneumonoultramicroscopic-silicovolcanoconiosis case/file"
    lines = fonts.wrap(text, 60)
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")
    assert max(map(fonts.width, lines)) <= 60.5


def test_a_file_a_dictionary_and_an_object_are_the_same(pdf, tmp_path):
    (tmp_path / "a.TOML").write_bytes('\ufeffnotes = false\r\n[labels]\r\nloss = "Δ"\r\n'.encode())
    (tmp_path / "b.json").write_text(json.dumps(data := {"notes": False, "labels": {"loss": "Δ"}}))
    sources = tmp_path / "a.TOML", str(tmp_path / "b.json"), data, FigureStyle(**data)
    assert len({pdf(source).get_contents().get_data() for source in sources}) == 1
    assert "loss" not in words(pdf(data))


def test_labels_reach_latex_but_never_the_numbers(tmp_path):
    table = Table((Column("model"), Column("bits", "number")), (("rnng", 1.5),))
    figure = Figure({"": table}, style={"names": {"rnng": "R&G"}, "labels": {"bits": "Bits"}})
    for name in ("a.tex", "a.csv"):
        export(figure, tmp_path / name)
    assert re.search(r"model & Bits.*R\\&G & 1\.50", (tmp_path / "a.tex").read_text(), re.DOTALL)
    assert (tmp_path / "a.csv").read_text() == table.csv()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("fnot = 'serif'", "nothing is called 'fnot'; there are labels, height"),
        ("[panels.a]\nfont = 'serif'", "panels: nothing is called 'font'"),
        ("[panels.first]\nlegend = 'none'", "name a panel a, b or c"),
        ("legend = 'top'", "legend: choose from below, above, right, none"),
        ("[colors]\nrnng = 'red'", "write a colour as"),
        ("y_range = [3, 1]", "the lower one first"),
        ("y_range = [0, inf]", "a range is two numbers"),
        ("text_size = 400", "text_size: Expected"),
        ("height = '4'", "the height cannot be '4'"),
        ("[tree]\ncollapse = ['NP']", "not a node's name"),
        ("font = serif", r"not a style in TOML.*line 1"),
    ],
)
def test_a_slip_in_a_style_is_named(text, message, tmp_path):
    (tmp_path / "style.toml").write_text(text)
    with pytest.raises(engine.InputError, match=message):
        Figure({"Plot": CURVES}, style=tmp_path / "style.toml")


def test_what_a_style_names_in_vain_is_reported(tmp_path):
    style = {"labels": {"lsos": "x", "step": "y"}, "panels": {"c": {"legend": "none"}}}
    *_, note = exporting(Figure({"Plot": CURVES}, style=style), tmp_path / "a.png")
    assert note.text == "the style names what is not drawn: 'lsos', 'panel (c)'"
