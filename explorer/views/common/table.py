"""Draw a table of numbers, perhaps with bars, or a list of alternatives to choose from."""

from PySide6.QtCore import QSizeF

from groundtree.engine.results import Table
from groundtree.engine.results.estimates import Estimates
from groundtree.explorer.drawing.canvas import Canvas, Choose
from groundtree.explorer.drawing.grid import PADDING
from groundtree.explorer.drawing.parts import within_column
from groundtree.explorer.drawing.tabular import Block, Tabular, TextColumn
from groundtree.explorer.views.base import View
from groundtree.explorer.views.common.ranked_bars import paint_bar

_BARS, _NUMBER = 90.0, 46.0  # in a column of rates that has both
_WIDEST = 760.0  # that a table asks for, if its text can wrap


def _key_count(table: Table) -> int:
    """Return how many of the first columns it takes to tell the rows apart."""
    count = 1
    for column in table.columns[1:-1]:
        is_enough = len({row[:count] for row in table.rows}) == len(table.rows)
        if is_enough or column.kind not in ("text", "count"):
            break
        count += 1
    return count


class TableView(View[Table]):
    flows = True

    def __init__(self, result: Table) -> None:
        super().__init__(result)
        self.caption = result.caption
        self.headings, *self.cells = result.shown()
        columns = [
            TextColumn(heading, cells, is_numeric=column.kind != "text")
            for column, heading, *cells in zip(
                result.columns, self.headings, *self.cells, strict=True
            )
        ]
        self.tabular = tabular = Tabular(columns, _key_count(result))
        self.least_width = within_column(tabular.least_width)
        spare = PADDING * len(columns) if result.bars is None else _BARS
        self.natural_width = min(tabular.natural_width + spare, max(_WIDEST, tabular.least_width))

    def layout(self, width: float, height: float | None) -> QSizeF:
        bars = self.result.bars
        return self.tabular.layout(width, height, () if bars is None else [bars])

    def paint(self, canvas: Canvas, step: int) -> None:
        table = self.result
        for block, index, rect in self.tabular.visible_rows(canvas):
            if index == table.chosen:
                canvas.box(rect, canvas.colors.wash)
            pairs = zip(self.headings, self.cells[index], strict=True)
            tip = "\n".join(f"{heading}: {cell}" for heading, cell in pairs if cell)
            action = None if table.chosen is None else Choose(index)
            canvas.spot(rect, tip, (id(self), index), action=action)
            for at, column in enumerate(block.columns):
                if column == table.bars:
                    self._paint_bar(canvas, block, index, at)
                self.tabular.paint_cell(canvas, block, index, at)
        self.tabular.paint_headings(canvas)

    def _paint_bar(self, canvas: Canvas, block: Block, index: int, at: int) -> None:
        grid, rate = block.grid, self.result.rows[index][block.columns[at]]
        room, y = grid.widths[at] - _NUMBER - 8, self.tabular.first_line(grid.row(index))
        if isinstance(rate, float) and rate and room > 24:
            paint_bar(canvas, grid.lefts[at] + 6, y, rate * room, canvas.colors.accent)


class EstimatesView(View[Estimates]):
    flows = True

    def __init__(self, result: Estimates) -> None:
        super().__init__(result)
        self.view = view = TableView(result.grid())
        self.caption = view.caption
        self.least_width, self.natural_width = view.least_width, view.natural_width

    def layout(self, width: float, height: float | None) -> QSizeF:
        return self.view.layout(width, height)

    def paint(self, canvas: Canvas, step: int) -> None:
        self.view.paint(canvas, step)
