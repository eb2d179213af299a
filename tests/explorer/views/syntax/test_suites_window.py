"""A click on an item that fails its prediction shows why."""

from printed import faults

from groundtree.engine import catalog
from groundtree.explorer.export import Figure
from groundtree.explorer.export.page import Page

STIMULI = """item,condition,sentence
1,good,The man | is | here.
1,bad,The man | are | here.
2,good,She | have | gone.
2,bad,She | has | gone.
"""


def test_failures_come_first_and_show_why(shared_window, settle, qtbot, tmp_path):
    (tmp_path / "a.csv").write_text(STIMULI)
    shared_window.labs.setCurrentRow([lab.id for lab in catalog.labs()].index("syntax"))
    lab = shared_window.lab
    lab.inspection.ask(
        text="Go.", options={"prediction": "(2;%good%) < (2;%bad%)", "beside": "none"}
    )
    lab.modes.setCurrentIndex(1)
    lab.corpus.open(str(tmp_path / "a.csv"))
    qtbot.waitUntil(lambda: "#" in lab.inspection.query.text, timeout=60_000)
    settle(lab.inspection)
    assert lab.inspection.query.text.strip().endswith("a.csv#2")
    tab = lab.corpus.main.panel.tab
    assert (tab.title, tab.result.table().rows[0][-1]) == ("Prediction", "no")
    assert not faults(Page(Figure({"": tab.result}, width="column")))
