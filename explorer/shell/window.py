"""The main window: the labs on the left, the jobs at the foot, and the menus."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings, QSize, Qt
from PySide6.QtGui import QActionGroup, QCloseEvent, QDragEnterEvent, QDropEvent, QIcon, QKeyEvent
from PySide6.QtWidgets import QFileDialog, QListWidget, QMainWindow, QMenu, QStackedWidget

from groundtree.engine import catalog
from groundtree.engine.corpora.text import format_suffix
from groundtree.engine.errors import InputError, describe
from groundtree.explorer.shell import theme
from groundtree.explorer.shell.jobs import Engine
from groundtree.explorer.shell.jobs_panel import JobsPanel
from groundtree.explorer.shell.lab_page import MODES, LabPage
from groundtree.explorer.shell.widgets import column, framed, label, row


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.preferences = QSettings(
            QSettings.Format.IniFormat, QSettings.Scope.UserScope, "groundtree", "groundtree"
        )
        self._theme = str(self.preferences.value("theme", "system"))
        theme.apply(self._theme)
        self.engine = Engine()
        self.jobs = JobsPanel(self.engine)
        self.pages: dict[str, LabPage] = {}  # each is made when it is first shown
        self.labs, self.stack = QListWidget(), QStackedWidget()
        self.labs.setAccessibleName("Labs")
        self.labs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for position, lab in enumerate(catalog.labs()):
            self.labs.addItem(lab.title)
            self.labs.item(position).setToolTip(lab.summary)
            self.labs.item(position).setSizeHint(QSize(0, 30))  # it would ignore the padding
        heading = label("LABS", "heading")
        heading.setIndent(9)
        sidebar = framed(
            column(label("Groundtree", "brand"), heading, self.labs, gap=4), "sidebar", 8
        )
        sidebar.setFixedWidth(132)
        body = row(sidebar, self.stack, grow=self.stack, gap=0)
        self.setCentralWidget(framed(column(body, self.jobs, grow=body, gap=0)))
        self._add_menus()
        self.labs.currentRowChanged.connect(self._show_lab)
        self.labs.setCurrentRow(0)
        self.setWindowTitle("Groundtree")
        self.setWindowIcon(QIcon(str(theme.ICONS / "groundtree.svg")))
        self.setAcceptDrops(True)
        self.resize(self.screen().availableSize().boundedTo(QSize(1440, 860)))

    @property
    def lab(self) -> LabPage:
        return self.pages[catalog.labs()[self.labs.currentRow()].id]

    def _show_lab(self, position: int) -> None:
        lab = catalog.labs()[position]
        if lab.id not in self.pages:
            self.pages[lab.id] = page = LabPage(lab, self.engine)
            page.said.connect(self.jobs.say)
            self.stack.addWidget(page)
        self.stack.setCurrentWidget(self.lab)
        self.lab.details.setVisible(self.shows_details.isChecked())
        if not self.labs.hasFocus():
            self.lab.inspect.setFocus()

    def _add_menus(self) -> None:
        files, view = self.menuBar().addMenu("&File"), self.menuBar().addMenu("&View")
        files.addAction("Open data…", "Ctrl+O", self._choose_file)
        files.addAction("Open a run or a folder of data…", "Ctrl+Shift+O", self._choose_folder)
        files.addAction("Export…", "Ctrl+E", lambda: self.lab.export())
        files.addAction("Quit", "Ctrl+Q", self.close)
        for index, mode in enumerate(MODES):
            view.addAction(mode, f"Ctrl+{index + 1}", partial(self._show_mode, index))
        view.addAction("Edit the input", "Ctrl+L", self._edit_input)
        self.shows_details = view.addAction("Details", "Ctrl+D")
        self.shows_details.setCheckable(True)
        self.shows_details.setChecked(True)
        self.shows_details.toggled.connect(lambda shown: self.lab.details.setVisible(shown))
        self._add_themes(view.addMenu("Theme"))

    def _add_themes(self, menu: QMenu) -> None:
        group = QActionGroup(self)
        for name in theme.THEMES:
            action = group.addAction(menu.addAction(name.title(), partial(self.set_theme, name)))
            action.setCheckable(True)
            action.setChecked(name == self._theme)

    def set_theme(self, name: str) -> None:
        self.preferences.setValue("theme", name)
        theme.apply(name)

    def _show_mode(self, index: int) -> None:
        self.lab.modes.setCurrentIndex(index)

    def _edit_input(self) -> None:
        self._show_mode(0)
        field = (self.lab.editor or self.lab.inspect.input).field
        field.setFocus()
        field.selectAll()

    def _choose_file(self) -> None:
        if path := QFileDialog.getOpenFileName(self, "Open data")[0]:
            self.open(path)

    def _choose_folder(self) -> None:
        if path := QFileDialog.getExistingDirectory(self, "Open a run or a folder of data"):
            self.open(path)

    def open(self, name: str) -> None:
        """A run becomes the model of its lab. Data goes to the lab on show, or to its own."""
        path = Path(name).expanduser().absolute()
        if not (path / "run.json").exists() and not any(path.glob("seed-*/run.json")):
            for position, lab in enumerate(catalog.labs()):
                if format_suffix(path) in lab.suffixes:
                    self.labs.setCurrentRow(position)
            self.lab.corpus.open(name)
            self._show_mode(MODES.index("Corpus"))
            return
        runs = [run.parent for run in sorted(path.glob("seed-*/run.json"), reverse=True)] or [path]
        try:
            for run in runs:
                lab = catalog.lab_of(catalog.find(run)[0])
                self.labs.setCurrentRow(catalog.labs().index(lab))
                self.lab.choose_model(str(run))
        except (InputError, OSError) as error:
            self.lab.page.message.say(describe(error))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Keys that the widget in focus has no use for drive the timeline."""
        if self.lab.page is not self.lab.inspect or not self.lab.inspect.timeline.handle_key(event):
            super().keyPressEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        urls = event.mimeData().urls()
        event.setAccepted(len(urls) == 1 and urls[0].isLocalFile())

    def dropEvent(self, event: QDropEvent) -> None:
        self.open(event.mimeData().urls()[0].toLocalFile())

    def closeEvent(self, event: QCloseEvent) -> None:
        self.hide()
        self.engine.close()
