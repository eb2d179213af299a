"""Every view of every shipped example is fit for a column, and its PDF is as reported."""

import re

import pytest
from printed import faults, text_sizes
from pypdf import PdfReader

from groundtree import engine
from groundtree.engine import catalog
from groundtree.explorer.export import Figure
from groundtree.explorer.export.files import exporting
from groundtree.explorer.export.page import Page

pytestmark = pytest.mark.usefixtures("qapp")

# One model for each set of views and examples.
KINDS = {(s.views, s.examples): s for s in reversed(catalog.specs().values()) if not s.unshipped}


def check_pdf(figure, path):
    *_, note = exporting(figure, path)
    page = PdfReader(path).pages[0]
    assert float(page.mediabox.width) == 218
    if sizes := text_sizes(page):
        assert min(sizes) >= 6.99
        assert re.search(r"smallest text (\S+) pt", note.text)[1] == f"{min(sizes):.1f}"


@pytest.mark.parametrize("spec", KINDS.values(), ids=lambda spec: spec.id)
def test_examples(spec, tmp_path):
    printed = set()
    for example in spec.examples:
        try:
            results = engine.inspect(spec.id, example.text)
        except engine.InputError:  # an example for a run on other data
            assert example != spec.examples[0]
            continue
        for name, result in results.items():
            figure = Figure({name: result}, width="column")
            assert not faults(Page(figure)), (example.title, name)
            if name not in printed:
                check_pdf(figure, tmp_path / "view.pdf")
                printed.add(name)
    assert printed >= {view.name for view in spec.views if not view.needs}


def test_experiments():
    for name in catalog.experiments():
        for title, result in engine.experiment(name, recorded=True).results.items():
            assert not faults(Page(Figure({title: result}, width="column"))), (name, title)
