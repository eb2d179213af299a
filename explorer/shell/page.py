"""The Inspect, Corpus, Train and Experiments pages all hold panels."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSplitter, QWidget

from groundtree.engine.training.workers import Ended
from groundtree.explorer.shell.data_offer import DataOffer, Retry
from groundtree.explorer.shell.inspection import Cursor, Inspection
from groundtree.explorer.shell.jobs import Engine
from groundtree.explorer.shell.panel import ResultPanel
from groundtree.explorer.shell.widgets import Message


class PanelPage(QWidget):
    entered = Signal(object)  # a ResultPanel
    turned = Signal()  # another tab is in front in one of its panels
    exporting = Signal(object)
    adding = Signal(object)

    def __init__(self, cursor: Cursor, engine: Engine) -> None:
        super().__init__()
        self.shared, self.engine = cursor, engine
        self.panels: list[ResultPanel] = []
        self.message, self.offer = Message(), DataOffer(engine.downloads)
        self._hidden: list[QWidget] = []
        self.maximized: ResultPanel | None = None

    def new_panel(self) -> ResultPanel:
        panel = ResultPanel(self.shared)
        panel.entered.connect(self.entered)
        panel.turned.connect(self.turned)
        panel.exporting.connect(self.exporting)
        panel.adding.connect(self.adding)
        panel.refused.connect(self.message.say)
        panel.maximizing.connect(self.toggle_maximized)
        self.panels.append(panel)
        return panel

    def report(self, ended: Ended, retry: Retry, subject: str) -> None:
        """Offer the data that a job lacked, or else say what went wrong, if anything did."""
        if not self.offer.present(ended.missing, retry, subject) and ended.message:
            self.message.say(ended.message)

    def explain(self, inspection: Inspection, panel: ResultPanel) -> None:
        """Say in the panel why its input has no result. The page's own offer of data goes first."""
        if inspection.problem:
            panel.absence.setText(inspection.problem)
        if self.offer.is_for(inspection.retry):
            self.offer.withdraw()
        if self.offer.isHidden():
            self.offer.present(inspection.missing, inspection.retry, "This input")

    def focus_panel(self, by: int) -> None:
        """Focus the next panel that shows something, or the previous if `by` is −1."""
        viewports = [panel.viewport for panel in self.panels[::by]]
        viewports = [each for each in viewports if each.isVisible() and each.isEnabled()]
        at = next((at for at, viewport in enumerate(viewports) if viewport.hasFocus()), -1)
        if viewports:
            self.setFocus()  # a lone panel is then entered anew
            viewports[(at + 1) % len(viewports)].setFocus(Qt.FocusReason.ShortcutFocusReason)

    def toggle_maximized(self, panel: ResultPanel) -> None:
        """Hide all that shares a splitter with the panel, or bring it back."""
        maximizes, self._hidden, earlier = not self._hidden, [], self._hidden
        for widget in earlier:
            widget.show()
        inner: QWidget = panel
        while maximizes and isinstance(outer := inner.parentWidget(), QSplitter):
            others = filter(None, map(outer.widget, range(outer.count())))
            self._hidden += [
                other for other in others if other is not inner and not other.isHidden()
            ]
            inner = outer
        for widget in self._hidden:
            widget.hide()
        self.maximized = panel if self._hidden else None
        panel.grow.set_glyph("shrink" if self._hidden else "grow")
