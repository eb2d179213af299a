import csv
import io
import re
import shutil
import subprocess
from xml.etree import ElementTree

import imageio_ffmpeg
import numpy as np
import pypdfium2
import pytest
from pypdf import PdfReader
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from groundtree import engine
from groundtree.engine import catalog
from groundtree.engine.results.curves import learning_curves
from groundtree.explorer.export import Figure, export
from groundtree.explorer.shell import theme
from groundtree.explorer.shell.inspection import Cursor
from groundtree.explorer.shell.viewport import Viewport
from groundtree.explorer.views import view_of

GOLD = "(S (NP (PRP$ Our) (NN dog)) (VP (VP (VBD saw) (DT the)) (NN man)) (, ,) (. .))"
AWKWARD = r"=cmd|x <b>&amp; 50% $_#{a}~^ [b] \input , . ."
VIEWS = ("tree", "gold", "stack", "next", "beam", "derivation", "curves")


@pytest.fixture(scope="module")
def results(qapp):
    theme.apply("light")
    history = catalog.find("rnng")[1].history()
    return engine.inspect("rnng", GOLD) | {"curves": learning_curves(history)["loss"]}


def ink(image):
    grey = image.convertToFormat(QImage.Format.Format_Grayscale8)
    lines = np.frombuffer(grey.constBits(), np.uint8).reshape(grey.height(), -1)
    return 1 - lines[:, : grey.width()] / 255


def pdf_ink(path, dpi):
    bitmap = pypdfium2.PdfDocument(path)[0].render(scale=dpi / 72, grayscale=True)
    return 1 - bitmap.to_numpy().squeeze() / 255


