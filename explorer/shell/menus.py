"""Show the window's menus, and the dialogs that ask for a file."""

from functools import cached_property, partial

from PySide6.QtCore import QObject, QUrl
from PySide6.QtGui import QActionGroup, QKeySequence
from PySide6.QtWidgets import QDialog, QFileDialog, QMenu

from groundtree.engine.workspaces import workspace
from groundtree.explorer.shell import keys, manual, theme
from groundtree.explorer.shell.help_window import CITING, KEYS, HelpWindow
from groundtree.explorer.shell.lab_page import MODES
from groundtree.explorer.shell.undoing import Undoing
from groundtree.explorer.shell.window import Window


def _raise(dialog: QDialog) -> None:
    dialog.show()
    dialog.raise_()
    dialog.activateWindow()


class Menus(QObject):
    """This fills the menu bar of a window, which then owns it."""

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.window = window
        files, edit, view, figure, teach = map(
            window.menuBar().addMenu, ("&File", "&Edit", "&View", "Fi&gure", "&Teach")
        )
        files.addAction("Open data or a workspace…", "Ctrl+O", self._choose_file)
        files.addAction(
            "Open runs, a model or a folder of data…", "Ctrl+Shift+O", self._choose_folder
        )
        files.addAction("Save the workspace", "Ctrl+S", lambda: window.save(window.document.path))
        files.addAction("Save the workspace as…", "Ctrl+Shift+S", lambda: window.save(None))
        files.addAction(
            "Close the workspace or tour",
            "Ctrl+W",
            lambda: window.replace_workspace(workspace.Workspace(), None),
        )
        files.addSeparator()
        files.addAction("Runs…", "Ctrl+R", lambda: _raise(window.runs))
        files.addAction("Data sets…", lambda: _raise(window.data))
        files.addSeparator()
        files.addAction("Quit", "Ctrl+Q", window.close)

        self.undoing = Undoing(window, edit)

        for index, mode in enumerate(MODES):
            view.addAction(mode, f"Ctrl+{index + 1}", partial(self._show_mode, index))
        view.addSeparator()
        for title, key, by in (("Next", "Ctrl+PgDown", 1), ("Previous", "Ctrl+PgUp", -1)):
            view.addAction(f"{title} lab", key, partial(self._turn_lab, by))
        view.addAction("Choose the model", keys.CHOOSE_MODEL, self._choose_model)
        view.addAction("Edit the input", "Ctrl+L", self._edit_input)
        view.addSeparator()
        self._add_panel_keys(view.addMenu("Panels"))
        window.shows_details.setShortcut("Ctrl+D")
        view.addAction(window.shows_details)
        self._add_themes(view.addMenu("Theme"))
        view.addMenu(window.jobs.device.choices)

        figure.addAction("Export this page…", "Ctrl+E", lambda: window.lab.export())
        figure.addAction(
            "Add this panel to the figure", "Ctrl+F", lambda: window.add_to_figure(window.lab.panel)
        )
        figure.addAction("Compose the figure…", "Ctrl+G", lambda: _raise(window.composer))

        window.presenting.setShortcut("F5")
        teach.addAction(window.presenting)
        teach.addAction("Bookmark this…", "Ctrl+B", window.add_bookmark)
        teach.addAction("Next bookmark", "PgDown", lambda: window.bookmarks.step(1))
        teach.addAction("Previous bookmark", "PgUp", lambda: window.bookmarks.step(-1))
        teach.addSeparator()
        for path in sorted(workspace.TOURS.glob(f"*{workspace.SUFFIX}")):
            teach.addAction(f"Tour: {workspace.read(path).title}", partial(window.open, str(path)))

        helping = window.menuBar().addMenu("&Help")
        helping.addAction("Manual", QKeySequence.StandardKey.HelpContents, self._show_manual)
        helping.addAction("Keys", "Ctrl+/", lambda: self._show_help(KEYS))
        helping.addAction("How to cite", lambda: self._show_help(CITING))

    @cached_property
    def help(self) -> HelpWindow:
        return HelpWindow(self.window)

    def _show_help(self, place: QUrl) -> None:
        _raise(self.help)
        self.help.go(place)

    def _show_manual(self) -> None:
        self._show_help(QUrl.fromLocalFile(manual.page_of(self.window.lab.lab)))

    def _add_themes(self, menu: QMenu) -> None:
        group = QActionGroup(menu)
        for name in theme.THEMES:
            action = group.addAction(
                menu.addAction(name.title(), partial(self.window.set_theme, name))
            )
            action.setCheckable(True)
            action.setChecked(name == self.window.theme)

    def _add_panel_keys(self, menu: QMenu) -> None:
        window = self.window
        menu.addAction("Next panel", "F6", lambda: window.lab.page.focus_panel(1))
        menu.addAction("Previous panel", "Shift+F6", lambda: window.lab.page.focus_panel(-1))
        menu.addAction("Next tab", "F7", lambda: window.lab.panel.turn_tab(1))
        menu.addAction("Previous tab", "Shift+F7", lambda: window.lab.panel.turn_tab(-1))
        menu.addAction("Fill the page, or go back", "F8", lambda: window.lab.panel.grow.click())
        menu.addAction("This panel's menu", "Shift+F10", lambda: window.lab.panel.show_menu())

    def _turn_lab(self, by: int) -> None:
        labs = self.window.labs
        labs.setCurrentRow((labs.currentRow() + by) % labs.count())

    def _choose_model(self) -> None:
        if self.window.lab.models.isVisible():
            self.window.lab.models.showPopup()

    def _show_mode(self, index: int) -> None:
        self.window.lab.modes.setCurrentIndex(index)

    def _edit_input(self) -> None:
        self._show_mode(0)
        field = (self.window.lab.editor or self.window.lab.inspect.input).field
        field.setFocus()
        field.selectAll()

    def _choose_file(self) -> None:
        if path := QFileDialog.getOpenFileName(self.window, "Open data or a workspace")[0]:
            self.window.open(path)

    def _choose_folder(self) -> None:
        if path := QFileDialog.getExistingDirectory(
            self.window, "Open runs, a model or a folder of data"
        ):
            self.window.open(path)
