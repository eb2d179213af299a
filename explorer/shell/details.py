"""The Details pane: what a panel shows, the numbers under the pointer, options and the card."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocument
from PySide6.QtWidgets import QScrollArea, QStackedLayout, QTextBrowser, QWidget

from groundtree.engine.catalog import ModelSpec
from groundtree.engine.runs.folder import Run
from groundtree.explorer.shell.form import Form
from groundtree.explorer.shell.panel import Tab
from groundtree.explorer.shell.widgets import column, framed, label, tab_bar

_HINT = "Point at anything in a panel to see its numbers."


class Details(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.title, self.description = (
            label(kind="title", wraps=True),
            label(kind="soft", wraps=True),
        )
        self.numbers = label(_HINT, wraps=True)
        about = QScrollArea(widgetResizable=True)
        about.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        about.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        about.setWidget(framed(column(self.title, self.description, self.numbers, None, gap=10)))
        self.options, self.card = Form(), QTextBrowser(openExternalLinks=True)
        self.card.document().setDocumentMargin(0)
        self.card.document().setIndentWidth(14)
        self.bar, lower = tab_bar(), QStackedLayout()
        for title, widget in (("Options", self.options), ("Model card", self.card)):
            self.bar.addTab(title)
            lower.addWidget(widget)
        self.bar.currentChanged.connect(lower.setCurrentIndex)
        heading = label("DETAILS", "heading")
        heading.setFixedHeight(30)
        layout = column(heading, about, self.bar, lower)
        layout.setStretchFactor(about, 1)
        layout.setStretchFactor(lower, 1)
        self.setLayout(layout)
        self.setFixedWidth(224)

    def describe(self, tab: Tab) -> None:
        self.title.setText(tab.title)
        self.description.setText(tab.description)

    def show_numbers(self, lines: list[str]) -> None:
        self.numbers.setText("\n\n".join(lines) or _HINT)

    def show_card(self, spec: ModelSpec, run: Run) -> None:
        if card := run.card():
            features = QTextDocument.MarkdownFeature
            plain = features.MarkdownDialectGitHub | features.MarkdownNoHTML
            # The title is already in the model box, and is far too large for this pane.
            self.card.document().setMarkdown(card.partition("\n")[2], plain)
            return
        lines = [spec.summary, spec.citation, str(run.path)]
        if run.exists:
            record = run.record()
            lines += [f"Data: {data.name} ({data.size:,} examples)" for data in record.data]
            lines.append(f"Seed {record.seed}, on {record.device}")
            lines.append("\n".join(f"{name}: {value}" for name, value in record.settings.items()))
        self.card.setPlainText("\n\n".join(lines))
