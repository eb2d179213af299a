"""The main window has the labs on the left, bookmarks on top, and the jobs at the foot."""

from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from PySide6.QtCore import QSettings, QSize, Qt
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QIcon, QKeyEvent
from PySide6.QtWidgets import QDialog, QListWidget, QMainWindow, QStackedWidget

from groundtree.engine import catalog, hub
from groundtree.engine.corpora.text import format_suffix
from groundtree.engine.errors import InputError, MissingData, describe, quote
from groundtree.engine.recognizing import recognize
from groundtree.engine.training.groups import groups_under
from groundtree.engine.workspaces import workspace
from groundtree.engine.workspaces.workspace import Bookmark, Scene, Workspace
from groundtree.explorer.shell import theme
from groundtree.explorer.shell.bookmarks import BookmarkBar
from groundtree.explorer.shell.composer import Composer
from groundtree.explorer.shell.data_dialog import DataDialog
from groundtree.explorer.shell.data_offer import DataOffer
from groundtree.explorer.shell.file_dialog import ask_where
from groundtree.explorer.shell.jobs import Engine
from groundtree.explorer.shell.jobs_panel import JobsPanel
from groundtree.explorer.shell.keys import with_native_keys
from groundtree.explorer.shell.lab_page import MODES, LabPage
from groundtree.explorer.shell.panel import ResultPanel
from groundtree.explorer.shell.runs_browser import RunsBrowser
from groundtree.explorer.shell.widgets import column, confirm, framed, label, row, styled
from groundtree.explorer.shell.workspace_document import WorkspaceDocument

