"""Choose panels, a format and a width, with a preview of the page."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFontDatabase, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QPlainTextEdit,
    QStackedWidget,
    QWidget,
)

from groundtree.engine.errors import InputError
from groundtree.engine.results import Result, Table
from groundtree.engine.training.workers import Ended
from groundtree.explorer.export.figure import VENUES, Figure
from groundtree.explorer.export.files import (
    FORMATS,
    TEXT_FORMATS,
    VIDEOS,
    check_format,
    exporting,
    text_of,
)
from groundtree.explorer.export.page import Page
from groundtree.explorer.shell.jobs import Engine, Job
from groundtree.explorer.shell.page import PanelPage
from groundtree.explorer.shell.panel import ResultPanel
from groundtree.explorer.shell.widgets import Message, button, column, framed, label, padded, row

Say = Callable[[str], object]

_FILMSTRIP_FRAMES = 6
_ROWS_IN_PREVIEW = 200


def width_box() -> QComboBox:
    box = QComboBox(editable=True)
    box.addItems(["auto", *VENUES])
    presets = (f"{name}: {venue.width}, {venue.font}" for name, venue in VENUES.items())
    box.setToolTip("\n".join([*presets, "or type a length: 8.5cm"]))
    return box


def ask_where(
    parent: QWidget, name: str, suffixes: Sequence[str], use: Callable[[Path], object]
) -> None:
    """Ask for a path. A missing suffix is added first, so the right file is confirmed."""
    dialog = QFileDialog(parent, "Save")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilters([f"{suffix[1:].upper()} (*{suffix})" for suffix in suffixes])
    dialog.setDefaultSuffix(suffixes[0])
    dialog.selectFile(name + suffixes[0])
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(chosen.split()[0].lower()))
    dialog.fileSelected.connect(lambda path: use(Path(path)))
    dialog.open()


def write(engine: Engine, figure: Figure, path: Path, say: Say, show_error: Say) -> None:
    def end(ended: Ended) -> None:
        if ended.how == "done":
            say(f"Saved {path}")
        elif ended.message:
            show_error(f"Not exported: {ended.message}")

    job = Job(f"Exporting {path.name}", exporting, figure, path)
    job.ended.connect(end)
    engine.exporting.submit(job)


def _inputs(page: PanelPage) -> tuple[str, ...]:
    """Return every text that may name a file behind the page, or behind another in its window."""
    sources = (tab.source for panel in page.panels for tab in panel.tabs if tab.source)
    typed = (field.text() for field in page.window().findChildren(QLineEdit))
    return *(text for source in sources for text in source.inputs), *typed


def export_from(
    page: PanelPage, what: ResultPanel | Table | None, engine: Engine, say: Say
) -> None:
    """Open the dialog on the panel's result. Any other result of the page can be chosen."""
    results: dict[str, Result] = {"Rows": what} if isinstance(what, Table) else {}
    tabs = (tab for each in page.panels for tab in each.tabs)
    if results := results or {tab.title: tab.result for tab in tabs if tab.result}:
        title = (what if isinstance(what, ResultPanel) else page.panels[0]).tab.title
        dialog = ExportDialog(
            page, results, title if title in results else next(iter(results)), page.shared.step
        )
        inputs = _inputs(page)
        dialog.chosen.connect(
            lambda figure, path: write(
                engine, replace(figure, inputs=inputs), path, say, page.message.say
            )
        )
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()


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
        self.format, self.steps, self.width_box = QComboBox(), QComboBox(), width_box()
        is_long = any(
            isinstance(r, Table) and len(r.rows) > _ROWS_IN_PREVIEW for r in results.values()
        )
        for suffix, name in FORMATS.items():
            if suffix in TEXT_FORMATS or not is_long:
                self.format.addItem(name, suffix)
        self.format.setCurrentIndex(self.format.findData(".csv" if is_long else ".pdf"))
        self.steps.addItems([f"Step {step}", "The last step", "A page a step", "Filmstrip"])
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
        self._previews = QStackedWidget()
        self._previews.addWidget(self.picture)
        self._previews.addWidget(self.source)
        layout = row(self._previews, controls, grow=self._previews, gap=18)
        self.setLayout(padded(layout, 16))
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
        self.steps.setEnabled(bool(steps) and self.suffix not in (*TEXT_FORMATS, *VIDEOS))
        which = self.steps.currentIndex() if self.steps.isEnabled() else 1
        step = min(self.step, steps) if which == 0 else None
        width, outline = self.width_box.currentText(), self.outline.isChecked()
        frames = _FILMSTRIP_FRAMES if which == 3 else 0
        return Figure(panels, step, which == 2, frames, width, outline=outline)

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
                is_sequence = figure.each_step or self.suffix in VIDEOS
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
        ask_where(self, name, [self.suffix], self.save_as)

    def save_as(self, path: str | Path) -> None:
        self.chosen.emit(self.figure(), Path(path))
        self.accept()


def _shortened(figure: Figure) -> Figure:
    return Figure(
        {
            title: replace(r, rows=r.rows[:_ROWS_IN_PREVIEW]) if isinstance(r, Table) else r
            for title, r in figure.panels.items()
        }
    )
