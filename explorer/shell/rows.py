"""Paint the rows of a list that has headings, and a second line under some of its titles."""

from dataclasses import dataclass

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from groundtree.explorer.drawing import fonts
from groundtree.explorer.shell import theme
from groundtree.explorer.shell.widgets import write

ROW = Qt.ItemDataRole.UserRole + 1  # the role under which an item holds its `Row`
_LINE, _INSET, _MARGIN = 17, 10, 3  # before magnification

type _Index = QModelIndex | QPersistentModelIndex


@dataclass(frozen=True)
class Row:
    title: str
    aside: str = ""  # after the title
    summary: str = ""  # under it
    is_heading: bool = False
    is_action: bool = False  # it asks for something, and is never the current row

    @property
    def width(self) -> int:
        title = fonts.width(self.title, fonts.BOLD) + _INSET + fonts.width(self.aside)
        return round((max(title, fonts.width(self.summary)) + 3 * _INSET) * theme.magnification())


class Rows(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: _Index) -> QSize:
        lines = 2 if index.data(ROW).summary else 1
        return QSize(1, lines * _LINE + 2 * _MARGIN) * theme.magnification()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        shown: Row = index.data(ROW)
        colors, scale = theme.colors(), theme.magnification()
        inset, height = round(_INSET * scale), round(_LINE * scale)
        line = option.rect.adjusted(inset, round(_MARGIN * scale), -inset, 0)
        line.setHeight(height)
        if shown.is_heading:
            if index.row():
                painter.fillRect(line.left(), option.rect.top() + 1, line.width(), 1, colors.rule)
            line.translate(0, round(_MARGIN * scale))
            write(painter, line, shown.title.upper(), fonts.SMALL_BOLD, colors.soft)
            return
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, colors.wash)
        style = fonts.BOLD if shown.summary else fonts.BODY
        used = write(
            painter, line, shown.title, style, colors.accent if shown.is_action else colors.ink
        )
        write(painter, line.adjusted(used + inset, 0, 0, 0), shown.aside, fonts.BODY, colors.accent)
        write(painter, line.translated(0, height), shown.summary, fonts.BODY, colors.soft)