_FULL, _NORMAL = Qt.WindowState.WindowFullScreen, Qt.WindowState.WindowNoState


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.preferences = QSettings(
            QSettings.Format.IniFormat, QSettings.Scope.UserScope, "groundtree", "groundtree"
        )
        theme.apply(self.theme)
        self.engine, self.document = Engine(), WorkspaceDocument(self._on_show)
        self.jobs = JobsPanel(self.engine, self.preferences)
        self.bookmarks = BookmarkBar(self.document)
        # For data whose lab is not yet known. It spans the window, as the bookmarks do.
        self.offer = styled(DataOffer(self.engine.downloads), "tour")
        self.pages: dict[str, LabPage] = {}  # each is made when it is first shown
        self._waiting: dict[str, Scene] = {}  # for labs that a workspace has but are not yet shown
        self.labs, self.stack = QListWidget(), QStackedWidget()
        self.labs.setAccessibleName("Labs")
        self.labs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for position, lab in enumerate(catalog.labs()):
            self.labs.addItem(lab.title)
            self.labs.item(position).setToolTip(lab.summary)
            self.labs.item(position).setSizeHint(QSize(0, 30))  # it would ignore the padding
        heading = label("LABS", "heading")
        heading.setIndent(9)
        self.sidebar = framed(
            column(label("Groundtree", "brand"), heading, self.labs, gap=4), "sidebar", 8
        )
        self.sidebar.setFixedWidth(132)
        work = column(self.bookmarks, self.offer, self.stack, grow=self.stack, gap=0)
        body = row(self.sidebar, work, grow=work, gap=0)
        self.setCentralWidget(framed(column(body, self.jobs, grow=body, gap=0)))
        self.presenting = QAction("Present", self, checkable=True)
        self.presenting.toggled.connect(self.present)
        self.shows_details = QAction("Details", self, checkable=True, checked=True)
        self.shows_details.toggled.connect(self.show_panes)
        self.labs.currentRowChanged.connect(self._show_lab)
        self.bookmarks.chosen.connect(self.show_scene)
        self.document.changed.connect(self._show_title)
        self.document.said.connect(self.jobs.say)
        self.labs.setCurrentRow(0)
        self.jobs.device.find_devices()
        self._show_title()
        self.setWindowIcon(QIcon(str(theme.ICONS / "groundtree.svg")))
        self.setAcceptDrops(True)
        self.resize(self.screen().availableSize().boundedTo(QSize(1440, 860)))

    @property
    def lab(self) -> LabPage:
        return self.pages[catalog.labs()[self.labs.currentRow()].id]

    @cached_property
    def runs(self) -> RunsBrowser:
        browser = RunsBrowser(self, self.engine, self.document)
        browser.opened.connect(self.open)
        browser.page.adding.connect(self.add_to_figure)
        return browser

    @cached_property
    def composer(self) -> Composer:
        return Composer(self, self.document, self.engine)

    @cached_property
    def data(self) -> DataDialog:
        return DataDialog(self, self.engine.downloads)

    def _show_lab(self, position: int) -> None:
        lab = catalog.labs()[position]
        if lab.id not in self.pages:
            self.pages[lab.id] = page = LabPage(lab, self.engine, self.document)
            page.said.connect(self.jobs.say)
            page.adding.connect(self.add_to_figure)
            self.stack.addWidget(page)
        self.stack.setCurrentWidget(self.lab)
        if scene := self._waiting.pop(lab.id, None):
            self.lab.show_scene(scene)
        self.show_panes()
        if not self.labs.hasFocus():
            self.lab.inspect.setFocus()

    def _go_to(self, lab_id: str) -> None:
        ids = [lab.id for lab in catalog.labs()]
        if lab_id not in ids:
            raise InputError(f"this Groundtree has no lab called {quote(lab_id)}")
        self.labs.setCurrentRow(ids.index(lab_id))

    def _show_title(self) -> None:
        name = self.document.path.name if self.document.path else self.document.kept.title
        mark = " (not saved)" if self.document.has_unsaved_work else ""
        self.setWindowTitle(f"{name}{mark} – Groundtree" if name else f"Groundtree{mark}")

    def say(self, error: InputError | OSError) -> None:
        self.lab.page.message.say(describe(error))

    @property
    def theme(self) -> str:
        return str(self.preferences.value("theme", "system"))

    def set_theme(self, name: str) -> None:
        self.preferences.setValue("theme", name)
        theme.apply(name, large=self.presenting.isChecked())

    def show_panes(self) -> None:
        is_presenting = self.presenting.isChecked()
        self.lab.details.setVisible(self.shows_details.isChecked() and not is_presenting)
        for pane in (self.sidebar, self.jobs, self.bookmarks.editing):
            pane.setVisible(not is_presenting)

    def present(self, on: bool) -> None:
        """Fill the screen with the lab and the bookmarks in large type, or go back."""
        theme.apply(self.theme, large=on)
        self.show_panes()
        self.setWindowState(self.windowState() & ~_FULL | (_FULL if on else _NORMAL))

    def _on_show(self) -> Workspace:
        others = (page.scene() for page in self.pages.values() if page is not self.lab)
        scenes = {scene.lab: scene for scene in (self.lab.scene(), *others)} | self._waiting
        mode, reached = MODES[self.lab.modes.currentIndex()], self.bookmarks.which.currentIndex()
        return Workspace(scenes=tuple(scenes.values()), mode=mode, bookmark=max(reached, 0))

    def show_scene(self, scene: Scene) -> None:
        try:
            self._waiting.pop(scene.lab, None)
            self._go_to(scene.lab)
        except InputError as error:
            self.say(error)
        else:
            self.lab.modes.setCurrentIndex(0)
            self.lab.show_scene(scene)

    def show_workspace(self, opened: Workspace, path: Path | None) -> None:
        self.document.take(opened, path)
        self._waiting = {scene.lab: scene for scene in opened.scenes}
        if opened.scenes:
            self.show_scene(opened.scenes[0])
            self.lab.modes.setCurrentIndex(MODES.index(opened.mode) if opened.mode in MODES else 0)
            self.bookmarks.point_at(opened.bookmark)
        else:
            self.bookmarks.go(0)
        if path and (opened.format == 1 or not all(own.kept for own in opened.figure.panels)):
            self.jobs.say(f"{path.name} was {workspace.NOT_KEPT}")

    def recover(self) -> None:
        try:
            if left := self.document.start_autosave():
                self.show_workspace(left, None)
                self.jobs.say("Restored what was open last time")
        except OSError as error:
            self.jobs.say(f"No copy is being kept against a crash: {describe(error)}")

    def add_bookmark(self) -> None:
        scene = self.lab.scene()
        self.bookmarks.add(Bookmark(" ".join(scene.query.text.split())[:40], scene))

    def add_to_figure(self, panel: ResultPanel) -> None:
        if panel.tab.earlier is not None:
            self.jobs.say("Not added: this is the result of an earlier input; undo to return to it")
            return
        if not (shown := panel.shown()):
            self.jobs.say("This panel cannot be made again from a workspace; export it instead")
            return
        try:
            added, figure = self.document.keeping(*shown), self.document.kept.figure
            (figure := replace(figure, panels=(*figure.panels, added))).check_size()
        except InputError as error:
            self.jobs.say(f"Not added: {error}")
        else:
            self.document.set_figure(figure)
            place = with_native_keys(f"panel {len(figure.panels)} of the figure (Ctrl+G)")
            self.jobs.say(f"{added.title} is {place}")

    def open(self, name: str) -> None:
        """Open a workspace, a model, runs or data. Data goes to the lab that reads it."""
        path = Path(name).expanduser().absolute()
        self.offer.withdraw()
        try:
            if format_suffix(path) == workspace.SUFFIX:
                is_tour = workspace.is_tour(path)  # never to be saved over
                self.replace_workspace(workspace.read(path), None if is_tour else path)
            elif hub.is_pretrained(model := name if name.startswith(hub.HUB) else str(path)):
                self._go_to(catalog.lab_of(catalog.find(model)[0]).id)
                self.lab.choose_model(model)
            elif len(groups := groups_under(path)) > 1:
                self.runs.show()
                self.runs.add(path)
            elif groups:
                for run in reversed(groups[0].runs):
                    self._go_to(catalog.lab_of(catalog.find(run.path)[0]).id)
                    self.lab.choose_model(str(run.path))
            else:
                self._open_data(name)
        except MissingData as error:
            self.offer.present(error.names, partial(self.open, name), f"Opening {name}")
        except (InputError, OSError) as error:
            self.say(error)

    def save(self, path: Path | None) -> None:
        if not path:
            ask_where(self, "workspace", [workspace.SUFFIX], self.save)
            return
        try:
            self.document.save(path, self.lab.inspect.main_result())
        except (InputError, OSError) as error:
            self.say(error)

    def replace_workspace(self, opened: Workspace, path: Path | None) -> None:
        if self.document.has_unsaved_work:
            question = "Your bookmarks or figure are not saved. Let them go?"
            confirm(self, question, "Discard", lambda: self.show_workspace(opened, path))
        else:
            self.show_workspace(opened, path)

    def _open_data(self, name: str) -> None:
        if found := recognize(name, self.lab.lab.id):
            self._go_to(found[0].id)
            self.lab.choose_suitable_model(found[1])
        elif self.lab.take_as_option(name):
            return
        self.lab.corpus.open(name)
        self.lab.modes.setCurrentIndex(MODES.index("Corpus"))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Pass keys that the widget in focus has not used to the timeline."""
        inspect = self.lab.inspect
        if event.key() == Qt.Key.Key_Escape and self.presenting.isChecked():
            self.presenting.toggle()
        elif self.lab.page is not inspect or not inspect.timeline.handle_key(event):
            super().keyPressEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        urls = event.mimeData().urls()
        event.setAccepted(len(urls) == 1 and urls[0].isLocalFile())

    def dropEvent(self, event: QDropEvent) -> None:
        self.open(event.mimeData().urls()[0].toLocalFile())

    def closeEvent(self, event: QCloseEvent) -> None:
        self.document.close()
        for dialog in self.findChildren(QDialog):
            dialog.hide()
        self.hide()
        self.engine.close()
