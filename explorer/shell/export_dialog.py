"""Choose panels, a format and a width, with a preview of the page."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from string import ascii_lowercase

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFontDatabase, QResizeEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QFormLayout,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QScrollArea,
    QStackedWidget,
    QWidget,
)

from groundtree.engine.errors import InputError
from groundtree.engine.results import Result, Table
from groundtree.engine.training.workers import Ended
from groundtree.engine.workspaces.workspace import Composition, Panel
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
from groundtree.explorer.shell.file_dialog import ask_where
from groundtree.explorer.shell.jobs import Engine, Job
from groundtree.explorer.shell.page import PanelPage
from groundtree.explorer.shell.panel import ResultPanel
from groundtree.explorer.shell.styling.controls import StyleControls
from groundtree.explorer.shell.styling.editor import FigureEditor
from groundtree.explorer.shell.styling.pointing import Pointing
from groundtree.explorer.shell.styling.preview import Preview
from groundtree.explorer.shell.widgets import Message, button, column, framed, label, padded, row
from groundtree.explorer.shell.workspace_document import WorkspaceDocument

Say = Callable[[str], object]

_FILMSTRIP_FRAMES = 6
_ROWS_IN_PREVIEW = 200
_LARGEST_ZOOM, _LEGIBLE_ZOOM = 2.4, 1.5  # pixels to the point


def width_box() -> QComboBox:
    box = QComboBox(editable=True)
    box.addItems(["auto", *VENUES])
    presets = (f"{name}: {venue.width}, {venue.font}" for name, venue in VENUES.items())
    box.setToolTip("\n".join([*presets, "or type a length: 8.5cm"]))
    return box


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
    page: PanelPage,
    what: ResultPanel | Table | None,
    engine: Engine,
    say: Say,
    document: WorkspaceDocument,
) -> None:
    """Open the dialog on the panel's result. Any other result of the page can be chosen."""
    results: dict[str, Result] = {"Rows": what} if isinstance(what, Table) else {}
    tabs = [tab for each in page.panels for tab in each.tabs if not results]
    if results := results or {tab.title: tab.result for tab in tabs if tab.result}:
        title = (what if isinstance(what, ResultPanel) else page.panels[0]).tab.title
        dialog = ExportDialog(
            page, results, title if title in results else next(iter(results)), page.shared.step
        )
        dialog.keep_style_in(document, {tab.title: tab.source for tab in tabs if tab.source})
        inputs = _inputs(page)
        dialog.chosen.connect(
            lambda figure, path: write(
                engine, replace(figure, inputs=inputs), path, say, page.message.say
            )
        )
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()


class ExportDialog(QDialog):
    chosen = Signal(object, object)  # a Figure and a Path

    def __init__(
        self, parent: QWidget, results: Mapping[str, Result], first: str, step: int
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export")
        self.results, self.step = results, step
        self.boxes = {title: QCheckBox(title.replace("&", "&&")) for title in results}
        self.editor = FigureEditor(Composition(tuple(Panel(title, "") for title in results)))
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
        self.message = Message()
        controls = framed(
            column(
                *(label("PANELS", "heading"), *self.boxes.values(), label("FILE", "heading")),
                *(form, self.outline, self.message, None),
                row(None, button("Cancel", self.reject), self.save),
            )
        )
        controls.setFixedWidth(262)

        self.picture, self.source = Preview(), QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.source.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.source.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self._previews = QStackedWidget()
        self._scroll_area = QScrollArea(alignment=Qt.AlignmentFlag.AlignCenter)
        self._scroll_area.setWidget(self.picture)
        self._previews.addWidget(self._scroll_area)
        self._previews.addWidget(self.source)
        self.style_controls = StyleControls(self.editor)
        self.pointing = Pointing(self.picture, self.editor)
        layout = row(self.style_controls, self._previews, controls, grow=self._previews, gap=18)
        self.setLayout(padded(layout, 16))
        for each in self.findChildren(QPushButton):
            each.setAutoDefault(False)  # or Enter in a field would press one
        self.resize(1220, 640)
        self.editor.changed.connect(self.refresh)
        self.editor.refused.connect(self.message.say)
        self.pointing.said.connect(lambda text: self.message.say(text, "soft"))
        for check in (*self.boxes.values(), self.outline):
            check.toggled.connect(self.refresh)
        for box in (self.format, self.steps, self.width_box):
            box.currentTextChanged.connect(self.refresh)
        self.refresh()

    def keep_style_in(self, document: WorkspaceDocument, sources: Mapping[str, Panel]) -> None:
        """Begin with the workspace's style, and save every edit there."""

        def keep() -> None:
            edited = self.editor.composition
            panels = ((sources[p.title], p.style) for p in edited.panels if p.title in sources)
            document.restyle(edited.style, panels)

        kept = document.kept
        panels = tuple(
            replace(own, style=kept.style_of(sources[own.title])) if own.title in sources else own
            for own in self.editor.composition.panels
        )
        self.editor.composition = Composition(panels, style=kept.figure.style)
        self.editor.changed.emit()
        self.editor.changed.connect(keep)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show_page(self.picture.page)

    def _show_page(self, page: Page | None) -> None:
        """Fit the page to the room, but scroll through a long one rather than make it tiny."""
        if not page:
            self.picture.show_page(None)
            return
        across = (self._previews.width() - 20) / page.size.width()
        down = max((self._previews.height() - 4) / page.size.height(), _LEGIBLE_ZOOM)
        is_sequence = page.narrated and not page.figure.filmstrip
        step = min(self.step, page.figure.steps) if is_sequence else None
        self.picture.show_page(page, max(min(across, down, _LARGEST_ZOOM), 0.5), step)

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
        chosen = (at for at, box in enumerate(self.boxes.values()) if box.isChecked())
        self.editor.shown = dict(zip(ascii_lowercase, chosen, strict=False))
        style = self.editor.style
        return Figure(panels, step, which == 2, frames, width, outline=outline, style=style)

    def refresh(self) -> None:
        is_text = self.suffix in TEXT_FORMATS
        self.width_box.setEnabled(not is_text)
        self.outline.setEnabled(self.suffix in (".pdf", ".svg"))
        self._previews.setCurrentIndex(is_text)
        self.style_controls.setEnabled(not is_text or self.suffix == ".tex")
        page = None
        self.source.clear()
        try:
            figure = self.figure()
            check_format(figure, self.suffix)
            if is_text:
                self.source.setPlainText(text_of(_shortened(figure), self.suffix)[:20_000])
                self.message.say("")
            else:
                page = Page(figure, narrated=figure.each_step or self.suffix in VIDEOS)
                self.message.say(f"{page.describe()}\n{page.unmatched()}".strip(), "soft")
            self.save.setEnabled(True)
        except InputError as error:
            self.message.say(str(error))
            self.save.setEnabled(False)
        self._show_page(page)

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
        },
        style=figure.style,
    )
