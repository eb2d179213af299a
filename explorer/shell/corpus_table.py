"""Show a sortable, searchable table whose rows arrive and change while a data set is scored."""

from typing import Any

import numpy as np
from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
    QTimer,
    Signal,
)
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

from groundtree.engine.events import Listed, Scored
from groundtree.engine.results import Column, Row, Table
from groundtree.engine.results.base import decimals_for
from groundtree.explorer.drawing import fonts

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
Align = Qt.AlignmentFlag

_TOP = QModelIndex()
_REFRESH_MS, _SAMPLE = 400, 30


def _heading(column: Column) -> str:
    """Put a model's name on a line of its own, so that two models' columns stay narrow."""
    return column.heading.replace(": ", "\n", 1)


class _RowModel(QAbstractTableModel):
    """This model is sorted by its table, as Qt's proxy calls Python for each comparison."""

    def __init__(self) -> None:
        super().__init__()
        self.columns: tuple[Column, ...] = ()
        self.rows: list[Row] = []
        self.decimals: list[int] = []  # of each column
        self.order: list[int] = []  # of the rows on show
        self.arrows: dict[int, str] = {}  # Qt's own indicator overlaps headings set to the right

    def rowCount(self, parent: Index = _TOP) -> int:
        return len(self.order)

    def columnCount(self, parent: Index = _TOP) -> int:
        return len(self.columns)

    def _alignment(self, column: int) -> Align:
        is_text = self.columns[column].kind == "text"
        return (Align.AlignLeft if is_text else Align.AlignRight) | Align.AlignVCenter

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.DisplayRole:
            cell = self.rows[self.order[index.row()]][index.column()]
            return self.columns[index.column()].show(cell, self.decimals[index.column()])[:300]
        return self._alignment(index.column()) if role == Role.TextAlignmentRole else None

    def headerData(self, section: int, side: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if side == Qt.Orientation.Vertical or section >= len(self.columns):
            return None
        if role == Role.DisplayRole:
            arrow = self.arrows.get(section, "")
            return f"{_heading(self.columns[section])} {arrow}".rstrip()
        return self._alignment(section) if role == Role.TextAlignmentRole else None


class CorpusTable(QTableView):
    chosen = Signal(str)  # the input of the row
    refreshed = Signal()

    def __init__(self) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setTabKeyNavigation(False)
        self.setAccessibleName("Rows")
        self.content = _RowModel()
        self.inputs: list[str] = []
        self._search_texts: list[str] = []
        self._sample: list[int] = []  # the first rows to be scored
        self._search_term = ""
        self._current: int | None = None
        self.setModel(self.content)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setAutoScroll(True)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(22)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header = self.horizontalHeader()
        header.setSectionsClickable(True)
        header.setHighlightSections(False)
        header.setStretchLastSection(True)
        header.sortIndicatorChanged.connect(self.refresh)
        self.selectionModel().currentRowChanged.connect(self._choose)
        self._refresh_timer = QTimer(self, singleShot=True, interval=_REFRESH_MS)
        self._refresh_timer.timeout.connect(self.refresh)

    def clear(self) -> None:
        self.content.beginResetModel()
        self.content.columns, self.content.rows, self.content.order = (), [], []
        self.inputs, self._search_texts, self._current = [], [], None
        self._sample = []
        self.content.endResetModel()

    def take(self, event: Listed | Scored) -> None:
        content = self.content
        if isinstance(event, Scored):
            for position, row in event.rows.items():
                content.rows[position] = row
            if len(self._sample) < _SAMPLE:
                self._sample += list(event.rows)[:_SAMPLE]
                self.fit_columns()
        else:
            if content.columns not in ((), event.columns):  # the same items, with a second model
                current = self._current
                self.clear()
                self._current = current
            content.rows += event.rows
            self.inputs += event.inputs
            texts = [at for at, column in enumerate(event.columns) if column.kind == "text"]
            self._search_texts += (
                "\n".join(str(r[at]) for at in texts).casefold() for r in event.rows
            )
            if not content.columns:
                self._start(event)
        if not self._refresh_timer.isActive():
            self._refresh_timer.start()

    def _start(self, event: Listed) -> None:
        self.content.beginResetModel()
        self.content.columns, self.content.decimals = event.columns, [3] * len(event.columns)
        self.content.endResetModel()
        self.fit_columns()
        order = Qt.SortOrder(int(event.is_falling))
        self.horizontalHeader().setSortIndicator(event.worst_first or 0, order)
        self.refresh()

    def fit_columns(self, *, hiding: bool = False) -> None:
        """Fit widths to a sample of the rows. `hiding` hides columns that are empty throughout."""
        content = self.content
        sample = [content.rows[at] for at in self._sample] or content.rows[:_SAMPLE]
        content.decimals = [
            decimals_for(r[at] for r in sample) for at in range(len(content.columns))
        ]
        for at, column in enumerate(content.columns):
            cells = (column.show(row[at], content.decimals[at])[:80] for row in sample)
            lines = _heading(column).split("\n")
            heading = max(fonts.width(line, fonts.SMALL_BOLD) for line in lines) + 30
            self.setColumnWidth(
                at, int(min(320, max(52, heading, *(fonts.width(c) + 22 for c in cells))))
            )
            self.setColumnHidden(at, hiding and all(r[at] in (None, "") for r in content.rows))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Make S do what a click on the heading of the current column does."""
        header, at = self.horizontalHeader(), self.currentIndex().column()
        if event.key() == Qt.Key.Key_S and at >= 0:
            is_rising = header.sortIndicatorOrder() == Qt.SortOrder.AscendingOrder
            falls = at == header.sortIndicatorSection() and is_rising
            header.setSortIndicator(at, Qt.SortOrder(int(falls)))
        else:
            super().keyPressEvent(event)

    def search(self, text: str) -> None:
        self._search_term = text.strip().casefold()
        self.refresh()

    def _sorted(self, shown: list[int]) -> list[int]:
        """Sort the rows. Those not yet scored go last in either direction."""
        header, rows = self.horizontalHeader(), self.content.rows
        at, falling = header.sortIndicatorSection(), header.sortIndicatorOrder().value
        self.content.arrows = {at: "↑↓"[falling]}
        header.viewport().update()
        if self.content.columns[at].kind == "text":
            return sorted(
                shown, key=lambda row: str(rows[row][at]).casefold(), reverse=bool(falling)
            )
        values = np.array([rows[row][at] for row in shown], dtype=float)  # None becomes NaN
        order: list[int] = np.take(
            shown, np.argsort(-values if falling else values, kind="stable")
        ).tolist()
        return order

    def refresh(self) -> None:
        content, scrolled = self.content, self.verticalScrollBar().value()
        if not content.columns:
            return
        order = self._sorted(
            [row for row, text in enumerate(self._search_texts) if self._search_term in text]
        )
        if order != content.order:
            column = max(0, self.currentIndex().column())
            content.beginResetModel()
            content.order = order
            content.endResetModel()
            if self._current in order:
                self.setAutoScroll(False)
                self.setCurrentIndex(content.index(order.index(self._current), column))
                self.setAutoScroll(True)
            self.verticalScrollBar().setValue(scrolled)
        self.viewport().update()
        self.refreshed.emit()

    def _choose(self, index: QModelIndex) -> None:
        if index.isValid() and (row := self.content.order[index.row()]) != self._current:
            self._current = row
            self.chosen.emit(self.inputs[row])

    def as_result(self) -> Table:
        """Return the rows on show, in their order."""
        content = self.content
        return Table(content.columns, tuple(content.rows[row] for row in content.order))
