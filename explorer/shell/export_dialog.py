"""Choosing panels, a format and a width, with a preview of the page."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QPointF, QRectF, Signal
from PySide6.QtGui import QFontDatabase, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QFileDialog,
    QFormLayout,
    QPlainTextEdit,
    QStackedLayout,
    QWidget,
)

from groundtree.engine.errors import InputError
from groundtree.engine.results import Result, Table
from groundtree.explorer.export.figure import WIDTHS, Figure
from groundtree.explorer.export.files import FILMS, FORMATS, TEXT_FORMATS, check_format, text_of
from groundtree.explorer.export.page import Page
from groundtree.explorer.shell.widgets import Message, button, column, framed, label, row

_FILMSTRIP_FRAMES = 6
_ROWS_IN_PREVIEW = 200


class _Preview(QWidget):
    page: Page | None = None
    step: int | None = None

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.page:
            return
        size = self.page.size
        scale = min(self.width() / size.width(), self.height() / size.height(), 2.2)
        with QPainter(self) as painter:
            painter.translate(QRectF(self.rect()).center() - QPointF(*(size * scale / 2).toTuple()))
            self.page.paint(painter, scale, self.step)


class ExportDialog(QDialog):
    chosen = Signal(object, object)  # a Figure and a Path

    def __init__(
        self, parent: QWidget, results: Mapping[str, Result], first: str, step: int
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export")
        self.results, self.step = results, step
        self.boxes = {title: QCheckBox(title.replace("&", "&&")) for title in results}
        self.boxes[first].setChecked(True)
        self.format, self.steps, self.width_box = QComboBox(), QComboBox(), QComboBox(editable=True)
        is_long = any(
            isinstance(r, Table) and len(r.rows) > _ROWS_IN_PREVIEW for r in results.values()
        )
        for suffix, name in FORMATS.items():
            if suffix in TEXT_FORMATS or not is_long:
                self.format.addItem(name, suffix)
        self.format.setCurrentIndex(self.format.findData(".csv" if is_long else ".pdf"))
        self.steps.addItems([f"Step {step}", "The last step", "A page a step", "Filmstrip"])
        self.width_box.addItems(["auto", *WIDTHS])
        self.width_box.setToolTip(
            ", ".join(map(": ".join, WIDTHS.items())) + ", or type one: 8.5cm"
        )
        self.outline = QCheckBox("Draw text as shapes")
        form = QFormLayout()
        for name, box in (
            ("Format", self.format),
            ("Steps", self.steps),
            ("Width", self.width_box),
        ):
            form.addRow(label(name, "soft"), box)
        self.save = button("Save…", self._choose_file, kind="primary")
        self.save.setDefault(True)
        self.message = Message()
        controls = framed(
            column(
                *(label("PANELS", "heading"), *self.boxes.values(), label("FILE", "heading")),
                *(form, self.outline, self.message, None),
                row(None, button("Cancel", self.reject), self.save),
            )
        )
        controls.setFixedWidth(270)

        self.picture, self.source = _Preview(), QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.source.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.source.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self._previews = QStackedLayout()
        self._previews.addWidget(self.picture)
        self._previews.addWidget(self.source)
        layout = row(self._previews, controls, grow=self._previews, gap=18)
        layout.setContentsMargins(16, 16, 16, 16)
        self.setLayout(layout)
        self.resize(940, 580)
        for check in (*self.boxes.values(), self.outline):
            check.toggled.connect(self.refresh)
        for box in (self.format, self.steps, self.width_box):
            box.currentTextChanged.connect(self.refresh)
        self.refresh()

    @property
    def suffix(self) -> str:
        return str(self.format.currentData())

    def figure(self) -> Figure:
        panels = {
            title: self.results[title] for title, box in self.boxes.items() if box.isChecked()
        }
        steps = max((result.steps for result in panels.values()), default=0)
        self.steps.setEnabled(bool(steps) and self.suffix not in (*TEXT_FORMATS, *FILMS))
        which = self.steps.currentIndex() if self.steps.isEnabled() else 1
        step = min(self.step, steps) if which == 0 else None
        width, outline = self.width_box.currentText(), self.outline.isChecked()
        return Figure(
            panels, step, which == 2, _FILMSTRIP_FRAMES * (which == 3), width, outline=outline
        )

    def refresh(self) -> None:
        is_text = self.suffix in TEXT_FORMATS
        self.width_box.setEnabled(not is_text)
        self.outline.setEnabled(self.suffix in (".pdf", ".svg"))
        self._previews.setCurrentIndex(is_text)
        self.picture.page = None
        self.source.clear()
        try:
            figure = self.figure()
            check_format(figure, self.suffix)
            if is_text:
                self.source.setPlainText(text_of(_shortened(figure), self.suffix)[:20_000])
                self.message.say("")
            else:
                is_sequence = figure.each_step or self.suffix in FILMS
                self.picture.page = Page(figure, narrated=is_sequence)
                self.picture.step = min(self.step, figure.steps) if is_sequence else None
                self.message.say(self.picture.page.describe(), "soft")
            self.save.setEnabled(True)
        except InputError as error:
            self.message.say(str(error))
            self.save.setEnabled(False)
        self.picture.update()

    def _choose_file(self) -> None:
        name = next(iter(self.figure().panels)).lower().replace(" ", "-")
        dialog = QFileDialog(self, "Export", filter=f"{self.suffix[1:].upper()} (*{self.suffix})")
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(self.suffix)
        dialog.selectFile(name + self.suffix)
        dialog.fileSelected.connect(self.save_as)
        dialog.open()

    def save_as(self, path: str) -> None:
        self.chosen.emit(self.figure(), Path(path))
        self.accept()


def _shortened(figure: Figure) -> Figure:
    return Figure(
        {
            title: replace(r, rows=r.rows[:_ROWS_IN_PREVIEW]) if isinstance(r, Table) else r
            for title, r in figure.panels.items()
        }
    )
