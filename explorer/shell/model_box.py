"""List models by name under the headings of their groups, each with its id and summary."""

from collections.abc import Iterable
from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QPaintEvent, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import (
    QComboBox,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
)

from groundtree.engine.catalog import ModelSpec
from groundtree.explorer.shell.rows import ROW, Row, Rows
from groundtree.explorer.shell.widgets import set_tip

RUNS = "Your runs"
_UNGROUPED = "Other models"
_WIDEST = 620  # the list, in pixels


@dataclass(frozen=True)
class Entry:
    model: str  # as a query names it
    row: Row
    group: str = ""

    @staticmethod
    def shipped(spec: ModelSpec) -> Entry:
        row = Row(spec.title or spec.id, spec.id if spec.title else "", spec.summary)
        return Entry(spec.id, row, spec.group or _UNGROUPED)

    @staticmethod
    def run(path: str, name: str, spec: ModelSpec | None) -> Entry:
        summary = f"A run of {spec.title or spec.id}" if spec else path
        return Entry(path, Row(name, spec.id if spec else "", summary), RUNS)


class ModelBox(QComboBox):
    """An item's data is the model as a query names it. The keys pass over the headings."""

    def __init__(self, name: str, characters: int, entries: Iterable[Entry]) -> None:
        super().__init__(minimumContentsLength=characters, maxVisibleItems=24)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._items = QStandardItemModel(self)
        self._groups: list[str] = []  # of each row
        self.setModel(self._items)
        self.setItemDelegate(Rows(self))
        for entry in entries:
            self.offer(entry)
        self.currentIndexChanged.connect(self._explain)
        self.setCurrentIndex(-1)

    def offer(self, entry: Entry) -> None:
        """Add an entry to its group unless it is there: at the end, but before any actions."""
        if self.findData(entry.model) >= 0:
            return
        if entry.group and entry.group not in self._groups:
            self._insert(Row(entry.group, is_heading=True), entry.group).setEnabled(False)
        self._insert(entry.row, entry.group).setData(entry.model, Qt.ItemDataRole.UserRole)

    def revise(self, entry: Entry) -> None:
        """Offer an entry, and describe it anew if it was there."""
        self.offer(entry)
        self.setItemData(at := self.findData(entry.model), entry.row, ROW)
        self.setItemData(at, entry.row.summary, Qt.ItemDataRole.AccessibleDescriptionRole)
        self._explain()

    def _insert(self, row: Row, group: str) -> QStandardItem:
        ends = {
            own: at + 1
            for at, own in enumerate(self._groups)
            if row.is_action or not self.itemData(at, ROW).is_action
        }
        item = QStandardItem(row.title)
        item.setData(row, ROW)
        item.setData(row.summary, Qt.ItemDataRole.AccessibleDescriptionRole)
        self._groups.insert(at := ends.get(group, self.count()), group)
        self._items.insertRow(at, item)
        return item

    def show_model(self, model: str) -> None:
        self.setCurrentIndex(self.findData(model))

    def _explain(self) -> None:
        row: Row | None = self.currentData(ROW)
        set_tip(self, ": ".join(filter(None, (row.aside, row.summary))) if row else "")

    def showPopup(self) -> None:
        widest = max(self.itemData(at, ROW).width for at in range(self.count()))
        self.view().setMinimumWidth(
            min(widest + self.view().verticalScrollBar().sizeHint().width(), _WIDEST)
        )
        super().showPopup()

    def paintEvent(self, event: QPaintEvent) -> None:
        """Paint as Qt does, but elide a long name instead of cutting it off."""
        self.initStyleOption(option := QStyleOptionComboBox())
        box = QStyle.ComplexControl.CC_ComboBox
        room = self.style().subControlRect(
            box, option, QStyle.SubControl.SC_ComboBoxEditField, self
        )
        option.currentText = self.fontMetrics().elidedText(
            option.currentText, Qt.TextElideMode.ElideRight, room.width()
        )
        with (painter := QStylePainter(self)):
            painter.drawComplexControl(box, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)
