"""Views paint on a canvas, which also records the spots that answer to the pointer."""

import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen, QPolygonF, qGray

from groundtree.engine.results.requests import Request
from groundtree.engine.results.style import printed_style
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.fonts import BODY, Label, Style
from groundtree.explorer.drawing.palette import Palette

Point = tuple[float, float]
Link = Hashable  # names one thing across all panels, such as ("word", 3)
Align = Literal["left", "center", "right"]
PartKind = Literal["panel", "text", "node", "series", "x axis", "y axis"]
Dashes = tuple[float, ...]  # lengths of dashes and gaps, in line widths

DASHED: Dashes = (3, 2)
DOTTED: Dashes = (1, 2)


class Seek(NamedTuple):
    step: int


class Move(NamedTuple):
    """The user takes over: these are all the moves so far, with theirs last."""

    moves: tuple[str, ...]


class Choose(NamedTuple):
    alternative: int


class Menu(NamedTuple):
    """A menu offers further actions by their labels. They are computed when it opens."""

    items: Callable[[], dict[str, Action]]


Action = Seek | Move | Choose | Request | Menu


@dataclass(frozen=True)
class Spot:
    rect: QRectF
    tip: str = ""
    link: Link = None
    also: tuple[Link, ...] = ()  # lit along with it
    action: Action | None = None
    # What follows from dragging it and letting go at a point.
    drop: Callable[[QPointF], Action] | None = field(default=None, compare=False)


class Part(NamedTuple):
    """Something on paper that can be restyled by pointing at it."""

    kind: PartKind
    name: str  # as a style names it
    outline: QPolygonF  # in the units of the device
    text: str = ""  # as it is drawn
    size: float = 0  # of that text, in the units of the device


def _is_grey() -> bool:
    return bool((style := printed_style.get()) and style.palette == "greyscale")


def ink(color: str) -> QColor:
    """Return a colour as it is painted, which is by its lightness in a greyscale figure."""
    made = QColor(color)
    if not _is_grey():
        return made
    grey = qGray(made.rgb())
    return QColor(grey, grey, grey, made.alpha())


def pen(color: str, width: float = 1, dashes: Dashes = ()) -> QPen:
    width *= style.line_weight if (style := printed_style.get()) else 1
    made = QPen(ink(color), width, c=Qt.PenCapStyle.FlatCap, j=Qt.PenJoinStyle.RoundJoin)
    if dashes:
        made.setDashPattern(list(dashes))
    return made


@dataclass
class Canvas:
    painter: QPainter
    colors: Palette
    visible: QRectF  # in the view's units; nothing outside it need be painted
    lit: frozenset[Link] = frozenset()
    printing: bool = False  # on paper, nothing invites a click
    outlined: bool = False  # text as shapes
    zoom: float = 1  # beyond the size at which text is meant to be read
    spots: list[Spot] = field(default_factory=list)
    parts: list[Part] | None = None  # noted only when a page is measured

    @property
    def label_color(self) -> str:
        """Return the colour of an axis's labels, which are quiet on screen and black in print."""
        return self.colors.ink if self.printing else self.colors.soft

    def part(self, kind: PartKind, name: str, rect: QRectF) -> None:
        if self.parts is not None:
            self.parts.append(Part(kind, name, self.painter.transform().map(QPolygonF(rect))))

    def text(
        self,
        x: float,
        middle: float,
        text: str,
        style: Style = BODY,
        color: str = "",
        align: Align = "left",
    ) -> None:
        """Draw one line of plain text whose capitals are centred on the height `middle`."""
        label, cap = Label.of(text), fonts.cap_height(style)
        text, width = str(label), fonts.width(label, style)
        start = QPointF(x - {"left": 0, "center": 0.5, "right": 1}[align] * width, middle + cap / 2)
        if self.parts is not None and text.strip():
            to_device = self.painter.transform()
            outline = to_device.map(QPolygonF(QRectF(start.x(), middle - cap / 2, width, cap)))
            size = style.size * math.sqrt(abs(to_device.determinant()))
            self.parts.append(Part("text", label.source, outline, text, size))
        fill = ink(color or self.colors.ink)
        if self.outlined:
            shapes = QPainterPath()
            shapes.addText(start, fonts.font(style), text)
            self.painter.fillPath(shapes, fill)
        elif text:
            self.painter.setFont(fonts.font(style))
            self.painter.setPen(fill)
            self.painter.drawText(start, text)

    def text_upwards(
        self,
        x: float,
        y: float,
        text: str,
        style: Style,
        color: str = "",
        align: Align = "center",
        angle: float = 90,
    ) -> None:
        """Draw text that is turned about the point, so that it reads from the bottom up."""
        self.painter.save()
        self.painter.translate(x, y)
        self.painter.rotate(-angle)
        self.text(0, 0, text, style, color, align)
        self.painter.restore()

    def line(
        self, points: Iterable[Point], color: str, width: float = 1, dashes: Dashes = ()
    ) -> None:
        self.painter.setPen(pen(color, width, dashes))
        self.painter.drawPolyline([QPointF(x, y) for x, y in points])

    def box(
        self, rect: QRectF, fill: str = "", edge: str = "", dashes: Dashes = (), radius: float = 4
    ) -> None:
        self.painter.setPen(pen(edge, 1.1, dashes) if edge else Qt.PenStyle.NoPen)
        self.painter.setBrush(ink(fill) if fill else Qt.BrushStyle.NoBrush)
        self.painter.drawRoundedRect(rect, radius, radius)
        self.painter.setBrush(Qt.BrushStyle.NoBrush)

    def backing(self, rect: QRectF) -> None:
        """Paint a translucent background for a label that may lie over lines or points."""
        background = QColor(self.colors.paper)
        background.setAlphaF(0.8)
        self.painter.fillRect(rect, background)

    def dot(self, at: Point, radius: float, color: str) -> None:
        self.box(centred(*at, 2 * radius, 2 * radius), color, radius=radius)

    def image(self, rect: QRectF, image: QImage, *, smooth: bool = True) -> None:
        self.painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, smooth)
        if _is_grey():
            alpha = image.convertToFormat(QImage.Format.Format_Alpha8)
            image = image.convertToFormat(QImage.Format.Format_Grayscale8)
            image.setAlphaChannel(alpha)
        self.painter.drawImage(rect, image)

    def spot(
        self,
        rect: QRectF,
        tip: str = "",
        link: Link = None,
        also: Sequence[Link] = (),
        action: Action | None = None,
    ) -> bool:
        """Mark an interactive area before painting in it, and return whether it is highlighted."""
        if isinstance(action, Request) and action.title:
            tip = f"{tip}\nClick: {action.title}".strip()
        self.spots.append(Spot(rect, tip, link, tuple(also), action))
        if is_lit := link in self.lit:
            self.box(rect, self.colors.lit)
        return is_lit


def centred(x: float, y: float, width: float, height: float) -> QRectF:
    return QRectF(x - width / 2, y - height / 2, width, height)