def likeness(first, second, cells=24):
    """The correlation of two pictures' ink on a coarse grid, once their margins are cut off."""

    def coarse(picture):
        rows, columns = np.nonzero(picture > 0.3)
        picture = picture[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
        bands = np.array_split(picture, cells)
        return [cell.mean() for band in bands for cell in np.array_split(band, cells, axis=1)]

    return np.corrcoef(coarse(first), coarse(second))[0, 1]


@pytest.mark.parametrize("name", VIEWS)
def test_pdf_svg_and_png_show_the_same(results, name, tmp_path):
    figure = Figure({name: results[name]}, 7 if results[name].steps else None, width="page")
    for suffix in ("pdf", "svg", "png"):
        export(figure, tmp_path / f"figure.{suffix}")
    png = QImage(str(tmp_path / "figure.png"))
    assert png.width() == pytest.approx(16 / 2.54 * 300, abs=1)
    svg = QImage(png.size(), QImage.Format.Format_RGB32)
    svg.fill("black")  # the file must bring its own white background
    # Qt's renderer takes one font, not a list, and ignores the embedded one.
    source = re.sub(rb'(font-family="[^,"]*)[^"]*', rb"\1", (tmp_path / "figure.svg").read_bytes())
    with QPainter(svg) as painter:
        QSvgRenderer(source).render(painter)
    assert likeness(ink(png), pdf_ink(tmp_path / "figure.pdf", 300)) > 0.95
    assert likeness(ink(png), ink(svg)[2:-2, 2:-2]) > 0.95


@pytest.mark.parametrize("name", ["tree", "gold"])
def test_a_pdf_shows_what_the_screen_shows(results, name, qtbot, tmp_path):
    cursor, result = Cursor(), results[name]
    qtbot.addWidget(viewport := Viewport(cursor))
    viewport.resize(900, 800)
    viewport.show()
    viewport.show_view(view := view_of(result))
    export(Figure({name: result}, min(11, result.steps)), tmp_path / "figure.pdf")
    without_key = round((view.layout(0, None).height() * 9 / 13 + 2) * 300 / 72)
    printed = pdf_ink(tmp_path / "figure.pdf", 300)[:without_key]
    cursor.step = 11
    assert likeness(ink(viewport.viewport().grab().toImage()), printed) > 0.9
    if result.steps:  # the measure can tell one step from another
        cursor.step = result.steps
        assert likeness(ink(viewport.viewport().grab().toImage()), printed) < 0.8


def test_a_pdf_has_its_stated_width_real_text_and_embedded_fonts(results, tmp_path):
    export(Figure({"Tree": results["gold"]}, width="column"), tmp_path / "figure.pdf")
    (page,) = PdfReader(tmp_path / "figure.pdf").pages
    assert float(page.mediabox.width) == pytest.approx(7.7 / 2.54 * 72, abs=0.5)
    assert {"dog", "crossing", "evalb"} <= set(
        re.findall(
            r"\w+",
            pypdfium2.PdfDocument(tmp_path / "figure.pdf")[0].get_textpage().get_text_range(),
        )
    )
    assert not page.images
    for font in page["/Resources"]["/Font"].values():
        assert "/FontFile2" in font["/DescendantFonts"][0]["/FontDescriptor"]


def test_steps_as_pages_and_films(results, tmp_path):
    tree = results["tree"]
    export(Figure({"Tree": tree}, each_step=True), tmp_path / "steps.pdf")
    pages = PdfReader(tmp_path / "steps.pdf").pages
    assert len(pages) == tree.steps + 1
    assert len({tuple(page.mediabox) for page in pages}) == 1
    for name in ("steps.gif", "steps.mp4"):
        export(Figure({"Tree": tree}), tmp_path / name)
        assert imageio_ffmpeg.count_frames_and_secs(str(tmp_path / name))[0] == tree.steps + 1
    export(Figure({"Tree": tree}, filmstrip=3), tmp_path / "strip.svg")
    assert (tmp_path / "strip.svg").read_text(encoding="utf-8").count(">Step ") == 3


def test_the_users_text_stays_text(qapp, tmp_path):
    tree = engine.inspect("rnng-disc", AWKWARD)["tree"]
    export(Figure({"Tree": tree}), tmp_path / "a.svg")
    texts = {node.text for node in ElementTree.parse(tmp_path / "a.svg").iterfind(".//{*}text")}
    assert set(AWKWARD.split()) <= texts
    cells = [cell for row in csv.reader(io.StringIO(tree.csv())) for cell in row]
    assert any(cell.startswith("'=cmd") for cell in cells)
    assert not any(cell.startswith("=") for cell in cells)


def test_forest_and_booktabs_compile(results, tmp_path):
    if not shutil.which("kpsewhich") or subprocess.call(["kpsewhich", "forest.sty"]):
        pytest.skip("needs LaTeX with the forest package")
    awkward = engine.inspect("rnng", AWKWARD)
    body = [r.latex() for r in (results["gold"], awkward["tree"], awkward["derivation"])]
    preamble = r"\documentclass{article}\usepackage{forest,booktabs}\begin{document}"
    (tmp_path / "a.tex").write_text("\n\n".join([preamble, *body, r"\end{document}"]), "utf-8")
    subprocess.run(["pdflatex", "-halt-on-error", "a.tex"], cwd=tmp_path, check=True, input=b"")
    text = "".join(page.extract_text() for page in PdfReader(tmp_path / "a.pdf").pages)
    assert all(piece in text for piece in ("dog", "50%", "[b]", "input"))


@pytest.mark.parametrize(
    ("changes", "name", "message"),
    [
        ({"step": 999}, "a.pdf", "no step 999"),
        ({"width": "wide"}, "a.pdf", "the width cannot be 'wide'"),
        ({"each_step": True}, "a.png", "needs a .pdf"),
        ({"width": "100in", "dpi": 2400}, "a.png", "too large"),
        ({}, "a.docx", "must end in"),
    ],
)
def test_a_refused_export_leaves_the_old_file(results, tmp_path, changes, name, message):
    (tmp_path / name).write_text("old")
    with pytest.raises(engine.InputError, match=message):
        export(Figure({"Tree": results["tree"]}, **changes), tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_bold_italics_in_an_svg(qapp, tmp_path):
    export(
        Figure({"Tree": engine.inspect("montague", "cats like milk")["tree"]}), tmp_path / "a.svg"
    )
    assert "font-weight:400;font-style:italic" in (tmp_path / "a.svg").read_text(encoding="utf-8")
