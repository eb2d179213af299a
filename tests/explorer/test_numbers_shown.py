"""Numbers that stand together are shown alike."""

import pytest

from groundtree.engine.results import Column, Table
from groundtree.engine.results.bars import BarRow, Bars
from groundtree.explorer.views import view_of


@pytest.mark.parametrize(
    ("values", "shown"),
    [
        ([1.0, 1.4, None], ["1.00", "1.40", ""]),
        ([0.5, 1.0], ["0.500", "1.000"]),
        ([68.45, -0.044], ["68.450", "−0.044"]),
        ([20.0, 1454.5], ["20.0", "1454.5"]),
        ([0.5, 9e-6], ["0.500", "9.0e−6"]),
    ],
)
def test_a_column_has_one_precision_and_loses_no_small_number(values, shown):
    table = Table((Column("x", "number"),), tuple((value,) for value in values))
    assert [row[0] for row in table.shown()[1:]] == shown


def test_bars_keep_to_one_notation(qapp):
    rows = BarRow("a", (0.999, 1.1e-3)), BarRow("b", (6.5e-20, 4.6e-4))
    view = view_of(Bars("word", ("p", "q"), rows))
    assert view.shown == [["0.999", "<0.001"], ["1.1e−3", "4.6e−4"]]
