"""Arrange panels from any lab into one figure, with a preview at the size of print."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from string import ascii_lowercase
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QFormLayout,
    QListWidget,
    QPushButton,
    QScrollArea,
    QWidget,
)

from groundtree.engine.errors import InputError, located
from groundtree.engine.events import Event, Report
from groundtree.engine.results import Result
from groundtree.engine.results.style import PanelStyle
from groundtree.engine.training.workers import Ended
from groundtree.engine.workspaces import codec
from groundtree.engine.workspaces.inspecting import Outdated
from groundtree.engine.workspaces.workspace import NOT_KEPT, Composition, Panel, composing
from groundtree.explorer.export.figure import Figure
from groundtree.explorer.export.page import Page
from groundtree.explorer.shell.data_offer import DataOffer
from groundtree.explorer.shell.export_dialog import width_box, write
from groundtree.explorer.shell.file_dialog import ask_where
from groundtree.explorer.shell.jobs import Engine, Job
from groundtree.explorer.shell.keys import with_native_keys
from groundtree.explorer.shell.styling.controls import StyleControls
from groundtree.explorer.shell.styling.editor import FigureEditor
from groundtree.explorer.shell.styling.pointing import Pointing
from groundtree.explorer.shell.styling.preview import Preview
from groundtree.explorer.shell.widgets import (
    Message,
    button,
    column,
    confirm,
    framed,
    label,
    padded,
    row,
    text_field,
)
from groundtree.explorer.shell.workspace_document import WorkspaceDocument

_SUFFIXES = (".pdf", ".svg", ".png", ".tex")
_EMPTY = "No panels yet. Right-click any panel and choose Add to the figure, or press Ctrl+F."


def _source(panel: Panel) -> Panel:
    """Return the panel without the fields that can be edited while its model runs."""
    return replace(panel, title="", beside=False, style=PanelStyle())


class Composer(QDialog):
    def __init__(self, parent: QWidget, document: WorkspaceDocument, engine: Engine) -> None:
        super().__init__(parent)
        self.setWindowTitle("Figure")
        self.document, self.engine = document, engine
        self.job: Job | None = None
        self._results: dict[bytes, Result] = {}  # what the panels keep, decoded
        self._asked: list[Panel] = []  # those without results whose models have been asked
        self.paper, self.message, self.panels = Preview(), Message(), QListWidget()
        self.editor = FigureEditor(self.composition)
        self.style_controls, self.pointing = (
            StyleControls(self.editor),
            Pointing(self.paper, self.editor),
        )
        self.notes = Message()  # what came of asking the models
        self.panels.setAccessibleName("Panels")
        self.panels.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.title = text_field("The panel's title")
        self.beside = QCheckBox("Beside the one before")
        self.width_box, self.least, self.zoom = width_box(), text_field("Points"), QComboBox()
        self.zoom.addItems(["print size", "150%", "200%"])
        form = QFormLayout()
        for name, editor in (
            ("Width", self.width_box),
            ("Least text, pt", self.least),
            ("Preview", self.zoom),
        ):
            form.addRow(label(name, "soft"), editor)
            editor.setAccessibleName(name)
        order = row(
            *(button("Up", lambda: self._move(-1)), button("Down", lambda: self._move(1))),
            button("Remove", lambda: self._move(None)),
        )
        self.editors = framed(column(self.title, self.beside, order))
        self.save = button("Export…", self._choose_file, kind="primary")
        self.again = button("Refresh", self.ask_again)
        self.again.setToolTip("Ask the models again, in place of the results that are kept")
        panel_part = label("PANELS", "heading"), self.panels, self.editors
        page_part = label("PAGE", "heading"), form, self.message
        actions = row(self.again, None, button("Close", self.close), self.save)
        controls = framed(column(*panel_part, *page_part, actions, grow=self.panels))
        controls.setFixedWidth(270)
        scroll_area = QScrollArea(alignment=Qt.AlignmentFlag.AlignCenter)
        scroll_area.setWidget(self.paper)
        self.offer = DataOffer(engine.downloads)
        preview = column(self.offer, self.notes, scroll_area, grow=scroll_area)
        layout = row(self.style_controls, preview, controls, grow=preview, gap=18)
        self.setLayout(padded(layout, 16))
        for each in self.findChildren(QPushButton):
            each.setAutoDefault(False)  # or Enter in a field would press one
        self.resize(1240, 640)
        self.panels.currentRowChanged.connect(self._show_panel)
        self.title.textEdited.connect(lambda text: self._edit_panel(title=text))
        self.beside.clicked.connect(lambda on: self._edit_panel(beside=on))
        self.width_box.currentTextChanged.connect(
            lambda text: self._edit(width=text, is_keystroke=True)
        )
        self.least.editingFinished.connect(self._edit_least)
        self.zoom.activated.connect(self.refresh)
        self.editor.changed.connect(lambda: document.set_figure(self.editor.composition))
        self.editor.refused.connect(self.message.say)
        self.pointing.said.connect(lambda text: self.message.say(text, "soft"))
        document.opened.connect(lambda: self.editor.start(self.composition))
        document.changed.connect(self._follow_document)

    @property
    def composition(self) -> Composition:
        return self.document.kept.figure

    def showEvent(self, event: QShowEvent) -> None:
        self._asked.clear()
        self.notes.say("")
        self.refresh()

    def _follow_document(self) -> None:
        """A change made elsewhere, such as a panel that is added, can be undone here too."""
        if self.composition == self.editor.composition:
            self.refresh()
        else:
            self.editor.set(self.composition)

    def _edit(self, *, is_keystroke: bool = False, **changes: Any) -> None:
        self.editor.set(replace(self.composition, **changes), is_keystroke=is_keystroke)

    def _edit_least(self) -> None:
        try:
            self._edit(least_text=max(0.0, min(float(self.least.text().replace(",", ".")), 30.0)))
        except ValueError:
            self.message.say("the least text is a number of points, such as 6")

    def _edit_panel(self, **changes: Any) -> None:
        panels, at = list(self.composition.panels), self.panels.currentRow()
        panels[at] = replace(panels[at], **changes)
        self._edit(panels=tuple(panels), is_keystroke="title" in changes)

    def _move(self, by: int | None) -> None:
        panels, at = list(self.composition.panels), self.panels.currentRow()
        moved = panels.pop(at)
        if by is not None:
            panels.insert(at := max(0, min(at + by, len(panels))), moved)
        self._edit(panels=tuple(panels))
        self.panels.setCurrentRow(min(at, len(panels) - 1))

    def _show_panel(self, at: int) -> None:
        if 0 <= at < len(panels := self.composition.panels):
            if self.title.text() != panels[at].title:
                self.title.setText(panels[at].title)
            self.beside.setChecked(panels[at].beside)
            self.beside.setEnabled(at > 0)

    def figure(self) -> Figure | None:
        """Return a figure of the panels that have results, if any has."""
        results = {}
        for letter, panel in self.composition.lettered.items():
            if panel.kept:
                with located(f"panel ({letter})"):
                    results[letter] = self._results.get(panel.kept) or codec.decode(panel.kept)
        self._results = {self.composition.lettered[at].kept: own for at, own in results.items()}
        return Figure.composed(self.composition, results) if results else None

    def refresh(self) -> None:
        if not self.isVisible():
            return
        composition, at = self.composition, self.panels.currentRow()
        self.panels.clear()
        self.panels.addItems(
            [f"({chr(97 + n)}) {p.title}" for n, p in enumerate(composition.panels)]
        )
        self.panels.setCurrentRow(max(0, min(at, self.panels.count() - 1)))
        self.editors.setEnabled(bool(composition.panels))
        self.again.setEnabled(bool(composition.panels))
        if self.width_box.currentText() != composition.width:
            self.width_box.setCurrentText(composition.width)
        self.least.setText(f"{composition.least_text:g}")
        drawn = (at for at, panel in enumerate(composition.panels) if panel.kept)
        self.editor.shown, page = dict(zip(ascii_lowercase, drawn, strict=False)), None
        try:
            if not composition.panels:
                self.message.say(with_native_keys(_EMPTY), "soft")
            elif figure := self.figure():
                page = Page(figure)
                self.message.say(f"{page.describe()}\n{page.unmatched()}".strip(), "soft")
            else:
                self.message.say("")
        except InputError as error:
            self.message.say(str(error))
        zoom = 1 + self.zoom.currentIndex() / 2
        self.paper.show_page(page, zoom * self.screen().physicalDotsPerInch() / 72)
        self.save.setEnabled(bool(page) and all(panel.kept for panel in composition.panels))
        bare = {at: panel for at, panel in composition.lettered.items() if not panel.kept}
        if any(_source(panel) not in self._asked for panel in bare.values()):
            self._asked = list(map(_source, bare.values()))
            self._ask(bare, f"Panels {', '.join(f'({at})' for at in bare)} were {NOT_KEPT}.")

    def ask_again(self) -> None:
        self._ask(self.composition.lettered)

    def _ask(self, panels: dict[str, Panel], *notice: str) -> None:
        """Run the models of these panels. One that fails keeps whatever result it had."""
        outdated, results = list[str](), dict[str, Result]()

        def receive(event: Event) -> None:
            if isinstance(event, Outdated):
                outdated.append(event.text)
            elif isinstance(event, Report):
                results.update(event.results)

        def end(ended: Ended) -> None:
            if job is not self.job:
                return
            retry = partial(self._ask, panels, *notice)
            is_offered = self.offer.present(ended.missing, retry, "This figure")
            problem = "" if is_offered else ended.message
            lines = "\n".join(filter(None, [*notice, *outdated, problem]))
            keep = partial(self._keep, [(panels[at], own) for at, own in results.items()])
            self.notes.say(lines, "error" if problem else "soft")
            if outdated and any(panels[at].kept for at in results):
                question = "\n".join([*outdated, "Replace the results that are kept?"])
                confirm(self, question, "Replace", keep)
            elif results:
                keep()

        older, job = self.job, Job("Composing the figure", composing, panels, True)
        self.job = job
        if older:
            older.cancel()
        self.offer.withdraw()
        self.notes.say("Running the models…", "soft")
        job.received.connect(receive)
        job.ended.connect(end)
        self.engine.scoring.submit(job)

    def _keep(self, answers: list[tuple[Panel, Result]]) -> None:
        def answered(panel: Panel) -> Panel:
            new = next((new for old, new in pairs if _source(old) == _source(panel)), panel)
            return replace(panel, step=new.step, kept=new.kept)

        try:
            pairs = [(panel, self.document.keeping(panel, result)) for panel, result in answers]
            panels = tuple(map(answered, self.composition.panels))
            Composition(panels).check_size()
        except InputError as error:
            self.notes.say(str(error))
        else:
            self._edit(panels=panels)

    def _choose_file(self) -> None:
        ask_where(self, "figure", _SUFFIXES, self.save_as)

    def save_as(self, path: Path) -> None:
        if figure := self.figure():
            write(
                self.engine,
                replace(figure, inputs=(*figure.inputs, str(self.document.path or ""))),
                path,
                lambda text: self.message.say(text, "soft"),
                self.message.say,
            )
