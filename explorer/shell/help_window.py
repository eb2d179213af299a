"""The Help window shows the manual, the keys and the citations, with contents and a search."""

import threading
from dataclasses import asdict
from pathlib import Path
from string import Template

from PySide6.QtCore import QEvent, QSize, Qt, QUrl
from PySide6.QtGui import (
    QColor,
    QDesktopServices,
    QFontDatabase,
    QGuiApplication,
    QImage,
    QKeySequence,
    QShortcut,
)
from PySide6.QtWidgets import QDialog, QListWidget, QListWidgetItem, QTextBrowser, QTextEdit

from groundtree.engine.errors import counted, describe
from groundtree.explorer.shell import help_pages, manual, theme
from groundtree.explorer.shell.rows import ROW, Row, Rows
from groundtree.explorer.shell.widgets import (
    ElidedLabel,
    IconButton,
    column,
    framed,
    padded,
    row,
    text_field,
)
from groundtree.explorer.shell.window import Window

KEYS, CITING = QUrl("help:keys"), QUrl("help:citing")
_PLACE = Qt.ItemDataRole.UserRole
_PICTURE_WIDTH, _LIST_WIDTH = 680, 270
_SHEET = Template("""
    a { color: $accent; text-decoration: none; }
    p, li { line-height: 125%; }
    h1, h2, h3, b, strong, th { font-weight: 600; }
    h1 { margin-bottom: 8px; } h2, h3 { margin-top: 22px; margin-bottom: 6px; }
    code, pre { font-family: "$fixed"; }
    pre { background-color: $window; white-space: pre-wrap; }
    table { border-collapse: collapse; margin: 6px 0; }
    td, th { padding: 5px 14px 5px 0; border-bottom: 1px solid $rule; }
    th { color: $soft; }
    img { max-width: 100%; }
    .soft { color: $soft; }
""")


