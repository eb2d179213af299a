"""Show the model's answer in large type, how it stands, and the summary beside it."""

from math import ceil

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QSizePolicy, QWidget

from groundtree.engine.events import Inspected, Status, Verdict
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import pen
from groundtree.explorer.shell import theme
from groundtree.explorer.shell.widgets import GAP, ElidedLabel, paint_icon, row, set_tip, write

# Lengths are those before magnification.
_HEIGHT, _ICON, _INSET, _LEAST_NOTES = 42, 26, 10, 150
_NOTE = fonts.Style(12)
_SIZES = tuple(fonts.Style(size, bold=True) for size in (26, 22, 18, 15))  # the largest that fits
# Each status has its own shape and word, so that colour is never needed to tell them apart.
_SHAPES = {
    "right": ("M8 0a8 8 0 1 0 0 16A8 8 0 0 0 8 0z", "M4.500 8.300 7 10.800l4.500-5.300"),
    "wrong": ("M2 .5h12L15.500 2v12L14 15.500H2L.5 14V2z", "M5 5l6 6M11 5l-6 6"),
    "unsure": (
        "M8-.5 16.500 8 8 16.500-.5 8z",
        "M6.100 6.300a1.900 1.900 0 1 1 1.900 2V9M8 11.600v.1",
    ),
}
_WORDS = {"right": "Right", "wrong": "Wrong", "unsure": "Unsure", "plain": ""}


def _color(status: Status) -> str:
    colors = theme.colors()
    return {"right": colors.user, "wrong": colors.wrong, "unsure": colors.missing}.get(
        status, colors.soft
    )


def _width(text: str, style: fonts.Style) -> float:
    """Return the width before magnification, which rounds the size of the type."""
    return fonts.width(" ".join(text.split()), theme.magnified(style)) / theme.magnification() + 1


class VerdictCard(QWidget):
    """A card has an icon, the answer, and two small lines: how it stands, and the detail."""

    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.show_verdict(None)

    def show_verdict(self, verdict: Verdict | None, model: str = "") -> None:
        self.verdict = verdict
        self.standing = " · ".join(filter(None, (_WORDS[verdict.status], model))) if verdict else ""
        parts = (self.standing, verdict.text, verdict.detail) if verdict else ()
        said = ": ".join(filter(None, parts))
        self.setAccessibleName(said)
        set_tip(self, said)
        self.setHidden(not verdict)
        self.updateGeometry()
        self.update()

    def _notes(self, verdict: Verdict) -> list[tuple[str, fonts.Style, str]]:
        standing = self.standing, _NOTE._replace(bold=True), _color(verdict.status)
        return [own for own in (standing, (verdict.detail, _NOTE, theme.colors().soft)) if own[0]]

    def _widths(self, verdict: Verdict) -> tuple[float, float]:
        """Return the width of the icon and the spaces, and that of the small lines."""
        icon = _ICON + _INSET if verdict.status in _SHAPES else 0
        notes = (_width(text, style) + _INSET for text, style, _ in self._notes(verdict))
        return icon + 2 * _INSET + 2, max(notes, default=0)

    def sizeHint(self) -> QSize:
        own = self.verdict
        width = sum(self._widths(own)) + _width(own.text, _SIZES[0]) if own else 0
        return QSize(ceil(width), _HEIGHT) * theme.magnification()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (verdict := self.verdict):
            return
        colors, scale, color = theme.colors(), theme.magnification(), _color(verdict.status)
        fixed, notes = self._widths(verdict)
        room = self.width() / scale - fixed - min(notes, _LEAST_NOTES)
        size = next((own for own in _SIZES if _width(verdict.text, own) <= room + 1), _SIZES[-1])
        inset, side = round(_INSET * scale), _ICON * scale
        rest = self.rect().adjusted(inset, 0, -inset, 0)
        with QPainter(self) as painter:
            self._paint_card(painter, verdict.status)
            if verdict.status in _SHAPES:
                place = QRectF(inset, (self.height() - side) / 2, side, side)
                shape, sign = _SHAPES[verdict.status]
                paint_icon(painter, place, shape, "none", color)
                paint_icon(painter, place, sign, colors.paper, "none")
                rest.setLeft(round(place.right()) + inset)
            answer = QRect(rest.left(), 0, round(room * scale) + 4, self.height())
            rest.setLeft(
                rest.left() + write(painter, answer, verdict.text, size, colors.ink) + inset
            )
            height, lines = round(16 * scale), self._notes(verdict)
            rest.setTop((self.height() - len(lines) * height) // 2)
            rest.setHeight(height)
            for at, line in enumerate(lines):
                write(painter, rest.translated(0, at * height), *line)

    def _paint_card(self, painter: QPainter, status: Status) -> None:
        colors, is_plain = theme.colors(), status == "plain"
        (tint := QColor(_color(status))).setAlphaF(0 if is_plain else 0.11)
        edge = pen(colors.rule if is_plain else _color(status), 1 if is_plain else 1.5)
        if status == "unsure":
            edge.setStyle(Qt.PenStyle.DashLine)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(edge)
        for fill in (QColor(colors.paper), tint):
            painter.setBrush(fill)
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), 7, 7)


class AnswerBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.own, self.rival, self.summary = VerdictCard(), VerdictCard(), ElidedLabel()
        self._cards = row(self.own, self.rival)
        self._box = row(self._cards, self.summary, grow=self.summary)
        self.setLayout(self._box)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def show_answer(self, found: Inspected | None, model: str, rival: str) -> None:
        """Show the answers. They are named after their models if there are two."""
        verdict, second = (found.verdict, found.rival_verdict) if found else (None, None)
        self.own.show_verdict(verdict, model if second else "")
        self.rival.show_verdict(second, rival)
        self.summary.setText(found.summary if found else "")
        self._arrange()

    def _arrange(self) -> None:
        """Put the summary beside the cards if two lines there hold it, and else below them."""
        cards = [card for card in (self.own, self.rival) if card.verdict]
        gap, left = round(1.5 * GAP), self.width() + GAP
        for done, card in enumerate(sorted(cards, key=lambda card: card.sizeHint().width())):
            share = left // (len(cards) - done) - GAP  # a short answer leaves more to a long one
            card.setFixedWidth(max(min(card.sizeHint().width(), share), 0))
            left -= card.width() + GAP
        room = self.width() - sum(card.sizeHint().width() + gap for card in cards)
        is_beside = bool(cards) and len(self.summary.lines(room, 3)) <= 2 and room > _LEAST_NOTES
        self.summary.most_lines = 2 if is_beside else 1
        way = QBoxLayout.Direction
        self._box.setDirection(way.LeftToRight if is_beside else way.TopToBottom)
        self._box.setSpacing(gap if is_beside else 4 if cards else 0)
        self._box.setAlignment(self._cards, Qt.AlignmentFlag.AlignLeft)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()
