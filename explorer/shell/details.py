"""The Details pane shows the options, the model card and the numbers under the pointer."""

from collections.abc import Collection, Mapping
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QTextCursor, QTextDocument
from PySide6.QtWidgets import QScrollArea, QStackedWidget, QTextBrowser, QWidget

from groundtree.engine.catalog import ModelSpec, pretrained_kind
from groundtree.engine.hub import local_facts
from groundtree.engine.runs.folder import Run
from groundtree.engine.settings import Situation, fields
from groundtree.explorer.shell.form import Form
from groundtree.explorer.shell.keys import with_native_keys
from groundtree.explorer.shell.panel import Tab
from groundtree.explorer.shell.widgets import GAP, column, framed, label, tab_bar

_HINT = "Point at anything in a panel to see its numbers."
_NO_LIMIT = 10_000


class Details(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.title = label(kind="title", wraps=True)
        self.description = label(kind="soft", wraps=True)
        self.numbers = label(_HINT, wraps=True)
        self._about = about = QScrollArea(widgetResizable=True)
        about.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        about.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        about.setWidget(framed(column(self.title, self.description, self.numbers, None, gap=GAP)))
        self.options, self.card = Form(), QTextBrowser(openExternalLinks=True)
        self.card.document().setDocumentMargin(0)
        self.card.document().setIndentWidth(14)
        self.bar, self._pages = tab_bar(), QStackedWidget()
        for title, widget in (("Options", self.options), ("Model card", self.card)):
            self.bar.addTab(title)
            self._pages.addWidget(widget)
        self.bar.setFixedHeight(32)
        self.bar.currentChanged.connect(self._fit)
        self.options.rebuilt.connect(self._fit)
        self.model_part = framed(column(self.bar, self._pages))
        heading = label("DETAILS", "heading")
        heading.setFixedHeight(38)
        layout = column(self.model_part, heading, about, gap=0)
        layout.setStretchFactor(self.model_part, 3)
        layout.setStretchFactor(about, 2)
        self.setLayout(layout)
        self.setFixedWidth(224)

    def _fit(self) -> None:
        """Shrink the options to their content, leaving the room to the text below."""
        self._pages.setCurrentIndex(self.bar.currentIndex())
        wanted = self.options.height_for(self.width()) + self.bar.height() + GAP + 2
        if self._pages.currentWidget() is not self.options:
            wanted = _NO_LIMIT
        self.model_part.setMaximumHeight(wanted)

    def show_options(
        self, spec: ModelSpec, values: Mapping[str, Any], mode: str, views: Collection[str]
    ) -> None:
        """Show the options that act in this mode on these views. The others keep their values."""
        situation = Situation(spec.id, spec.examples[0].text, mode, views)
        self.options.show_fields(fields(spec.options), values, situation)

    def describe(self, tab: Tab) -> None:
        self.title.setText(tab.title)
        self.description.setText(with_native_keys(tab.description))

    def show_numbers(self, lines: list[str]) -> None:
        self.numbers.setText("\n\n".join(lines) or _HINT)
        room, labels = self._about.size(), (self.title, self.description, self.numbers)
        wanted = sum(each.heightForWidth(room.width()) + GAP for each in labels)
        self.description.setHidden(bool(lines) and wanted > room.height())  # numbers come first

    def show_card(self, spec: ModelSpec, run: Run) -> None:
        if card := run.card():
            features = QTextDocument.MarkdownFeature
            plain = features.MarkdownDialectGitHub | features.MarkdownNoHTML
            # The title is already in the model box, and is far too large for this pane.
            self.card.document().setMarkdown(card.partition("\n")[2], plain)
            self.card.moveCursor(QTextCursor.MoveOperation.Start)
            return
        lines = [spec.summary, spec.citation, str(run.path)]
        if kind := pretrained_kind(spec):
            lines = [spec.id, *kind.card(local_facts(spec.id))]
        if run.exists:
            record = run.record()
            lines += [f"Data: {data.name} ({data.size:,} examples)" for data in record.data]
            lines.append(f"Seed {record.seed}, on {record.device}")
            lines.append("\n".join(f"{name}: {value}" for name, value in record.settings.items()))
        self.card.setPlainText("\n\n".join(lines))