class _Reader(QTextBrowser):
    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName("Page")
        self.document().setDocumentMargin(18)
        self.document().setIndentWidth(20)

    def show_html(self, text: str) -> None:
        fixed = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
        self.document().setDefaultStyleSheet(_SHEET.substitute(asdict(theme.colors()), fixed=fixed))
        # A line that holds a picture must not be spaced as text is.
        self.setHtml(text.replace("<p><img", '<p style="line-height: 100%"><img'))

    def loadResource(self, kind: int, name: QUrl | str) -> QImage:
        """Shrink pictures here, as Qt's own scaling makes their text ragged."""
        picture, ratio = QImage(QUrl(name).toLocalFile()), self.devicePixelRatio()
        if not picture.isNull():
            width = round(min(picture.width(), _PICTURE_WIDTH) * ratio)
            picture = picture.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
            picture.setDevicePixelRatio(ratio)
        return picture

    def highlight(self, words: list[str]) -> None:
        """Mark the words: as a phrase if the page has it, and else each by itself."""
        marks, document = [], self.document()
        if not document.find(phrase := " ".join(words)).isNull():
            words = [phrase]
        for word in (word for word in words if len(word) > 1):
            found = document.find(word)
            while not found.isNull():
                marks.append(mark := QTextEdit.ExtraSelection())
                mark.cursor = found
                mark.format.setBackground(QColor(theme.colors().lit))
                found = document.find(word, found)
        self.setExtraSelections(marks)

    def reveal_highlight(self) -> None:
        """Scroll on to the next marked word, if none is in sight."""
        tops = (self.cursorRect(mark.cursor).top() for mark in self.extraSelections())
        top, room = min((top for top in tops if top >= 0), default=0), self.viewport().height()
        if top > 0.9 * room:
            self.verticalScrollBar().setValue(self.verticalScrollBar().value() + top - room // 3)


class HelpWindow(QDialog):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.setWindowTitle("Groundtree help")
        self.about, self.place = window, QUrl()
        self._visited: list[tuple[QUrl, int]] = []  # each with how far it was scrolled
        self.search, self.listing = text_field("Search the manual"), QListWidget()
        self.search.setClearButtonEnabled(True)
        self.listing.setAccessibleName("Contents")
        self.listing.setItemDelegate(Rows(self.listing))
        self.listing.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.reader, self.status = _Reader(), ElidedLabel()
        self.back = IconButton("back", "Back", self.go_back)
        self._side = framed(column(row(self.back, self.search), self.listing))
        page = column(framed(column(self.reader), "card", 2), self.status, gap=4)
        self.setLayout(padded(row(self._side, page, grow=page, gap=12), 12))
        self._side.setFixedWidth(round(_LIST_WIDTH * theme.magnification()))
        self.resize(window.size().boundedTo(QSize(1080, 800)))
        self.search.textChanged.connect(self._fill_list)
        self.search.returnPressed.connect(self._open_next)
        self.listing.currentItemChanged.connect(self._open_item)
        self.listing.itemClicked.connect(self._open_item)
        self.reader.anchorClicked.connect(self.go)
        QShortcut(QKeySequence.StandardKey.Find, self).activated.connect(self._start_search)
        QShortcut(QKeySequence.StandardKey.Back, self).activated.connect(self.go_back)
        self._fill_list()
        self.search.setFocus()
        threading.Thread(target=manual.every_section, daemon=True).start()  # for the first search

    @property
    def words(self) -> list[str]:
        return self.search.text().lower().split()

    def _add(self, shown: Row, place: QUrl | None = None) -> None:
        item = QListWidgetItem(shown.title, self.listing)
        item.setData(ROW, shown)
        item.setData(_PLACE, place)
        if shown.is_heading:
            item.setFlags(Qt.ItemFlag.NoItemFlags)

    def _fill_list(self) -> None:
        """List the pages, or the sections that have the words searched for."""
        self.listing.clear()
        if words := self.words:
            found = manual.search(words)
            self._add(Row(counted(len(found), "section"), is_heading=True))
            for section in found:
                (place := QUrl.fromLocalFile(section.page)).setFragment(section.anchor)
                page = manual.title_of(section.page)
                aside = "" if page == section.title else page
                self._add(Row(section.title, aside, section.snippet(words)), place)
        else:
            for heading, pages in manual.contents().items():
                self._add(Row(heading, is_heading=True))
                for path in pages:
                    self._add(Row(manual.title_of(path)), QUrl.fromLocalFile(path))
                    if path == manual.FIRST_PAGE:
                        self._add(Row("Keys"), KEYS)
                        self._add(Row("How to cite"), CITING)
            self._point_at_page()
        self.reader.highlight(self.words)

    def _point_at_page(self) -> None:
        page = QUrl(self.place.toString().partition("#")[0])
        items = map(self.listing.item, range(self.listing.count()))
        at = next((at for at, item in enumerate(items) if item.data(_PLACE) == page), -1)
        self.listing.blockSignals(True)
        self.listing.setCurrentRow(at)
        self.listing.blockSignals(False)

    def _start_search(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def _open_next(self) -> None:
        if self.words and (found := self.listing.count() - 1):  # the first row is their heading
            self.listing.setCurrentRow(max(self.listing.currentRow(), 0) % found + 1)

    def _open_item(self, item: QListWidgetItem | None) -> None:
        if item and (place := item.data(_PLACE)):
            self.go(place)
            self.reader.reveal_highlight()

    def go(self, place: QUrl) -> None:
        """Follow a link: to a page, to the web, or to copy a citation."""
        if place.scheme() == "copy":
            QGuiApplication.clipboard().setText(cited := help_pages.citation(place.path()))
            self.status.setText(f"Copied: {cited}")
        elif place.scheme() in ("http", "https"):
            QDesktopServices.openUrl(place)
        else:
            if not self.place.isEmpty() and place != self.place:
                self._visited.append((self.place, self.reader.verticalScrollBar().value()))
            self._show(place)

    def go_back(self) -> None:
        if self._visited:
            place, scrolled = self._visited.pop()
            self._show(place, scrolled)

    def _html(self, place: QUrl) -> str:
        inspection = self.about.lab.inspection
        if place == KEYS:
            return help_pages.keys_page(self.about.menuBar(), inspection.choices)
        if place == CITING:
            return help_pages.citations_page(inspection.spec)
        return manual.html_of(Path(place.toLocalFile()))

    def _show(self, place: QUrl, scrolled: int | None = None) -> None:
        try:
            self.reader.show_html(self._html(place))
        except OSError as error:
            self.status.setText(describe(error))
            return
        self.place = place
        self.status.setText("")
        self.back.setEnabled(bool(self._visited))
        self.reader.highlight(self.words)
        self.reader.document().size()  # this ends the layout, which is otherwise done bit by bit
        if scrolled is not None:
            self.reader.verticalScrollBar().setValue(scrolled)
        elif place.hasFragment():
            self.reader.scrollToAnchor(place.fragment())
        if not self.words:
            self._point_at_page()

    def changeEvent(self, event: QEvent) -> None:
        """Write the page again in the colours of a new theme."""
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and not self.place.isEmpty():
            self._side.setFixedWidth(round(_LIST_WIDTH * theme.magnification()))
            self._show(self.place, self.reader.verticalScrollBar().value())
